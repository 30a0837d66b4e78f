"""The attributed truss community (Huang and Lakshmanan, 2017)."""

import numpy as np
from pydantic import Field

from graphpipe.arrays import Bools, Ints
from graphpipe.community.classical.close_truss import CloseTruss, drop_node, holds_query
from graphpipe.community.classical.k_truss import KTruss, Trusses
from graphpipe.community.classical.method import NO_ANSWER, LimitedMethod, Search, keyword_flags
from graphpipe.community.graph import CommunityGraph
from graphpipe.compiled import compiled


class ATC(KTruss, LimitedMethod):
    """From the (k, d)-truss, greedily drop nodes to raise the attribute score: the sum over the
    query's attributes of holders^2 / members. The answer is the first step with the best score.
    """

    d: int | None = Field(None, ge=1, lt=2**31)
    """The most hops from a member to a query node; by default, the most in the k-truss."""

    def prepare(self, graph: CommunityGraph) -> Search:
        trusses = Trusses(graph, self.k)

        def search(nodes: Ints, attributes: Ints) -> Ints:
            if (close := self._start(trusses, nodes)) is None:
                return NO_ANSWER
            candidates = close.truss.graph.nodes
            holds = keyword_flags(graph, candidates, attributes)
            kept, steps = _drop_greedily(close, holds, self.work_limit)
            self.check_work(
                steps, f"atc starts from {len(candidates):,} nodes", "Set a smaller d or a larger k"
            )
            return candidates[kept]

        return search

    def _start(self, trusses: Trusses, query: Ints) -> CloseTruss | None:
        """The (k, d)-truss with the largest k allowed."""
        if (highest := trusses.hierarchy.level(query, self.k)) is None:
            return None
        for k in range(highest, (self.k or 2) - 1, -1):
            truss = trusses.around(query, k)
            d = self.d or int(truss.query_distances(query).max())
            if close := CloseTruss.within(truss, query, k, d):
                return close
        return None


@compiled
def _drop_greedily(close: CloseTruss, holds: Bools, work_limit: int) -> tuple[Bools, int]:
    """Which nodes the best step has, and the work done. Ends when a drop takes a query node."""
    degrees, width = close.truss.degrees, holds.shape[1]
    members, last_steps = np.arange(len(degrees)), np.zeros(len(degrees), np.int64)
    holders = np.zeros(width, np.int64)
    step, best_step, best_score, work = 0, 0, -1.0, 0
    while holds_query(close) and work <= work_limit:
        step += 1
        size = 0
        holders.fill(0)
        for node in members:
            if degrees[node]:
                members[size], last_steps[node] = node, step
                size += 1
                for attribute in range(width):
                    holders[attribute] += holds[node, attribute]
        members = members[:size]
        squares = ceiling = 0
        for attribute in range(width):
            squares += holders[attribute] ** 2
            ceiling += holders[attribute]
        if squares / size > best_score:
            best_step, best_score = step, squares / size
        # No later step can score over the sum of the holders, as holders <= members.
        if ceiling <= best_score or size == len(close.query):
            break
        searches = drop_node(close, _least_useful(members, close.query, holds, holders))
        work += size * (width + 1) + searches * len(close.truss.twins)
    return last_steps >= best_step, work


@compiled
def _least_useful(members: Ints, query: Ints, holds: Bools, holders: Ints) -> int:
    """The first member outside the query whose leaving takes least from the sum of holders^2."""
    chosen, least = -1, 2**62
    for node in members:
        loss = 0
        for attribute in range(len(holders)):
            loss += holds[node, attribute] * (2 * holders[attribute] - 1)
        if loss < least and node not in query:
            chosen, least = node, loss
    return chosen
