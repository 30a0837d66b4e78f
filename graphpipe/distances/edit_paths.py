"""Assign the nodes of two graphs to each other, and charge the edit path that follows.

The rows are the nodes of the smaller graph and the columns those of the larger. In the assignment
a node pays for half of each edge that it must lose or gain, going by degrees. With N and E the
costs of a node and an edge, and d and e the degrees of a row and a column, the two cost
substitution + E |d - e| / 2, or 2N + E (d + e) / 2 if one is deleted and the other inserted; a
column left over costs N + E e / 2. Taking out what every assignment pays leaves the rectangle

    min(substitution + E max(d - e, 0), 2N + E d).
"""

from typing import NamedTuple

import numpy as np

from graphpipe.arrays import Floats, Ints
from graphpipe.compiled import inlined
from graphpipe.distances.assignment import MAX_COST, Problem, empty_problem, solve
from graphpipe.distances.base import NO_NODE, Match
from graphpipe.distances.edit_forms import ROUND_BITS, ROUNDS, Forms
from graphpipe.pairwise.method import Cutoffs
from graphpipe.pairwise.nearest import ROUNDING

TIE_BREAK = 16
"""What the solver adds for each WL round that tells two nodes apart. It outweighs rounding."""
DEAREST = MAX_COST - TIE_BREAK * (ROUNDS + 1)
"""The integer that each pair's dearest cell is scaled to, so that no cost can overflow."""


class Costs(NamedTuple):
    node: float
    edge: float
    node_substitution: float
    edge_substitution: float
    mismatch: float


class Graph(NamedTuple):
    forms: Forms
    first: int
    size: int
    edges: int
    hash: np.uint64


class Work(NamedTuple):
    """Buffers for one pair at a time."""

    cells: Floats
    images: Ints
    sources: Ints
    """The column of each row, and the row of each column; or NO_NODE."""
    shares: Floats
    """What the path charges each row, with its image; then each column that has no source."""
    slot_to: Ints
    """By column, the slot that leads there from the column at hand, or NO_NODE."""


def edit_distances(left: Forms, right: Forms, costs: Costs, cutoffs: Cutoffs) -> Floats:
    """The distance of each pair, or infinity where it is sure to exceed both cutoffs."""
    distances = np.zeros((len(left.hashes), len(right.hashes)))
    _fill(left, right, left is right, costs, cutoffs, *_buffers(left, right), distances)
    return distances


def edit_match(left: Forms, right: Forms, costs: Costs) -> Match:
    """The edit path between two forms of one graph each."""
    if (len(right.origins), right.hashes[0]) < (len(left.origins), left.hashes[0]):
        back = edit_match(right, left, costs)
        return Match(back.right, back.left, back.costs)
    work, problem = _buffers(left, right)
    never = np.full(1, np.inf)
    _fill(left, right, False, costs, Cutoffs(never, never), work, problem, np.zeros((1, 1)))
    rows, columns = len(left.origins), len(right.origins)
    images, inserted = work.images[:rows], np.flatnonzero(work.sources[:columns] == NO_NODE)
    return Match(
        np.concatenate([left.origins, np.full(len(inserted), NO_NODE)]),
        np.append(right.origins, NO_NODE)[np.concatenate([images, inserted])],
        np.concatenate([work.shares[:rows], work.shares[rows + inserted]]),
    )


def _buffers(left: Forms, right: Forms) -> tuple[Work, Problem]:
    rows, columns = sorted(int(np.diff(forms.node_offsets).max()) for forms in (left, right))
    work = Work(
        np.empty(rows * columns),
        np.empty(rows, np.int64),
        np.empty(columns, np.int64),
        np.empty(rows + columns),
        np.full(columns, NO_NODE),
    )
    return work, empty_problem(rows * columns, columns)


@inlined
def _fill(
    left: Forms,
    right: Forms,
    same: bool,
    costs: Costs,
    cutoffs: Cutoffs,
    work: Work,
    problem: Problem,
    distances: Floats,
) -> None:
    for i in range(len(left.hashes)):
        for j in range(i if same else len(right.hashes)):
            small, large = _graph(left, i), _graph(right, j)
            if (large.size, large.hash) < (small.size, small.hash):
                small, large = large, small
            cutoff = max(cutoffs.left[i], cutoffs.right[j])
            found = _assign(small, large, costs, cutoff, work, problem)
            distances[i, j] = _charge(small, large, costs, work) if found else np.inf


@inlined
def _graph(forms: Forms, index: int) -> Graph:
    first, last = forms.node_offsets[index], forms.node_offsets[index + 1]
    edges = (forms.slot_offsets[last] - forms.slot_offsets[first]) // 2
    return Graph(forms, first, last - first, edges, forms.hashes[index])


@inlined
def _degree(graph: Graph, node: int) -> int:
    offsets, place = graph.forms.slot_offsets, np.uint64(graph.first + node)
    degree: int = offsets[place + np.uint64(1)] - offsets[place]
    return degree


