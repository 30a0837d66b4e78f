"""PageRank with damping 0.85, summing to 1 in each graph.

It is the solution of x = 0.15 + 0.85 A D^-1 x, scaled. A node with no way out has a zero column:
the scaling spreads its rank evenly. The sum of the errors is at most that of the residuals over
0.15, which tells both iterations here when to stop.
"""

import numpy as np

from graphpipe.arrays import Floats, Ints
from graphpipe.compiled import compiled, inlined
from graphpipe.features.neighbors import Rows, neighbor_sum, slots_of, sort_rows
from graphpipe.graphs.batch import Topology
from graphpipe.graphs.weights import Amounts, Weights, strengths

DAMPING = 0.85
TOLERANCE = 1e-10
SWEEP_TOLERANCE = 1e-8
MIXED_SWEEPS = 100


def pagerank(graphs: Topology, weights: Weights) -> Floats:
    if weights.outgoing is None or weights.incoming is None:
        degrees = np.diff(graphs.slot_offsets)
        rows = sort_rows(graphs, graphs.node_offsets, np.arange(len(degrees)), degrees, None)
        ranks = _by_gradients(graphs.node_offsets, rows)
    else:
        ranks = _by_flows(graphs, weights.outgoing, weights.incoming)
    _scale(graphs.node_offsets, ranks)
    return ranks


@compiled
def _scale(node_offsets: Ints, ranks: Floats) -> None:
    for graph in range(len(node_offsets) - 1):
        own = ranks[node_offsets[graph] : node_offsets[graph + 1]]
        own /= own.sum()


@compiled
def _by_gradients(node_offsets: Ints, rows: Rows) -> Floats:
    """With x = D y, (D - 0.85 A) y = 0.15 is symmetric and positive definite.

    Conjugate gradients solve that in a fraction of the steps of power iteration.
    """
    ranks = np.empty(node_offsets[-1])
    for graph in range(len(node_offsets) - 1):
        first, size = node_offsets[graph], node_offsets[graph + 1] - node_offsets[graph]
        own, slot_offsets = range(np.uint64(size)), rows.slot_offsets[first:]
        work = np.empty((6, size))
        degrees, inverses, solution = work[0], work[1], work[2]
        residual, direction, product = work[3], work[4], work[5]
        for row in own:
            degrees[row] = max(len(slots_of(slot_offsets, row)), 1)
            inverses[row], solution[row], residual[row] = 1 / degrees[row], 0.0, 1 - DAMPING
            direction[row] = residual[row] * inverses[row]
        fit, misfit = (1 - DAMPING) * direction.sum(), float(size)
        # The sum of the ranks is at least 0.15 a node.
        while misfit > TOLERANCE * (1 - DAMPING) ** 2 * size:
            curvature = 0.0
            for row in own:
                inflow = neighbor_sum(direction, slot_offsets, rows.neighbors, None, row)
                product[row] = degrees[row] * direction[row] - DAMPING * inflow
                curvature += product[row] * direction[row]
            step, previous_fit = fit / curvature, fit
            fit = misfit = 0.0
            for row in own:
                rest = residual[row] = residual[row] - step * product[row]
                fit += rest**2 * inverses[row]
                misfit += abs(rest)
            for row in own:
                solution[row] += step * direction[row]
                direction[row] = residual[row] * inverses[row] + fit / previous_fit * direction[row]
        for row in range(size):
            ranks[rows.nodes[first + row]] = solution[row] * degrees[row]
    return ranks


def _by_flows(graphs: Topology, outgoing: Amounts, incoming: Amounts) -> Floats:
    """For weights or directions. Only each weight's share of its source's total counts."""
    totals = strengths(graphs.slot_offsets, outgoing)
    ranks, unsettled = _settle(graphs, outgoing, incoming, totals)
    if len(nodes := np.flatnonzero(unsettled)):
        # A settled source has given its all, so its shares become 0.
        shares = np.where((unsettled > 0) & (totals > 0), totals, np.inf)[graphs.neighbors]
        np.divide(incoming, shares, out=shares)
        offsets = np.searchsorted(nodes, graphs.node_offsets)
        rows = sort_rows(graphs, offsets, nodes, unsettled, shares)
        ranks[rows.nodes] = _sweep(offsets, rows, ranks[rows.nodes])
    return ranks


