"""Graphs cut into pieces that no shortest path leaves: components, or biconnected blocks."""

from typing import NamedTuple

import numpy as np

from graphpipe.arrays import Ints
from graphpipe.compiled import compiled
from graphpipe.graphs.batch import Topology
from graphpipe.graphs.search import UNREACHED, Places, breadth_first


class Pieces(NamedTuple):
    """Connected subgraphs of two or more nodes, graph by graph.

    Piece `p` has the members `offsets[p]:offsets[p + 1]`. Member `m` is a copy of the batch's
    node `nodes[m]`, and has the slots `slot_offsets[m]:slot_offsets[m + 1]`.
    """

    offsets: Ints
    nodes: Ints
    slot_offsets: Ints
    neighbors: Places
    """For each slot, the member at its other end, numbered within the piece."""

    @property
    def sizes(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def slot_counts(self) -> Ints:
        return np.diff(self.slot_offsets[self.offsets])


def components(graphs: Topology) -> tuple[Pieces, Ints]:
    """The components, each in breadth-first order, and the hops from its first node to its last.

    No two of its nodes are more than twice that far apart. Its first node is its least.
    """
    offsets, nodes, depths = _find_components(graphs.slot_offsets, graphs.neighbors)
    return _induce(graphs, offsets, nodes), depths


def blocks(graphs: Topology) -> tuple[Pieces, Ints]:
    """The blocks, which are the pieces that no single node's loss would split, and their weights.

    A member's weight is the number of nodes whose way into the block leads through it, itself
    included. So the weights in a block add up to the size of its component.
    """
    offsets, nodes, weights = _find_blocks(graphs.slot_offsets, graphs.neighbors)
    return _induce(graphs, offsets, nodes), weights


@compiled
def _find_components(slot_offsets: Ints, neighbors: Ints) -> tuple[Ints, Ints, Ints]:
    count = len(slot_offsets) - 1
    hops, nodes = np.full(count, UNREACHED), np.empty(count, np.int64)
    offsets, depths = np.empty(count + 1, np.int64), np.empty(count, np.int64)
    found = end = offsets[0] = 0
    for node in range(count):
        if hops[node] == UNREACHED and slot_offsets[node] < slot_offsets[node + 1]:
            nodes[end] = node
            end += breadth_first(slot_offsets, neighbors, None, hops, nodes[end:], 1)
            depths[found], offsets[found + 1] = hops[nodes[end - 1]], end
            found += 1
    return offsets[: found + 1], nodes[:end], depths[:found]


@compiled
def _find_blocks(slot_offsets: Ints, neighbors: Ints) -> tuple[Ints, Ints, Ints]:
    """Hopcroft and Tarjan's depth-first search. A block ends with its node nearest to the root."""
    count = len(slot_offsets) - 1
    offsets = np.empty(count + 1, np.int64)
    nodes, weights = np.empty(2 * count, np.int64), np.empty(2 * count, np.int64)
    visit = np.full(count, UNREACHED)  # the order of discovery
    lowest = np.empty(count, np.int64)  # the earliest visit among the subtree's neighbours
    carried = np.full(count, 1)  # the node, and all in the finished blocks below it
    path, waiting = np.empty(count, np.int64), np.empty(count, np.int64)
    next_slots = slot_offsets.copy()
    found = end = visits = offsets[0] = 0
    for root in range(count):
        if visit[root] != UNREACHED:
            continue
        node, depth, waits, first_block = root, 0, 0, found
        visit[root] = lowest[root] = visits
        visits += 1
        while True:
            slot, low = next_slots[node], lowest[node]
            while slot < slot_offsets[node + 1] and visit[neighbors[slot]] != UNREACHED:
                low = min(low, visit[neighbors[slot]])
                slot += 1
            next_slots[node], lowest[node] = slot + 1, low
            if slot < slot_offsets[node + 1]:
                path[depth], node = node, neighbors[slot]
                waiting[waits] = node
                visit[node] = lowest[node] = visits
                depth, waits, visits = depth + 1, waits + 1, visits + 1
                continue
            if depth == 0:
                break
            depth -= 1
            child, node = node, path[depth]
            lowest[node] = min(lowest[node], low)
            if low >= visit[node]:
                while waits and visit[waiting[waits - 1]] >= visit[child]:
                    waits -= 1
                    nodes[end], weights[end] = waiting[waits], carried[waiting[waits]]
                    end += 1
                below = visits - visit[child]
                carried[node] += below
                nodes[end], weights[end] = node, -below  # the component's size is still to add
                found, end = found + 1, end + 1
                offsets[found] = end
        for block in range(first_block, found):
            weights[offsets[block + 1] - 1] += carried[root]
    return offsets[: found + 1], nodes[:end], weights[:end]


@compiled
def _induce(graphs: Topology, offsets: Ints, nodes: Ints) -> Pieces:
    """Give the pieces their edges.

    A hub can end any number of blocks, so a last member's edges are read from their other ends.
    """
    slot_offsets = np.empty(len(nodes) + 1, np.int64)
    neighbors = np.empty(len(graphs.neighbors) + 1, np.uint32)
    latest_copy = np.full(len(graphs.slot_offsets), -1)
    next_to_last = np.empty(len(nodes), np.uint32)
    end = slot_offsets[0] = 0
    for piece in range(len(offsets) - 1):
        first, last, mirrored = offsets[piece], offsets[piece + 1] - 1, 0
        for member in range(first, last + 1):
            latest_copy[nodes[member]] = member
        for member in range(first, last):
            node, next_to_last[mirrored] = nodes[member], member - first
            for slot in range(graphs.slot_offsets[node], graphs.slot_offsets[node + 1]):
                other = latest_copy[np.uint64(graphs.neighbors[np.uint64(slot)])]
                neighbors[np.uint64(end)] = other - first
                end += other >= first
                mirrored += other == last
            slot_offsets[member + 1] = end
        for index in range(mirrored):
            neighbors[end + index] = next_to_last[index]
        end = slot_offsets[last + 1] = end + mirrored
    return Pieces(offsets, nodes, slot_offsets, neighbors)
