"""Nothing that is scored may depend on the test queries' answers."""

from numpy.testing import assert_array_equal

from graphpipe.community.baselines import baselines
from graphpipe.community.config import CommunityConfig
from graphpipe.community.qdgcn.training import train_splits
from graphpipe.community.qdgcn.workers import join_workers
from graphpipe.community.splits import draw_split
from tests.community.samples import QUICK, planted


def test_other_test_answers_change_no_model_or_baseline():
    graph, communities = planted()
    config = CommunityConfig.parse(QUICK)
    honest = draw_split(graph, communities, config.queries, "unseen")
    altered = honest._replace(test=[e._replace(members=e.query.nodes) for e in honest.test])
    queries = [example.query for example in honest.test]

    def answers(split):
        [(model, _)] = train_splits(graph, [split], config, join_workers("cpu"))
        searches = [model, *baselines(graph, split, config.model).values()]
        return [answer for search in searches for answer in search(queries)]

    for one, other in zip(answers(honest), answers(altered), strict=True):
        assert_array_equal(one.nodes, other.nodes)
        assert_array_equal(one.scores, other.scores)
