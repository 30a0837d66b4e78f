"""Typed attribute columns of nodes or edges."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphpipe.arrays import Hashes, Ints
from graphpipe.errors import ConfigError, InputError
from graphpipe.settings import unknown

SYMBOLIC = pa.large_string()
NUMERIC = pa.float64()


@dataclass(frozen=True)
class Attributes:
    """Columns by name: text is symbolic, float64 is numeric, and null is missing.

    A list column `v` is held as `v[0]`, `v[1]` and so on. A column can be unfit for use without
    spoiling the others, so its message waits until a method selects it: `doubts` are columns of
    unclear kind, held as text, and `conflicts` are columns in which repeated edges disagree.
    """

    table: str
    columns: Mapping[str, pa.Array] = field(default_factory=dict)
    doubts: Mapping[str, str] = field(default_factory=dict)
    conflicts: Mapping[str, str] = field(default_factory=dict)

    def take(self, rows: Ints) -> Self:
        return replace(self, columns={name: c.take(rows) for name, c in self.columns.items()})

    def select(self, names: Sequence[str] | None = None) -> dict[str, pa.Array]:
        """The named columns (default: all) in name order, each with its kind settled."""
        chosen = sorted(self.columns) if names is None else self._expand(names)
        return self._usable(chosen, {**self.conflicts, **self.doubts})

    def labels(self, names: Sequence[str] | None = None) -> dict[str, pa.Array]:
        """The named columns, taken as symbols whatever their kind (default: the symbolic ones)."""
        if names is None:
            return self.select([name for name, c in self.columns.items() if c.type == SYMBOLIC])
        return self._usable(self._expand(names), self.conflicts)

    def _expand(self, names: Sequence[str]) -> list[str]:
        chosen: set[str] = set()
        for name in names:
            parts = [c for c in self.columns if name in (c, list_name(c))]
            if not parts:
                choices = sorted(set(map(list_name, self.columns)))
                raise ConfigError(unknown(f"attribute of {self.table}", name, choices))
            chosen.update(parts)
        return sorted(chosen)

    def _usable(self, names: list[str], objections: Mapping[str, str]) -> dict[str, pa.Array]:
        for name in names:
            if name in objections:
                raise InputError(objections[name])
        return {name: self.columns[name] for name in names}


def list_name(column: str) -> str:
    """The list column that `column` is an element of, or else `column` itself."""
    return column.rpartition("[")[0] if column.endswith("]") else column


def hash_symbols(column: pa.Array) -> Hashes:
    """The 8-byte BLAKE2b digest of each value's UTF-8 text, little-endian; 0 where missing."""
    encoded = pc.dictionary_encode(column)
    texts = encoded.dictionary.cast(SYMBOLIC).cast(pa.large_binary()).to_pylist()
    digests = b"".join(blake2b(text, digest_size=8).digest() for text in texts) + bytes(8)
    hashes: Hashes = np.frombuffer(digests, "<u8")[encoded.indices.fill_null(-1).to_numpy()]
    return hashes
