"""An order of each graph's nodes that follows from its structure and values, not from its ids.

The solver settles ties by order. A depth-first order, taken by one rule in every graph, makes it
send runs of neighbours to runs of neighbours, and so keep their edges.
"""

import numpy as np

from graphpipe.arrays import Hashes, Ints, owners_of
from graphpipe.compiled import compiled, inlined
from graphpipe.features.wl import refine
from graphpipe.graphs.batch import Topology
from graphpipe.graphs.hashing import mix
from graphpipe.graphs.search import UNREACHED, breadth_first

NEAR_ROUNDS = 2
"""The WL rounds that rank nodes first, since graphs that are merely alike still share them."""
SEARCH_STEPS = 1 << 22
"""The most nodes times slots at which a graph is searched from each of its nodes."""


def canonical_order(topology: Topology, node_labels: Hashes, slot_labels: Hashes) -> Ints:
    """The nodes of the batch, graph by graph. A slot's label must cover both ends of its edge."""
    node_offsets, slot_offsets, neighbors = topology
    rounds = [node_labels]
    for _ in range(NEAR_ROUNDS):
        rounds.append(refine(rounds[-1], slot_offsets, rounds[-1][neighbors], slot_labels))
    colors = _distinct_colors(topology, rounds[-1] + _outlooks(topology), slot_labels)
    ranked = np.lexsort([colors, *rounds[::-1], np.diff(slot_offsets), owners_of(node_offsets)])
    last_first = np.lexsort([-np.argsort(ranked)[neighbors], owners_of(slot_offsets)])
    return _depth_first(ranked, slot_offsets, neighbors[last_first])


@compiled
def _outlooks(topology: Topology) -> Hashes:
    """A hash of the layers around each node, which tells apart nodes that refinement cannot."""
    node_offsets, slot_offsets, neighbors = topology
    outlooks = np.zeros(node_offsets[-1], np.uint64)
    hops, queue = np.empty(len(outlooks), np.int64), np.empty(len(outlooks), np.int64)
    for graph in range(len(node_offsets) - 1):
        first, last = node_offsets[graph], node_offsets[graph + 1]
        if (last - first) * (slot_offsets[last] - slot_offsets[first]) > SEARCH_STEPS:
            continue
        for source in range(first, last):
            hops[first:last], queue[0] = UNREACHED, source
            for node in queue[: breadth_first(slot_offsets, neighbors, None, hops, queue, 1)]:
                seen = np.uint64(hops[node])
                for slot in range(slot_offsets[node], slot_offsets[node + 1]):
                    seen += mix(np.uint64(hops[neighbors[slot]]))
                outlooks[source] += mix(seen)
    return outlooks


@compiled
def _distinct_colors(topology: Topology, colors: Hashes, slot_labels: Hashes) -> Hashes:
    """Refine the colours until they differ within each graph.

    Whenever no class splits, one node is singled out of its class. Only that choice looks at ids,
    and it is harmless if the nodes of the class are symmetric. When a class splits, a part with
    over half of it stays silent, since the other parts tell its neighbours as much (Hopcroft).
    """
    node_offsets, slot_offsets, neighbors = topology
    heard = np.zeros(len(colors), np.uint64)
    leaders, sizes = np.empty(len(colors), np.int64), np.empty(len(colors), np.int64)
    old_sizes, table = np.empty(len(colors), np.int64), np.empty(2 * len(colors), np.int64)
    for graph in range(len(node_offsets) - 1):
        first, last = node_offsets[graph], node_offsets[graph + 1]
        old_sizes[first:last] = len(table)
        while True:
            _find_classes(colors, first, last, table, leaders, sizes)
            tied, stable = -1, True
            for node in range(first, last):
                size = sizes[leaders[node]]
                if 2 * size <= old_sizes[node]:
                    stable, told = False, mix(colors[node])
                    for slot in range(slot_offsets[node], slot_offsets[node + 1]):
                        heard[neighbors[slot]] += mix(told + slot_labels[slot])
                old_sizes[node] = size
                if size > 1 and (tied < 0 or colors[node] < colors[tied]):
                    tied = node
            if tied < 0:
                break
            heard[tied] += np.uint64(stable)
            for node in range(first, last):
                colors[node] = mix(colors[node]) + heard[node]
                heard[node] = 0
    return colors


@inlined
def _find_classes(
    colors: Hashes, first: int, last: int, table: Ints, leaders: Ints, sizes: Ints
) -> None:
    """Give each node the first of its colour as its leader, and each leader its class's size."""
    cells = 2 * (last - first)
    table[:cells] = -1
    for node in range(first, last):
        cell = np.int64(colors[node] % np.uint64(cells))
        while table[cell] >= 0 and colors[table[cell]] != colors[node]:
            cell = (cell + 1) % cells
        if table[cell] < 0:
            table[cell], sizes[node] = node, 0
        leaders[node] = table[cell]
        sizes[table[cell]] += 1


@compiled
def _depth_first(roots: Ints, slot_offsets: Ints, neighbors: Ints) -> Ints:
    """The nodes as they are reached from each root in turn, by way of last neighbours first."""
    order, seen = np.empty(len(roots), np.int64), np.zeros(len(roots), np.bool_)
    stack, reached = np.empty(len(neighbors) + 1, np.int64), 0
    for root in roots:
        stack[0], height = root, 1
        while height:
            height -= 1
            node = stack[height]
            if not seen[node]:
                seen[node], order[reached] = True, node
                reached += 1
                for slot in range(slot_offsets[node], slot_offsets[node + 1]):
                    stack[height] = neighbors[slot]
                    height += 1
    return order
