"""Timing two sides of a comparison, and printing the rows."""

import statistics
import time
from typing import NamedTuple

from threadpoolctl import threadpool_limits


class Row(NamedTuple):
    work: str
    peer: str
    our_seconds: float
    peer_seconds: float
    target: float | None = None

    def __str__(self):
        ratio = self.peer_seconds / self.our_seconds
        target = "" if self.target is None else f"{self.target:g}x"
        missed = " (missed)" if self.target and ratio < self.target else ""
        times = f"{self.our_seconds:.3g} s | {self.peer_seconds:.3g} s"
        return f"| {self.work} | {self.peer} | {times} | {ratio:.1f}x | {target}{missed} |"


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def median_seconds(*sides, repeats=3):
    """The median time of each callable on one thread. They take turns, so drift hits all alike."""
    with threadpool_limits(1):
        rounds = [[seconds(side) for side in sides] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def print_rows(rows):
    """Print a Markdown table, each row as soon as it is measured."""
    print("| work | peer | graphpipe | peer's time | ratio | target |\n" + "|---" * 6 + "|")
    for row in rows:
        print(row, flush=True)
    print()