@inlined
def _assign(
    small: Graph, large: Graph, costs: Costs, cutoff: float, work: Work, problem: Problem
) -> bool:
    """Fill in the images and sources, unless a lower bound on any path exceeds the cutoff."""
    rows, columns = small.size, large.size
    if small.hash == large.hash and rows == columns:
        for node in range(rows):
            work.images[node] = work.sources[node] = node
        return True
    surplus = costs.node * (columns - rows)
    if (surplus + costs.edge * abs(large.edges - small.edges)) * (1 - ROUNDING) > cutoff:
        return False
    least, dearest = _price(small, large, costs, work.cells)
    gross = surplus + least + costs.edge * large.edges
    if gross * (1 - ROUNDING) - costs.edge * small.edges > cutoff:
        return False

    _pose(small, large, work.cells, DEAREST / dearest if dearest else 0.0, problem)
    solve(problem, rows, columns)
    work.images[:rows] = NO_NODE
    for column in range(columns):
        work.sources[column] = NO_NODE
        if problem.capacity[column] == 0:
            row = problem.seat_row[problem.first_seat[column]]
            if work.cells[row * columns + column] < _replacing(costs, _degree(small, row)):
                work.images[row], work.sources[column] = column, row
    return True


@inlined
def _replacing(costs: Costs, degree: int) -> float:
    """The cell of a row that is deleted, whatever the column."""
    return 2 * costs.node + costs.edge * degree


@inlined
def _price(small: Graph, large: Graph, costs: Costs, cells: Floats) -> tuple[float, float]:
    """Fill in the rectangle, and return the sum of its rows' least cells, and its dearest cell."""
    own, others = small.forms, large.forms
    least = dearest = 0.0
    for row in range(small.size):
        line = cells[row * large.size : (row + 1) * large.size]
        line[:] = 0.0
        for term, scale in enumerate(own.node_scales):
            value = own.node_values[term * len(own.origins) + small.first + row]
            values = others.node_values[term * len(others.origins) + large.first :]
            for column in range(len(line)):
                line[column] += _square(value, values[column], scale, own.node_caps[term], costs)
        degree = _degree(small, row)
        cheapest = ceiling = _replacing(costs, degree)
        for column in range(len(line)):
            lost = costs.edge * max(degree - _degree(large, column), 0)
            line[column] = min(costs.node_substitution * np.sqrt(line[column]) + lost, ceiling)
        for cell in line:
            cheapest, dearest = min(cheapest, cell), max(dearest, cell)
        least += cheapest
    return least, dearest


@inlined
def _square(value: float, other: float, scale: float, cap: float, costs: Costs) -> float:
    """One column's part in the squared distance of two nodes or edges."""
    gap = abs(value - other) * scale
    gap = gap if gap < cap else cap
    if np.isnan(value) | np.isnan(other):
        gap = costs.mismatch * (np.isnan(value) != np.isnan(other))
    return gap * gap


@inlined
def _pose(small: Graph, large: Graph, cells: Floats, scale: float, problem: Problem) -> None:
    problem.supply[: small.size] = 1
    problem.capacity[: large.size] = 1
    others = large.forms.surroundings[large.first :]
    for row in range(small.size):
        own = small.forms.surroundings[small.first + row]
        line, posed = cells[row * large.size :], problem.costs[row * large.size :]
        for column in range(large.size):
            differing, unlike = own ^ others[column], 0
            for later in range(ROUNDS):
                unlike += differing >> np.uint64(later * ROUND_BITS) != 0
            posed[column] = np.int64(line[column] * scale) + TIE_BREAK * unlike


@inlined
def _charge(small: Graph, large: Graph, costs: Costs, work: Work) -> float:
    """Fill in the shares, and return their sum. Each end of an edge pays half its cost."""
    total = 0.0
    for row in range(small.size):
        if work.images[row] == NO_NODE:
            work.shares[row] = costs.node + costs.edge / 2 * _degree(small, row)
        else:
            work.shares[row] = _substitute(small, large, row, costs, work)
        total += work.shares[row]
    for column in range(large.size):
        share = costs.node + costs.edge / 2 * _degree(large, column)
        work.shares[small.size + column] = share * (work.sources[column] == NO_NODE)
        total += work.shares[small.size + column]
    return total


@inlined
def _substitute(small: Graph, large: Graph, row: int, costs: Costs, work: Work) -> float:
    """The cost of turning a row into its image, with their ends of edges."""
    own, others = small.forms, large.forms
    node, image = small.first + row, large.first + work.images[row]
    their_slots = range(others.slot_offsets[image], others.slot_offsets[image + 1])
    for slot in their_slots:
        work.slot_to[others.neighbors[slot]] = slot
    unpaired, paired_cost = _degree(small, row) + len(their_slots), 0.0
    for slot in range(own.slot_offsets[node], own.slot_offsets[node + 1]):
        column = work.images[own.neighbors[slot]]
        if column != NO_NODE and work.slot_to[column] != NO_NODE:
            squares = 0.0
            for term, scale in enumerate(own.edge_scales):
                value = own.slot_values[term * len(own.neighbors) + slot]
                other = others.slot_values[term * len(others.neighbors) + work.slot_to[column]]
                squares += _square(value, other, scale, own.edge_caps[term], costs)
            paired_cost += min(costs.edge_substitution * np.sqrt(squares), 2 * costs.edge)
            unpaired -= 2
    for slot in their_slots:
        work.slot_to[others.neighbors[slot]] = NO_NODE

    squares = 0.0
    for term, scale in enumerate(own.node_scales):
        value = own.node_values[term * len(own.origins) + node]
        other = others.node_values[term * len(others.origins) + image]
        squares += _square(value, other, scale, own.node_caps[term], costs)
    node_cost: float = costs.node_substitution * np.sqrt(squares)
    return node_cost + (paired_cost + costs.edge * unpaired) / 2
