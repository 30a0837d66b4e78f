"""The (k, d)-truss: the largest k-truss whose nodes are all within d hops of every query node.

Hops are counted inside the truss, so dropping a far node can push others too far in turn.
"""

from typing import NamedTuple

import numpy as np

from graphpipe.arrays import Ints
from graphpipe.community.classical.method import NO_ANSWER
from graphpipe.community.classical.subgraph import Subgraph, measure_hops
from graphpipe.community.classical.truss import Truss, remove_nodes
from graphpipe.compiled import compiled


class CloseTruss(NamedTuple):
    truss: Truss
    k: int
    d: int
    query: Ints
    """Numbered as in `truss.graph`."""
    distances: Ints
    """Query nodes by nodes; right for every member."""

    @classmethod
    def within(cls, graph: Subgraph, query: Ints, k: int, d: int) -> "CloseTruss | None":
        """The (k, d)-truss of a subgraph that holds the query, if it has one."""
        near = graph.query_distances(query) <= d
        if not near[graph.locate(query)].all():
            return None
        ball = graph.among(np.flatnonzero(near))
        truss = Truss.of(ball)
        truss.raise_to(k, truss.edges)
        distances = np.empty((len(query), len(ball.nodes)), np.int64)
        close = cls(truss, k, d, ball.locate(query), distances)
        _drop_far_nodes(close)
        return close if holds_query(close) else None


def members_of(close: CloseTruss | None) -> Ints:
    return NO_ANSWER if close is None else close.truss.graph.nodes[close.truss.degrees > 0]


@compiled
def holds_query(close: CloseTruss) -> bool:
    for node in close.query:  # noqa: SIM110, as numba compiles no generator
        if close.truss.degrees[node] == 0:
            return False
    return True


@compiled
def drop_node(close: CloseTruss, node: int) -> int:
    """Remove a node and restore the (k, d)-truss. Returns the number of searches that it took."""
    removed = remove_nodes(close.truss, close.k, np.full(1, node))
    return _drop_far_nodes(close) if _lengthens_a_path(close, removed) else 0


@compiled
def _drop_far_nodes(close: CloseTruss) -> int:
    truss, searches = close.truss, 0
    far = np.empty(len(truss.degrees), np.int64)
    while holds_query(close):
        measure_hops(truss.graph, truss.open_slots, close.query, close.distances)
        searches += len(close.query)
        count = 0
        for node in range(len(far)):
            farthest = 0
            for row in range(len(close.query)):
                farthest = max(farthest, close.distances[row, node])
            far[count] = node
            count += farthest > close.d and truss.degrees[node] > 0
        if not _lengthens_a_path(close, remove_nodes(truss, close.k, far[:count])):
            break
    return searches


@compiled
def _lengthens_a_path(close: CloseTruss, removed: Ints) -> bool:
    """Whether a member has lost its last neighbour that is a hop nearer to some query node."""
    truss, offsets, neighbors = close.truss, close.truss.graph.offsets, close.truss.graph.neighbors
    for row in range(len(close.query)):
        hops = close.distances[row]
        for edge in removed:
            near, far = neighbors[edge], neighbors[truss.twins[edge]]
            if hops[near] > hops[far]:
                near, far = far, near
            if hops[near] < hops[far] and truss.degrees[far]:
                for slot in range(offsets[far], offsets[far + 1]):
                    if truss.open_slots[slot] and hops[neighbors[slot]] < hops[far]:
                        break
                else:
                    return True
    return False
