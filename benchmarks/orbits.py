"""`orbits` against ORCA and `graphlet` against GraKeL: python -m benchmarks.orbits [COLLECTION ...]

The ORCA on PyPI is a translation into Python, and far slower than the original in C++.
"""

import sys

import grakel
import networkx as nx
import numpy as np

import graphpipe
from benchmarks.datasets import graphs_of
from benchmarks.timing import measure, print_rows, row_of
from tests.builders import batch_of
from tests.features.orbit_peers import as_orca, igraph_graphlets, orbit_rows, orca_orbits
from tests.oracles import as_grakel, as_igraphs

COLLECTIONS = ("NCI1", "PROTEINS", "IMDB-BINARY")
POWER_LAW = "5,000-node power-law graph"
SAMPLE = 20
"""Where a peer is slow, both sides get one graph in this many."""


def sampled(name):
    return f"{name}, every {SAMPLE}th graph", graphs_of(name)[::SAMPLE]


def compare_orbits(name, graphs, size, target):
    def ours(batch=graphs):
        return graphpipe.node_features(batch, ["orbits"], orbit_size=size, n_jobs=1)

    inputs = as_orca(graphs)  # ORCA is no faster on their disjoint union
    ours(graphs[:5])
    [own] = measure(ours)
    [theirs] = measure(lambda: orca_orbits(inputs, size), repeats=1)
    np.testing.assert_array_equal(orbit_rows(own.result), theirs.result)
    return row_of(f"`orbits` up to {size} nodes, {name}", "ORCA (Python)", own, theirs, target)


def kernel(graphs):
    return graphpipe.pairwise_kernels(graphs, method="graphlet", n_jobs=1)


def compare_with_grakel(name, graphs, target):
    """GraKeL lists all connected subgraphs but miscounts a few, so igraph checks the values."""
    graphs = graphs[graphs.sizes > 0]  # GraKeL cannot take the others
    inputs = as_grakel(graphs)
    np.testing.assert_array_equal(kernel(graphs), igraph_graphlets(as_igraphs(graphs), 4))
    [ours] = measure(lambda: kernel(graphs))
    [theirs] = measure(lambda: grakel.GraphletSampling(k=4).fit_transform(inputs), repeats=1)
    return row_of(f"`graphlet` kernel, {name}", "GraKeL", ours, theirs, target)


def compare_with_igraph(name):
    graphs = graphs_of(name)
    inputs = as_igraphs(graphs)
    ours, theirs = measure(lambda: kernel(graphs), lambda: igraph_graphlets(inputs, 4), repeats=9)
    np.testing.assert_array_equal(ours.result, theirs.result)
    return row_of(f"`graphlet` kernel, {name}", "igraph and NumPy", ours, theirs)


def rows(names=()):
    for name in names or COLLECTIONS:
        target = 5 if name in COLLECTIONS else None
        yield compare_orbits(name, graphs_of(name), 4, target)
        yield compare_orbits(*sampled(name), 5, target)
    if not names:
        graph = batch_of(nx.powerlaw_cluster_graph(5000, 2, 0.3, seed=0))
        yield from (compare_orbits(POWER_LAW, graph, size, 5) for size in (4, 5))
    for name in names or COLLECTIONS:
        yield compare_with_grakel(*sampled(name), 50 if name in COLLECTIONS else None)
        yield compare_with_igraph(name)


if __name__ == "__main__":
    print_rows(rows(sys.argv[1:]))
