"""Initial node labels: which columns make them, their hashes, and their text."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
import pyarrow as pa
from pydantic import Field

from graphpipe.arrays import Hashes, Ints
from graphpipe.graphs.attributes import as_symbols, hash_symbols
from graphpipe.graphs.batch import GraphBatch
from graphpipe.graphs.hashing import chain
from graphpipe.settings import Names, Settings
from graphpipe.texts import join_rows


class LabelOptions(Settings):
    labels: Literal["auto", "degree", "none"] | Names = Field(
        default="auto", union_mode="left_to_right"
    )
    """The initial labels; "auto" is the symbolic node attributes, or the degree without any."""

    def label_columns(self, batch: GraphBatch) -> dict[str, pa.Array] | None:
        """The columns that make the initial labels, or None where the degree does."""
        if self.labels == "auto":
            return batch.node_attributes.labels() or None
        if self.labels == "degree":
            return None
        return batch.node_attributes.labels([] if self.labels == "none" else self.labels)

    def fitted_labels(self, batch: GraphBatch) -> dict[str, Any]:
        """Options that name this batch's columns, and so mean the same for any other batch."""
        columns = self.label_columns(batch)
        return {"labels": "degree" if columns is None else list(columns)}

    def label_hashes(self, batch: GraphBatch) -> Hashes:
        """The initial label of every node."""
        return hash_columns(self._symbols(batch).values(), len(batch.node_ids))

    def label_texts(self, batch: GraphBatch, nodes: Ints) -> pa.Array:
        """The initial labels of these nodes in words, such as `(degree=2)`."""
        return describe_rows(self._symbols(batch), nodes)

    def _symbols(self, batch: GraphBatch) -> dict[str, pa.Array]:
        columns = self.label_columns(batch)
        return {"degree": pa.array(batch.degrees)} if columns is None else columns


def hash_columns(columns: Iterable[pa.Array], rows: int) -> Hashes:
    """One hash for each row of symbols; 0 without columns."""
    hashes = np.zeros(rows, np.uint64)
    for column in columns:
        hashes = chain(hashes, hash_symbols(column))
    return hashes


def describe_rows(columns: Mapping[str, pa.Array], rows: Ints) -> pa.Array:
    """These rows of symbols in words: `(color=red, size missing)`, or `(any)` without columns."""
    parts = [
        join_rows(f"{name}=", as_symbols(column.take(rows))).fill_null(f"{name} missing")
        for name, column in columns.items()
    ]
    return join_rows("(", join_rows(*parts or [pa.repeat("any", len(rows))], separator=", "), ")")
