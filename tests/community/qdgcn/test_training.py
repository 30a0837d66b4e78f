import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from graphpipe.community.planted import planted_tables
from graphpipe.community.qdgcn.store import load_model, save_model
from graphpipe.community.queries import Query
from graphpipe.errors import InputError, OutputError
from tests.community.samples import SMALL, graph_of, planted, random_queries
from tests.community.trainers import trainer_of


def weights_after(checkpoint=None, **options):
    trainer = trainer_of(**options)
    trainer.run(checkpoint)
    return trainer.model.network.state_dict()


def same(ours, theirs):
    return all(torch.equal(ours[name], theirs[name]) for name in ours)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    trainer, folder = trainer_of(), tmp_path_factory.mktemp("model")
    trainer.run()
    save_model(trainer.model, folder)
    return trainer.model, folder


def test_the_seed_decides_the_weights(trained):
    weights = trained[0].network.state_dict()
    assert same(weights, weights_after())
    assert not same(weights, weights_after(seed=1))


@pytest.mark.parametrize(
    "options",
    [
        {"preset": "paper", "training": {"epochs": 25, "learning_rate": 0.01}},
        {"model": {"memory": False}, "training": {"epochs": 8}},
        {"model": {"whole_graph_nodes": 0, "candidates": 60}, "training": {"epochs": 8}},
    ],
    ids=["paper", "no memory", "candidates"],
)
def test_training_finds_planted_communities(options):
    trainer = trainer_of(**options)
    untrained, _ = trainer.validate()
    assert untrained < 0.6 < 0.75 < trainer.run().validation_f1


def test_training_stops_early_and_keeps_the_best_epoch():
    trainer = trainer_of(training={"epochs": 200, "patience": 2})
    standing = trainer.run()
    assert standing.epochs == standing.best_epoch + 2 < 200
    assert trainer.validate() == (standing.validation_f1, trainer.model.threshold)


def test_a_given_threshold_is_kept():
    assert trainer_of(model={"threshold": 0.123}).run().threshold == 0.123


def test_a_damaged_checkpoint_restarts_the_training(trained, tmp_path, caplog):
    (checkpoint := tmp_path / "checkpoint").write_bytes(b"cut short")
    assert same(trained[0].network.state_dict(), weights_after(checkpoint))
    assert "damaged" in caplog.text


def test_a_loaded_model_gives_the_same_scores(trained):
    model, folder = trained
    loaded = load_model(folder, model.graph, "cpu")
    queries = random_queries(model.graph, 10)
    assert loaded.threshold == model.threshold
    np.testing.assert_array_equal(list(loaded.scores(queries)), list(model.scores(queries)))


def test_a_model_of_the_first_format_still_gives_its_scores():
    folder = Path(__file__).parent / "format_1"
    stored = json.loads((folder / "case.json").read_text())
    graph = graph_of(stored["edges"], stored["nodes"])
    (answer,) = load_model(folder, graph, "cpu").scores([Query(*map(np.array, stored["query"]))])
    np.testing.assert_allclose(answer.scores, stored["scores"], atol=1e-4)


def test_a_model_refuses_another_graph(trained):
    tables = planted_tables(**SMALL)
    others = {
        "nodes": planted(nodes=140)[0],
        "edges": graph_of(tables["edges"][10:], tables["nodes"]),
        "keywords": graph_of(tables["edges"], tables["nodes"].select(["id"])),
    }
    for part, graph in others.items():
        with pytest.raises(InputError, match=f"does not fit this graph: the {part} differ"):
            load_model(trained[1], graph)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.json", '{"format": 2}', "upgrade graphpipe"),
        ("model.json", '{"format": 1', "model.json is damaged"),
        ("model.safetensors", "", "missing or damaged"),
        ("model.safetensors", None, "missing or damaged"),
        ("model.json", None, "has no model.json"),
    ],
)
def test_an_unreadable_model_is_explained(trained, tmp_path, file, content, message):
    folder = shutil.copytree(trained[1], tmp_path / "model")
    (folder / file).unlink()
    if content is not None:
        (folder / file).write_text(content)
    with pytest.raises(OutputError, match=message):
        load_model(folder, trained[0].graph)
