"""Prepared blocks and bare graphs in a run's scratch folder, where any task can read them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from graphpipe.graphs.batch import Topology
from graphpipe.pairwise.method import Block
from graphpipe.storage.publish import Staging


def write_stripe(staging: Staging, name: str, graph_ids: pa.Array, blocks: Sequence[Block]) -> None:
    """A row for each block, and a list column for each of its arrays."""
    columns = {
        field: [getattr(b.prepared, field) for b in blocks] for field in blocks[0].prepared._fields
    }
    offsets = np.cumsum([0, *(block.graphs for block in blocks)])
    table = pa.table(
        {
            "_ids": pa.LargeListArray.from_arrays(offsets, graph_ids),
            "_effort": [block.effort for block in blocks],
            **{
                field: pa.array(arrays, pa.large_list(pa.from_numpy_dtype(arrays[0].dtype)))
                for field, arrays in columns.items()
            },
        }
    )
    with (
        staging.writing(staging.scratch / f"{name}.arrow") as path,
        pa.ipc.new_file(path, table.schema) as file,
    ):
        file.write(table)


def read_stripe(staging: Staging, name: str, prepared_type: Any) -> tuple[pa.Array, list[Block]]:
    with pa.OSFile(str(staging.scratch / f"{name}.arrow")) as file:
        ids, efforts, *columns = pa.ipc.open_file(file).read_all().columns
    blocks = [
        Block(len(own), effort.as_py(), prepared_type(*(np.array(a.values) for a in arrays)))
        for own, effort, *arrays in zip(ids, efforts, *columns, strict=True)
    ]
    return ids.combine_chunks().flatten(), blocks


def write_topology(staging: Staging, bucket: int, graphs: Topology) -> None:
    with staging.writing(staging.scratch / f"{bucket}.npz") as path:
        np.savez(path, *graphs)


def read_topology(staging: Staging, bucket: int) -> Topology:
    with np.load(staging.scratch / f"{bucket}.npz") as arrays:
        return Topology(*arrays.values())
