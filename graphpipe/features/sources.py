"""Features that search from every node, or on request from a seeded sample of nodes."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from graphpipe.arrays import Floats, Ints, offsets_of, owners_of
from graphpipe.features.jobs import JOB_SECONDS
from graphpipe.features.shares import SplitFeature
from graphpipe.graphs.batch import Topology
from graphpipe.graphs.hashing import chain
from graphpipe.graphs.pieces import Pieces

SECONDS_TO_CUT_A_ROW = 1e-8
SECONDS_TO_SEARCH_A_ROW = 1e-9


@dataclass(frozen=True)
class SearchFeature(SplitFeature):
    """A sum over searches, each within one piece of a graph."""

    samples: int | None = None
    """The most sources in a piece. A piece with no more nodes than this is exact."""
    seed: int = 0

    @abstractmethod
    def searched_rows(self, graph: Topology) -> float:
        """About how many nodes and slots the searches of one graph will read."""

    def seconds(self, graphs: Topology) -> Floats:
        sizes, rows = np.diff(graphs.node_offsets), graphs.rows
        seconds: Floats = SECONDS_TO_SEARCH_A_ROW * self.source_counts(sizes) * rows
        # Its shape can make a graph far cheaper, which is worth knowing if it would be split.
        for graph in np.flatnonzero(seconds > JOB_SECONDS):
            own = graphs.cut(slice(graph, graph + 1))
            seconds[graph] = SECONDS_TO_SEARCH_A_ROW * self.searched_rows(own)
        seconds += SECONDS_TO_CUT_A_ROW * rows
        return seconds

    def source_counts(self, sizes: Ints) -> Ints:
        """The number of sources in pieces of these sizes."""
        return sizes if self.samples is None else np.minimum(sizes, min(self.samples, 2**32))

    def source_weights(self, pieces: Pieces, weights: Ints) -> Floats:
        """How much the search from each member counts: on average over seeds, its weight.

        A piece's members lie along a line in random order, each as long as its weight. Those
        under a comb of evenly spaced teeth are drawn, so a heavy member cannot be missed.
        """
        if self.samples is None:
            return weights.astype(np.float64)
        owners = owners_of(pieces.offsets)
        firsts, sizes = pieces.offsets[owners], pieces.sizes[owners]
        seeds = np.full(len(owners), self.seed, np.uint64)
        keys = chain(seeds, (np.arange(len(owners)) - firsts).view(np.uint64))
        order = np.lexsort((keys, owners))
        line = offsets_of(weights[order])
        lengths, teeth = line[firsts + sizes] - line[firsts], self.source_counts(sizes)
        shift = (chain(seeds, sizes.view(np.uint64)) % lengths.view(np.uint64)).view(np.int64)
        before, after = (
            ((ends - line[firsts]) * teeth + shift) // lengths for ends in (line[:-1], line[1:])
        )
        drawn = np.empty(len(owners))
        drawn[order] = (after - before) * lengths / teeth
        return np.where(teeth < sizes, drawn, weights)
