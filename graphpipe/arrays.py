"""Array types, and the index arithmetic of ragged arrays."""

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Hashes = NDArray[np.uint64]
Ints = NDArray[np.int64]


def offsets_of(sizes: Ints) -> Ints:
    """Where each run starts, then the total: [2, 0, 3] gives [0, 2, 2, 5]."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def owners_of(offsets: Ints) -> Ints:
    """The run that each item is in: [0, 2, 2, 5] gives [0, 0, 2, 2, 2]."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def take_runs(offsets: Ints, runs: Ints) -> tuple[Ints, Ints]:
    """The offsets of the chosen runs laid end to end, and the items that they hold."""
    sizes = offsets[runs + 1] - offsets[runs]
    taken = offsets_of(sizes)
    return taken, np.arange(taken[-1]) + np.repeat(offsets[runs] - taken[:-1], sizes)


def run_starts(ordered: Ints | Hashes) -> Bools:
    """Which items differ from the one before."""
    starts = np.ones(len(ordered), dtype=np.bool_)
    starts[1:] = ordered[1:] != ordered[:-1]
    return starts


def cut_by_weight(weights: Ints | Floats, limit: float) -> list[slice]:
    """Consecutive slices, none empty, that each weigh at most `limit` plus their last item."""
    before = np.cumsum(weights, dtype=np.float64) - weights
    starts = np.flatnonzero(run_starts((before // limit).astype(np.int64)))
    bounds = [*starts.tolist(), len(weights)]
    return list(map(slice, bounds, bounds[1:]))
