"""Sparse counts, and the one routine that multiplies them.

Every product adds its terms one at a time in ascending order of feature. So it is the same to
the last bit whichever graph is on the left and whatever else the blocks hold.
"""

from typing import NamedTuple

import numpy as np

from graphpipe.arrays import Bools, Floats, Hashes, Ints, owners_of, run_starts
from graphpipe.compiled import compiled

DENSE_SHARE = 0.15
"""A feature that more of a block's graphs hold is faster to add as a whole row."""


class Counts(NamedTuple):
    """A block's counts, feature by feature, with the features in ascending order."""

    features: Hashes
    offsets: Ints
    graphs: Ints
    counts: Floats
    self_products: Floats


def count(offsets: Ints, features: Hashes, amounts: Floats | None) -> Counts:
    """Add up each graph's amounts of each feature (default: 1 each), and drop zeros."""
    order = np.argsort(features)
    if amounts is not None and not amounts.all():
        order = order[amounts[order] > 0]
    ordered = features[order]
    is_first = run_starts(ordered)
    amounts = np.ones(len(order)) if amounts is None else amounts[order].astype(float, copy=False)
    tallies = _tally(owners_of(offsets)[order], amounts, is_first, len(offsets) - 1)
    return Counts(ordered[is_first], *tallies)


@compiled
def _tally(
    graph_of: Ints, amounts: Floats, is_first: Bools, graph_count: int
) -> tuple[Ints, Ints, Floats, Floats]:
    """Sum by graph in each run of one feature. Branches here could not be predicted."""
    offsets, graphs = np.empty(len(graph_of) + 1, np.int64), np.empty(len(graph_of), np.int64)
    counts, self_products = np.zeros(len(graph_of)), np.zeros(graph_count)
    latest_entry = np.full(graph_count, -1)
    features = entries = run_start = 0
    for occurrence, graph in enumerate(graph_of):
        offsets[features] = entries
        features += is_first[occurrence]
        run_start = max(run_start, entries * is_first[occurrence])
        is_new = latest_entry[graph] < run_start
        entry = latest_entry[graph] = max(latest_entry[graph], entries * is_new)
        entries += is_new
        graphs[entry] = graph
        counts[entry] += amounts[occurrence]
    offsets[features] = entries
    for entry in range(entries):
        self_products[graphs[entry]] += counts[entry] * counts[entry]
    return (
        offsets[: features + 1].copy(),
        graphs[:entries].copy(),
        counts[:entries].copy(),
        self_products,
    )


@compiled
def dot_products(left: Counts, right: Counts) -> Floats:
    """The sum of an outer product for each shared feature."""
    products = np.zeros((len(left.self_products), len(right.self_products)))
    dense = np.empty(products.shape[1])
    for own, other in _shared(left.features, right.features):
        first, last = right.offsets[other], right.offsets[other + 1]
        if last - first < DENSE_SHARE * len(dense):
            for entry in range(left.offsets[own], left.offsets[own + 1]):
                row, count = np.uint64(left.graphs[entry]), left.counts[entry]
                for held in range(np.uint64(first), np.uint64(last)):
                    products[row, np.uint64(right.graphs[held])] += count * right.counts[held]
            continue
        dense[:] = 0.0
        for held in range(first, last):
            dense[right.graphs[held]] = right.counts[held]
        for entry in range(left.offsets[own], left.offsets[own + 1]):
            row, count = np.uint64(left.graphs[entry]), left.counts[entry]
            for column in range(len(dense)):
                products[row, column] += count * dense[column]
    return products


@compiled
def _shared(left: Hashes, right: Hashes) -> Ints:
    """The positions of the values in both sorted arrays, by a merge without branches."""
    matches = np.empty((min(len(left), len(right)), 2), np.int64)
    i = j = found = 0
    while i < len(left) and j < len(right):
        own, other = left[i], right[j]
        matches[found, 0], matches[found, 1] = i, j
        found += own == other
        i += own <= other
        j += other <= own
    return matches[:found]
