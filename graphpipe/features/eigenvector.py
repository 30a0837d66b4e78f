"""Eigenvector centrality: the all-ones vector projected onto the top eigenspace, at unit length.

This is the limit of power iteration on A + I, so it is defined on bipartite and disconnected
graphs too. Components with a smaller top eigenvalue get 0, and tied ones share the weight.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from graphpipe.arrays import Floats, Ints, offsets_of, take_runs
from graphpipe.compiled import compiled, inlined
from graphpipe.errors import GraphpipeError
from graphpipe.features.lanczos import RESIDUAL, TIE, top_ritz_pair
from graphpipe.features.neighbors import neighbor_sum
from graphpipe.graphs.batch import GraphBatch

MAX_STEPS = 200_000


class Component(NamedTuple):
    """A connected graph. `slot_offsets` is its own part; `neighbors` count from its first node."""

    slot_offsets: Ints
    neighbors: Ints


def eigenvector(batch: GraphBatch) -> Floats:
    size = len(batch.node_ids)
    adjacency = (np.ones(len(batch.neighbors)), batch.neighbors, batch.slot_offsets)
    _, component_of = connected_components(csr_array(adjacency, (size, size)), directed=False)
    order = np.argsort(component_of, kind="stable")
    offsets = offsets_of(np.bincount(component_of))
    place = np.empty(size, np.int64)
    place[order] = np.arange(size)
    slot_offsets, slots = take_runs(batch.slot_offsets, order)
    neighbors = (place - offsets[component_of])[batch.neighbors[slots]]

    graph_of = batch.node_graphs
    contenders = _contenders(offsets, slot_offsets, graph_of[order[offsets[:-1]]], len(batch))
    values, projections = _project_components(contenders, offsets, slot_offsets, neighbors)
    value_at = values[component_of]
    if np.isnan(values).any():
        raise unconverged(batch.ids.tolist()[graph_of[np.isnan(value_at).argmax()]], MAX_STEPS)
    top = np.zeros(len(batch))
    np.maximum.at(top, graph_of, value_at)
    centrality = np.where(value_at >= top[graph_of] * (1 - TIE), projections[place], 0.0)
    return centrality / np.sqrt(np.bincount(graph_of, centrality**2))[graph_of]


def unconverged(graph_id: object, steps: int) -> GraphpipeError:
    return GraphpipeError(
        f"The eigenvector centrality of graph {graph_id!r} did not converge in {steps:,} steps, "
        "as happens on very long chains. Leave `eigenvector` out of features.names."
    )


def _contenders(offsets: Ints, slot_offsets: Ints, graphs: Ints, graph_count: int) -> Ints:
    """The components that may hold their graph's top eigenvalue.

    A component's lies between its mean degree, or the root of its largest, and that largest.
    """
    largest = np.maximum.reduceat(np.diff(slot_offsets), offsets[:-1])
    mean = np.diff(slot_offsets[offsets]) / np.diff(offsets)
    floor = np.zeros(graph_count)
    np.maximum.at(floor, graphs, np.maximum(mean, np.sqrt(largest)))
    return np.flatnonzero(largest >= floor[graphs] * (1 - TIE))


@compiled
def _project_components(
    contenders: Ints, offsets: Ints, slot_offsets: Ints, neighbors: Ints
) -> tuple[Floats, Floats]:
    values, projections = np.zeros(len(offsets) - 1), np.zeros(offsets[-1])
    diagonal, beside = np.empty(MAX_STEPS), np.empty(MAX_STEPS)
    for index in contenders:
        first, last = offsets[index], offsets[index + 1]
        component = Component(slot_offsets[first : last + 1], neighbors)
        values[index] = _project(component, diagonal, beside, projections[first:last])
    return values, projections


@compiled
def _project(component: Component, diagonal: Floats, beside: Floats, out: Floats) -> float:
    """Write the projection, and return the top eigenvalue, or NaN at the step limit.

    The basis is generated twice, for T and then for the sum, so that it need not be stored.
    """
    start = 1 / np.sqrt(len(out))
    current, previous = np.full(len(out), start), np.zeros(len(out))
    steps, next_check, length = 0, 1, 0.0
    while True:
        diagonal[steps], length = _lanczos_step(component, current, previous, length)
        current, previous, beside[steps] = previous, current, length
        steps += 1
        if steps >= next_check or length < 1e-4:
            ritz = top_ritz_pair(diagonal[:steps], beside[:steps])
            if ritz.residual <= RESIDUAL:
                break
            next_check = steps + 2 + steps // 16
        if steps == MAX_STEPS:
            return np.nan

    current[:], previous[:], out[:], length = start, 0.0, 0.0, 0.0
    for weight in ritz.weights:
        for node in range(len(out)):
            out[node] += weight * current[node]
        _, length = _lanczos_step(component, current, previous, length)
        current, previous = previous, current
    out[:] = np.maximum(out, 0.0) * (out.sum() / np.sum(out**2))
    return ritz.value


@inlined
def _lanczos_step(
    component: Component, current: Floats, previous: Floats, length: float
) -> tuple[float, float]:
    """Overwrite `previous` with the next basis vector, and return T's two new entries."""
    slot_offsets, neighbors = component
    overlap = squares = 0.0
    for node in range(np.uint64(len(current))):
        total = neighbor_sum(current, slot_offsets, neighbors, node) - length * previous[node]
        previous[node] = total
        overlap += total * current[node]
    for node in range(len(current)):
        previous[node] -= overlap * current[node]
        squares += previous[node] ** 2
    length = np.sqrt(squares)
    for node in range(len(current)):
        previous[node] *= 1 / length
    return overlap, length
