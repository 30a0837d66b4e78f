"""Core numbers (Seidman, 1983)."""

import numpy as np

from graphpipe.arrays import Ints
from graphpipe.compiled import compiled


@compiled
def core_numbers(offsets: Ints, neighbors: Ints) -> Ints:
    """The largest k for which each node is in the k-core.

    Round k removes the nodes that have k neighbours left, and those that this brings down to k.
    A node waits for as many rounds as its core number, so all the scans cost O(edges).
    """
    count = len(offsets) - 1
    degrees = offsets[1:] - offsets[:-1]
    waiting, queue = np.arange(count), np.empty(count + 1, np.int64)
    k = 0
    while len(waiting):
        still_waiting = queued = 0
        for node in waiting:
            queue[queued] = waiting[still_waiting] = node
            queued += degrees[node] == k
            still_waiting += degrees[node] > k
        waiting = waiting[:still_waiting]
        while queued:
            queued -= 1
            node = queue[queued]
            for slot in range(offsets[node], offsets[node + 1]):
                other = queue[queued] = neighbors[slot]
                queued += degrees[other] == k + 1
                degrees[other] -= degrees[other] > k
        k += 1
    return degrees
