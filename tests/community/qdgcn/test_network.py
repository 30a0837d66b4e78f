import copy

import numpy as np
import pytest
import torch

from graphpipe.community.config import CommunityConfig
from graphpipe.community.qdgcn.activation import Activation
from graphpipe.community.qdgcn.batches import Fitted
from graphpipe.community.qdgcn.model import Model
from graphpipe.errors import ConfigError
from tests.community.dense import Dense
from tests.community.samples import awkward, graph_of, planted, query, random_queries

DOUBLE = torch.zeros((), dtype=torch.float64)
VARIANTS = [
    {},
    {"fusion": "sum"},
    {"fuse_layers": False},
    {"fuse_layers": False, "fusion": "sum", "encoders": ["graph", "attribute"]},
    {"encoders": ["structure", "attribute"]},
    {"encoders": ["graph", "attribute"]},
    {"encoders": ["graph", "structure"]},
    {"encoders": ["structure"]},
    {"layers": 2},
    {"layers": 4, "width": 3},
]


def paper_model(graph, **options):
    """With random values in every weight and statistic, so that none can be left out unnoticed."""
    options = {"width": 8, "dropout": 0} | options
    config = CommunityConfig.parse({"preset": "paper", "model": options}).model
    torch.manual_seed(0)
    model = Model(graph, config, Fitted(), DOUBLE)
    for name, tensor in model.network.state_dict().items():
        tensor.uniform_(0.5 if name.endswith("variance") else -1, 1)
    return model


def logits_of(model, queries):
    return model.network(model.batcher.join(model.batcher.prepare(queries)))


def dense_twin(model):
    ages = model.graph.node_attributes.columns.get("age")
    numbers = None
    if ages is not None:
        ages = ages.to_numpy(zero_copy_only=False)
        numbers = torch.tensor((ages - np.nanmean(ages)) / np.nanstd(ages)).nan_to_num()[:, None]
    return Dense(model.graph, model.config, copy.deepcopy(model.network), numbers)


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize("options", VARIANTS, ids=str)
def test_outputs_gradients_and_statistics_equal_the_dense_equations(options, training):
    graph = awkward()
    model = paper_model(graph, **options)
    model.network.train(training)
    dense = dense_twin(model)
    queries = [*random_queries(graph, 4), query(graph.node_count - 1)]

    ours, theirs = logits_of(model, queries), dense(queries)
    torch.testing.assert_close(ours, theirs, rtol=1e-10, atol=1e-10)
    direction = torch.randn_like(theirs)
    gradients = [
        torch.autograd.grad(logits, list(network.parameters()), direction)
        for logits, network in ((ours, model.network), (theirs, dense.network))
    ]
    torch.testing.assert_close(*gradients, rtol=1e-8, atol=1e-9)
    torch.testing.assert_close(model.network.state_dict(), dense.network.state_dict())


def test_a_graph_without_attributes_uses_the_structure_encoder_alone():
    graph, _ = planted(keywords=0)
    model = paper_model(graph)
    queries = random_queries(graph, 3)
    assert list(model.batcher.widths) == ["structure"]
    torch.testing.assert_close(logits_of(model, queries), dense_twin(model)(queries))
    with pytest.raises(ConfigError, match="No encoder would see the query"):
        paper_model(graph, encoders=["graph", "attribute"])


def test_serving_reuses_the_graph_encoder_and_ignores_the_other_queries():
    graph = awkward(1)
    model = paper_model(graph)
    model.freeze()
    queries = random_queries(graph, 5)
    dense = dense_twin(model)
    for asked, answer in zip(queries, model.scores(queries), strict=True):
        expected = dense([asked])[0].sigmoid().detach().numpy()
        expected[asked.nodes] = 1
        np.testing.assert_allclose(answer.scores, expected, atol=1e-12)


def test_candidates_that_cover_the_graph_give_the_whole_graph_scores():
    graph, _ = planted(nodes=40)
    queries = random_queries(graph, 4)
    scores = []
    for whole_graph_nodes in (40, 39):
        model = paper_model(graph, whole_graph_nodes=whole_graph_nodes)
        model.freeze()
        assert (model.batcher.whole_frame is None) == (whole_graph_nodes == 39)
        scores.append([answer.scores for answer in model.scores(queries)])
    np.testing.assert_allclose(*scores, atol=1e-12)


def test_candidates_without_edges_or_keywords_can_be_trained_on():
    graph = graph_of({"src": [0], "dst": [1]}, {"id": [0, 1, 2], "attributes": [["a"], [], []]})
    model = paper_model(graph, whole_graph_nodes=0)
    logits = logits_of(model, [query(2)])
    assert logits.shape == (1, 1)
    gradients = torch.autograd.grad(logits.sum(), list(model.network.parameters()))
    assert all(gradient.isfinite().all() for gradient in gradients)


@pytest.mark.parametrize("seed", range(3))
def test_connected_answers_are_what_the_query_reaches_through_members(seed):
    networkx = pytest.importorskip("networkx")
    graph = awkward(seed, nodes=40)
    queries = random_queries(graph, 10, seed)
    free, connected = paper_model(graph), paper_model(graph, connected=True)
    for model in (free, connected):
        model.freeze()
        model.threshold = np.median(next(free.scores(queries)).scores)
    whole = networkx.from_scipy_sparse_array(graph.adjacency)
    for asked, loose, tight in zip(queries, free(queries), connected(queries), strict=True):
        parts = networkx.connected_components(whole.subgraph(loose.nodes))
        reached = set().union(*(part for part in parts if part & set(asked.nodes)))
        assert set(tight.nodes) == reached


@pytest.mark.parametrize("probability", [0.2, 0.5])
def test_dropout_drops_its_share_rescales_and_passes_gradients_only_where_kept(probability):
    torch.manual_seed(0)
    features = torch.randn(20_000, 2, 4, dtype=torch.float64, requires_grad=True)
    whole = Activation(4, 0).double()(features)
    thinned = Activation(4, probability).double()(features)
    kept = thinned > 0
    assert float(kept.sum() / (whole > 0).sum()) == pytest.approx(1 - probability, abs=0.01)

    expected = whole * kept / (1 - probability)
    direction = torch.randn_like(features)
    torch.testing.assert_close(thinned, expected, rtol=1e-5, atol=0)
    gradients = [torch.autograd.grad(out, features, direction) for out in (thinned, expected)]
    torch.testing.assert_close(*gradients, rtol=1e-5, atol=1e-9)
    assert not torch.equal(thinned, Activation(4, probability).double()(features))
