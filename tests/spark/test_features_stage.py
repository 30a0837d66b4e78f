import networkx as nx
import numpy as np
import pyarrow.parquet as pq
import pytest
from scipy.sparse import csr_array

import graphpipe
from graphpipe.features.jobs import plan_jobs
from graphpipe.features.table import NAMES, FeatureOptions
from graphpipe.spark import tallies
from tests.builders import K, P, batch_of, random_graphs, shuffled, tables_of, write_input

BY_NODE = [("graph_id", "ascending"), ("id", "ascending")]


@pytest.mark.parametrize("spread_above", [np.inf, 0])
def test_spreading_a_costly_graph_changes_no_bit(run, tmp_path, monkeypatch, spread_above):
    monkeypatch.setattr(tallies, "SPREAD_ABOVE_SECONDS", spread_above)
    monkeypatch.setattr(tallies, "BUNDLE_SECONDS", 0.01)
    graphs = [*random_graphs(2), nx.barabasi_albert_graph(3000, 4, seed=0), P(5)]
    batch = batch_of(*graphs)
    jobs = plan_jobs(batch.topology, FeatureOptions(names=NAMES).split_features())
    assert max(job.share.parts for job in jobs) > 1

    source = write_input(tmp_path / "in", **shuffled(tables_of(*graphs), 0))
    out = run(source, features={"names": NAMES}, spark={"partitions": 3})
    expected = graphpipe.node_features(batch, NAMES, n_jobs=1)
    assert pq.read_table(out / "node_features").sort_by(BY_NODE).equals(expected)
    summaries = pq.read_table(out / "graph_features").sort_by("graph_id")
    assert summaries.equals(graphpipe.graph_features(batch, NAMES))


def test_graph_features_of_graphs_on_graphframes(run, tmp_path):
    graphs = [*random_graphs(3), nx.gnp_random_graph(40, 0.2, seed=0), K(9)]
    names = ["triangles", "clustering"]
    features = {"names": names, "graphframes_above": 30}
    out = run(
        write_input(tmp_path / "in", **tables_of(*graphs)),
        features=features,
        spark={"partitions": 3},
    )
    assert list(out.glob("graph_features/large-*"))
    summaries = pq.read_table(out / "graph_features").sort_by("graph_id")
    assert summaries.equals(graphpipe.graph_features(batch_of(*graphs), names))


def test_a_graph_beyond_one_worker_has_no_betweenness(run, tmp_path):
    source = write_input(tmp_path / "in", **tables_of(K(2), nx.star_graph(20)))
    with pytest.raises(
        graphpipe.GraphpipeError, match=r'Graph 1 has 42 rows.*betweenness.*"partition"'
    ):
        run(source, features={"names": ["degree", "betweenness"]}, spark={"max_graph_rows": 30})
    assert not (tmp_path / "out").exists()


def test_a_kernel_as_feature_vectors_alone(run, tmp_path):
    graphs = random_graphs(4, count=20)
    sections = {"wl": {"pairs": False}, "wl_oa": {"features": True, "normalize": True}}
    out = run(
        write_input(tmp_path / "in", **tables_of(*graphs)),
        kernels=sections,
        spark={"partitions": 3},
    )
    assert not (out / "kernels/wl/pairs").exists()
    with pytest.raises(graphpipe.GraphpipeError, match="holds no matrix"):
        graphpipe.read_matrix(out / "kernels/wl")

    for name, expected in {
        "wl": graphpipe.pairwise_kernels(batch_of(*graphs)),
        "wl_oa": graphpipe.read_matrix(out / "kernels/wl_oa").values,
    }.items():
        rows = pq.read_table(out / "kernels" / name / "features")
        features, columns = np.unique(rows["feature"], return_inverse=True)
        vectors = csr_array((rows["value"], (rows["graph_id"], columns)))
        np.testing.assert_allclose((vectors @ vectors.T).toarray()[1:], expected[1:], rtol=1e-12)
        key = pq.read_table(out / "kernels" / name / "key")
        assert sorted(key["feature"].to_pylist()) == features.tolist()
