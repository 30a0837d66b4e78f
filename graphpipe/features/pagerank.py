"""PageRank with damping 0.85, summing to 1 in each graph.

It is the solution of x = 0.15 + 0.85 A D^-1 x, scaled. A node with no way out has a zero column:
the scaling spreads its rank evenly. The sum of the errors is at most that of the residuals over
0.15, which is how both methods here know when to stop.
"""

import numpy as np

from graphpipe.arrays import Floats, Ints
from graphpipe.compiled import compiled, inlined
from graphpipe.features.neighbors import Rows, neighbor_sum, slots_of, sort_rows
from graphpipe.graphs.batch import Topology
from graphpipe.graphs.weights import Weights, strengths

DAMPING = 0.85
TOLERANCE = 1e-10
SWEEP_TOLERANCE = 1e-9
MIXED_SWEEPS = 100


def pagerank(graphs: Topology, weights: Weights) -> Floats:
    if weights.outgoing is None or weights.incoming is None:
        rows = sort_rows(graphs, graphs.node_offsets, np.arange(graphs.node_offsets[-1]))
        return _by_gradients(graphs.node_offsets, rows)
    return _by_sweeps(graphs, weights.incoming, strengths(graphs.slot_offsets, weights.outgoing))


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
        total = 0.0
        for row in own:
            total += solution[row] * degrees[row]
        for row in range(size):
            ranks[rows.nodes[first + row]] = solution[row] * degrees[row] / total
    return ranks


@compiled
def _by_sweeps(graphs: Topology, incoming: Floats, out_strengths: Floats) -> Floats:
    """Gauss-Seidel, which needs no symmetry, and sees only each weight's share of its source's.

    Plain sweeps converge from anywhere, so mixing, which nearly always helps, has a limit.
    """
    ranks = np.empty(len(out_strengths))
    for graph in range(len(graphs.node_offsets) - 1):
        first, last = graphs.node_offsets[graph], graphs.node_offsets[graph + 1]
        room = graphs.slot_offsets[last] - graphs.slot_offsets[first]
        sources, shares = np.empty(room, np.uint32), np.empty(room)
        offsets = np.empty(last - first + 1, np.int64)
        end = offsets[0] = 0
        for node in range(first, last):
            for slot in slots_of(graphs.slot_offsets, node):
                source = graphs.neighbors[slot]
                sources[np.uint64(end)] = source - first
                shares[np.uint64(end)] = incoming[slot] / out_strengths[np.uint64(source)]
                end += incoming[slot] > 0
            offsets[node - first + 1] = end

        own, history = ranks[first:last], np.zeros((6, last - first))
        own[:] = 1.0
        sweep = 0
        while True:
            results, changes = history[sweep % 3], history[3 + sweep % 3]
            total = moved = 0.0
            for row in range(np.uint64(len(own))):
                rank = 1 - DAMPING + DAMPING * neighbor_sum(own, offsets, sources, shares, row)
                change = changes[row] = rank - own[row]
                own[row] = results[row] = rank
                total += rank
                moved += abs(change)
            # The residuals add up to less than what the sweep moved.
            if moved <= SWEEP_TOLERANCE * (1 - DAMPING) * total:
                break
            if 2 <= sweep < MIXED_SWEEPS:
                _mix(history, sweep % 3, own)
            sweep += 1
        for row in range(len(own)):
            own[row] /= total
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
