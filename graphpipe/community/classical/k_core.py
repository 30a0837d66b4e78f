"""The connected k-core that holds the query (Seidman, 1983; Sozio and Gionis, 2010)."""

import numpy as np
from pydantic import Field

from graphpipe.community.classical.hierarchy import Hierarchy
from graphpipe.community.classical.method import Method, Search
from graphpipe.community.classical.subgraph import Subgraph
from graphpipe.community.graph import CommunityGraph
from graphpipe.features.core import core_numbers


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
