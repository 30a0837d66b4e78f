"""One row of the product of the adjacency matrix with a vector."""

import numpy as np

from graphpipe.arrays import Floats, Ints
from graphpipe.compiled import inlined


@inlined
def neighbor_sum(values: Floats, slot_offsets: Ints, neighbors: Ints, node: int) -> float:
    """Unsigned indices spare each read the test for a negative one."""
    total = 0.0
    for slot in range(np.uint64(slot_offsets[node]), np.uint64(slot_offsets[node + np.uint64(1)])):
        total += values[np.uint64(neighbors[slot])]
    return total
