"""The HEOM/Hungarian distance of Jouili and Tabbone (2009).

With C the cost of the best matching of the smaller graph's n nodes into the larger's m, the
distance is C / n + (m - n), and m when n is 0. Two nodes cost the Heterogeneous Euclidean-Overlap
Metric of their signatures.
"""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphpipe.arrays import Floats
from graphpipe.distances.matching import MAX_NODES, MAX_TERMS, matching_costs
from graphpipe.distances.signatures import Panel, Terms, signature_panels
from graphpipe.errors import InputError
from graphpipe.graphs.attributes import NUMERIC, Attributes
from graphpipe.graphs.batch import GraphBatch
from graphpipe.graphs.content import Columns
from graphpipe.pairwise.method import Block, Fitted, PairMethod
from graphpipe.settings import Names

UNORDERED = "symbolic"
Bounds = list[float] | str
"""A numeric column's [min, max], which is [] without values; or else UNORDERED."""

EQUAL_OR_NOT = 1e300
"""The scale at which any difference counts in full."""


class Heom(PairMethod[Panel]):
    name: ClassVar[str] = "heom"
    prepared_type: ClassVar[Any] = Panel

    node_attributes: Names | None = None
    edge_attributes: Names | None = None
    """The columns to compare; by default, all."""
    degree: bool = True

    def fit(self, batch: GraphBatch) -> Fitted:
        tables = {
            "nodes": batch.node_attributes.select(self.node_attributes),
            "edges": batch.edge_attributes.select(self.edge_attributes),
            "structure": {"degree": _degrees(batch)} if self.degree else {},
        }
        _check_limits(batch, tables)
        return {t: {n: _bounds(c) for n, c in columns.items()} for t, columns in tables.items()}

    def combine(self, parts: Sequence[Fitted]) -> Fitted:
        return {
            table: {name: _widest([part[table][name] for part in parts]) for name in columns}
            for table, columns in parts[0].items()
        }

    def prepare(self, batch: GraphBatch, fitted: Fitted) -> list[Block]:
        _check_limits(batch, fitted)
        node_columns = _fitted_columns(batch.node_attributes, fitted["nodes"])
        terms = Terms(
            node_columns=node_columns + [_degrees(batch)] * self.degree,
            edge_columns=_fitted_columns(batch.edge_attributes, fitted["edges"]),
            node_scales=np.concatenate([_scales(fitted["nodes"]), _scales(fitted["structure"])]),
            edge_scales=_scales(fitted["edges"]),
        )
        return [Block(len(p.sizes), _effort(p), p) for p in signature_panels(batch, terms)]

    def attributes(self, fitted: Fitted) -> Columns:
        return Columns(list(fitted["nodes"]), list(fitted["edges"]))

    def positions(self, batch: GraphBatch, fitted: Fitted) -> Floats:
        return batch.sizes.astype(float)

    def compare(self, left: Panel, right: Panel) -> Floats:
        smaller = np.minimum.outer(left.sizes, right.sizes)
        surplus = np.abs(np.subtract.outer(left.sizes, right.sizes))
        distances: Floats = matching_costs(left, right) / np.maximum(smaller, 1) + surplus
        return distances


def _degrees(batch: GraphBatch) -> pa.Array:
    return pa.array(batch.degrees, NUMERIC)


def _bounds(column: pa.Array) -> Bounds:
    if column.type != NUMERIC:
        return UNORDERED
    return [bound for bound in pc.min_max(column).as_py().values() if bound is not None]


def _widest(parts: list[Any]) -> Bounds:
    if parts[0] == UNORDERED:
        return UNORDERED
    ends = [end for bounds in parts for end in bounds]
    return [min(ends), max(ends)] if ends else []


def _scales(columns: Mapping[str, Any]) -> Floats:
    ranges = [0.0 if b in (UNORDERED, []) else b[1] - b[0] for _, b in sorted(columns.items())]
    return np.array([1 / max(spread, 1 / EQUAL_OR_NOT) for spread in ranges])


def _fitted_columns(attributes: Attributes, fitted: Mapping[str, Bounds]) -> list[pa.Array]:
    columns = attributes.select(list(fitted))
    for name, column in columns.items():
        if (column.type == NUMERIC) == (fitted[name] == UNORDERED):
            raise InputError(
                f"{attributes.table}.{name} is numeric in one collection and symbolic in the other"
            )
    return list(columns.values())


def _check_limits(batch: GraphBatch, columns: Mapping[str, Any]) -> None:
    lengths = (
        len(columns["nodes"]) + len(columns["structure"]) + batch.degrees * len(columns["edges"])
    )
    if (too_large := batch.sizes > MAX_NODES).any():
        graph = int(too_large.argmax())
        problem = f"has {batch.sizes[graph]:,} nodes, and heom takes up to {MAX_NODES:,}"
    elif (too_long := lengths > MAX_TERMS).any():
        graph = batch.node_graphs[too_long.argmax()]
        problem = (
            f"has a node with {lengths[too_long][0]:,} values, its edges' included, and heom takes "
            f"up to {MAX_TERMS:,} (edge_attributes = [] leaves the edges out)"
        )
    else:
        return
    raise InputError(
        f"Graph {batch.graph_ids[graph].as_py()!r} {problem}. Leave it out, or use the wl kernel."
    )


def _effort(panel: Panel) -> float:
    """A pair of graphs with k distinct signatures each takes about 4 k^2.2 ns, plus 100."""
    return float(np.sqrt(4e-9 * np.diff(panel.entry_offsets) ** 2.2 + 1e-7).sum())
