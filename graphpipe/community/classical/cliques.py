"""Maximal cliques, by Bron and Kerbosch's search with Tomita's pivot."""

from typing import NamedTuple

import numpy as np

from graphpipe.arrays import Bools, Ints, offsets_of
from graphpipe.community.classical.subgraph import Subgraph
from graphpipe.compiled import compiled
from graphpipe.graphs.order import outranks

STEPS_PER_STORED_NODE = 400
"""Storing is charged far above its time, so that the work limit bounds memory too."""
NO_PIVOT = -1


class Cliques(NamedTuple):
    """Clique `c` is `members[offsets[c]:offsets[c + 1]]`."""

    offsets: Ints
    members: Ints


def maximal_cliques(graph: Subgraph, k: int, work_limit: int) -> tuple[Cliques, int]:
    """Those of k nodes or more, and the steps taken. Past the limit, some are missing."""
    sizes, members, steps = _enumerate(graph, _upward(graph), k, work_limit)
    return Cliques(offsets_of(sizes), members), steps


def _upward(graph: Subgraph) -> Subgraph:
    """Each edge at its lower-ranked end only."""
    return graph.among(np.arange(len(graph.nodes)), _leads_up(graph))


@compiled
def _leads_up(graph: Subgraph) -> Bools:
    leads_up = np.empty(len(graph.neighbors), np.bool_)
    for node in range(len(graph.nodes)):
        for slot in range(graph.offsets[node], graph.offsets[node + 1]):
            leads_up[slot] = outranks(graph.offsets, graph.neighbors[slot], node)
    return leads_up


@compiled
def _enumerate(
    graph: Subgraph, upward: Subgraph, k: int, work_limit: int
) -> tuple[Ints, Ints, int]:
    """Each clique is found from its lowest-ranked node, among that node's neighbours."""
    sizes, members, steps = [0][:0], [0][:0], 0
    places = np.full(len(graph.nodes), -1)
    for root in _roots(upward, k):
        if steps <= work_limit:
            higher = upward.neighbors[upward.offsets[root] : upward.offsets[root + 1]]
            joined = _neighborhood(graph, upward, root, places)
            steps += _grow(root, higher, joined, k, work_limit - steps, sizes, members)
    return np.array(sizes), np.array(members), steps


@compiled
def _roots(upward: Subgraph, k: int) -> Ints:
    """The nodes whose higher neighbours are enough, and joined enough, to complete a k-clique."""
    offsets, neighbors = upward.offsets, upward.neighbors
    roots, marked_by = np.empty_like(upward.nodes), np.full(len(upward.nodes), -1)
    count = 0
    for node in range(len(roots)):
        if offsets[node + 1] - offsets[node] < k - 1:
            continue
        for slot in range(offsets[node], offsets[node + 1]):
            marked_by[neighbors[slot]] = node
        links = 0
        for slot in range(offsets[node], offsets[node + 1]):
            for onward in range(offsets[neighbors[slot]], offsets[neighbors[slot] + 1]):
                links += marked_by[neighbors[onward]] == node
        roots[count] = node
        count += 2 * links >= (k - 1) * (k - 2)
    return roots[:count]


@compiled
def _neighborhood(graph: Subgraph, upward: Subgraph, root: int, places: Ints) -> Bools:
    """Which of the root's neighbours (rows, the higher first) join which higher ones (columns).

    `places` is scratch, all -1 before and after.
    """
    higher = upward.neighbors[upward.offsets[root] : upward.offsets[root + 1]]
    around = graph.neighbors[graph.offsets[root] : graph.offsets[root + 1]]
    for place, node in enumerate(higher):
        places[node] = place
    joined, rows = np.zeros((len(around), len(higher)), np.bool_), len(higher)
    for node in around:
        row, is_higher, found = places[node], places[node] >= 0, False
        for slot in range(upward.offsets[node], upward.offsets[node + 1]):
            column = places[upward.neighbors[slot]]
            if column >= 0:
                if is_higher:
                    joined[row, column] = joined[column, row] = True
                else:
                    joined[rows, column] = found = True
        rows += found
    for node in higher:
        places[node] = -1
    return joined[:rows]


@compiled
def _grow(
    root: int,
    higher: Ints,
    joined: Bools,
    k: int,
    work_limit: int,
    sizes: list[int],
    members: list[int],
) -> int:
    """Append the maximal cliques of the root and higher nodes, and return the steps taken.

    At each depth, `common` lists the rows that join the whole clique so far. One that may no
    longer be added, and serves only to show that a clique is not maximal, is written as ~row.
    """
    common = np.empty((len(higher) + 1, len(joined)), np.int64)
    counts, pivots, clique = np.empty((3, len(higher) + 1), np.int64)
    for row in range(len(joined)):
        common[0, row] = row if row < len(higher) else ~row
    counts[0], clique[0] = len(joined), root
    pivots[0] = _pivot(joined, common[0, : len(joined)], k - 1)
    depth = steps = 0
    while depth >= 0 and steps <= work_limit:
        rows, added = common[depth, : counts[depth]], -1
        for place, row in enumerate(rows):
            if row >= 0 and pivots[depth] != NO_PIVOT and not joined[pivots[depth], row]:
                added, rows[place] = row, ~row
                break
        if added < 0:
            depth -= 1
            continue
        depth += 1
        clique[depth], count = higher[added], 0
        for row in rows:
            common[depth, count] = row
            count += joined[max(row, ~row), added]
        counts[depth], pivots[depth] = count, _pivot(joined, common[depth, :count], k - depth - 1)
        steps += len(rows) + count**2
        if count == 0 and depth + 1 >= k:
            sizes.append(depth + 1)
            for place in range(depth + 1):
                members.append(clique[place])
            steps += STEPS_PER_STORED_NODE * (depth + 1)
    return steps


@compiled
def _pivot(joined: Bools, rows: Ints, needed: int) -> int:
    """The row that joins most of those that may be added, unless too few may be."""
    for row in rows:
        needed -= row >= 0
    pivot, most = NO_PIVOT, -1
    if needed <= 0:
        for written in rows:
            row, count = max(written, ~written), 0
            for other in rows:
                count += other >= 0 and joined[row, other]
            if count > most:
                pivot, most = row, count
    return pivot
