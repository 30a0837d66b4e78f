"""Cycles of 4 and 5 nodes. Each is found at its highest node, from two wedges that lead down."""

import numpy as np

from graphpipe.arrays import Ints
from graphpipe.compiled import compiled
from graphpipe.features.orbits.ranked import Ranked


def four_cycles(graph: Ranked, sources: Ints, slot_values: Ints) -> Ints:
    """For each slot, the sum of the values on the opposite sides of its edge's 4-cycles.

    Only cycles whose highest node is a source count.
    """
    return graph.on_edges(_four_cycles(graph, sources, slot_values))


@compiled
def _four_cycles(graph: Ranked, sources: Ints, slot_values: Ints) -> Ints:
    offsets, splits, neighbors, mirrors = graph
    sums = np.zeros(len(neighbors), np.int64)
    # For each end of a wedge: the latest top to reach it, and its sums on first and second sides.
    ends = np.zeros((len(splits), 3), np.int64)
    for top in sources:
        for first in range(offsets[top], splits[top]):
            value = slot_values[first]
            for second in range(offsets[neighbors[first]], mirrors[first]):
                end = neighbors[second]
                is_known = ends[end, 0] == top
                ends[end, 0] = top
                ends[end, 1] = ends[end, 1] * is_known + value
                ends[end, 2] = ends[end, 2] * is_known + slot_values[second]
        for first in range(offsets[top], splits[top]):
            value, total = slot_values[first], 0
            for second in range(offsets[neighbors[first]], mirrors[first]):
                end = neighbors[second]
                sums[second] += ends[end, 1] - value
                total += ends[end, 2] - slot_values[second]
            sums[first] += total
    return sums


@compiled
def five_walks(graph: Ranked, sources: Ints) -> Ints:
    """For each node, its closed walks of 5 steps whose highest node is a source."""
    offsets, splits, neighbors, mirrors = graph
    counts, ends = np.zeros(len(splits), np.int64), np.empty(len(splits) + 1, np.uint32)
    # The walks of 2 and 3 steps from the top that stay below it. Both hold for `ends` only.
    twos, threes = np.zeros(len(splits), np.int64), np.zeros(len(splits), np.int64)
    for top in sources:
        reached = 0
        for first in range(offsets[top], splits[top]):
            for second in range(offsets[neighbors[first]], mirrors[first]):
                end = ends[reached] = neighbors[second]
                reached += twos[end] == 0
                twos[end] += 1
                threes[end] = 0
        for end in ends[:reached]:
            own, total = twos[end], 0
            for slot in range(splits[end], offsets[end + 1]):
                threes[neighbors[slot]] += own
                total += twos[neighbors[slot]]
            threes[end] += total

        # A walk that meets the top twice is a step there and back, then a triangle.
        steps, triangles = np.int64(splits[top] - offsets[top]), 0
        for first in range(offsets[top], splits[top]):
            triangles += twos[neighbors[first]]
        counts[top] += 2 * steps * triangles
        for first in range(offsets[top], splits[top]):
            middle, fours = neighbors[first], 0
            for second in range(offsets[middle], mirrors[first]):
                fours += threes[neighbors[second]]
            counts[middle] += 2 * fours + triangles + 2 * steps * twos[middle]
        for end in ends[:reached]:
            counts[top] += twos[end] * threes[end]
            counts[end] += 2 * twos[end] * threes[end]
            twos[end] = 0
    return counts
