"""Top-k, references and incremental runs, each held against the plain full matrix."""

import logging
import shutil

import networkx as nx
import numpy as np
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_array_equal

import graphpipe
from graphpipe.config import Config
from graphpipe.pipeline import run_pipeline
from graphpipe.storage.manifest import Manifest
from tests.builders import (
    K,
    P,
    labelled,
    random_graphs,
    snapshot,
    tables_of,
    write_input,
)
from tests.oracles import plain_neighbors
from tests.spark.lineage import CUT, NAMES, SECTIONS, assert_matches, collection, neighbors_in, save


def kept(out):
    return {Manifest.read(out / name).counts["kept_graphs"] for name in NAMES}


def test_nights_of_added_changed_and_deleted_graphs(run, tmp_path):
    graphs = collection(2) | {"wide": nx.star_graph(12)}  # which holds the range of degrees
    source, batch = save(tmp_path / "in", graphs)
    assert_matches(run(source, spark=CUT, **SECTIONS), batch)

    graphs |= {"a": graphs["g5"], "z": P(4)}
    source, batch = save(tmp_path / "in", graphs)
    out = run(source, spark=CUT, **SECTIONS)
    assert_matches(out, batch)
    assert kept(out) == {28}
    assert len(list(out.glob("distances/heom/pairs/kept-*"))) == 1

    before = snapshot(out)
    graphs = {n: g for n, g in graphs.items() if n not in ("a", "g7")} | {"g9": K(4), "b": K(3)}
    source, batch = save(tmp_path / "in", graphs)
    dated = run(source, "dated", previous=out, spark={"partitions": 2}, **SECTIONS)
    assert_matches(dated, batch)
    assert kept(dated) == {27}
    assert snapshot(out) == before


def test_a_moved_fit_recomputes_unless_it_is_pinned(run, tmp_path, caplog):
    caplog.set_level(logging.INFO, "graphpipe")
    graphs = {"a": K(2), "b": P(3), "c": K(3)}
    sections = {"distances": {"heom": {}}, "kernels": {"near": {"distance": "heom"}}}
    source, first = save(tmp_path / "in", graphs)
    monday = run(source, "monday", **sections)
    source, batch = save(tmp_path / "in", graphs | {"d": K(6)})

    free = run(source, "free", previous=monday, **sections) / "distances/heom"
    assert "the fit moved (structure.degree from [1.0, 2.0] to [1.0, 5.0])" in caplog.text
    assert Manifest.read(free).counts["kept_graphs"] == 0
    assert_array_equal(graphpipe.read_matrix(free).values, graphpipe.pairwise_distances(batch))

    pinned = run(source, "pinned", previous=monday, pin_fit=True, **sections)
    assert Manifest.read(pinned / "distances/heom").counts["kept_graphs"] == 3
    for name, expected in {
        "distances/heom": graphpipe.pairwise_distances(batch, first),
        "kernels/near": graphpipe.pairwise_kernels(batch, first, distance="heom"),
    }.items():
        assert_array_equal(graphpipe.read_matrix(pinned / name).values[:, :3], expected)

    before = snapshot(pinned)
    shutil.rmtree(monday)
    run(source, "pinned", previous=monday, pin_fit=True, **sections)
    assert snapshot(pinned) == before


def test_a_kernel_follows_its_distance(run, tmp_path):
    graphs, kernels = {"a": K(2), "b": P(3), "c": K(3)}, {"k": {"distance": "heom"}}
    pinned = {"pin_fit": True, "distances": {"heom": {}}, "kernels": kernels}
    out = run(save(tmp_path / "in", graphs)[0], **pinned)
    set_aside = out / "distances/.heom.graphpipe/previous"  # as by a kill between two renames
    set_aside.parent.mkdir()
    (out / "distances/heom").rename(set_aside)
    source, batch = save(tmp_path / "in", graphs | {"d": K(6)})
    run(source, **pinned)
    assert Manifest.read(out / "distances/heom").fitted["structure"] == {"degree": [1, 2]}

    run(source, distances={"heom": {}})
    run(source, **pinned)
    expected = graphpipe.pairwise_kernels(batch, distance="heom", gamma=1)
    assert_array_equal(graphpipe.read_matrix(out / "kernels/k").values, expected)

    run(source, **pinned | {"distances": {"heom": {"method": "heom_metric", "t": 9}}})
    expected = graphpipe.pairwise_kernels(batch, distance="heom_metric", t=9)
    assert_array_equal(graphpipe.read_matrix(out / "kernels/k").values, expected)


def test_new_rows_take_the_gamma_of_the_references_kernel(run, tmp_path):
    source, batch = save(tmp_path / "in", {"a": K(2), "b": P(3), "c": K(3)})
    kernel = {"distance": "heom"}
    library = run(
        source, "library", distances={"heom": {}}, kernels={"k": kernel | {"gamma": 0.05}}
    )
    scored = {"heom": {"reference": library}}
    out = run(source, distances=scored, kernels={"k": kernel, "other": kernel})
    for name, gamma in {"k": 0.05, "other": None}.items():
        expected = graphpipe.pairwise_kernels(batch, distance="heom", gamma=gamma)
        assert_array_equal(graphpipe.read_matrix(out / "kernels" / name).values, expected)
    with pytest.raises(graphpipe.GraphpipeError, match=r"has gamma = 0\.05"):
        run(source, distances=scored, kernels={"k": kernel | {"gamma": 9}})
    with pytest.raises(graphpipe.GraphpipeError, match="give gamma"):
        run(source, "third", reference=out, distances={"heom": {}}, kernels={"new": kernel})


