"""ORCA's orbit counts and igraph's graphlet counts, which the benchmarks use too."""

import numpy as np

from tests.oracles import as_igraphs


def as_orca(batch):
    """The edges and the number of nodes of each graph that has any."""
    graphs = as_igraphs(batch[batch.sizes > 0])
    return [(np.array(graph.get_edgelist()).reshape(-1, 2), graph.vcount()) for graph in graphs]


def orca_orbits(graphs, size):
    import orca

    return np.vstack([orca.orca_nodes(edges, nodes, size) for edges, nodes in graphs])


def orbit_rows(table):
    return table["orbits"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)


def igraph_graphlets(graphs, size):
    """The graphlet kernel, from igraph's census of connected subgraphs."""
    counts = np.nan_to_num([graph.motifs_randesu(size) for graph in graphs])
    return counts @ counts.T
