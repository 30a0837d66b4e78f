"""Parts of a graph, renumbered so that work on one costs only its own size."""

from typing import NamedTuple

import numpy as np

from graphpipe.arrays import Bools, Ints, owners_of
from graphpipe.community.graph import CommunityGraph
from graphpipe.compiled import compiled
from graphpipe.graphs.search import UNREACHED, breadth_first


class Subgraph(NamedTuple):
    """Node `v` has the neighbours `neighbors[offsets[v]:offsets[v + 1]]`, ascending."""

    nodes: Ints
    """The position of each node in the whole graph, ascending."""
    offsets: Ints
    neighbors: Ints

    @classmethod
    def whole(cls, graph: CommunityGraph) -> "Subgraph":
        return cls(np.arange(graph.node_count), graph.slot_offsets, graph.neighbors)

    @property
    def owners(self) -> Ints:
        """The node that each slot belongs to."""
        return owners_of(self.offsets)

    def locate(self, members: Ints) -> Ints:
        """This subgraph's numbers for those of its nodes."""
        return np.searchsorted(self.nodes, members)

    def among(self, kept: Ints, open_slots: Bools | None = None) -> "Subgraph":
        """The subgraph on these ascending nodes, with all their edges or only the open ones."""
        if open_slots is None:
            open_slots = np.ones(len(self.neighbors), np.bool_)
        return Subgraph(self.nodes[kept], *_restrict(self, kept, open_slots))

    def query_distances(self, query: Ints) -> Ints:
        """For each node, the hops to the query node that is farthest from it."""
        distances = np.empty((len(query), len(self.nodes)), np.int64)
        measure_hops(self, np.ones(len(self.neighbors), np.bool_), self.locate(query), distances)
        farthest: Ints = distances.max(axis=0)
        return farthest


@compiled
def measure_hops(graph: Subgraph, open_slots: Bools, sources: Ints, distances: Ints) -> None:
    """Fill a row of `distances` for each source, by breadth-first search over the open slots."""
    queue = np.empty(len(graph.nodes), np.int64)
    for row, source in enumerate(sources):
        hops = distances[row]
        hops.fill(UNREACHED)
        queue[0] = source
        breadth_first(graph.offsets, graph.neighbors, open_slots, hops, queue, 1)


@compiled
def label_components(count: int, tails: Ints, heads: Ints, joined: Bools) -> Ints:
    """For each node, the smallest one that it reaches through the joined pairs (union-find)."""
    parents = np.arange(count)
    for pair in range(len(tails)):
        if joined[pair]:
            first, second = _root(parents, tails[pair]), _root(parents, heads[pair])
            parents[max(first, second)] = min(first, second)
    for node in range(count):  # a parent is smaller than its child, so it is already done
        parents[node] = parents[parents[node]]
    return parents


@compiled
def _root(parents: Ints, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@compiled
def _restrict(graph: Subgraph, kept: Ints, open_slots: Bools) -> tuple[Ints, Ints]:
    numbers = np.zeros(len(graph.nodes), np.int64)  # from 1, leaving 0 for the others
    room = 1
    for number, node in enumerate(kept):
        numbers[node] = number + 1
        room += graph.offsets[node + 1] - graph.offsets[node]
    offsets, neighbors = np.zeros(len(kept) + 1, np.int64), np.empty(room, np.int64)
    end = 0
    for number, node in enumerate(kept):
        for slot in range(graph.offsets[node], graph.offsets[node + 1]):
            neighbors[end] = numbers[graph.neighbors[slot]] - 1
            end += (neighbors[end] >= 0) & open_slots[slot]
        offsets[number + 1] = end
    return offsets, neighbors[:end]
