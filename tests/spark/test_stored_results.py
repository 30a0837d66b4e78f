"""`format_1` and `format_2` are what 0.1.0 and 0.2.0 stored. They may never be regenerated."""

import json
import shutil
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from numpy.testing import assert_allclose, assert_array_equal

import graphpipe
from graphpipe.storage.input_config import InputConfig
from graphpipe.storage.source import Source
from tests.builders import K, P, batch_of, labelled, tables_of, write_input
from tests.oracles import assert_same_features

STORED = Path(__file__).parent / "format_1"
GRAPHS = (K(2), P(3), K(3))
DISTANCES = np.array([[0, 1, 2], [1, 0, 2 / 3], [2, 2 / 3, 0]])


def test_they_open_whole():
    assert_allclose(graphpipe.read_matrix(STORED / "distances/heom").values, DISTANCES)
    assert_array_equal(
        graphpipe.read_matrix(STORED / "kernels/wl").values[1:, 1:], [[14, 12], [12, 18]]
    )
    features = graphpipe.node_features(batch_of(*GRAPHS))
    assert_same_features(pq.read_table(STORED / "node_features"), features)


def test_a_run_builds_on_them_and_replaces_them(run, tmp_path):
    source = write_input(tmp_path / "in", **tables_of(*GRAPHS))
    file = shutil.copytree(STORED, tmp_path / "out") / "distances/heom/_manifest.json"
    manifest = json.loads(file.read_text())
    moved = Source.open(InputConfig(path=source)).describe()
    manifest["input"]["config"]["path"] = moved["config"]["path"]
    manifest["input"]["fingerprint"] = moved["fingerprint"]
    file.write_text(json.dumps(manifest))

    out = run(source, kernels={"wl": {}, "near": {"distance": "heom", "gamma": 1}})
    assert_allclose(graphpipe.read_matrix(out / "kernels/near").values, np.exp(-DISTANCES))
    expected = graphpipe.pairwise_kernels(batch_of(*GRAPHS))
    assert_array_equal(graphpipe.read_matrix(out / "kernels/wl").values, expected)


def test_format_2_opens_and_serves_as_a_reference(run, tmp_path):
    graphs = labelled(K(2), "ab", "x"), labelled(P(3), "aba", "xy"), labelled(K(3), "abb", "xxy")
    stored, batch = STORED.with_name("format_2"), batch_of(*graphs)
    source = write_input(tmp_path / "in", **tables_of(*graphs))
    out = run(source, reference=stored, kernels={"wl": {}}, distances={"heom_metric": {}})
    expected = graphpipe.pairwise_distances(batch, method="heom_metric")
    for folder in (stored, out):
        assert_array_equal(graphpipe.read_matrix(folder / "distances/heom_metric").values, expected)
    expected = graphpipe.pairwise_kernels(batch, iterations=1)
    assert_array_equal(graphpipe.read_matrix(out / "kernels/wl").values, expected)
    neighbors = graphpipe.nearest_neighbors(batch, method="wl", iterations=1, top_k=1)
    assert pq.read_table(stored / "kernels/wl/neighbors").equals(neighbors)
