import json

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linear_sum_assignment

from graphpipe import GraphpipeError, pairwise_distances
from graphpipe.distances import heom_metric
from graphpipe.distances.heom_metric import HeomMetric
from tests.builders import K, P, batch_of, labelled, random_graphs, relabelled


def metric(graphs, other=None, **options):
    return pairwise_distances(graphs, other, "heom_metric", **options)


def test_known_values():
    graphs = batch_of(K(0), K(2), P(3), K(3))
    expected = [[0, 2, 3, 3], [2, 0, 1, 3], [3, 1, 0, 2], [3, 3, 2, 0]]
    assert metric(graphs, t=1).tolist() == expected
    assert metric(graphs, t=0.25)[2, 3] == 1  # two nodes at the cap
    assert metric(batch_of(K(0), K(0))).tolist() == [[0, 0], [0, 0]]
    assert metric(batch_of()).shape == (0, 0)


@pytest.mark.parametrize("t", [0.05, 0.3, 5])
def test_it_is_the_best_plan_of_substitutions_deletions_and_insertions(t):
    random = np.random.default_rng(0)
    points = [
        np.eye(2),
        *(random.integers(5, size=(n, 2)) / 4 for n in random.integers(9, size=14)),
    ]
    graphs = [nx.empty_graph(len(own)) for own in points]
    for graph, own in zip(graphs, points, strict=True):
        nx.set_node_attributes(graph, {v: {"x": x, "y": y} for v, (x, y) in enumerate(own)})

    def plain(left, right):
        costs = np.full((len(left) + len(right),) * 2, float(t))
        costs[: len(left), : len(right)] = np.linalg.norm(left[:, None] - right, axis=2)
        costs[len(left) :, len(right) :] = 0
        return costs[linear_sum_assignment(costs)].sum()

    expected = [[plain(left, right) for right in points] for left in points]
    assert_allclose(metric(batch_of(*graphs), t=t), expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("t", [None, 0.3, 4.0])
@pytest.mark.parametrize("seed", range(4))
def test_it_is_a_metric_whatever_the_node_ids(seed, t):
    graphs = random_graphs(seed, count=40, largest=6)
    distances = metric(batch_of(*graphs), t=t)
    assert (distances[:, None] <= distances[:, :, None] + distances + 1e-10).all()
    assert_array_equal(distances, distances.T)
    assert not distances.diagonal().any()
    assert_array_equal(metric(batch_of(*(relabelled(g, seed) for g in graphs)), t=t), distances)


def test_the_default_t_is_half_the_upper_quartile_of_the_costs_of_distinct_nodes():
    graphs = batch_of(*(labelled(K(1), [value]) for value in (0.0, 0.0, 0.0, 1.0, 3.0)))
    assert HeomMetric().fit_whole(graphs)["t"] == 0.46  # of 1/3, 2/3 and 1, each twice
    assert HeomMetric().fit_whole(graphs[:3])["t"] == 0.5
    assert HeomMetric(t=0.123).fit_whole(graphs)["t"] == 0.123


@pytest.mark.parametrize("seed", range(6))
def test_the_fit_is_the_same_however_the_graphs_are_cut(seed, monkeypatch):
    monkeypatch.setattr(heom_metric, "SAMPLE", 3)  # so that another sample would show in t
    method, graphs = HeomMetric(), batch_of(*random_graphs(seed, count=30))
    order = np.random.default_rng(seed).permutation(len(graphs))
    parts = [method.fit(graphs[part]) for part in np.split(order, [0, 1, 9, 20])]
    assert json.dumps(method.combine(parts)) == json.dumps(method.fit_whole(graphs))


@pytest.mark.parametrize("t", [0, -1, np.inf])
def test_t_is_positive(t):
    with pytest.raises(GraphpipeError, match="t: "):
        metric(batch_of(K(2)), t=t)
