"""What every importer returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pyarrow as pa

from graphpipe.formats.files import File
from graphpipe.storage.columns import KIND_KEY
from graphpipe.storage.input_config import Kind

COLLECTION_STAGES: dict[str, object] = {
    "features": {},
    "kernels": {"wl": {}},
    "distances": {"heom": {}},
}


@dataclass(frozen=True)
class Imported:
    tables: Mapping[str, pa.Table]
    """`edges`, and any of `nodes`, `graphs` and `communities`."""
    stages: Mapping[str, Any]
    """The sections of the config that suits such data."""
    repairs: Mapping[str, int] = field(default_factory=dict)
    """Counts of what the importer had to leave out or mend, by description."""
    where: Mapping[str, Any] = field(default_factory=dict)
    """The config's `input.where`, if its stages need only part of the tables."""


class Format(NamedTuple):
    name: str
    recognises: Callable[[list[File]], bool]
    read: Callable[[list[File]], Imported]


def with_kinds(table: pa.Table, kinds: Mapping[str, Kind]) -> pa.Table:
    """The table, with the kinds of its attributes recorded in its schema."""
    fields = [
        field.with_metadata({KIND_KEY: kinds[field.name]}) if field.name in kinds else field
        for field in table.schema
    ]
    return pa.table(table.columns, schema=pa.schema(fields))
