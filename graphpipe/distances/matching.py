"""The cost of the best matching of nodes, for each pair of graphs in two panels."""

from typing import NamedTuple

import numpy as np

from graphpipe.arrays import Floats, Ints
from graphpipe.compiled import inlined
from graphpipe.distances.assignment import MAX_COLUMNS, MAX_COST, Problem, empty_problem, solve
from graphpipe.distances.signatures import Panel

UNIT = 2.0**40
"""Node costs are rounded to whole multiples of 1 / UNIT, about 1e-12."""

MAX_NODES = MAX_COLUMNS
MAX_TERMS = int((MAX_COST / UNIT) ** 2)


class Against(NamedTuple):
    """One left graph against the right panel. Its rows are its distinct signatures."""

    costs: Ints
    """By row and right signature."""
    twin: Ints
    """By right signature, the equal row, or else the spare last one."""
    squares: Floats
    unpaired: Ints
    """By row, the nodes that have no equal in the right graph at hand."""
    left_cells: Ints
    right_cells: Ints
    """The cost of two unpaired signatures stands at the sum of their cells."""
    left_nodes: Ints
    right_nodes: Ints


def matching_costs(left: Panel, right: Panel) -> Floats:
    """The least total HEOM of matching the smaller graph's nodes into the larger's."""
    rows, columns = np.diff(left.entry_offsets).max(), np.diff(right.entry_offsets).max()
    signatures = len(right.hashes)
    against = Against(
        np.empty(rows * signatures, np.int64),
        np.empty(signatures, np.int64),
        np.empty(signatures),
        *np.empty((5, max(rows, columns) + 1), np.int64),
    )
    problem = empty_problem(rows * columns, max(left.sizes.max(), right.sizes.max()))
    costs = np.zeros((len(left.sizes), len(right.sizes)))
    _fill(left, right, left is right, against, problem, costs)
    return costs + costs.T if left is right else costs


@inlined
def _fill(
    left: Panel, right: Panel, same: bool, against: Against, problem: Problem, costs: Floats
) -> None:
    for place, graph in enumerate(left.by_size):
        first, last = left.entry_offsets[graph], left.entry_offsets[graph + 1]
        against.twin[:] = last - first
        for row in range(last - first):
            _price_row(left, left.signatures[first + row], right, row, against)
        for other in right.by_size[: place if same else len(right.sizes)]:
            rows, columns = _pair_off_equals(left.counts[first:last], right, other, against)
            from_left = left.sizes[graph] <= right.sizes[other]
            costs[graph, other] = _match_the_rest(against, rows, columns, from_left, problem) / UNIT


@inlined
def _price_row(left: Panel, signature: int, right: Panel, row: int, against: Against) -> None:
    """The HEOM of one signature against all of the panel's, a term at a time so it vectorises."""
    squares = against.squares
    squares[:] = 0.0
    for term in range(max(len(left.term_offsets), len(right.term_offsets)) - 1):
        own, others = left.values[_term(left, term)], right.values[_term(right, term)]
        if signature >= len(own) or np.isnan(own[signature]):
            for other in range(len(others)):
                squares[other] += not np.isnan(others[other])
            continue
        value, scale = own[signature], right.scales[term] if len(others) else 0.0
        for other in range(len(others)):
            square = ((value - others[other]) * scale) ** 2
            squares[other] += square if square < 1.0 else 1.0  # and 1 where it is NaN
        shorter = squares[len(others) :]
        for other in range(len(shorter)):
            shorter[other] += 1.0
    costs = against.costs[row * len(squares) :]
    for other in range(len(squares)):
        costs[other] = np.int64(np.sqrt(squares[other]) * UNIT + 0.5)
    own_hash = left.hashes[signature]
    for other in range(len(squares)):
        if right.hashes[other] == own_hash:
            against.twin[other] = row


@inlined
def _term(panel: Panel, term: int) -> slice:
    last = len(panel.term_offsets) - 1
    return slice(panel.term_offsets[min(term, last)], panel.term_offsets[min(term + 1, last)])


@inlined
def _pair_off_equals(counts: Ints, right: Panel, graph: int, against: Against) -> tuple[int, int]:
    """List what is left of both graphs once equal nodes are matched, and count its signatures.

    HEOM obeys the triangle inequality, so some best matching pairs off all the equals.
    """
    unpaired = against.unpaired
    for row in range(len(counts)):
        unpaired[row] = counts[row]
    unpaired[len(counts)] = rows = columns = 0
    for entry in range(right.entry_offsets[graph], right.entry_offsets[graph + 1]):
        signature = right.signatures[entry]
        row = against.twin[signature]
        paired = min(right.counts[entry], unpaired[row])
        unpaired[row] -= paired
        against.right_cells[columns] = signature
        against.right_nodes[columns] = right.counts[entry] - paired
        columns += right.counts[entry] > paired
    for row in range(len(counts)):
        against.left_cells[rows] = row * len(right.hashes)
        against.left_nodes[rows] = unpaired[row]
        rows += unpaired[row] > 0
    return rows, columns


@inlined
def _match_the_rest(
    against: Against, rows: int, columns: int, from_left: bool, problem: Problem
) -> int:
    row_cells, supply = against.left_cells, against.left_nodes
    column_cells, capacity = against.right_cells, against.right_nodes
    if not from_left:
        rows, row_cells, supply, columns, column_cells, capacity = (
            columns, column_cells, capacity, rows, row_cells, supply
        )  # fmt: skip
    for column in range(columns):
        problem.capacity[column] = capacity[column]
    for row in range(rows):
        problem.supply[row] = supply[row]
        for column in range(columns):
            cell = np.uint64(row_cells[row] + column_cells[column])
            problem.costs[np.uint64(row * columns + column)] = against.costs[cell]
    return solve(problem, rows, columns)
