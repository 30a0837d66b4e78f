"""Sparse counts, and the one routine that multiplies them."""

from typing import NamedTuple

import numpy as np

from graphpipe.arrays import Floats, Hashes, Ints, owners_of, run_starts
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


def count(offsets: Ints, features: Hashes, counts: Floats) -> Counts:
    order = np.argsort(features, kind="stable")
    order = order[counts[order] > 0]
    ordered, graphs = features[order], owners_of(offsets)[order]
    is_first = run_starts(ordered)
    starts = np.flatnonzero(is_first | run_starts(graphs))
    sums = np.add.reduceat(counts[order], starts)
    bounds = np.append(np.flatnonzero(is_first[starts]), len(starts))
    squares = np.bincount(graphs[starts], sums * sums, len(offsets) - 1).astype(np.float64)
    return Counts(ordered[is_first], bounds, graphs[starts], sums, squares)


@compiled
def dot_products(left: Counts, right: Counts) -> Floats:
    """The sum of an outer product for each shared feature. Whole numbers add exactly."""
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
