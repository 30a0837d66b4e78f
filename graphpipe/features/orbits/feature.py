"""The `orbits` column."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from graphpipe.arrays import Floats, Ints, cut_by_weight
from graphpipe.errors import InputError
from graphpipe.features.orbits.cost import search_seconds
from graphpipe.features.orbits.patterns import SEARCHED, complete, search
from graphpipe.features.orbits.ranked import rank_by_degree
from graphpipe.features.orbits.relations import orbits_from
from graphpipe.features.shares import Share, SplitFeature
from graphpipe.graphs.batch import GraphBatch, Topology

ORBIT_COUNTS = {4: 15, 5: 73}
MAX_DEGREE = {4: 3_810_779, 5: 121_977}
"""By size. With one more neighbour, the stars around a node can number 2^63."""
MAX_EDGES = 300_000_000
"""Any other count is at most 2m * degree^(size - 3), which this keeps below 2^63."""
PART_ROWS = 2**15
"""Nodes and slots to work on at once, so that temporary arrays stay in the processor's cache."""
CHUNK_ROWS = 2**24
"""Keeps the offsets of a list array below 2^31."""


@dataclass(frozen=True)
class Orbits(SplitFeature):
    """For each node, how many induced graphlets of up to `size` nodes hold it in each orbit."""

    size: int = 4

    def seconds(self, graphs: Topology) -> Floats:
        return search_seconds(graphs, self.size)

    def tally(self, graphs: Topology, share: Share) -> Ints:
        graph, order = rank_by_degree(graphs)
        found = search(graph, np.arange(share.part, len(order), share.parts), self.size)
        tally = np.empty((len(order), len(found)), np.int64)
        for column, orbit in enumerate(SEARCHED[self.size]):
            tally[order, column] = found[orbit]
        return tally

    def finish(self, batch: GraphBatch, tally: Ints) -> pa.ChunkedArray:
        chunks = [
            _as_lists(orbits[first : first + CHUNK_ROWS])
            for _, orbits in self.count(batch, tally)
            for first in range(0, len(orbits), CHUNK_ROWS)
        ]
        return pa.chunked_array(chunks, pa.list_(pa.int64()))

    def count(self, batch: GraphBatch, tally: Ints | None = None) -> Iterator[tuple[slice, Ints]]:
        """A few graphs at a time, and a row of counts for each of their nodes."""
        self.check(batch)
        for part in cut_by_weight(batch.topology.rows, PART_ROWS):
            graph, order = rank_by_degree(batch.topology.cut(part))
            if tally is None:
                found = search(graph, graph.nodes, self.size)
            else:
                own = tally[batch.node_offsets[part.start] + order]
                found = dict(zip(SEARCHED[self.size], own.T.copy(), strict=True))
            yield part, orbits_from(complete(graph, found, self.size), order, self.size)

    def check(self, batch: GraphBatch) -> None:
        """Refuse a graph whose counts might not fit in 64 bits."""
        too_large = batch.topology.edges > MAX_EDGES
        too_large[batch.node_graphs[batch.degrees > MAX_DEGREE[self.size]]] = True
        if too_large.any():
            raise InputError(
                f"In graph {batch.graph_ids[too_large.argmax()].as_py()!r}, counts of graphlets "
                f"of {self.size} nodes could overflow 64 bits: the limits are "
                f"{MAX_DEGREE[self.size]:,} neighbours of a node and {MAX_EDGES:,} edges. "
                "Choose a smaller size, or leave the graph out."
            )


def _as_lists(rows: Ints) -> pa.Array:
    offsets = np.arange(0, rows.size + 1, rows.shape[1], dtype=np.int32)
    return pa.ListArray.from_arrays(offsets, rows.ravel())
