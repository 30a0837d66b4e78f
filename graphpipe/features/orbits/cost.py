"""How long the search for patterns takes, from the lengths of its loops."""

import numpy as np

from graphpipe.arrays import Floats, owners_of
from graphpipe.features.orbits.ranked import rank_by_degree
from graphpipe.features.orbits.triangles import facing_corners
from graphpipe.graphs.batch import Topology

ROW_SECONDS = 3.5e-8
DOWNWARD_WEDGE_SECONDS = 1.6e-9
FIVE_NODE_FACTOR = 4
"""How much more those two cost when patterns have 5 nodes, besides the work below."""
LINK_SLOT_SECONDS = 1.2e-7
UPWARD_WEDGE_SECONDS = 1.2e-8
BRACE_SECONDS = 2.5e-9


def search_seconds(graphs: Topology, size: int) -> Floats:
    """An estimate for each graph."""
    degrees, sizes = np.diff(graphs.slot_offsets), np.diff(graphs.node_offsets)
    node_graphs = owners_of(graphs.node_offsets)
    wedges = np.minimum(np.repeat(degrees, degrees), degrees[graphs.neighbors])
    by_slot = ROW_SECONDS + DOWNWARD_WEDGE_SECONDS * wedges
    seconds = ROW_SECONDS * sizes + np.bincount(
        np.repeat(node_graphs, degrees), by_slot, len(sizes)
    )
    if size < 5:
        return seconds

    graph, order = rank_by_degree(graphs)
    triangles = facing_corners(graph, np.ones_like(degrees))
    apexes = np.repeat(graph.nodes, graph.degrees)
    # As in the search for bicliques, which skips small apexes and each one's highest neighbour.
    is_read = (graph.degrees[apexes] >= 3) & (np.diff(apexes, append=-1) == 0)
    wedges = is_read * (graph.offsets[graph.neighbors + 1] - graph.mirrors)
    by_slot = LINK_SLOT_SECONDS * triangles
    by_slot += wedges * (UPWARD_WEDGE_SECONDS + BRACE_SECONDS * triangles)
    return FIVE_NODE_FACTOR * seconds + np.bincount(node_graphs[order[apexes]], by_slot, len(sizes))
