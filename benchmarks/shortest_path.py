"""The `shortest_path` kernel against GraKeL: python -m benchmarks.shortest_path [COLLECTION ...]"""

import sys

import grakel
import numpy as np

import graphpipe
from benchmarks.datasets import graphs_of
from benchmarks.timing import measure, print_rows, row_of
from tests.oracles import as_grakel

TARGETS = {"NCI1": 50, "PROTEINS": 50, "IMDB-BINARY": 50}


def kernel(graphs):
    return graphpipe.pairwise_kernels(graphs, method="shortest_path", n_jobs=1)


def compare(name):
    graphs = graphs_of(name)
    graphs = graphs[graphs.sizes > 0]  # GraKeL cannot take the others
    inputs = as_grakel(graphs)
    kernel(graphs[:5])
    # The first touch of a large matrix can cost a virtual machine more than the kernel does.
    [ours] = measure(lambda: kernel(graphs), repeats=9)
    [theirs] = measure(lambda: grakel.ShortestPath().fit_transform(inputs), repeats=1)
    np.testing.assert_array_equal(ours.result, theirs.result)
    return row_of(f"`shortest_path` kernel, {name}", "GraKeL", ours, theirs, TARGETS.get(name))


def rows(names=()):
    return map(compare, names or TARGETS)


if __name__ == "__main__":
    print_rows(rows(sys.argv[1:]))
