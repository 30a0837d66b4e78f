"""The connected k-core that holds the query (Seidman, 1983; Sozio and Gionis, 2010)."""

import numpy as np
from pydantic import Field

from graphpipe.arrays import Ints
from graphpipe.community.classical.hierarchy import Hierarchy
from graphpipe.community.classical.method import Method, Search
from graphpipe.community.classical.subgraph import Subgraph
from graphpipe.community.graph import CommunityGraph
from graphpipe.compiled import compiled


class KCore(Method):
    """The query's component in the largest subgraph where every node has k neighbours."""

    k: int | None = Field(None, ge=0)
    """By default, the largest that has an answer."""

    def prepare(self, graph: CommunityGraph) -> Search:
        cores = core_hierarchy(Subgraph.whole(graph))
        return lambda nodes, attributes: cores.members(nodes, self.k)


def core_hierarchy(graph: Subgraph) -> Hierarchy:
    cores = core_numbers(graph.offsets, graph.neighbors)
    slot_levels = np.minimum(np.repeat(cores, np.diff(graph.offsets)), cores[graph.neighbors])
    return Hierarchy.of_components(graph, 0, cores, slot_levels)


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
