"""A Parquet file or folder, as pieces that can be read apart."""

from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from graphpipe.arrays import cut_by_weight
from graphpipe.errors import InputError
from graphpipe.storage.footers import (
    merge_footers,
    plain_values,
    range_indexes,
    read_footer,
    reading,
    with_ranges,
)
from graphpipe.storage.input_table import (
    InputTable,
    Where,
    as_text,
    matching_rows,
    require_match,
    spellings,
)

PIECE_ROWS = 1_000_000
HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"

Partition = dict[str, str | None]
"""The values in a file's path, by lower-case column name."""


class FilePiece(NamedTuple):
    """Some row groups of one file."""

    file: Path
    row_groups: range
    partition: Partition
    first_row: int
    rows: int

    @property
    def origin(self) -> str:
        return str(self.file)

    def read(self, columns: Collection[str], where: Where) -> pa.Table:
        """The columns, in the rows that match. One that the file lacks is null."""
        filters = {name: where[name] for name in where if name.lower() not in self.partition}
        with reading(self.file), pq.ParquetFile(self.file) as file:
            ranges = range_indexes(file.schema_arrow, file.metadata.num_rows)
            stored = spellings([*columns, *filters], [*file.schema_arrow.names, *ranges])
            found = file.read_row_groups(
                self.row_groups, list(set(stored.values()) - {None, *ranges})
            )
            found = with_ranges(found, ranges, slice(self.first_row, self.first_row + self.rows))
            arrays = {
                name: plain_values(found[own]) if own else self._constant(name)
                for name, own in stored.items()
            }
        return matching_rows(pa.table(arrays), filters)

    def _constant(self, name: str) -> pa.Array:
        return pa.repeat(self.partition.get(name.lower()), self.rows)


@dataclass(frozen=True)
class ParquetTable(InputTable):
    pieces: Sequence[FilePiece]
    path: Path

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
            FilePiece(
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
        require_match(path, pieces, {n: where[n] for n in where.keys() & (stored - in_paths)})
        own_filter = {name: where[name] for name in where.keys() & (stored | in_paths)}
        return cls(layout, frozenset(in_paths - stored), own_filter, pieces, path)


def _data_files(path: Path) -> list[Path]:
    for folder in (path, *path.parents):
        for name, marker in (("a Delta", "_delta_log"), ("an Iceberg", "metadata/*.metadata.json")):
            if any(folder.glob(marker)):
                raise InputError(
                    f"{folder} is {name} table, whose raw files include deleted rows. "
                    "Export a snapshot of it as plain Parquet, or give graphpipe.spark DataFrames."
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
        return text in map(as_text, values) or (text.isdecimal() and int(text) in values)

    texts = {text for partition in files.values() if (text := partition.get(name)) is not None}
    if not (wanted := set(filter(is_wanted, texts))):
        raise InputError(
            f"No partition of {path} matches input.where.{name} = {values}. "
            f"Its last values are: {', '.join(sorted(texts)[-5:])}"
        )
    return {file: partition for file, partition in files.items() if partition.get(name) in wanted}
