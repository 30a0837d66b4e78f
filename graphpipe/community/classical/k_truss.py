"""The connected k-truss that holds the query (Cohen, 2008)."""

import numpy as np
from pydantic import Field

from graphpipe.arrays import Ints
from graphpipe.community.classical.hierarchy import Hierarchy
from graphpipe.community.classical.method import Method, Search
from graphpipe.community.classical.subgraph import Subgraph
from graphpipe.community.classical.truss import Truss
from graphpipe.community.graph import CommunityGraph


class KTruss(Method):
    """The query's component in the largest subgraph where every edge is in k - 2 triangles."""

    k: int | None = Field(None, ge=2)
    """By default, the largest that has an answer."""

    def prepare(self, graph: CommunityGraph) -> Search:
        trusses = Trusses(graph, self.k).hierarchy
        return lambda nodes, attributes: trusses.members(nodes, self.k)


class Trusses:
    """The truss decomposition of a graph, as far as level `k` if that is given."""

    def __init__(self, graph: CommunityGraph, k: int | None) -> None:
        self.graph, self.k = Subgraph.whole(graph), k
        self.slot_levels = _truss_numbers(self.graph, k)
        node_levels = np.zeros(graph.node_count, np.int64)
        np.maximum.at(node_levels, graph.neighbors, self.slot_levels)
        self.hierarchy = Hierarchy.of_components(self.graph, 2, node_levels, self.slot_levels)

    def around(self, query: Ints, k: int) -> Subgraph:
        """The connected k-truss that holds the query, with no nodes if there is none."""
        return self.graph.among(self.hierarchy.members_at(query, k), self.slot_levels >= k)


def _truss_numbers(graph: Subgraph, highest: int | None) -> Ints:
    """For each slot, the largest k up to `highest` for which its edge is in the k-truss."""
    truss = Truss.of(graph)
    levels, edges, k = np.zeros(len(graph.neighbors), np.int64), truss.edges, 2
    while len(edges) and k != highest:
        levels[truss.raise_to(k + 1, edges)] = k
        edges, k = edges[truss.open_slots[edges]], k + 1
    levels[edges] = k
    return levels + levels[truss.twins]
