"""The 64-bit mixer behind every content hash."""

import numpy as np

from graphpipe.arrays import Hashes
from graphpipe.compiled import compiled


@compiled
def mix(value: np.uint64) -> np.uint64:
    """One step of SplitMix64, a bijection. Stored WL labels depend on these constants."""
    value += np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@compiled
def chain(hashes: Hashes, values: Hashes) -> Hashes:
    """Each hash extended by a value. The order of extensions matters."""
    extended = np.empty(len(hashes), np.uint64)
    for index in range(len(hashes)):
        extended[index] = mix(mix(hashes[index]) + values[index])
    return extended
