"""The `node_features` table: which features there are, and their columns."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
from pydantic import Field, field_validator

from graphpipe.features.eigenvector import eigenvector
from graphpipe.features.pagerank import pagerank
from graphpipe.features.triangles import clustering, count_triangles
from graphpipe.features.wl import WlOptions, wl_labels
from graphpipe.graphs.batch import GraphBatch
from graphpipe.settings import Names, unknown

NAMES = ("degree", "pagerank", "eigenvector", "triangles", "clustering", "wl")


class FeatureOptions(WlOptions):
    names: Names = Field(default=list(NAMES), min_length=1)

    @field_validator("names")
    @classmethod
    def _known(cls, names: list[str]) -> list[str]:
        for name in names:
            if name not in NAMES:
                raise ValueError(unknown("feature", name, NAMES))
        return list(dict.fromkeys(names))

    def columns_of(self, name: str) -> list[str]:
        return [f"wl_{i}" for i in range(self.iterations + 1)] if name == "wl" else [name]


def feature_table(batch: GraphBatch, options: FeatureOptions) -> pa.Table:
    """A row for each node: `graph_id`, `id`, then the features in the order named."""
    triangles = cache(lambda: count_triangles(batch.slot_offsets, batch.neighbors))
    features: dict[str, Callable[[], list[Any]]] = {
        "degree": lambda: [batch.degrees],
        "pagerank": lambda: [pagerank(batch)],
        "eigenvector": lambda: [eigenvector(batch)],
        "triangles": lambda: [triangles()],
        "clustering": lambda: [clustering(triangles(), batch.degrees)],
        "wl": lambda: [labels.view(np.int64) for labels in wl_labels(batch, options)],
    }
    columns = {"graph_id": batch.graph_ids.take(batch.node_graphs), "id": batch.node_ids}
    for name in options.names:
        columns.update(zip(options.columns_of(name), features[name](), strict=True))
    return pa.table(columns)
