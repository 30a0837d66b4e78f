"""A Parquet file or folder, as pieces that can be read apart."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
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
from graphpipe.storage.footers import (
    Layout,
    merge_footers,
    plain_values,
    range_indexes,
    read_footer,
    reading,
)

PIECE_ROWS = 1_000_000
HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"

Where = Mapping[str, Sequence[Any]]
Partition = dict[str, str | None]
"""The values in a file's path, by lower-case column name."""


class Piece(NamedTuple):
    """Some row groups of one file."""

    file: Path
    row_groups: range
    partition: Partition
    first_row: int
    rows: int

    def read(self, columns: Collection[str], where: Where) -> pa.Table:
        """The columns, in the rows that match. One that the file lacks is null."""
        filters = [name for name in where if name.lower() not in self.partition]
        with reading(self.file), pq.ParquetFile(self.file) as file:
            ranges = range_indexes(file)
            names = [*file.schema_arrow.names, *ranges]
            known = {name.lower(): name for name in names} | {name: name for name in names}
            stored = {n: known.get(n) or known.get(n.lower()) for n in [*columns, *filters]}
            found = file.read_row_groups(
                self.row_groups, list(set(stored.values()) - {None, *ranges})
            )
            for name, index in ranges.items():
                own_rows = index[self.first_row : self.first_row + self.rows]
                found = found.append_column(
                    name, [np.arange(own_rows.start, own_rows.stop, own_rows.step)]
                )
            arrays = {
                name: plain_values(found[own]) if own else self._constant(name)
                for name, own in stored.items()
            }
        rows = pa.table(arrays)
        for name in filters:
            rows = rows.filter(_matches(name, rows[name], where[name]))
        return rows

    def _constant(self, name: str) -> pa.Array:
        return pa.repeat(self.partition.get(name.lower()), self.rows)


@dataclass(frozen=True)
class ParquetTable:
    path: Path
    layout: Layout
    """Its fields end with the partition columns, as text."""
    partitions: frozenset[str]
    """The columns that stand in folder names only."""
    where: Where
    """The part of the filter that names this table's columns, in lower case."""
    pieces: list[Piece]

    @classmethod
    def open(cls, path: Path, where: Where) -> Self:
        """List the files in the selected partitions, and read their footers."""
        where = {name.lower(): values for name, values in where.items()}
        files = {file: _partition_of(file.relative_to(path)) for file in _data_files(path)}
        if not files:
            raise InputError(f"{path} holds no Parquet file")
        in_paths = {name for partition in files.values() for name in partition}
        for name in sorted(in_paths & where.keys()):
            files = _select_partitions(path, files, name, where[name])
        with ThreadPoolExecutor() as pool:
            footers = list(pool.map(read_footer, files))
        layout = merge_footers(footers)
        stored = {name.lower() for name in layout.fields}
        layout.fields.update({n: pa.field(n, pa.string()) for n in sorted(in_paths - stored)})
        pieces = [
            Piece(
                footer.file,
                range(len(sizes))[part],
                files[footer.file],
                int(sizes[: part.start].sum()),
                int(sizes[part].sum()),
            )
            for footer in footers
            for sizes in [footer.row_groups]
            for part in cut_by_weight(sizes, PIECE_ROWS)
            if sizes[part].sum()
        ]
        row_filter = {name: where[name] for name in where.keys() & (stored - in_paths)}
        if row_filter and not any(len(piece.read([], row_filter)) for piece in pieces):
            raise InputError(f"No row of {path} matches input.where: {row_filter}")
        own_filter = {name: where[name] for name in where.keys() & (stored | in_paths)}
        return cls(path, layout, frozenset(in_paths - stored), own_filter, pieces)

    @property
    def schema(self) -> pa.Schema:
        return pa.schema(self.layout.fields.values())

    def sample(self, columns: Collection[str], rows: int) -> dict[str, pa.ChunkedArray]:
        """The values that are not null in about the first `rows`; further on, if there are none."""
        chunks: dict[str, list[pa.Array]] = {name: [] for name in columns}
        seen = 0
        for piece in self.pieces:
            wanted = [name for name in chunks if seen < rows or not chunks[name]]
            if not wanted:
                break
            found = piece.read(wanted, self.where)
            seen += len(found)
            for name in wanted:
                if len(values := found[name].drop_null()[:rows]):
                    chunks[name] += values.cast(self.layout.fields[name].type).chunks
        return {
            name: pa.chunked_array(chunks[name], self.layout.fields[name].type) for name in chunks
        }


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


def _partition_of(relative: Path) -> Partition:
    pairs = (map(unquote, part.split("=", 1)) for part in relative.parent.parts if "=" in part)
    return {name.lower(): None if value == HIVE_NULL else value for name, value in pairs}


def _select_partitions(
    path: Path, files: dict[Path, Partition], name: str, values: Sequence[Any]
) -> dict[Path, Partition]:
    def is_wanted(text: str) -> bool:
        return text in map(_as_text, values) or (text.isdecimal() and int(text) in values)

    texts = {text for partition in files.values() if (text := partition.get(name)) is not None}
    if not (wanted := set(filter(is_wanted, texts))):
        raise InputError(
            f"No partition of {path} matches input.where.{name} = {values}. "
            f"Its last values are: {', '.join(sorted(texts)[-5:])}"
        )
    return {file: partition for file, partition in files.items() if partition.get(name) in wanted}


def _matches(name: str, column: pa.ChunkedArray, values: Sequence[Any]) -> pa.ChunkedArray:
    if column.null_count == len(column):
        return column.is_valid()
    try:
        return pc.is_in(column, pa.array(map(_as_text, values), pa.string()).cast(column.type))
    except pa.ArrowException:
        raise ConfigError(
            f"input.where.{name}: {values} are not values of type {column.type}"
        ) from None


def _as_text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
