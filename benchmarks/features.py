"""The default node features against igraph: python -m benchmarks.features [COLLECTION ...]"""

import sys
import warnings

import numpy as np

import graphpipe
from benchmarks.datasets import graphs_of
from benchmarks.timing import Row, median_seconds, print_rows
from tests.oracles import as_igraphs

TARGETS = {"NCI1": 3}


def igraph_features(graph):
    degrees = np.array(graph.degree())
    clustering = np.array(graph.transitivity_local_undirected(mode="zero"))
    return {
        "degree": degrees,
        "pagerank": graph.pagerank(),
        "eigenvector": graph.eigenvector_centrality(),
        "triangles": clustering * degrees * (degrees - 1) / 2,
        "clustering": clustering,
    }


def compare(name):
    graphs = graphs_of(name)
    theirs = as_igraphs(graphs)

    def ours():
        return graphpipe.node_features(graphs, n_jobs=1)

    def peer():
        with warnings.catch_warnings(action="ignore"):  # about disconnected graphs
            return list(map(igraph_features, theirs))

    table, expected = ours(), peer()
    for features in expected:
        features["eigenvector"] /= np.linalg.norm(features["eigenvector"])
    connected = np.repeat([graph.is_connected() for graph in theirs], graphs.sizes)
    for column in expected[0]:
        agree = np.isclose(table[column], np.concatenate([e[column] for e in expected]), atol=1e-8)
        assert agree[connected].all() if column == "eigenvector" else agree.all(), column
    times = median_seconds(ours, peer)
    return Row(f"default features, {name}", "igraph, without `wl`", *times, TARGETS.get(name))


def rows(names=()):
    return map(compare, names or TARGETS)


if __name__ == "__main__":
    print_rows(rows(sys.argv[1:]))
