"""Triangles at each node, and the clustering coefficient."""

import numpy as np
from numpy.typing import NDArray

from graphpipe.arrays import Floats, Ints
from graphpipe.compiled import compiled, inlined
from graphpipe.features.neighbors import slots_of
from graphpipe.graphs.batch import Topology
from graphpipe.graphs.order import outranks
from graphpipe.graphs.search import count_bits


@compiled
def count_triangles(graphs: Topology) -> Ints:
    """The number of triangles that each node is in."""
    triangles, small = np.zeros(graphs.node_offsets[-1], np.int64), np.empty(64, np.uint64)
    for graph in range(len(graphs.node_offsets) - 1):
        first, last = graphs.node_offsets[graph], graphs.node_offsets[graph + 1]
        offsets, own = graphs.slot_offsets[first : last + 1], triangles[first:last]
        words = (len(own) + 63) // 64
        if words * len(own) > 2 * (offsets[-1] - offsets[0]):
            _by_marks(offsets, graphs.neighbors, first, own)
        elif words == 1:  # as a constant, which compiles the loops over words away
            _by_bits(offsets, graphs.neighbors, first, 1, small, own)
        else:
            rows = np.empty(words * len(own), np.uint64)
            _by_bits(offsets, graphs.neighbors, first, words, rows, own)
    return triangles


@inlined
def _by_bits(
    offsets: Ints,
    neighbors: Ints,
    first: int,
    words: int,
    rows: NDArray[np.uint64],
    triangles: Ints,
) -> None:
    """For small or dense graphs, where a bit for each pair of nodes takes little room.

    The ends of an edge share a bit for each of its triangles, so a node sees each of its own twice.
    The rows of later nodes are still blank, so an edge counts once, at its later end.
    """
    for word in range(words * len(triangles)):
        rows[word] = 0
    for node in range(len(triangles)):
        for slot in slots_of(offsets, node):
            other = neighbors[slot] - first
            rows[np.uint64(node * words + (other >> 6))] |= np.uint64(1) << np.uint64(other & 63)
        found = 0
        for slot in slots_of(offsets, node):
            other, shared = neighbors[slot] - first, 0
            if words > 1 and other > node:
                break
            for word in range(words):
                shared += count_bits(
                    rows[np.uint64(node * words + word)] & rows[np.uint64(other * words + word)]
                )
            triangles[np.uint64(other)] += shared
            found += shared
        triangles[node] = found
    for node in range(len(triangles)):
        triangles[node] >>= 1


@compiled
def _by_marks(offsets: Ints, neighbors: Ints, first: int, triangles: Ints) -> None:
    """Each edge points to its end of higher rank, so a triangle is met once, at its lowest node."""
    count = len(triangles)
    starts = np.zeros(count + 1, np.int64)
    successors = np.empty((offsets[-1] - offsets[0]) // 2 + 1, np.uint32)
    for node in range(count):
        end = starts[node]
        for slot in slots_of(offsets, node):
            other = successors[np.uint64(end)] = neighbors[slot] - first
            end += outranks(offsets, other, node)
        starts[node + 1] = end

    marked_by = np.full(count, -1, np.int32)
    for lowest in range(count):
        for slot in slots_of(starts, lowest):
            marked_by[successors[slot]] = lowest
        for slot in slots_of(starts, lowest):
            middle, found = successors[slot], 0
            for onward in slots_of(starts, middle):
                closes = marked_by[successors[onward]] == lowest
                triangles[successors[onward]] += closes
                found += closes
            triangles[lowest] += found
            triangles[middle] += found


@compiled
def clustering(triangles: Ints, degrees: Ints) -> Floats:
    """The share of each node's neighbour pairs that are joined; 0 below degree 2."""
    shares = np.empty(len(degrees))
    for node in range(len(degrees)):
        shares[node] = 2.0 * triangles[node] / max(degrees[node] * (degrees[node] - 1), 1)
    return shares
