"""`wl`, `wl_oa` and `random_walk` against GraKeL: python -m benchmarks.kernels [COLLECTION ...]

GraKeL gets a seeded sample where the whole collection would take it minutes or days.
"""

import sys

import numpy as np

import graphpipe
from benchmarks.datasets import graphs_of
from benchmarks.timing import measure, print_rows, row_of
from tests.kernels.peers import grakel_walks, grakel_wl_oa
from tests.oracles import as_grakel, grakel_wl

COLLECTIONS = ("NCI1", "PROTEINS", "IMDB-BINARY")
PEERS = {"wl": grakel_wl, "wl_oa": grakel_wl_oa, "random_walk": grakel_walks}
TARGETS = {"wl": 25, "wl_oa": 100, "random_walk": 100}
ASSIGNMENT_GRAPHS = 500
WALK_WORK = 2e5
"""GraKeL's time is about the square of the sum of its graphs' cubed sizes."""


def sample(graphs, method):
    shuffled = graphs[np.random.default_rng(0).permutation(len(graphs))]
    if method == "wl_oa":
        return shuffled[:ASSIGNMENT_GRAPHS]
    if method == "random_walk":
        small = shuffled[shuffled.sizes <= np.median(graphs.sizes)]
        return small[: 1 + np.searchsorted(np.cumsum(small.sizes**3.0), WALK_WORK)]
    return graphs


def compare(method, name):
    whole = graphs_of(name)
    whole = whole[whole.sizes > 0]  # GraKeL cannot take the others
    graphs = sample(whole, method)
    theirs = as_grakel(graphs)

    def kernel(graphs):
        return graphpipe.pairwise_kernels(graphs, method=method, n_jobs=1)

    kernel(graphs[:3])
    work = f"`{method}` kernel, {name}"
    if len(graphs) == len(whole):
        ours, peer = measure(lambda: kernel(graphs), lambda: PEERS[method](theirs))
    else:
        ours, everything = measure(lambda: kernel(graphs), lambda: kernel(whole))
        (peer,) = measure(lambda: PEERS[method](theirs), repeats=1)
        work += (
            f", {len(graphs)} graphs (all {len(whole):,}: {everything.seconds:.2g} s, "
            f"{everything.megabytes:.0f} MB)"
        )
    np.testing.assert_allclose(ours.result, peer.result, rtol=1e-12)
    return row_of(work, "GraKeL", ours, peer, TARGETS[method])


def rows(names=()):
    return (compare(method, name) for method in PEERS for name in names or COLLECTIONS)


if __name__ == "__main__":
    print_rows(rows(sys.argv[1:]))
