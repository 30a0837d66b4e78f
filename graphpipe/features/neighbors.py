"""Products of the adjacency matrix with a vector."""

from typing import NamedTuple

import numpy as np

from graphpipe.arrays import Floats, Ints
from graphpipe.compiled import compiled, inlined
from graphpipe.graphs.batch import Topology
from graphpipe.graphs.search import Places


class Rows(NamedTuple):
    """Groups of nodes that no edge leaves, each group in order of degree.

    Row `r` is the batch's node `nodes[r]`. Rows of one length in a row spare a product the
    mispredicted end of each loop, which would be most of its time.
    """

    nodes: Ints
    slot_offsets: Ints
    neighbors: Places
    """For each slot, the row at its other end, numbered within the group."""


@compiled
def sort_rows(graphs: Topology, offsets: Ints, nodes: Ints) -> Rows:
    """The rows of the groups `nodes[offsets[g]:offsets[g + 1]]`, by a counting sort of each."""
    slot_offsets, count = graphs.slot_offsets, len(nodes)
    neighbors = np.empty(len(graphs.neighbors), np.uint32)
    rows = Rows(np.empty(count, np.int64), np.empty(count + 1, np.int64), neighbors)
    places, next_places = np.empty(len(slot_offsets), np.uint32), np.empty(count + 1, np.uint32)
    end = rows.slot_offsets[0] = 0
    for group in range(len(offsets) - 1):
        first, last = offsets[group], offsets[group + 1]
        next_places[: last - first + 1] = 0
        for node in nodes[first:last]:
            next_places[slot_offsets[node + 1] - slot_offsets[node] + 1] += 1
        for degree in range(last - first):
            next_places[degree + 1] += next_places[degree]
        for node in nodes[first:last]:
            degree = slot_offsets[node + 1] - slot_offsets[node]
            place = places[node] = next_places[degree]
            rows.nodes[first + place], next_places[degree] = node, place + 1
        for row in range(first, last):
            for slot in slots_of(slot_offsets, rows.nodes[row]):
                neighbors[np.uint64(end)] = places[np.uint64(graphs.neighbors[slot])]
                end += 1
            rows.slot_offsets[row + 1] = end
    return rows


@inlined
def slots_of(slot_offsets: Ints, node: int) -> range:
    """Unsigned indices spare each read the test for a negative one."""
    return range(
        np.uint64(slot_offsets[np.uint64(node)]),
        np.uint64(slot_offsets[np.uint64(node) + np.uint64(1)]),
    )


@inlined
def neighbor_sum(
    values: Floats, slot_offsets: Ints, neighbors: Places, weights: Floats | None, row: int
) -> float:
    total = 0.0
    for slot in slots_of(slot_offsets, row):
        total += values[neighbors[slot]] * (1.0 if weights is None else weights[slot])
    return total
