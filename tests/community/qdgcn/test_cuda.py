import numpy as np
import pytest
import torch

from graphpipe.community.qdgcn.steps import loss_gradients
from graphpipe.community.qdgcn.store import load_model, save_model
from graphpipe.community.qdgcn.workers import join_workers
from tests.community.samples import random_queries
from tests.community.trainers import trainer_of

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")

SETUPS = pytest.mark.parametrize("preset", ["default", "paper"])
SCOPES = pytest.mark.parametrize("scope", [{}, {"whole_graph_nodes": 0, "candidates": 50}], ids=str)


def test_a_gpu_is_taken_when_there_is_one():
    assert join_workers("auto").device.type == "cuda"


@SETUPS
@SCOPES
def test_gradients_equal_the_cpus(preset, scope):
    gradients = []
    for device in ("cpu", "cuda"):
        trainer = trainer_of(preset=preset, device=device, model={"dropout": 0, **scope})
        parts, truths = zip(*map(trainer.prepared, range(4)), strict=True)
        batch = trainer.model.batcher.join(parts)
        gradients.append(loss_gradients(trainer.model.network, batch, torch.cat(truths)))
    torch.testing.assert_close(*gradients, check_device=False, rtol=1e-4, atol=1e-5)


@SETUPS
@SCOPES
def test_training_without_dropout_follows_the_cpus(preset, scope):
    scores = []
    for device in ("cpu", "cuda"):
        trainer = trainer_of(preset=preset, device=device, model={"dropout": 0, **scope})
        for epoch in range(2):
            trainer.train_epoch(epoch)
        parts = [trainer.prepared(lesson)[0] for lesson in trainer.validation]
        scores.append(trainer.model.network(trainer.model.batcher.join(parts)).sigmoid())
    torch.testing.assert_close(*scores, check_device=False, rtol=0, atol=1e-3)


@SETUPS
@SCOPES
def test_a_model_trained_on_the_gpu_answers_alike_on_both(preset, scope, tmp_path):
    trainer = trainer_of(preset=preset, device="cuda", model=scope)
    trainer.run()
    save_model(trainer.model, tmp_path)
    graph = trainer.model.graph
    queries = random_queries(graph, 20)
    cpu, cuda = (load_model(tmp_path, graph, device) for device in ("cpu", "cuda"))
    for ours, theirs in zip(cuda.scores(queries), cpu.scores(queries), strict=True):
        np.testing.assert_array_equal(ours.nodes, theirs.nodes)
        np.testing.assert_allclose(ours.scores, theirs.scores, atol=1e-5)


@SETUPS
def test_replayed_steps_equal_launched_ones_dropout_included(preset):
    weights = []
    for replays in (True, False):
        trainer = trainer_of(preset=preset, device="cuda", training={"batch_size": 5})
        assert trainer.stepper.replays
        trainer.stepper.replays = replays
        trainer.run()
        weights.append(trainer.model.network.state_dict())
    torch.testing.assert_close(*weights)
