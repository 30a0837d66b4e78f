import numpy as np
import pytest
import torch

from graphpipe.community.config import ModelConfig
from graphpipe.community.known import Known
from graphpipe.community.qdgcn.batches import Batcher, Fitted
from graphpipe.community.qdgcn.memory import memory_inputs
from graphpipe.community.qdgcn.relative import Topics
from graphpipe.community.queries import Example
from graphpipe.community.region import Region
from tests.community.samples import awkward, graph_of, planted, query, random_queries
from tests.community.trainers import trainer_of

DOUBLE = torch.zeros((), dtype=torch.float64)


def known_of(graph, *communities):
    examples = [Example(query(members[0]), np.array(members)) for members in communities]
    return Known.of(examples, graph.node_count)


def batcher_of(graph, **options):
    fitted = Fitted(Topics.fit(graph), known_of(graph, [0, 1], [1]))
    return Batcher(graph, ModelConfig(**options), fitted, DOUBLE)


def test_memory_by_hand():
    graph = graph_of({"src": range(7), "dst": range(1, 8)})
    known = known_of(graph, [0, 1, 2, 3], [0, 1], [1, 4], [5, 6])
    region = Region(graph, np.arange(8))
    channels = memory_inputs(region, known, [query(0, 1), query(5)], [None, 3], DOUBLE)
    full, hidden = torch.stack(channels).permute(2, 0, 1).numpy()

    # Two given nodes are four times as likely from a community of 2 as from one of 4.
    np.testing.assert_allclose(full[0], [1, 1, 0.2, 0.2, 0, 0, 0, 0])
    np.testing.assert_array_equal(full[1], [1, 1, 1, 1, 0, 0, 0, 0])
    np.testing.assert_array_equal(full[2], [0, 0.5, 0, 0, 0.5, 0, 0, 0])
    np.testing.assert_array_equal(full[3], [0, 0, 0, 0, 0, 1, 1, 0])
    assert full[4].all()
    np.testing.assert_array_equal(hidden[3], [1, 1, 1, 1, 1, 0, 0, 0])
    assert not hidden[[0, 1, 2, 4, 5]].any()


@pytest.mark.parametrize("options", [{}, {"whole_graph_nodes": 0, "candidates": 5}], ids=str)
@pytest.mark.parametrize(
    "graph",
    [
        awkward(),
        graph_of({"src": [0], "dst": [0]}, {"id": [0, 1, 2]}),
        graph_of({"src": [0, 1], "dst": [1, 2]}, {"id": [0, 1, 2], "attributes": [["a"]] * 3}),
    ],
    ids=["awkward", "edgeless", "all alike"],
)
def test_inputs_are_finite_and_ignore_the_other_queries(graph, options):
    batcher = batcher_of(graph, **options)
    queries = [query(node) for node in range(graph.node_count)] + random_queries(graph, 5)
    for together in batcher.prepare(queries):
        (alone,) = batcher.prepare([together.query])
        assert together.inputs.shape == (len(alone.region), batcher.widths["structure"])
        assert together.inputs.isfinite().all()
        torch.testing.assert_close(together.inputs, alone.inputs)


def test_inputs_follow_a_relabelling_of_the_nodes():
    graph, _ = planted()
    moved = np.random.default_rng(0).permutation(graph.node_count)
    edges = graph.adjacency.tocoo()
    keywords = [[graph.keyword_names[k] for k in row] for row in graph.keywords.tolil().rows]
    relabelled = graph_of(
        {"src": moved[edges.row], "dst": moved[edges.col]}, {"id": moved, "attributes": keywords}
    )
    config = ModelConfig(memory=False)
    before, after = (
        Batcher(g, config, Fitted(Topics.fit(g)), DOUBLE).prepare([query(*sorted(nodes))])[0].inputs
        for g, nodes in ((graph, [3, 9]), (relabelled, moved[[3, 9]]))
    )
    torch.testing.assert_close(after[moved], before, atol=1e-3, rtol=0)


def test_every_example_has_a_twin_whose_answer_is_not_in_the_memory():
    trainer = trainer_of(training={"clusters": False})
    known = trainer.model.batcher.fitted.known
    plain, twins = trainer.lessons[:24], trainer.lessons[24:48]
    assert len(trainer.training) == 48
    for lesson, twin in zip(plain, twins, strict=True):
        assert lesson.hidden is None
        np.testing.assert_array_equal(known.communities[twin.hidden], twin.example.members)
    assert len(trainer_of(preset="paper").training) == 24
