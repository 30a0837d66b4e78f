"""From counts of patterns to counts of orbits.

Each copy of a pattern covers a connected set of nodes, which induces one graphlet. So a pattern's
count is a fixed linear combination of orbit counts, and the coefficients can be measured by
counting the patterns in the graphlets themselves.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from graphpipe.arrays import Ints, offsets_of
from graphpipe.compiled import compiled
from graphpipe.features.orbits.graphlets import graphlets_up_to
from graphpipe.features.orbits.patterns import Counts, complete, search
from graphpipe.features.orbits.ranked import rank_by_degree
from graphpipe.graphs.batch import Topology

BLOCK_NODES = 2000
"""Keeps the counts that are being solved within the processor's cache."""


class Relations(NamedTuple):
    adds: Ints
    """`adds[i, j]` is what one copy of orbit i adds to the count of pattern j."""
    steps: Ints
    """The orbits, in an order in which none adds to the pattern of an earlier one."""


def orbits_from(patterns: Counts, order: Ints, size: int) -> Ints:
    """A row of orbit counts for each node. The patterns' node i gets the row `order[i]`."""
    orbits = np.empty((len(order), len(patterns)), np.int64)
    for first in range(0, len(order), BLOCK_NODES):
        block = slice(first, first + BLOCK_NODES)
        _solve(_stacked(patterns, block), order[block], _relations(size), orbits)
    return orbits


def _stacked(patterns: Counts, nodes: slice | Ints) -> Ints:
    return np.array([patterns[orbit][nodes] for orbit in range(len(patterns))])


@cache
def _relations(size: int) -> Relations:
    graphlets = graphlets_up_to(size)
    kept = np.arange(2**size)[:, None] >> np.arange(size) & 1
    joined = np.zeros((len(graphlets), 1, size, size), np.int64)
    for index, graphlet in enumerate(graphlets):
        for one, other in (map(int, edge) for edge in graphlet.edges.split()):
            joined[index, 0, one, other] = joined[index, 0, other, one] = 1
    counts = _patterns_in(joined * kept[:, :, None] * kept[:, None, :])

    # Inclusion and exclusion over the kept nodes leaves the copies that cover a whole graphlet.
    adds, sizes = np.empty((len(counts), len(counts)), np.int64), np.empty(len(counts), np.int64)
    for index, graphlet in enumerate(graphlets):
        signs = (-1) ** (graphlet.size - kept[: 2**graphlet.size].sum(axis=1))
        covering = signs @ counts[:, index, : len(signs), : graphlet.size]
        adds[list(graphlet.orbits)], sizes[list(graphlet.orbits)] = covering.T, graphlet.size
    # A pattern covers only graphlets with fewer nodes, or with as many and more edges.
    return Relations(adds, np.lexsort((-np.arange(len(sizes)), sizes)))


def _patterns_in(adjacencies: Ints) -> Ints:
    """The counts in an array of dense matrices, with an axis of patterns in front."""
    size = adjacencies.shape[-1]
    rows = adjacencies.reshape(-1, size)
    nodes, columns = np.nonzero(rows)
    node_offsets, slot_offsets = np.arange(0, len(rows) + 1, size), offsets_of(rows.sum(axis=1))
    graph, order = rank_by_degree(
        Topology(node_offsets, slot_offsets, nodes // size * size + columns)
    )
    counts = complete(graph, search(graph, graph.nodes, size), size)
    return _stacked(counts, np.argsort(order)).reshape(-1, *adjacencies.shape[:-1])


@compiled
def _solve(counts: Ints, order: Ints, relations: Relations, orbits: Ints) -> None:
    """Back-substitution in place, a whole row of nodes at a time."""
    adds, steps = relations
    for orbit in steps:
        copies, is_held = counts[orbit], False
        for node in range(len(order)):
            if copies[node]:
                copies[node] //= adds[orbit, orbit]
                is_held = True
        for pattern in range(len(steps)):
            each, left = adds[orbit, pattern], counts[pattern]
            if is_held and each and pattern != orbit:
                for node in range(len(order)):
                    left[node] -= each * copies[node]
    for node, row in enumerate(order):
        for orbit in range(len(steps)):
            orbits[row, orbit] = counts[orbit, node]
