"""The one reader of text tables: rows of cells, however they were separated or padded."""

import csv
import io
import logging
import re
import unicodedata
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphpipe.arrays import Bools, Floats, Ints, offsets_of, owners_of, take_runs
from graphpipe.errors import InputError
from graphpipe.formats.files import File, opened

SEPARATORS = "\t;,| "
"""In order of precedence: `1, 2` is separated by its comma, and `0,5;1` by its semicolon."""
REMARK = re.compile(r"[#%]+(\s|$)")
"""The space tells a remark from an id such as #python."""
SAMPLE_LINES = 1000
CELLS_PER_CHUNK = 200_000
MAX_HEADING_ROWS = 10
TEXT = pa.large_string()
NUMBER = r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|nan|inf|infinity)$"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TextTable:
    """Rows of any lengths, none empty. Row `r` holds `cells[offsets[r]:offsets[r + 1]]`."""

    name: str
    cells: pa.Array
    offsets: Ints
    lines: Ints
    """The line of the file that each row is on, for messages."""

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def widths(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def cell_rows(self) -> Ints:
        return owners_of(self.offsets)

    def row(self, index: int) -> list[str]:
        cells: list[str] = self.cells[self.offsets[index] : self.offsets[index + 1]].to_pylist()
        return cells

    def column(self, index: int) -> pa.Array:
        return self.cells.take(self.offsets[:-1] + index)

    def columns(self, start: int, stop: int | None = None) -> Self:
        """Each row cut to its cells `start:stop`, which may leave it empty."""
        starts = self.offsets[:-1] + start
        stops = self.offsets[1:] if stop is None else self.offsets[:-1] + stop
        bounds = np.column_stack([starts, stops]).ravel()
        offsets, cells = take_runs(bounds, 2 * np.arange(len(self)))
        return replace(self, cells=self.cells.take(cells), offsets=offsets)

    def pick(self, *columns: int) -> Self:
        """These columns, in this order."""
        cells = self.cells.take(np.add.outer(self.offsets[:-1], columns).ravel())
        return replace(self, cells=cells, offsets=len(columns) * np.arange(len(self) + 1))

    def below_heading(self, is_data: Bools | None = None) -> Self:
        """The table from its first row with a cell of data, which by default is a number."""
        top = self.cells[: self.offsets[min(len(self), MAX_HEADING_ROWS + 1)]]
        found = np.flatnonzero(matches(top, NUMBER) if is_data is None else is_data[: len(top)])
        return self.from_row(self.row_of(found[0]) if len(found) else 0)

    def below_header(self, *names: str) -> Self | None:
        """The columns whose headers match these patterns, if at least the first two are there."""
        for row in range(min(len(self), MAX_HEADING_ROWS)):
            header = pa.array(self.row(row))
            found = [np.flatnonzero(matches(header, f"(?i)^#?({name})$")) for name in names]
            if not all(map(len, found[:2])):
                continue
            places = [int(columns[0]) for columns in found if len(columns)]
            for place, name in enumerate(self.row(row)):
                if place not in places:
                    log.warning("%s: the column %r is left out", self.name, name)
            body, last = self.from_row(row + 1), max(places)
            if len(odd := np.flatnonzero((body.widths <= last) | (body.widths > len(header)))):
                cells = body.row(odd[0])[:6]
                raise body.error(odd[0], f"{cells} does not fit the header {self.row(row)}")
            return body.pick(*places)
        return None

    def from_row(self, first: int) -> Self:
        for row in range(first):
            log.info("%s: line %d is taken as a heading", self.name, self.lines[row])
        start = self.offsets[first]
        offsets, lines = self.offsets[first:] - start, self.lines[first:]
        return replace(self, cells=self.cells[start:], offsets=offsets, lines=lines)

    def width(self, *allowed: int) -> int:
        """The number of cells that every row has; rows that differ are an error."""
        if not len(self):
            return allowed[0] if allowed else 1
        usual = int(np.bincount(self.widths).argmax())
        if allowed and usual not in allowed:
            usual = allowed[0]
        if len(odd := np.flatnonzero(self.widths != usual)):
            cells = self.row(odd[0])
            shown = f"{cells[:4]}{' ...' if len(cells) > 4 else ''}"
            raise self.error(
                odd[0],
                f"expected {usual} value(s) but found {len(cells)}: {shown}. "
                "Use one separator throughout, and start any remark with '# '",
            )
        return usual

    def numbers(self, *allowed_widths: int) -> Floats:
        """The table as a matrix."""
        width = self.width(*allowed_widths)
        try:
            return np.asarray(self.cells.cast(pa.float64())).reshape(len(self), width)
        except pa.ArrowInvalid:
            self.refuse(~matches(self.cells, NUMBER), "is not a number such as 12, -0.5 or nan")
            raise

    def refuse(self, bad: Bools, problem: str) -> None:
        """Stop at the first bad cell, if there is one."""
        if bad.any():
            cell = int(bad.argmax())
            raise self.error(self.row_of(cell), f"{self.cells[cell].as_py()[:60]!r} {problem}")

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.name}, line {self.lines[row]}: {problem}")

    def row_of(self, cell: int) -> int:
        return int(np.searchsorted(self.offsets, cell, side="right")) - 1


def read_table(file: File) -> TextTable:
    """Every row that holds something and is no comment, less any empty cells at its end."""
    chunks, widths, lines = [], array("q"), array("q")
    waiting: list[str] = []
    for line, row in _rows(file):
        waiting += row
        widths.append(len(row))
        lines.append(line)
        if len(waiting) >= CELLS_PER_CHUNK:  # as Python objects, cells take six times the memory
            chunks.append(pa.array(waiting, TEXT))
            waiting.clear()
    cells = pc.utf8_trim_whitespace(pa.concat_arrays([*chunks, pa.array(waiting, TEXT)]))
    return TextTable(file.name, cells, offsets_of(np.asarray(widths)), np.asarray(lines))


def read_lines(file: File) -> Iterator[str]:
    """The lines without their padding, and with accents in one form."""
    try:
        with opened(file) as stored, io.TextIOWrapper(stored, encoding="utf-8-sig") as text:
            yield from map(partial(unicodedata.normalize, "NFC"), map(str.strip, text))
    except UnicodeDecodeError:
        raise InputError(f"{file.name} is not UTF-8 text; save it as UTF-8") from None


def matches(cells: pa.Array, pattern: str) -> Bools:
    return np.asarray(pc.match_substring_regex(cells, pattern), dtype=np.bool_)


def _rows(file: File) -> Iterator[tuple[int, list[str]]]:
    lines = ("" if REMARK.match(line) else line for line in read_lines(file))
    sample = list(islice(lines, SAMPLE_LINES))
    separator = max(SEPARATORS, key=lambda mark: sum(mark in line for line in sample))
    reader = csv.reader(chain(sample, lines), delimiter=separator, skipinitialspace=True)
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            if reader.line_num != number:
                raise InputError(f"{file.name}, line {number}: a quote is not closed on this line")
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                yield number, cells
    except csv.Error as error:
        raise InputError(f"{file.name}, line {number + 1}: {error}; is a quote open?") from None
