import numpy as np
import pyarrow as pa
import pytest

from graphpipe.community.baselines import baselines, lookup, tuned_ppr
from graphpipe.community.known import Known
from graphpipe.community.ppr import PPR
from graphpipe.community.queries import Answer, Example
from graphpipe.community.region import Scope
from graphpipe.community.scoring import best_cut, count_at_cuts, score
from graphpipe.community.splits import (
    QueriesConfig,
    commonest_keywords,
    draw_split,
    draw_splits,
    own_splits,
)
from graphpipe.errors import InputError
from tests.community.samples import graph_of, planted, query


def communities_of(examples):
    return {tuple(example.members) for example in examples}


def test_measures_by_hand():
    examples = [Example(query(0), np.arange(4)), Example(query(9), np.array([9]))]
    answers = [Answer.of(np.array([0, 1, 7])), Answer.of(np.array([], dtype=int))]
    assert score(lambda _: iter(answers), examples) == pytest.approx(
        {"precision": 2 / 3, "recall": 2 / 5, "f1": 1 / 2}
        | {"mean_precision": 1 / 3, "mean_recall": 1 / 4, "mean_f1": 2 / 7}
    )


def test_the_best_cut_is_the_best_of_those_scored_one_by_one():
    random = np.random.default_rng(0)
    examples = [Example(query(0), np.flatnonzero(random.random(30) < 0.4)) for _ in range(5)]
    nodes, cuts = np.arange(30), np.arange(10) / 10
    scored = [
        Answer(nodes, (random.integers(7, size=30) + 3 * np.isin(nodes, members)) / 10)
        for _, members in examples
    ]
    f1 = {c: score(lambda _, c=c: (a.at_least(c) for a in scored), examples)["f1"] for c in cuts}
    best, cut = best_cut(count_at_cuts(scored, examples, cuts), cuts)
    assert best == f1[cut] == max(f1.values())


def test_splits_follow_the_protocols():
    graph, communities = planted(nodes=200)
    repeated = [*communities, *communities, np.arange(4)]
    seen, *unseen = draw_splits(graph, repeated, QueriesConfig(), unseen=3, seed=0)
    assert communities_of(seen.test) <= communities_of(seen.train)
    assert len({frozenset(communities_of(split.test)) for split in unseen}) == 3
    for split in unseen:
        known, tested = communities_of(split.train + split.validation), communities_of(split.test)
        assert len(known) == len(tested) == 5
        assert not known & tested
    assert [len(part) for part in (seen.train, seen.validation, seen.test)] == [150, 100, 100]
    assert {len(example.query.nodes) for example in seen.train} == {1, 2, 3}
    assert all(np.isin(asked.nodes, members).all() for asked, members in seen.train)


def test_communities_are_drawn_by_size_and_one_gives_no_unseen_split():
    graph, _ = planted()
    config = QueriesConfig(train=1000, attributes="none")
    split = draw_split(graph, [np.arange(10), np.arange(10, 100)], config, "seen")
    assert np.mean([len(e.members) == 10 for e in split.train]) == pytest.approx(0.1, abs=0.03)
    assert not any(len(example.query.attributes) for example in split.train)
    assert [s.protocol for s in draw_splits(graph, [np.arange(9)], config, 3, 0)] == ["seen"]
    with pytest.raises(InputError, match="No community has 5 members"):
        draw_split(graph, [np.arange(4)], config, "seen")


def test_query_attributes_are_the_five_commonest():
    nodes = {"id": [0, 1], "attributes": [list("gfedcba"), list("gf")]}
    graph = graph_of({"src": [0], "dst": [1]}, nodes)
    chosen = commonest_keywords(graph, np.array([0, 1]))
    assert [graph.keyword_names[column] for column in chosen] == list("abcfg")


def test_own_queries_are_split_by_their_column_or_in_proportion():
    graph, _ = planted()
    columns = {"query_id": range(7), "nodes": [[0]] * 7, "members": [[0, 1]] * 6 + [[0, 2]]}
    parts = ["train"] * 3 + ["validation"] + ["test"] * 3
    seen, unseen = own_splits(graph, pa.table(columns | {"split": parts}), QueriesConfig(), 0)
    assert [len(seen.train), len(seen.validation), len(seen.test), len(unseen.test)] == [3, 1, 2, 1]
    seen, unseen = own_splits(graph, pa.table(columns), QueriesConfig(), 0)
    assert [len(seen.train), len(seen.validation), len(seen.test + unseen.test)] == [3, 2, 2]
    with pytest.raises(InputError, match="not 'valid'"):
        own_splits(graph, pa.table(columns | {"split": ["valid"] * 7}), QueriesConfig(), 0)
    with pytest.raises(InputError, match="0 for validation"):
        own_splits(graph, pa.table(columns)[:1], QueriesConfig(), 0)


def test_lookup_prefers_more_of_the_query_and_then_the_commoner_community():
    taught = [[0, 1], [1, 2, 3], [1, 2, 3]]
    search = lookup(Known.of([Example(query(1), np.array(m)) for m in taught], 5))
    answers = search([query(1), query(0, 1), query(4)])
    assert [answer.nodes.tolist() for answer in answers] == [[1, 2, 3], [0, 1], [4]]


def test_baselines_on_disjoint_communities():
    graph, communities = planted()
    f1 = {}
    for split in draw_splits(graph, communities, QueriesConfig(), unseen=1, seed=0):
        for name, search in baselines(graph, split, Scope()).items():
            f1[name, split.protocol] = score(search, split.test)["f1"]
    assert f1["every_node", "seen"] == pytest.approx(2 * 20 / (20 + 120))
    assert f1["lookup", "seen"] == 1
    assert f1["lookup", "unseen"] < 0.25 < 0.7 < f1["ppr", "unseen"]


def test_tuned_ppr_is_no_worse_than_any_size_on_its_own_queries():
    graph, communities = planted(noise=0.4)
    examples = draw_split(graph, communities, QueriesConfig(validation=20), "seen").validation
    tuned = score(tuned_ppr(graph, examples, Scope()).searcher(graph), examples)["f1"]
    for damping in (0.85, 0.99):
        for size in range(10, 30):
            assert score(PPR(damping=damping, size=size).searcher(graph), examples)["f1"] <= tuned


def test_own_answers_that_omit_the_query_or_a_member_are_still_seen():
    graph, _ = planted()
    members = [range(1, 20), [0, *range(2, 20)], range(3, 20), range(10, 30)]
    columns = {
        "query_id": range(4),
        "nodes": [[0], [1], [2], [10]],
        "members": list(map(list, members)),
    }
    table = pa.table(columns | {"split": ["train", "validation", "test", "test"]})
    seen, unseen = own_splits(graph, table, QueriesConfig(), 0)
    assert seen.train[0].members.tolist() == list(range(20))
    assert [example.query.nodes[0] for example in seen.test + unseen.test] == [2, 10]
    assert len(unseen.test) == 1