@compiled
def _settle(
    graphs: Topology, outgoing: Amounts, incoming: Amounts, totals: Floats
) -> tuple[Floats, Ints]:
    """A node that no cycle leads to has its exact rank once its sources have theirs.

    Returns what has come to each node, and the number of its sources that are still unsettled.
    """
    count, queued, settled = len(totals), 0, 0
    ranks, unsettled = np.full(count, 1 - DAMPING), np.empty(count, np.int64)
    queue = np.empty(count + 1, np.uint64)
    for node in range(count):
        sources = 0
        for slot in slots_of(graphs.slot_offsets, node):
            sources += incoming[slot] > 0
        unsettled[node], queue[np.uint64(queued)] = sources, node
        queued += (sources == 0) & (totals[node] > 0)
    while settled < queued:
        source, settled = queue[np.uint64(settled)], settled + 1
        flow, total = DAMPING * ranks[source], totals[source]
        for slot in slots_of(graphs.slot_offsets, source):
            other, leads = np.uint64(graphs.neighbors[slot]), outgoing[slot] > 0
            ranks[other] += flow * (outgoing[slot] / total)
            left = unsettled[other] = unsettled[other] - leads
            queue[np.uint64(queued)] = other
            queued += leads & (left == 0) & (totals[other] > 0)
    return ranks, unsettled


@compiled
def _sweep(offsets: Ints, rows: Rows, given: Floats) -> Floats:
    """Gauss-Seidel on x = given + 0.85 W x, for each group.

    Plain sweeps converge from anywhere, so mixing, which nearly always helps, has a limit.
    """
    ranks = given / (1 - DAMPING)
    for group in range(len(offsets) - 1):
        first, last = offsets[group], offsets[group + 1]
        own, base, slot_offsets = ranks[first:last], given[first:last], rows.slot_offsets[first:]
        history, sweep = np.empty((6, last - first)), 0
        while True:
            results, changes = history[sweep % 3], history[3 + sweep % 3]
            total = moved = 0.0
            for row in range(np.uint64(len(own))):
                inflow = neighbor_sum(own, slot_offsets, rows.neighbors, rows.weights, row)
                rank = results[row] = base[row] + DAMPING * inflow
                change = changes[row] = rank - own[row]
                own[row], total, moved = rank, total + rank, moved + abs(change)
            # The residuals add up to less than what the sweep moved.
            if moved <= SWEEP_TOLERANCE * (1 - DAMPING) * total:
                break
            if 2 <= sweep < MIXED_SWEEPS:
                _mix(history, sweep % 3, own)
            sweep += 1
    return ranks


@inlined
def _mix(history: Floats, now: int, out: Floats) -> None:
    """Combine three sweeps' results as would make their changes least (Anderson, 1965)."""
    one, two = (now + 1) % 3, (now + 2) % 3
    aa = ab = bb = a_change = b_change = 0.0
    for row in range(np.uint64(len(out))):
        change = history[3 + now, row]
        a, b = change - history[3 + one, row], change - history[3 + two, row]
        aa, ab, bb = aa + a * a, ab + a * b, bb + b * b
        a_change, b_change = a_change + a * change, b_change + b * change
    aa, bb = aa * (1 + 1e-10), bb * (1 + 1e-10)  # for changes that are all in line
    determinant = aa * bb - ab * ab
    if determinant > 0:
        of_one = (bb * a_change - ab * b_change) / determinant
        of_two = (aa * b_change - ab * a_change) / determinant
        for row in range(np.uint64(len(out))):
            result = history[now, row]
            out[row] = result - of_one * (result - history[one, row])
            out[row] -= of_two * (result - history[two, row])
