"""Eigenvector centrality: the all-ones vector projected onto the top eigenspace, at unit length.

This is the limit of power iteration on A + I, so it is defined on bipartite and disconnected
graphs too. Components with a smaller top eigenvalue get 0, and tied ones share the weight.
"""

import numpy as np

from graphpipe.arrays import Floats, Ints, offsets_of, owners_of, take_runs
from graphpipe.compiled import compiled, inlined
from graphpipe.errors import GraphpipeError
from graphpipe.features.lanczos import RESIDUAL, TIE, top_ritz_pair
from graphpipe.features.neighbors import Rows, neighbor_sum, sort_rows
from graphpipe.graphs.batch import GraphBatch, Topology
from graphpipe.graphs.pieces import components
from graphpipe.graphs.search import Places
from graphpipe.graphs.weights import strengths

MAX_STEPS = 200_000
BASIS_VALUES = 1 << 22
"""Basis vectors are kept up to this many values, and later ones are generated a second time."""


def eigenvector(batch: GraphBatch, weights: Floats | None) -> Floats:
    graphs, graph_of = batch.topology, batch.node_graphs
    if weights is not None:
        graphs, weights = _rescaled(graphs, weights)
    pieces, _ = components(graphs)
    owners = graph_of[pieces.nodes[pieces.offsets[:-1]]]
    contenders = _contenders(graphs, weights, pieces.offsets, pieces.nodes, owners)
    offsets, members = take_runs(pieces.offsets, contenders)
    rows = sort_rows(graphs, offsets, pieces.nodes[members], np.diff(graphs.slot_offsets), weights)
    owners, weights = owners[contenders], None if weights is None else rows.weights

    values, projections = _project_components(offsets, rows, weights)
    if np.isnan(values).any():
        raise unconverged(batch.ids.tolist()[owners[np.isnan(values).argmax()]], MAX_STEPS)
    top = _largest(values, owners, len(batch))
    centrality: Floats = (top == 0).astype(np.float64)[
        graph_of
    ]  # without edges, all nodes are tied
    tied = values >= top[owners] * (1 - TIE)
    centrality[rows.nodes] = projections * np.repeat(tied, np.diff(offsets))
    centrality /= np.sqrt(np.bincount(graph_of, centrality**2))[graph_of]
    return centrality


def unconverged(graph_id: object, steps: int) -> GraphpipeError:
    return GraphpipeError(
        f"The eigenvector centrality of graph {graph_id!r} did not converge in {steps:,} steps, "
        "as happens on very long chains. Leave `eigenvector` out of features.names."
    )


def _largest(values: Floats, groups: Ints, count: int) -> Floats:
    largest = np.zeros(count)
    np.maximum.at(largest, groups, values)
    return largest


def _rescaled(graphs: Topology, weights: Floats) -> tuple[Topology, Floats]:
    """Without the edges that weigh 0, and with 1 as each graph's largest weight."""
    if not (kept := weights > 0).all():
        slot_offsets = offsets_of(kept.astype(np.int64))[graphs.slot_offsets]
        graphs = Topology(graphs.node_offsets, slot_offsets, graphs.neighbors[kept])
        weights = weights[kept]
    owners = owners_of(graphs.slot_offsets[graphs.node_offsets])
    return graphs, weights / _largest(weights, owners, len(graphs.node_offsets))[owners]


def _contenders(
    graphs: Topology, weights: Floats | None, offsets: Ints, nodes: Ints, owners: Ints
) -> Ints:
    """The components that may hold their graph's top eigenvalue.

    A component's is at most its largest row sum, and at least the mean one and each row's length.
    """
    sums = strengths(graphs.slot_offsets, weights)[nodes]
    squares = sums if weights is None else strengths(graphs.slot_offsets, weights**2)[nodes]
    mean = np.add.reduceat(sums, offsets[:-1]) / np.diff(offsets)
    longest = np.sqrt(np.maximum.reduceat(squares, offsets[:-1]))
    floor = _largest(np.maximum(mean, longest), owners, len(graphs.node_offsets))
    return np.flatnonzero(np.maximum.reduceat(sums, offsets[:-1]) >= floor[owners] * (1 - TIE))


@compiled
def _project_components(offsets: Ints, rows: Rows, weights: Floats | None) -> tuple[Floats, Floats]:
    """Each component's top eigenvalue, or NaN at the step limit, and its projection."""
    values, projections = np.empty(len(offsets) - 1), np.zeros(offsets[-1])
    diagonal, beside, room = np.empty(MAX_STEPS), np.empty(MAX_STEPS), np.empty(BASIS_VALUES)
    for index in range(len(values)):
        first, size = offsets[index], offsets[index + 1] - offsets[index]
        slot_offsets, out = rows.slot_offsets[first:], projections[first : first + size]
        kept = max(len(room) // size - 2, 2)
        if len(room) < (kept + 2) * size:
            room = np.empty((kept + 2) * size)
        basis = room[: (kept + 2) * size].reshape(kept + 2, size)
        basis[0] = 1 / np.sqrt(size)

        steps, next_check, length = 0, 8, 0.0
        while steps < MAX_STEPS:
            diagonal[steps], length = _step(
                slot_offsets, rows.neighbors, weights, basis, steps, length
            )
            beside[steps] = length
            steps += 1
            if steps >= next_check or length < 1e-4:
                ritz = top_ritz_pair(diagonal[:steps], beside[:steps])
                if ritz.residual <= RESIDUAL:
                    break
                # A check costs several steps, and a step seldom gains more than a digit.
                next_check = steps + 1 + steps // 16 + int(np.log10(ritz.residual / RESIDUAL))
        else:
            values[index] = np.nan
            break

        for step in range(steps):
            if step >= kept:
                _step(slot_offsets, rows.neighbors, weights, basis, step - 1, beside[step - 2])
            vector, weight = basis[_place(basis, step)], ritz.weights[step]
            for row in range(size):
                out[row] += weight * vector[row]
        total = squares = 0.0
        for row in range(size):
            total, squares = total + out[row], squares + out[row] ** 2
        for row in range(size):
            out[row] = max(out[row], 0.0) * (total / squares)
        values[index] = ritz.value
    return values, projections


@inlined
def _place(basis: Floats, step: int) -> int:
    """The row of a step's vector. Those beyond the kept ones take turns in the last two."""
    return min(step, len(basis) - 2 + (step - len(basis)) % 2)


@compiled
def _step(
    slot_offsets: Ints,
    neighbors: Places,
    weights: Floats | None,
    basis: Floats,
    step: int,
    length: float,
) -> tuple[float, float]:
    """Write the basis vector after this step's, and return T's two new entries."""
    previous, current = basis[_place(basis, max(step - 1, 0))], basis[_place(basis, step)]
    following = basis[_place(basis, step + 1)]
    overlap = squares = 0.0
    for row in range(np.uint64(len(current))):
        total = neighbor_sum(current, slot_offsets, neighbors, weights, row)
        total = following[row] = total - length * previous[row]
        overlap += total * current[row]
    for row in range(len(current)):
        total = following[row] = following[row] - overlap * current[row]
        squares += total**2
    length = np.sqrt(squares)
    for row in range(len(current)):
        following[row] *= 1 / length
    return overlap, length
