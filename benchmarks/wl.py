"""The `wl` kernel against GraKeL: python -m benchmarks.wl [COLLECTION ...]"""

import sys

import numpy as np

import graphpipe
from benchmarks.datasets import graphs_of
from benchmarks.timing import Row, median_seconds, print_rows
from tests.oracles import as_grakel, grakel_wl

TARGETS = {"NCI1": 25, "PROTEINS": 25}


def compare(name):
    graphs = graphs_of(name)
    graphs = graphs[graphs.sizes > 0]  # GraKeL cannot take the others
    theirs = as_grakel(graphs)

    def ours():
        return graphpipe.pairwise_kernels(graphs, iterations=5, n_jobs=1)

    np.testing.assert_array_equal(ours(), grakel_wl(theirs))
    times = median_seconds(ours, lambda: grakel_wl(theirs))
    return Row(f"`wl` kernel, {name}", "GraKeL", *times, TARGETS.get(name))


def rows(names=()):
    return map(compare, names or TARGETS)


if __name__ == "__main__":
    print_rows(rows(sys.argv[1:]))
