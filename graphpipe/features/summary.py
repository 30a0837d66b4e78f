"""The `graph_features` table: each graph's sizes, and summaries of its node features."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphpipe.arrays import Floats, Ints
from graphpipe.compiled import compiled, inlined
from graphpipe.features import bins
from graphpipe.features.orbits import ORBIT_COUNTS
from graphpipe.features.table import FeatureOptions
from graphpipe.graphs.batch import GraphBatch


class Moments(NamedTuple):
    """One column over each graph."""

    least: Floats
    most: Floats
    sums: Floats
    """By graph: the sum, what rounding took from it, and the same two for the squares."""


@dataclass(frozen=True)
class Summary:
    """Some rows of `node_features`, by graph. The summaries of parts of the rows add up."""

    nodes: Ints
    moments: dict[str, Moments]
    histograms: dict[str, Ints]

    @classmethod
    def of(cls, rows: pa.Table, graph_of: Ints, graphs: int, options: FeatureOptions) -> "Summary":
        moments, histograms = {}, {}
        for name in rows.column_names[2:]:
            if name == "orbits":
                counts = (
                    pc.list_flatten(rows[name])
                    .to_numpy()
                    .reshape(-1, ORBIT_COUNTS[options.orbit_size])
                )
                for orbit, column in enumerate(counts.T):
                    moments[f"orbit_{orbit}"] = _moments(column.astype(float), graph_of, graphs)
            elif not name.startswith("wl_"):
                values = np.array(rows[name], np.float64)
                moments[name] = _moments(values, graph_of, graphs)
                cells = graph_of * bins.BINS + bins.bins_of(values, _edges(rows.field(name)))
                histograms[name] = np.bincount(cells, minlength=graphs * bins.BINS)
        return cls(np.bincount(graph_of, minlength=graphs), moments, histograms)

    def __add__(self, other: "Summary") -> "Summary":
        return Summary(
            self.nodes + other.nodes,
            {name: _merged(own, other.moments[name]) for name, own in self.moments.items()},
            {name: own + other.histograms[name] for name, own in self.histograms.items()},
        )

    def table(self, graph_ids: pa.Array, edges: Ints) -> pa.Table:
        """A row for each graph, with no null; a graph without nodes has zeros."""
        nodes = np.maximum(self.nodes, 1)
        columns = {"graph_id": graph_ids, "nodes": self.nodes, "edges": edges}
        columns["density"] = 2 * edges / np.maximum(nodes * (nodes - 1.0), 1)
        for name, moments in self.moments.items():
            least, most = (np.where(self.nodes > 0, end, 0.0) for end in moments[:2])
            mean, square = (moments.sums[:, ::2] + moments.sums[:, 1::2]).T / nodes
            columns[f"{name}_mean"] = mean
            if name in self.histograms:
                # No deviation exceeds half the range, which keeps that of a constant at 0.
                std = np.minimum(np.sqrt(np.maximum(square - mean**2, 0)), (most - least) / 2)
                columns |= {f"{name}_std": std, f"{name}_min": least, f"{name}_max": most}
                shares = self.histograms[name].reshape(-1, bins.BINS).T / nodes
                columns |= {f"{name}_bin_{index}": share for index, share in enumerate(shares)}
        return pa.table(columns)


def graph_table(batch: GraphBatch, rows: pa.Table, options: FeatureOptions) -> pa.Table:
    """The batch's graph features, from its node features."""
    summary = Summary.of(rows, batch.node_graphs, len(batch), options)
    return summary.table(batch.graph_ids, batch.topology.edges)


def _edges(column: pa.Field) -> Floats:
    if pa.types.is_integer(column.type):
        return bins.COUNTS
    if column.name.endswith("degree"):
        return bins.MAGNITUDES
    return bins.HALVES if column.name == "pagerank" else bins.TENTHS


@compiled
def _moments(values: Floats, graph_of: Ints, graphs: int) -> Moments:
    least, most, sums = np.full(graphs, np.inf), np.full(graphs, -np.inf), np.zeros((graphs, 4))
    for row, graph in enumerate(graph_of):
        least[graph], most[graph] = min(least[graph], values[row]), max(most[graph], values[row])
        _add(sums, graph, 0, values[row])
        _add(sums, graph, 2, values[row] ** 2)
    return Moments(least, most, sums)


@compiled
def _merged(left: Moments, right: Moments) -> Moments:
    sums = left.sums.copy()
    for graph in range(len(sums)):
        for place in range(4):
            _add(sums, graph, place // 2 * 2, right.sums[graph, place])
    return Moments(np.minimum(left.least, right.least), np.maximum(left.most, right.most), sums)


@inlined
def _add(sums: Floats, graph: int, place: int, value: float) -> None:
    """Knuth's two-sum. With twice the digits, the order of the rows leaves no trace."""
    before = sums[graph, place]
    after = sums[graph, place] = before + value
    added = after - before
    sums[graph, place + 1] += (before - (after - added)) + (value - added)
