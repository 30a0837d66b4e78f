"""A Parquet file or folder, as pieces that can be read apart."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from graphpipe.arrays import cut_by_weight
from graphpipe.errors import ConfigError, InputError

PIECE_ROWS = 1_000_000
HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"

Where = Mapping[str, Sequence[Any]]


class Piece(NamedTuple):
    """Some row groups of one file, with the partition values in its path."""

    file: Path
    row_groups: range
    partition: dict[str, str | None]
    rows: int

    def read(self, columns: Collection[str], where: Where) -> pa.Table:
        """Those of the columns that the piece has, in the rows that match."""
        with _reading(self.file), pq.ParquetFile(self.file) as file:
            stored = [name for name in file.schema_arrow.names if name in {*columns, *where}]
            rows = file.read_row_groups(self.row_groups, stored, use_pandas_metadata=False)
        for name, value in self.partition.items():
            if name in columns and name not in stored:
                rows = rows.append_column(name, pa.repeat(pa.scalar(value, "string"), self.rows))
        for name in where.keys() - self.partition.keys():
            rows = (
                rows.filter(_matches(name, rows[name], where[name])) if name in stored else rows[:0]
            )
        return rows


@dataclass(frozen=True)
class ParquetTable:
    path: Path
    schema: pa.Schema
    """The stored columns of all files, then the partition columns as text."""
    partitions: frozenset[str]
    where: Where
    """The part of the filter that names this table's columns."""
    pieces: list[Piece]

    @classmethod
    def open(cls, path: Path, where: Where) -> Self:
        """List the files in the selected partitions, and read their footers."""
        files = {file: _partition_of(file.relative_to(path)) for file in _data_files(path)}
        partitions = frozenset(name for partition in files.values() for name in partition)
        wanted = {n: set(map(_as_text, where[n])) for n in partitions if n in where}
        chosen = [f for f, p in files.items() if all(p.get(n) in vs for n, vs in wanted.items())]
        if not chosen:
            what = "partition that matches input.where" if files else "Parquet file"
            raise InputError(f"{path} holds no {what}")
        with ThreadPoolExecutor() as pool:
            footers = list(pool.map(_footer, chosen))
        with _reading(path):
            schema = pa.unify_schemas([s for s, _ in footers], promote_options="permissive")
        for name in sorted(partitions - set(schema.names)):
            schema = schema.append(pa.field(name, pa.string()))
        pieces = [
            Piece(file, range(len(sizes))[part], files[file], int(sizes[part].sum()))
            for file, (_, sizes) in zip(chosen, footers, strict=True)
            for part in cut_by_weight(sizes, PIECE_ROWS)
        ]
        own_filter = {name: values for name, values in where.items() if name in schema.names}
        return cls(path, schema, partitions, own_filter, [p for p in pieces if p.rows])

    def head(self, column: str, rows: int) -> pa.ChunkedArray:
        """The first values of a stored column that are not null, `rows` at most."""
        kind = self.schema.field(column).type
        chunks: list[pa.Array] = []
        for piece in self.pieces:
            found = piece.read([column], self.where)
            if column in found.column_names:
                chunks += found[column].cast(kind).drop_null().chunks
            if sum(map(len, chunks)) >= rows:
                break
        return pa.chunked_array(chunks, kind)[:rows]


def _data_files(path: Path) -> list[Path]:
    for folder in (path, *path.parents):
        for name, marker in (("a Delta", "_delta_log"), ("an Iceberg", "metadata/*.metadata.json")):
            if any(folder.glob(marker)):
                raise InputError(
                    f"{folder} is {name} table, whose raw files include deleted rows. "
                    "Export a snapshot of it as plain Parquet."
                )
    return sorted(_visible_files(path)) if path.is_dir() else [path]


def _visible_files(folder: Path) -> Iterator[Path]:
    for entry in folder.iterdir():
        if entry.name.startswith(".") or (entry.name.startswith("_") and "=" not in entry.name):
            continue
        if entry.is_dir():
            yield from _visible_files(entry)
        elif entry.stat().st_size:
            yield entry


def _partition_of(relative: Path) -> dict[str, str | None]:
    pairs = (map(unquote, part.split("=", 1)) for part in relative.parent.parts if "=" in part)
    return {name: None if value == HIVE_NULL else value for name, value in pairs}


def _footer(file: Path) -> tuple[pa.Schema, Any]:
    """The schema, without encodings that do not change the values, and the row group sizes."""
    with _reading(file), pq.ParquetFile(file) as parquet:
        schema, metadata = parquet.schema_arrow, parquet.metadata
    sizes = [metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)]
    fields = [field.with_type(_decoded(field.type)) for field in schema]
    return pa.schema(fields, schema.metadata), np.array(sizes, dtype=np.int64)


def _decoded(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_dictionary(kind):
        return _decoded(kind.value_type)
    return pa.string() if kind in (pa.large_string(), pa.string_view()) else kind


def _matches(name: str, column: pa.ChunkedArray, values: Sequence[Any]) -> pa.ChunkedArray:
    kind = _decoded(column.type)
    try:
        wanted = pa.array(map(_as_text, values), pa.string()).cast(kind)
    except pa.ArrowException:
        raise ConfigError(f"input.where.{name}: {values} are not values of type {kind}") from None
    return pc.is_in(column.cast(kind), value_set=wanted)


def _as_text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"Cannot read {path} as Parquet: {error}") from None
