"""Ten nearest neighbours against the full matrix: python -m benchmarks.top_k [COLLECTION ...]"""

import sys

import numpy as np

import graphpipe
from benchmarks.datasets import graphs_of
from benchmarks.timing import measure, print_rows, row_of

TOP_K = 10
COLLECTIONS = ("NCI1", "PROTEINS", "AIDS")
TARGETS = {("heom", "NCI1"): 10}


def compare(method, name):
    graphs = graphs_of(name)
    graphpipe.nearest_neighbors(graphs[:50], method=method)
    search, matrix = measure(
        lambda: graphpipe.nearest_neighbors(graphs, method=method, top_k=TOP_K, n_jobs=1),
        lambda: graphpipe.pairwise_distances(graphs, method=method, n_jobs=1),
    )
    np.fill_diagonal(matrix.result, np.inf)
    nearest = np.argsort(matrix.result, kind="stable")[:, : min(TOP_K, len(graphs) - 1)]
    np.testing.assert_array_equal(search.result["other_id"], graphs.ids[nearest].ravel())
    work = f"`{method}` top-{TOP_K}, {name}"
    return row_of(work, "graphpipe's full matrix", search, matrix, TARGETS.get((method, name)))


def rows(names=()):
    for name in names or COLLECTIONS:
        for method in ("heom", "heom_metric"):
            yield compare(method, name)


if __name__ == "__main__":
    print_rows(rows(sys.argv[1:]))
