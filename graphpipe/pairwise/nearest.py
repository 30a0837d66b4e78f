"""Exact nearest neighbours among blocks, without their matrix."""

from collections.abc import Sequence
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from graphpipe.arrays import Floats, Ints
from graphpipe.compiled import compiled
from graphpipe.pairwise.matrix import mirrored, spans_of
from graphpipe.pairwise.method import Block, Cutoffs, PairMethod, Ranking
from graphpipe.threads import each

NOBODY = np.iinfo(np.int64).max
FOUND = pa.schema(
    {"graph": "int64", "other": "int64", "remoteness": "float64", "value": "float64"}.items()
)
"""Candidate neighbours, with the graphs as numbers."""
ROUNDING = 1e-9
"""The share by which a gap between positions may overstate the bound that it stands for."""


class Lineup(NamedTuple):
    """Prepared graphs. In order of position, each block has few others within reach."""

    blocks: Sequence[Block]
    numbers: Ints
    """Each graph's place in id order, which settles ties."""
    positions: Floats


class Best(NamedTuple):
    """A row for each graph: its nearest so far, in order of remoteness and then number."""

    remoteness: Floats
    values: Floats
    others: Ints

    def rows(self, span: slice) -> "Best":
        return Best(self.remoteness[span], self.values[span], self.others[span])


class Search:
    """The `count` nearest to each of some graphs, among all that they have been shown."""

    def __init__(self, method: PairMethod[Any], queries: Lineup, count: int) -> None:
        self._method, self._queries, self._lock = method, queries, Lock()
        shape = len(queries.numbers), count
        self._best = Best(np.full(shape, np.inf), np.empty(shape), np.full(shape, NOBODY))
        self._cutoffs = self._best.remoteness[:, -1]

    def may_want(self, low: float, high: float) -> bool:
        """Whether a graph with a position in this range could be near enough to any query."""
        return bool(_within_reach(self._queries.positions, self._cutoffs, low, high))

    def show(self, others: Lineup, threads: int = 1) -> None:
        """Where `others` is the queries' own lineup, each pair is solved once for both."""
        queries, mutual = self._queries, others is self._queries
        rows, columns = spans_of(queries.blocks), spans_of(others.blocks)
        lows = np.array([others.positions[span].min() for span in columns])
        highs = np.array([others.positions[span].max() for span in columns])

        def visit(i: int, j: int) -> None:
            own = self._cutoffs[rows[i]].copy()
            theirs = (
                self._cutoffs[columns[j]].copy() if mutual else np.zeros(others.blocks[j].graphs)
            )
            if not (
                _within_reach(queries.positions[rows[i]], own, lows[j], highs[j])
                or (
                    mutual
                    and _within_reach(others.positions[columns[j]], theirs, lows[i], highs[i])
                )
            ):
                return
            left, right = queries.blocks[i].prepared, others.blocks[j].prepared
            found = self._method.rank(left, right, Cutoffs(own, theirs))
            if left is right:
                found = Ranking(*map(mirrored, found))
            with self._lock:
                _offer(self._best.rows(rows[i]), *found, others.numbers[columns[j]])
                if mutual and i != j:
                    back = Ranking(found.remoteness.T.copy(), found.values.T.copy())
                    _offer(self._best.rows(columns[j]), *back, queries.numbers[rows[i]])

        def visit_row(i: int) -> None:
            away = np.abs((lows + highs) / 2 - np.median(queries.positions[rows[i]]))
            for j in range(i)[::-1] if mutual else np.argsort(away):
                visit(i, j)

        if mutual:
            each(lambda i: visit(i, i), range(len(rows)), threads)
        each(visit_row, range(len(rows)), threads)

    def found(self) -> pa.Table:
        rows, _ = cells = np.nonzero(self._best.others != NOBODY)
        remoteness, values, others = (array[cells] for array in self._best)
        graphs = self._queries.numbers[rows]
        return pa.table([graphs, others, remoteness, values], schema=FOUND)


@compiled
def _within_reach(positions: Floats, cutoffs: Floats, low: float, high: float) -> bool:
    for graph, position in enumerate(positions):
        gap = max(low - position, position - high)
        if gap <= 0 or gap * (1 - ROUNDING) <= cutoffs[graph]:
            return True
    return False


@compiled
def _offer(best: Best, remoteness: Floats, values: Floats, numbers: Ints) -> None:
    last = best.others.shape[1] - 1
    for row in range(len(remoteness)):
        for column, number in enumerate(numbers):
            offered, place = (remoteness[row, column], number), last + 1
            while place and offered < (
                best.remoteness[row, place - 1],
                best.others[row, place - 1],
            ):
                place -= 1
                if place < last:
                    best.remoteness[row, place + 1] = best.remoteness[row, place]
                    best.values[row, place + 1] = best.values[row, place]
                    best.others[row, place + 1] = best.others[row, place]
            if place <= last:
                best.remoteness[row, place], best.others[row, place] = offered
                best.values[row, place] = values[row, column]
