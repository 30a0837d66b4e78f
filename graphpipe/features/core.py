"""Core numbers (Seidman, 1983)."""

import numpy as np

from graphpipe.arrays import Ints
from graphpipe.compiled import compiled
from graphpipe.features.neighbors import slots_of


@compiled
def core_numbers(offsets: Ints, neighbors: Ints) -> Ints:
    """The largest k for which each node is in the k-core.

    Round k removes the nodes that have k neighbours left, and those that this brings down to k.
    A node waits for as many rounds as its core number, so all the scans cost O(edges).
    """
    count = len(offsets) - 1
    cores, degrees = np.empty(count, np.int64), np.empty(count, np.int32)
    waiting, queue = np.empty(count, np.uint32), np.empty(count + 1, np.uint32)
    for index in range(count):
        waiting[index], degrees[index] = index, offsets[index + 1] - offsets[index]
    k = 0
    while len(waiting):
        still_waiting = queued = removed = 0
        for node in waiting:
            degree = degrees[node]
            queue[np.uint64(queued)] = waiting[np.uint64(still_waiting)] = node
            queued += degree == k
            still_waiting += degree > k
        waiting = waiting[:still_waiting]
        while removed < queued:
            node = queue[np.uint64(removed)]
            cores[node], removed = k, removed + 1
            for slot in slots_of(offsets, node):
                other = queue[np.uint64(queued)] = np.uint64(neighbors[slot])
                degree = degrees[other] = degrees[other] - 1
                queued += degree == k
        k += 1
    return cores
