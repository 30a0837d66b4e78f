"""What the importers of networks with known communities share: ids, keywords and a config."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphpipe.arrays import Bools, offsets_of
from graphpipe.formats.text import TextTable, matches
from graphpipe.graphs.pack import positions

STAGES: dict[str, object] = {"community": {"qdgcn": {}}}
PLAIN_INTEGER = r"^(0|-?[1-9]\d{0,17})$"


def id_type(ids: pa.Array) -> pa.DataType:
    """Integers if that loses nothing, and else text: `007` is not made `7`."""
    return pa.int64() if matches(ids, PLAIN_INTEGER).all() else pa.string()


def are_known(table: TextTable, ids: pa.Array, listed_in: str) -> Bools:
    """Which cells are among the ids. One that is only spelled differently is an error."""
    known = positions(table.cells, ids) >= 0
    lookalike = ~known
    lookalike[~known] = positions(_loosely(table.cells.filter(~known)), _loosely(ids)) >= 0
    table.refuse(lookalike, f"is spelled another way in {listed_in}; use one spelling")
    return known


def check_unique(table: TextTable) -> None:
    """Refuse a table in which two rows start with the same node."""
    ids = table.columns(0, 1)
    repeated = positions(ids.cells, ids.cells) != np.arange(len(ids))
    ids.refuse(repeated, "is listed twice; keep one row for each node")


def keyword_lists(flags: TextTable, names: list[str]) -> pa.Array:
    """For each row of zeros and ones, the names of its ones."""
    values = flags.numbers(len(names))
    flags.refuse(((values != 0) & (values != 1)).ravel(), "is neither 0 nor 1")
    held = pa.array(names, pa.string()).take(values.nonzero()[1])
    return pa.ListArray.from_arrays(offsets_of(np.count_nonzero(values, axis=1)), held)


def as_numbers_are_read(ids: pa.Array) -> pa.Array:
    """The ids as a spreadsheet leaves them: `007` and `7.0` become `7`."""
    return pc.replace_substring_regex(ids, r"^\+?0*(\d+)(\.0*)?$", r"\1")


def _loosely(ids: pa.Array) -> pa.Array:
    return pc.utf8_lower(as_numbers_are_read(ids))