def test_new_graphs_against_a_reference_whose_input_is_gone(run, tmp_path):
    source, reference = save(tmp_path / "in", collection(3))
    stored = run(source, "stored", spark=CUT, **SECTIONS)
    queries = dict(zip(["g1", "g2", "new", "newer"], random_graphs(5, 4), strict=True))
    inheriting = {"kernels": {"wl": {}, "alike": {"method": "wl", "top_k": 3}}}
    for _ in range(2):
        source, batch = save(tmp_path / "in", queries)
        out = run(source, reference=stored, **SECTIONS | inheriting)
        assert_matches(out, batch, reference)
        queries = {"g2": queries["g2"], "new": queries["new"], "late": K(5)} | {
            "newer": queries["newer"]
        }
    assert kept(out) == {3}


def test_a_reference_holds_only_the_columns_in_use(run, tmp_path):
    graphs = [labelled(K(3), "abc", "xyz"), labelled(P(3), "aab", "xx")]
    for graph in graphs:
        nx.set_edge_attributes(graph, {edge: 1.0 + sum(edge) for edge in graph.edges}, "weight")
    source = {
        "path": write_input(tmp_path / "in", **tables_of(*graphs)),
        "merge": {"weight": "sum"},
    }
    options = {"names": ["labels", "pagerank"], "weight": "weight", "directed": True}
    stored = run(source, "stored", kernels={"histogram": options}) / "kernels/histogram"
    assert "node:label" in (names := pq.read_table(next(stored.glob("_graphs/*"))).column_names)
    assert "edge:label" not in names
    out = run(source, kernels={"histogram": {"reference": stored}})
    expected = graphpipe.pairwise_kernels(
        graphpipe.read_graphs(**source), None, "histogram", **options
    )
    assert_array_equal(graphpipe.read_matrix(out / "kernels/histogram").values, expected)


def test_mistakes_are_refused_before_any_work(run, tmp_path):
    source, _ = save(tmp_path / "in", {"a": K(2), "b": P(3), "c": K(3)})
    stored = run(source, "stored", distances={"heom": {"degree": False}})
    near = {"heom": {"top_k": 1}}
    for message, sections in {
        "holds no kernels/wl whose fit": {
            "previous": stored,
            "pin_fit": True,
            "kernels": {"wl": {}},
        },
        "needs it too": {
            "distances": {"heom": {}},
            "kernels": {"k": {"distance": "heom", "reference": stored}},
        },
        "which this run replaces": {
            "output": "stored",
            "distances": {
                "heom": {},
                "b": {"method": "heom", "previous": stored / "distances/heom"},
            },
        },
        "max_nodes = 2": {
            "previous": stored,
            "pin_fit": True,
            "features": {},
            "distances": {"heom": {"degree": False, "max_nodes": 2}},
        },
        "no such folder": {"previous": tmp_path / "typo", "distances": {"heom": {}}},
        "holds no kernels/wl": {"reference": stored, "kernels": {"wl": {}}},
        "which is distances": {"kernels": {"wl": {"reference": stored / "distances/heom"}}},
        "degree from False to True": {"reference": stored, "distances": {"heom": {"degree": True}}},
        "would replace it": {"output": "stored", "reference": stored, "distances": {"heom": {}}},
        "9 pairs.*top_k = 10.*pairs = false": {"kernels": {"wl": {"max_pairs": 8}}},
        "give gamma": {"distances": near, "kernels": {"k": {"distance": "heom"}}},
        "max_eigen_graphs = 2": {
            "distances": {"heom": {}},
            "kernels": {"k": {"distance": "heom", "repair": "clip", "max_eigen_graphs": 2}},
        },
    }.items():
        with pytest.raises(graphpipe.GraphpipeError, match=message):
            run(source, **sections)
        assert not (tmp_path / "out").exists()


def test_a_dry_run_estimates_and_writes_nothing(spark, tmp_path, caplog):
    caplog.set_level(logging.INFO, "graphpipe")
    source, _ = save(tmp_path / "in", {str(n): P(n) for n in range(10)})
    config = {"input": {"path": source}, "output": tmp_path / "out", "features": {}, **SECTIONS}
    run_pipeline(Config.parse(config), dry_run=True)
    assert "distances/heom: 55 pairs to compute and 100 to store, about 1.0 kB" in caplog.text
    assert not (tmp_path / "out").exists()


def test_kernels_from_distances_report_and_repair(run, tmp_path):
    source, batch = save(
        tmp_path / "in", {f"g{n:02}": g for n, g in enumerate(random_graphs(2, 30))}
    )
    kernel = {"distance": "heom", "gamma": 0.05}
    kernels = {"plain": kernel, "near": kernel | {"distance": "near"}}
    kernels |= {repair: kernel | {"repair": repair} for repair in ("clip", "shift")}
    out = run(source, distances=SECTIONS["distances"], kernels=kernels) / "kernels"
    plain = graphpipe.read_matrix(out / "plain").values
    smallest = np.linalg.eigvalsh(plain)[0]
    assert smallest < -1e-4
    assert Manifest.read(out / "plain").report == {"smallest_eigenvalue": pytest.approx(smallest)}
    assert neighbors_in(out / "near") == plain_neighbors(
        plain, -plain, batch.ids, batch.ids, 3, True
    )
    for repair in ("clip", "shift"):
        expected = graphpipe.pairwise_kernels(batch, repair=repair, **kernel)
        np.testing.assert_allclose(graphpipe.read_matrix(out / repair).values, expected, atol=1e-12)
