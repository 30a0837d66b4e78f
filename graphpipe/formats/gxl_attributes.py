"""The attributes of GXL nodes and edges, as typed columns."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

import pyarrow as pa

from graphpipe.errors import InputError
from graphpipe.formats.imported import with_kinds
from graphpipe.formats.text import NUMBER
from graphpipe.storage.input_config import Kind

NUMBER_TAGS = {"int", "integer", "long", "float", "double"}
TEXT_TAGS = {"string", "bool", "boolean", "enum"}
RESERVED = {"graph_id", "id", "src", "dst", "target", "attributes"}
LOST = "\N{REPLACEMENT CHARACTER}"
"""What is left of a value that could not be encoded. Java also prints NaN so."""

log = logging.getLogger(__name__)


class Value(NamedTuple):
    row: int
    text: str
    is_number: bool
    """By its tag."""


class AttributeColumns:
    """Gathers the attributes of one table, a row at a time."""

    def __init__(self, table: str, repairs: Counter[str]) -> None:
        self._table, self._repairs = table, repairs
        self._values: dict[str, list[Value]] = defaultdict(list)
        self._rows = 0

    def add_row(self, element: Element, file_name: str) -> None:
        seen = set()
        for child in element:
            if child.tag != "attr":
                self._repairs[f"<{child.tag}> elements in {self._table}, left out"] += 1
                continue
            name = required(child, "name", file_name)
            if name in seen:
                raise InputError(f"{file_name}: one <{element.tag}> has {name!r} twice; keep one")
            seen.add(name)
            self._add_value(child, name, file_name)
        self._rows += 1

    def appended_to(self, table: pa.Table) -> pa.Table:
        kinds: dict[str, Kind] = {}
        taken = set(RESERVED)
        for given, values in sorted(self._values.items()):
            name = given
            while name.lower() in taken:  # Spark ignores the case of names
                name += "_"
            taken.add(name.lower())
            if name != given:
                self._repairs[f"values of {self._table}.{given}, renamed {name}"] = len(values)
            kinds[name] = _kind_of(name, values)
            is_numeric = kinds[name] == "numeric"
            if is_numeric and (count := sum(not value.is_number for value in values)):
                self._repairs[f"strings in {self._table}.{name}, read as numbers"] = count
            cells: list[float | str | None] = [None] * self._rows
            for value in values:
                cells[value.row] = float(value.text) if is_numeric else value.text
            table = table.append_column(name, pa.array(cells))
        return with_kinds(table, kinds)

    def _add_value(self, attr: Element, name: str, file_name: str) -> None:
        column = f"{self._table}.{name}"
        if len(attr) != 1 or attr[0].tag not in NUMBER_TAGS | TEXT_TAGS:
            self._repairs[f"values of {column} that are not one number or string, left out"] += 1
            return
        text, is_number = (attr[0].text or "").strip(), attr[0].tag in NUMBER_TAGS
        if text == LOST:
            log.warning("%s: a value of %s is corrupt, and is taken as missing", file_name, column)
            self._repairs[f"corrupt values of {column}, taken as missing"] += 1
        elif text:
            if is_number and not re.match(NUMBER, text):
                raise InputError(
                    f"{file_name}: {column} is {text[:60]!r}, not a number such as 12, -0.5 or nan"
                )
            self._values[name].append(Value(self._rows, text, is_number))


def required(element: Element, key: str, file_name: str) -> str:
    if not (value := element.get(key, "").strip()):
        raise InputError(f'{file_name}: one <{element.tag}> has no {key}="..."; add it')
    return value


def _kind_of(name: str, values: Sequence[Value]) -> Kind:
    """Strings that are all whole numbers are codes, and so are whole numbers named `label`."""
    if name.lower() != "label" and all(value.is_number for value in values):
        return "numeric"
    texts = {value.text for value in values}
    are_numbers = all(re.match(NUMBER, text) for text in texts)
    return "numeric" if are_numbers and any("." in text for text in texts) else "symbolic"
