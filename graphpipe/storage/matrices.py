"""Matrices as `pairs` tables: a row for each ordered pair of graphs."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from graphpipe.arrays import Floats
from graphpipe.errors import OutputError
from graphpipe.graphs.pack import positions
from graphpipe.storage.manifest import MANIFEST, Manifest
from graphpipe.storage.paths import Location, local_path
from graphpipe.storage.publish import Staging, read_part

PAIRS = "pairs"


class Matrix(NamedTuple):
    values: Floats
    rows: NDArray[Any]
    columns: NDArray[Any]


def read_matrix(path: Location) -> Matrix:
    """A stored kernel or distance matrix, with the ids of its rows and columns in order."""
    folder = local_path(path)
    files = pair_files(folder.parent if (folder.parent / MANIFEST).exists() else folder)
    distinct = [pc.unique(read_part(file, ["graph_id"])[0]) for file in files]
    ids = pc.unique(pa.chunked_array(distinct)).sort()
    values = np.empty((len(ids), len(ids)))
    for file in files:
        pairs = read_part(file)
        cells = positions(pairs["graph_id"], ids), positions(pairs["other_id"], ids)
        values[cells] = pairs["value"].to_numpy()
    return Matrix(values, np.asarray(ids), np.asarray(ids))


def pair_files(folder: Path) -> list[Path]:
    """The files of a stored matrix, by its manifest."""
    manifest = Manifest.read(folder)
    if damaged := manifest.damaged_files(folder):
        raise OutputError(f"{damaged[0]} is missing or damaged; run the stage again")
    files = [folder / file.path for file in manifest.files if file.path.startswith(f"{PAIRS}/")]
    if not files:
        raise OutputError(f"{folder} holds no matrix; give kernels/NAME or distances/NAME")
    return files


def read_values(file: Path) -> Floats:
    return np.asarray(read_part(file, ["value"])[0])


def pairs_table(values: Floats, rows: pa.Array, columns: pa.Array) -> pa.Table:
    """A tile of a matrix, row by row."""
    row, column = np.indices(values.shape, dtype=np.int32).reshape(2, -1)
    return pa.table(
        {
            "graph_id": pa.DictionaryArray.from_arrays(row, rows, safe=False),
            "other_id": pa.DictionaryArray.from_arrays(column, columns, safe=False),
            "value": values.ravel(),
        }
    )


def write_pairs(staging: Staging, name: str, pairs: pa.Table) -> None:
    staging.write_part(f"{PAIRS}/{name}", pairs, write_statistics=["graph_id"])
