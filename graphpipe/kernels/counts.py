"""Kernels that are dot products of sparse counts. Each says only what to count."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pyarrow as pa

from graphpipe.arrays import Floats, Hashes, Ints, cut_by_weight, owners_of
from graphpipe.features.labels import LabelOptions
from graphpipe.graphs.batch import GraphBatch
from graphpipe.graphs.content import Columns, hash_bags
from graphpipe.graphs.hashing import chain
from graphpipe.kernels.products import Counts, count, dot_products
from graphpipe.pairwise.method import Block, Cutoffs, Fitted, PairMethod, Ranking
from graphpipe.texts import TEXT

BLOCK_GRAPHS = 384
"""Keeps a block of products within the processor's cache."""


class Occurrences(NamedTuple):
    """Graph g holds the features `features[offsets[g]:offsets[g + 1]]`, in any order.

    A feature is any 64-bit name that depends on content alone. A graph may list one repeatedly.
    """

    offsets: Ints
    features: Hashes
    meanings: Callable[[Ints], pa.Array]
    """In words, the features at some positions of `features`. Only a key calls it."""
    counts: Floats | None = None
    """How much of the feature each position adds, from 0 up. The default is 1.

    A graph's repeats of a feature are added in any order, so their counts must be whole numbers.
    """


class CountKernel(PairMethod[Counts]):
    prepared_type: ClassVar[Any] = Counts

    normalize: bool = False

    @abstractmethod
    def occurrences(self, batch: GraphBatch, fitted: Fitted) -> Occurrences:
        """What to count in each graph. The batch may be empty."""

    def fit(self, batch: GraphBatch) -> Fitted:
        return {}

    def prepare(self, batch: GraphBatch, fitted: Fitted) -> list[Block]:
        return [
            Block(len(counts.self_products), 1e-4 * len(counts.self_products), counts)
            for counts in _blocks(self.occurrences(batch, fitted))
        ]

    def compare(self, left: Counts, right: Counts) -> Floats:
        products = dot_products(left, right)
        if self.normalize:
            products = _cosines(products, left, right)
            if left is right:
                np.fill_diagonal(products, 1.0)
        return products

    def rank(self, left: Counts, right: Counts, cutoffs: Cutoffs) -> Ranking:
        """By cosine. A graph against itself stands for two that have the same counts."""
        products = dot_products(left, right)
        cosines = _cosines(products, left, right)
        return Ranking(0.0 - cosines, cosines if self.normalize else products)

    def keys(self, batch: GraphBatch, fitted: Fitted) -> Hashes:
        offsets, features, _, counts = self.occurrences(batch, fitted)
        if counts is not None:
            features = chain(features, counts.astype(float, copy=False).view(np.uint64))
        return hash_bags(offsets, features)

    def attributes(self, fitted: Fitted) -> Columns:
        labels = fitted.get("labels", "degree")
        return Columns([] if labels == "degree" else labels, fitted.get("edge_labels", []))

    def feature_vectors(self, batch: GraphBatch, fitted: Fitted) -> pa.Table:
        """`graph_id`, `feature` and `value`: sparse vectors whose dot products are the kernel."""
        offsets, features, _, amounts = self.occurrences(batch, fitted)
        counts = count(offsets, features, amounts)
        order = np.argsort(counts.graphs, kind="stable")
        graphs, values = counts.graphs[order], counts.counts[order]
        if self.normalize:
            values /= np.sqrt(counts.self_products[graphs])
        features = counts.features[owners_of(counts.offsets)[order]].view(np.int64)
        return pa.table(
            {"graph_id": batch.graph_ids.take(graphs), "feature": features, "value": values}
        )

    def feature_key(self, batch: GraphBatch, fitted: Fitted) -> pa.Table:
        """`feature` and `meaning`, for each feature that a graph of the batch holds."""
        _, features, meanings, counts = self.occurrences(batch, fitted)
        held = np.arange(len(features)) if counts is None else np.flatnonzero(counts)
        distinct, firsts = np.unique(features[held].view(np.int64), return_index=True)
        return pa.table({"feature": distinct, "meaning": meanings(held[firsts]).cast(TEXT)})


class LabelledKernel(CountKernel, LabelOptions):
    """A kernel of labelled nodes. Fitting settles which columns `"auto"` stands for."""

    def fit(self, batch: GraphBatch) -> Fitted:
        return self.fitted_labels(batch)

    def settled(self, fitted: Fitted) -> Self:
        """These options, with the fitted columns in place of the defaults."""
        return self.model_copy(update=fitted)


def _cosines(products: Floats, left: Counts, right: Counts) -> Floats:
    lengths = np.sqrt(np.outer(left.self_products, right.self_products))
    cosines: Floats = np.divide(products, lengths, out=lengths, where=lengths > 0)
    return cosines


def _blocks(occurrences: Occurrences) -> Iterator[Counts]:
    offsets, features, _, counts = occurrences
    for part in cut_by_weight(np.ones(len(offsets) - 1), BLOCK_GRAPHS):
        own = offsets[part.start : part.stop + 1]
        listed = slice(own[0], own[-1])
        yield count(own - own[0], features[listed], None if counts is None else counts[listed])
