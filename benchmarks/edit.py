"""`edit` against a loop over SciPy: python -m benchmarks.edit [COLLECTION ...]"""

import sys
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

import graphpipe
from benchmarks.datasets import graphs_of
from benchmarks.heom import euclidean_rows, plain_columns
from benchmarks.timing import measure, print_rows, row_of
from graphpipe.arrays import owners_of
from graphpipe.distances.base import NO_NODE
from graphpipe.distances.edit import Edit

SAMPLE_GRAPHS, SAMPLE_NODES = 500, 6000  # which the peer gets through in a few seconds
CHECKED_GRAPHS = 25
TARGETS = {"Letter-high": 10, "AIDS": 3, "MUTAG": None, "ENZYMES": None}
OPTIONS = {
    "Letter-high": {"raw": True, "node_substitution": 0.75, "node_cost": 0.675, "edge_cost": 0.425}
}


class Plain(NamedTuple):
    """One graph as the peer holds it."""

    points: np.ndarray
    """Scaled so that `cdist` gives the cost of substitution."""
    half_edges: np.ndarray
    """By node, the cost of half of each of its edges."""
    ends: np.ndarray
    codes: np.ndarray
    """By edge, from 1."""
    adjacency: np.ndarray
    """The codes, with a last row and column of zeros for NO_NODE."""


def plain_graphs(graphs, method):
    """For any attributes on the nodes, and at most one symbolic attribute on the edges."""
    numbers, symbols = plain_columns(graphs.node_attributes)
    points = np.column_stack(numbers) if method.raw else euclidean_rows(numbers, symbols)
    _, labels = plain_columns(graphs.edge_attributes)
    codes = labels[0] + 1 if labels else np.ones(len(graphs.neighbors), int)
    ends = np.array([owners_of(graphs.slot_offsets), graphs.neighbors])
    half_edges = graphs.degrees * method.edge_cost / 2
    for first, size in zip(graphs.node_offsets, graphs.sizes, strict=False):
        nodes, slots = (
            slice(first, first + size),
            slice(*graphs.slot_offsets[[first, first + size]]),
        )
        own_ends, adjacency = ends[:, slots] - first, np.zeros((size + 1, size + 1), int)
        adjacency[*own_ends] = codes[slots]
        once = own_ends[0] < own_ends[1]
        scaled = points[nodes] * method.node_substitution
        yield Plain(scaled, half_edges[nodes], own_ends[:, once], codes[slots][once], adjacency)


def price(left, right, method):
    """Each substitution's cost, and its cost in the assignment less a deletion and an insertion."""
    costs = cdist(left.points, right.points)
    saved = np.minimum.outer(left.half_edges, right.half_edges) + method.node_cost
    return costs, costs - 2 * saved


def assign(reduced):
    rows, columns = linear_sum_assignment(np.minimum(reduced, 0))
    kept = reduced[rows, columns] < 0
    return rows[kept], columns[kept]


def charge(left, right, costs, rows, columns, method):
    images = np.full(len(left.points), NO_NODE)
    images[rows] = columns
    found = right.adjacency[*images[left.ends]]
    kept, equal = np.count_nonzero(found), np.count_nonzero(found == left.codes)
    return (
        costs[rows, columns].sum()
        + method.node_cost * (len(left.points) + len(right.points) - 2 * len(rows))
        + method.edge_cost * (len(left.codes) + len(right.codes) - 2 * kept)
        + method.edge_substitution * (kept - equal)
    )


def loop(plain, method):
    distances = np.zeros((len(plain), len(plain)))
    for (i, left), (j, right) in combinations(enumerate(plain), 2):
        costs, reduced = price(left, right, method)
        distances[i, j] = distances[j, i] = charge(left, right, costs, *assign(reduced), method)
    return distances


def check(graphs, plain, method, distances):
    """Ties make the two sides' paths differ, so the peer prices our assignment and our path."""
    fitted = method.fit_whole(graphs)
    for i, j in combinations(range(min(CHECKED_GRAPHS, len(graphs))), 2):
        match = method.match(graphs[[i, j]], fitted)
        kept = (match.left != NO_NODE) & (match.right != NO_NODE)
        ours = match.left[kept], match.right[kept]
        costs, reduced = price(plain[i], plain[j], method)
        np.testing.assert_allclose(
            [reduced[ours].sum(), distances[i, j]],
            [reduced[assign(reduced)].sum(), charge(plain[i], plain[j], costs, *ours, method)],
            atol=1e-9,
        )


def compare(name):
    graphs, options = graphs_of(name), OPTIONS.get(name, {})
    order = np.random.default_rng(0).permutation(len(graphs))[:SAMPLE_GRAPHS]
    graphs, method = graphs[order[graphs.sizes[order].cumsum() <= SAMPLE_NODES]], Edit(**options)
    plain = list(plain_graphs(graphs, method))

    def run():
        return graphpipe.pairwise_distances(graphs, method="edit", n_jobs=1, **options)

    check(graphs, plain, method, run())
    sides = measure(run, lambda: loop(plain, method))
    work = f"`edit`, {name} ({len(graphs):,} graphs)"
    return row_of(work, "SciPy loop", *sides, TARGETS.get(name))


def rows(names=()):
    return map(compare, names or TARGETS)


if __name__ == "__main__":
    print_rows(rows(sys.argv[1:]))
