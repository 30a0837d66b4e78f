"""Costly features, cut into shares that any thread or task can compute."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from graphpipe.arrays import Floats, Ints
from graphpipe.graphs.batch import GraphBatch, Topology


class Share(NamedTuple):
    """One of `parts` about equally costly parts of each graph's source nodes."""

    part: int
    parts: int


class SplitFeature(ABC):
    """A feature that is a sum over source nodes.

    Tallies are integers, so they add up to the same bits in any order and on any workers.
    """

    @abstractmethod
    def seconds(self, graphs: Topology) -> Floats:
        """A quick estimate of the time for each graph, from that graph alone."""

    @abstractmethod
    def tally(self, graphs: Topology, share: Share) -> Ints:
        """What the share's sources add to each node; a value or a row for each."""

    @abstractmethod
    def finish(self, batch: GraphBatch, tally: Ints) -> Any:
        """The column, from the sum of all the shares' tallies."""
