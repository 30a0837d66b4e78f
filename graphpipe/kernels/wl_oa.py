"""The Weisfeiler-Lehman optimal assignment kernel (Kriege et al., 2016)."""

from typing import ClassVar

import numpy as np
import pyarrow as pa

from graphpipe.arrays import Hashes, Ints
from graphpipe.compiled import compiled
from graphpipe.graphs.batch import GraphBatch
from graphpipe.graphs.hashing import chain
from graphpipe.kernels.counts import Occurrences
from graphpipe.kernels.wl import WlKernel
from graphpipe.pairwise.method import Fitted
from graphpipe.texts import join_rows


class WlOaKernel(WlKernel):
    """The sum of the minima of two graphs' counts of WL labels.

    A count of c becomes the c features "at least 1" to "at least c", of which two graphs share
    the minimum.
    """

    name: ClassVar[str] = "wl_oa"

    def occurrences(self, batch: GraphBatch, fitted: Fitted, load: int) -> Occurrences:
        offsets, labels, label_meanings, _ = super().occurrences(batch, fitted, load)
        ranks = _ranks(offsets, labels)

        def meanings(positions: Ints) -> pa.Array:
            label = join_rows(labels[positions].view(np.int64), ", ", label_meanings(positions))
            return join_rows("at least ", ranks[positions], " of label ", label)

        return Occurrences(offsets, chain(labels, ranks), meanings)


@compiled
def _ranks(offsets: Ints, labels: Hashes) -> Hashes:
    """Number the repeats of each label within a graph from 1, through a small hash table."""
    ranks = np.ones(len(labels), np.uint64)
    for graph in range(len(offsets) - 1):
        size = 1
        while size < 4 * (offsets[graph + 1] - offsets[graph]):
            size *= 2
        latest = np.full(size, -1)
        for position in range(offsets[graph], offsets[graph + 1]):
            cell = np.int64(labels[position]) & (size - 1)
            while latest[cell] >= 0 and labels[latest[cell]] != labels[position]:
                cell = (cell + 1) & (size - 1)
            if latest[cell] >= 0:
                ranks[position] += ranks[latest[cell]]
            latest[cell] = position
    return ranks
