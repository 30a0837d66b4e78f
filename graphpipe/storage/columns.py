"""How each column of an input table is taken, and its conversion to the standard form."""

import json
from collections.abc import Collection
from typing import Literal, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from graphpipe.errors import ConfigError, InputError
from graphpipe.graphs.attributes import NUMERIC, SYMBOLIC
from graphpipe.graphs.rules import EXTRA_COLUMNS, ID_COLUMNS
from graphpipe.settings import unknown
from graphpipe.storage.input_config import TableConfig
from graphpipe.storage.parquet_table import ParquetTable

KIND_KEY = b"graphpipe.kind"
"""The field metadata in which importers record `symbolic` or `numeric`."""

SAMPLE_ROWS = 100_000
NEARLY_UNIQUE_SHARE = 0.9
NEARLY_UNIQUE_FROM_ROWS = 20

Role = Literal["id", "extra", "symbolic", "numeric", "unclear", "unused"]


class Column(NamedTuple):
    name: str
    stored_as: str
    role: Role
    why: str = ""
    type: pa.DataType = None
    length: int | None = None
    """The number of elements, for a list of numbers."""

    def fields(self) -> list[tuple[str, pa.DataType]]:
        """The column in standard form: itself, or the elements of its lists."""
        if self.length is None:
            return [(self.name, self.type)]
        digits = len(str(self.length - 1))
        return [(f"{self.name}[{i:0{digits}}]", self.type) for i in range(self.length)]

    def convert(self, values: pa.ChunkedArray) -> list[pa.ChunkedArray]:
        """The arrays for `fields`, in which NaN has become null."""
        if self.length is None:
            parts = [values]
        else:
            lists = values.cast(pa.list_(NUMERIC, self.length))
            parts = [pc.list_element(lists, i) for i in range(self.length)]
        if self.role == "numeric":
            return [_nan_to_null(part.cast(NUMERIC, safe=False)) for part in parts]
        return [_nan_to_null(part).cast(self.type) for part in parts]


def plan_columns(name: str, table: ParquetTable, config: TableConfig) -> list[Column]:
    """Give every column of the table a role."""
    standard = _standard_columns(name, table, config)
    taken = {column.stored_as for column in standard}
    others = [field for field in table.schema if field.name not in taken]
    for attribute in config.attributes or ():
        if attribute not in (names := [f.name for f in others if f.name.lower() != "target"]):
            raise ConfigError(f"input.{name}.attributes: {unknown('column', attribute, names)}")
    return standard + [_attribute(name, table, field, config) for field in others]


def doubts_of(table: str, columns: Collection[Column]) -> dict[str, str]:
    """For each column of unclear kind, a message with the config lines that settle them all."""
    lines = [f"[input.{table}.attributes]"]
    for column in columns:
        key = json.dumps(column.name, ensure_ascii=False)
        if column.role == "unclear" and column.why.startswith("integers"):
            lines.append(f'{key} = "symbolic"  # or "numeric", or delete the line to leave it out')
        elif column.role == "unclear":
            lines.append(f'# {key} = "symbolic"  # left out unless you uncomment it')
        elif column.role in ("symbolic", "numeric"):
            lines.append(f'{key} = "{column.role}"')
    remedy = "List the attributes in the config:\n\n" + "\n".join(lines)
    unclear = [column for column in columns if column.role == "unclear"]
    return {c.name: f"{table}: the column {c.name!r} holds {c.why}. {remedy}" for c in unclear}


def _standard_columns(name: str, table: ParquetTable, config: TableConfig) -> list[Column]:
    roles: dict[str, Role] = dict.fromkeys(ID_COLUMNS[name], "id")
    roles |= dict.fromkeys(EXTRA_COLUMNS[name], "extra")
    for key in config.columns.keys() - roles.keys():
        raise ConfigError(f"input.{name}.columns: {unknown('standard column', key, roles)}")
    columns = []
    for standard, role in roles.items():
        wanted = config.columns.get(standard, standard)
        found = [stored for stored in table.schema.names if stored.lower() == wanted.lower()]
        if wanted in found or len(found) == 1:
            stored = wanted if wanted in found else found[0]
            kind = table.schema.field(stored).type
            if standard != "attributes" or _is_list_of_keywords(kind):
                columns.append(Column(standard, stored, role, type=kind))
        elif found or standard in config.columns or (role == "id" and standard != "graph_id"):
            raise InputError(
                f"{name}: no column {wanted!r} among {', '.join(table.schema.names)}. "
                f'Name the right one:\n\n[input.{name}.columns]\n{standard} = "..."'
            )
    return columns


def _attribute(name: str, table: ParquetTable, field: pa.Field, config: TableConfig) -> Column:
    role, why = _role(name, table, field, config)
    column = Column(field.name, field.name, role, why, NUMERIC if role == "numeric" else SYMBOLIC)
    if role != "numeric" or not _is_list(field.type):
        reserved = field.name in (*ID_COLUMNS[name], *EXTRA_COLUMNS[name])
        return column._replace(role="unused", why="a reserved name") if reserved else column
    lengths = pc.unique(pc.list_value_length(table.head(field.name, SAMPLE_ROWS))).to_pylist()
    if len(lengths) == 1:
        return column._replace(length=lengths[0])
    if config.attributes is not None:
        raise InputError(f"{name}: the lists in {field.name!r} must all have one length")
    return column._replace(role="unused", why="lists of no fixed length")


def _role(name: str, table: ParquetTable, field: pa.Field, config: TableConfig) -> tuple[Role, str]:
    kind, lowered = field.type, field.name.lower()
    if name not in ("nodes", "edges") or lowered == "target":
        return "unused", "never an attribute"
    if config.attributes is not None:
        return config.attributes.get(field.name, "unused"), "by the config"
    if (recorded := (field.metadata or {}).get(KIND_KEY)) in (b"symbolic", b"numeric"):
        return recorded.decode(), "by the file"
    if field.name in table.partitions:
        return "unused", "a partition column"
    if field.name in (table.schema.pandas_metadata or {}).get("index_columns", ()):
        return "unused", "an index column"
    if pa.types.is_temporal(kind):
        return "unused", "a time column"
    if lowered in ("label", "weight") and not pa.types.is_nested(kind):
        return "symbolic" if lowered == "label" else "numeric", "by its name"
    if pa.types.is_integer(kind):
        return "unclear", "integers, which could be symbols, quantities or ids"
    if kind == pa.string() and _nearly_unique(table.head(field.name, SAMPLE_ROWS)):
        return "unclear", "text that is nearly unique per row, as names and ids are"
    if kind in (pa.string(), pa.bool_()):
        return "symbolic", "by its type"
    element = kind.value_type if _is_list(kind) else kind
    if pa.types.is_floating(element) or pa.types.is_decimal(element):
        return "numeric", "by its type"
    return "unused", f"of type {kind}"


def _nearly_unique(sample: pa.ChunkedArray) -> bool:
    distinct = len(pc.unique(sample))
    return len(sample) >= NEARLY_UNIQUE_FROM_ROWS and distinct >= NEARLY_UNIQUE_SHARE * len(sample)


def _is_list(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def _is_list_of_keywords(kind: pa.DataType) -> bool:
    return _is_list(kind) and not pa.types.is_floating(kind.value_type)


def _nan_to_null(values: pa.ChunkedArray) -> pa.ChunkedArray:
    if not pa.types.is_floating(values.type):
        return values
    return pc.if_else(pc.is_nan(values), None, values)
