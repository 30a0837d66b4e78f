"""An order of each graph's nodes that follows from its structure and values, not from its ids.

Colours are refined, as by Weisfeiler and Lehman, until no class splits. While two nodes share a
colour, one is singled out and refinement goes on. Only that choice looks at ids, and it is
harmless whenever the nodes of the class are symmetric.
"""

import numpy as np

from graphpipe.arrays import Hashes, Ints
from graphpipe.compiled import compiled
from graphpipe.graphs.batch import Topology
from graphpipe.graphs.hashing import mix


@compiled
def canonical_order(topology: Topology, node_labels: Hashes, slot_labels: Hashes) -> Ints:
    """The nodes of the batch, graph by graph. A slot's label must cover both ends of its edge."""
    order = np.empty(len(node_labels), np.int64)
    for graph in range(len(topology.node_offsets) - 1):
        first, last = topology.node_offsets[graph], topology.node_offsets[graph + 1]
        ranked = _separate(topology, first, node_labels[first:last].copy(), slot_labels)
        for place, node in enumerate(ranked):
            order[first + place] = first + node
    return order


@compiled
def _separate(topology: Topology, first: int, colors: Hashes, slot_labels: Hashes) -> Ints:
    """Refine the colours of the graph that starts at `first` until they differ, and sort by them.

    When a class splits, a part with over half of it stays silent, since the other parts tell its
    neighbours as much (Hopcroft). So each node is heard only a logarithmic number of times.
    """
    heard = np.zeros(len(colors), np.uint64)
    class_sizes = np.full(len(colors), 2 * len(colors))
    while True:
        order = np.argsort(colors)
        start, tied, stable = 0, -1, True
        for end in range(1, len(order) + 1):
            if end < len(order) and colors[order[end]] == colors[order[start]]:
                continue
            for node in order[start:end]:
                if 2 * (end - start) <= class_sizes[node]:
                    stable = False
                    told = mix(colors[node])
                    slots = topology.slot_offsets[first + node : first + node + 2]
                    for slot in range(slots[0], slots[1]):
                        heard[topology.neighbors[slot] - first] += mix(told + slot_labels[slot])
                class_sizes[node] = end - start
            if tied < 0 and end - start > 1:
                tied = order[start]
            start = end
        if tied < 0:
            return order
        if stable:
            heard[tied] = 1
        for node in range(len(colors)):
            colors[node] = mix(colors[node]) + heard[node]
            heard[node] = 0
