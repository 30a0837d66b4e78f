"""Kernels that are dot products of sparse counts, and the one product routine that they share."""

from abc import abstractmethod
from typing import Any, ClassVar, NamedTuple

import numpy as np

from graphpipe.arrays import Bools, Floats, Hashes, Ints, cut_by_weight, owners_of, run_starts
from graphpipe.compiled import compiled
from graphpipe.graphs.batch import GraphBatch
from graphpipe.pairwise.method import Block, Fitted, PairMethod

BLOCK_GRAPHS = 384
"""Keeps a block of products within the processor's cache."""
DENSE_SHARE = 0.15
"""A feature that more of a block's graphs hold is faster to add as a whole row."""


class Occurrences(NamedTuple):
    """Graph g holds one of each feature in `features[offsets[g]:offsets[g + 1]]`."""

    offsets: Ints
    features: Hashes


class Counts(NamedTuple):
    """A block's counts, feature by feature, with the features in ascending order."""

    features: Hashes
    offsets: Ints
    graphs: Ints
    counts: Floats
    self_products: Floats


class CountKernel(PairMethod[Counts]):
    prepared_type: ClassVar[Any] = Counts

    normalize: bool = False

    @abstractmethod
    def occurrences(self, batch: GraphBatch, fitted: Fitted) -> Occurrences:
        """What to count in each graph."""

    def prepare(self, batch: GraphBatch, fitted: Fitted) -> list[Block]:
        offsets, features = self.occurrences(batch, fitted)
        blocks = []
        for part in cut_by_weight(np.ones(len(batch)), BLOCK_GRAPHS):
            own = offsets[part.start : part.stop + 1]
            counts = _count(own - own[0], features[own[0] : own[-1]])
            blocks.append(Block(len(own) - 1, 1e-4 * (len(own) - 1), counts))
        return blocks

    def compare(self, left: Counts, right: Counts) -> Floats:
        products = _products(left, right)
        if self.normalize:
            lengths = np.sqrt(np.outer(left.self_products, right.self_products))
            np.divide(products, lengths, out=products, where=lengths > 0)
            if left is right:
                np.fill_diagonal(products, 1.0)
        return products


def _count(offsets: Ints, features: Hashes) -> Counts:
    order = np.argsort(features)
    ordered = features[order]
    is_first = run_starts(ordered)
    return Counts(ordered[is_first], *_tally(owners_of(offsets)[order], is_first, len(offsets) - 1))


@compiled
def _tally(graph_of: Ints, is_first: Bools, graph_count: int) -> tuple[Ints, Ints, Floats, Floats]:
    """Count by graph in each run of one feature. Branches here could not be predicted."""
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
        self_products[graph] += 2 * counts[entry] + 1
        counts[entry] += 1
    offsets[features] = entries
    return (
        offsets[: features + 1].copy(),
        graphs[:entries].copy(),
        counts[:entries].copy(),
        self_products,
    )


@compiled
def _products(left: Counts, right: Counts) -> Floats:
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
