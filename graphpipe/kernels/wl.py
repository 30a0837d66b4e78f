"""The Weisfeiler-Lehman subtree kernel (Shervashidze et al., 2011)."""

from typing import ClassVar

import numpy as np

from graphpipe.features.wl import WlOptions, wl_labels
from graphpipe.graphs.batch import GraphBatch
from graphpipe.kernels.counts import CountKernel, Occurrences
from graphpipe.pairwise.method import Fitted


class WlKernel(CountKernel, WlOptions):
    """The dot product of two graphs' counts of WL labels, over rounds 0 to `iterations`."""

    name: ClassVar[str] = "wl"

    def fit(self, batch: GraphBatch) -> Fitted:
        columns = self.label_columns(batch)
        return {
            "labels": "degree" if columns is None else list(columns),
            "edge_labels": list(self.edge_label_columns(batch)),
        }

    def occurrences(self, batch: GraphBatch, fitted: Fitted) -> Occurrences:
        rounds = wl_labels(batch, self.model_copy(update=fitted))
        return Occurrences(batch.node_offsets * len(rounds), np.column_stack(rounds).ravel())
