"""The order of nodes by degree, which keeps a hub from costing more than its edges."""

from graphpipe.arrays import Ints
from graphpipe.compiled import compiled


@compiled
def outranks(offsets: Ints, node: int, other: int) -> bool:
    """Order by degree, then number. No node has over sqrt(2m) neighbours that outrank it."""
    surplus = offsets[node + 1] - offsets[node] - (offsets[other + 1] - offsets[other])
    return bool(2 * surplus + (node > other) > 0)
