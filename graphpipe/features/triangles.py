"""Triangles at each node, and the clustering coefficient."""

import numpy as np

from graphpipe.arrays import Floats, Ints
from graphpipe.compiled import compiled


@compiled
def count_triangles(slot_offsets: Ints, neighbors: Ints) -> Ints:
    """The number of triangles that each node is in.

    Each edge points to its end of higher degree, so no node has over sqrt(2m) successors and
    each triangle is met once, at its lowest node. A hub costs no more than its edges.
    """
    degrees = np.diff(slot_offsets)
    count = len(degrees)
    offsets = np.zeros(count + 1, np.int64)
    successors = np.empty(len(neighbors) // 2 + 1, np.uint64)
    for node in range(count):
        end = offsets[node]
        for other in neighbors[slot_offsets[node] : slot_offsets[node + 1]]:
            successors[end] = other
            end += degrees[other] * count + other > degrees[node] * count + node
        offsets[node + 1] = end

    triangles = np.zeros(count, np.int64)
    marked_by = np.full(count, -1)
    for lowest in range(count):
        for slot in range(offsets[lowest], offsets[lowest + 1]):
            marked_by[successors[slot]] = lowest
        for slot in range(offsets[lowest], offsets[lowest + 1]):
            middle, found = np.int64(successors[slot]), 0
            for top in successors[offsets[middle] : offsets[middle + 1]]:
                closes = marked_by[top] == lowest
                triangles[top] += closes
                found += closes
            triangles[lowest] += found
            triangles[middle] += found
    return triangles


def clustering(triangles: Ints, degrees: Ints) -> Floats:
    """The share of each node's neighbour pairs that are joined; 0 below degree 2."""
    shares: Floats = 2.0 * triangles / np.maximum(degrees * (degrees - 1), 1)
    return shares
