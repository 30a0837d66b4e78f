"""The Weisfeiler-Lehman subtree kernel (Shervashidze et al., 2011)."""

from functools import partial
from typing import ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphpipe.arrays import Hashes, Ints, owners_of, take_runs
from graphpipe.features.labels import describe_rows
from graphpipe.features.wl import WlOptions, wl_labels
from graphpipe.graphs.batch import GraphBatch
from graphpipe.kernels.counts import LabelledKernel, Occurrences
from graphpipe.pairwise.method import Fitted
from graphpipe.texts import join_rows, join_runs


class WlKernel(LabelledKernel, WlOptions):
    """The dot product of two graphs' counts of WL labels, over rounds 0 to `iterations`."""

    name: ClassVar[str] = "wl"

    def occurrences(self, batch: GraphBatch, fitted: Fitted, load: int) -> Occurrences:
        options = self.settled(fitted)
        labels = np.column_stack(wl_labels(batch, options))
        meanings = partial(_meanings, batch, options, labels)
        return Occurrences(batch.node_offsets * labels.shape[1], labels.ravel(), meanings)


def _meanings(batch: GraphBatch, options: WlOptions, labels: Hashes, positions: Ints) -> pa.Array:
    """Later rounds name the features of the round before, so that the texts stay short."""
    nodes, rounds = np.divmod(positions, labels.shape[1])
    signed = labels.view(np.int64)
    offsets, slots = take_runs(batch.slot_offsets, nodes)
    seen = join_rows(signed[batch.neighbors[slots], rounds[owners_of(offsets)] - 1])
    if edge_columns := options.edge_label_columns(batch):
        seen = join_rows(seen, " by ", describe_rows(edge_columns, slots))
    around = _multisets(offsets, seen)
    refined = join_rows(signed[nodes, rounds - 1], " with neighbours [", around, "]")
    texts = pc.if_else(rounds == 0, options.label_texts(batch, nodes), refined)
    return join_rows("round ", rounds, ": ", texts)


def _multisets(offsets: Ints, texts: pa.Array) -> pa.Array:
    """Each run of texts, sorted and tallied: `2 x a, 1 x b`."""
    items = pa.table({"run": owners_of(offsets), "text": texts})
    tallies = items.group_by(["run", "text"], use_threads=False).aggregate([([], "count_all")])
    tallies = tallies.sort_by([("run", "ascending"), ("text", "ascending")])
    bounds = np.searchsorted(tallies["run"].to_numpy(), np.arange(len(offsets)))
    entries = join_rows(tallies["count_all"], " x ", tallies["text"]).combine_chunks()
    return join_runs(bounds, entries, ", ")
