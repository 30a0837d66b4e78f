"""The random walk kernel over walks of a limited length (after Gärtner et al., 2003)."""

from functools import partial
from typing import ClassVar

import numpy as np
import pyarrow as pa
from pydantic import Field

from graphpipe.arrays import Floats, Hashes, Ints, offsets_of
from graphpipe.compiled import compiled
from graphpipe.errors import InputError
from graphpipe.features.labels import LabelOptions
from graphpipe.graphs.batch import GraphBatch
from graphpipe.graphs.hashing import mix
from graphpipe.kernels.counts import LabelledKernel, Occurrences
from graphpipe.kernels.walks import MAX_MOVES, MAX_SEQUENCES, Sequences, trace
from graphpipe.pairwise.method import Fitted
from graphpipe.texts import join_rows, join_runs

MAX_VALUE = 1e70
"""Normalising multiplies two sums of squares of these, which must not overflow."""


class RandomWalkKernel(LabelledKernel):
    """The sum over l = 0 to `steps` of `decay`^l times the pairs of l-step walks of equal labels.

    Each graph takes half the weight: a feature is a label sequence, and its value is the number
    of walks times `decay`^(l/2).
    """

    name: ClassVar[str] = "random_walk"

    steps: int = Field(default=3, ge=0, le=100)
    decay: float = Field(default=0.1, gt=0)

    def loads(self, batch: GraphBatch, fitted: Fitted) -> Ints:
        """A first pass only counts, so that a refusal takes no memory."""
        labels = self.settled(fitted).label_hashes(batch)
        return np.diff(self._trace(batch, labels, Sequences.room_for(0)))

    def occurrences(self, batch: GraphBatch, fitted: Fitted, load: int) -> Occurrences:
        options = self.settled(fitted)
        labels, sequences = options.label_hashes(batch), Sequences.room_for(load)
        offsets = self._trace(batch, labels, sequences)
        features, values = _name_and_weigh(sequences, labels, self.decay)
        if not values.max(initial=0) <= MAX_VALUE:
            graph = np.searchsorted(offsets, values.argmax(), side="right") - 1
            raise InputError(
                f"random_walk: graph {batch.graph_ids[graph].as_py()!r} has too many walks of "
                f"{self.steps} steps for float64. Lower steps or decay."
            )
        return Occurrences(offsets, features, partial(_meanings, batch, options, sequences), values)

    def _trace(self, batch: GraphBatch, labels: Hashes, found: Sequences) -> Ints:
        codes = pa.array(labels).dictionary_encode().indices.to_numpy().astype(np.int64)
        offsets = trace(batch.topology, codes, self.steps, found)
        if len(offsets) <= len(batch):
            raise InputError(
                f"random_walk: in graph {batch.graph_ids[len(offsets) - 1].as_py()!r}, the walks "
                f"of {self.steps} steps are too varied to count. The limits for one graph are "
                f"{MAX_SEQUENCES:,} label sequences and {MAX_MOVES:,} moves along edges. "
                'Lower steps, or choose fewer labels, such as labels="none".'
            )
        return offsets


@compiled
def _name_and_weigh(sequences: Sequences, labels: Hashes, decay: float) -> tuple[Hashes, Floats]:
    parents, ends, walks = sequences
    features, values = np.empty(len(ends), np.uint64), np.empty(len(ends))
    for sequence, parent in enumerate(parents):
        before = features[parent] if parent >= 0 else np.uint64(0)
        features[sequence] = mix(mix(before) + labels[ends[sequence]])
        values[sequence] = values[parent] * np.sqrt(decay) if parent >= 0 else 1.0
    for sequence in range(len(ends)):
        values[sequence] *= walks[sequence]
    return features, values


def _meanings(
    batch: GraphBatch, options: LabelOptions, sequences: Sequences, positions: Ints
) -> pa.Array:
    prefixes = [positions]
    while (prefixes[-1] >= 0).any():
        prefixes.append(np.where(prefixes[-1] < 0, -1, sequences.parents[prefixes[-1]]))
    paths = np.column_stack(prefixes[::-1])
    texts = options.label_texts(batch, sequences.ends[paths[paths >= 0]])
    return join_rows("walk ", join_runs(offsets_of((paths >= 0).sum(axis=1)), texts, " - "))
