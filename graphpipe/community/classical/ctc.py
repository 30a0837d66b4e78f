"""The closest truss community (Huang, Lakshmanan, Yu and Cheng, 2015)."""

from graphpipe.arrays import Ints
from graphpipe.community.classical.close_truss import CloseTruss, members_of
from graphpipe.community.classical.k_truss import KTruss, Trusses
from graphpipe.community.classical.method import NO_ANSWER, Search, last_with_answer
from graphpipe.community.graph import CommunityGraph


class CTC(KTruss):
    """From the connected k-truss, drop the nodes farthest from the query and restore the truss,
    again and again; the answer is the first step with the least query distance.

    No step drops a node of a (k, d)-truss with a smaller d than its own, so that step is the
    (k, d)-truss with the least d. Bisecting on d finds it without peeling layer by layer.
    """

    def prepare(self, graph: CommunityGraph) -> Search:
        trusses = Trusses(graph, self.k)

        def search(nodes: Ints, attributes: Ints) -> Ints:
            if (k := trusses.hierarchy.level(nodes, self.k)) is None:
                return NO_ANSWER
            truss = trusses.around(nodes, k)
            distances = truss.query_distances(nodes)
            least = max(distances[truss.locate(nodes)].max(), 1)
            return last_with_answer(
                range(distances.max(), least - 1, -1),
                lambda d: members_of(CloseTruss.within(truss, nodes, k, d)),
            )

        return search
