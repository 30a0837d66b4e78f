import networkx as nx
import numpy as np
import pytest

import graphpipe
from graphpipe.features.summary import summarise
from graphpipe.features.table import NAMES, FeatureOptions
from tests.builders import C, K, P, batch_of, random_graphs, union


def test_known_values():
    empty, small, ring = graphpipe.graph_features(
        batch_of(K(0), union(K(3), P(2)), C(16))
    ).to_pylist()
    assert set(empty.values()) == {0}
    assert (small["nodes"], small["edges"], small["density"]) == (5, 4, 0.4)
    assert [small[f"degree_bin_{i}"] for i in range(4)] == [0, 0.4, 0.6, 0]
    assert (small["clustering_bin_0"], small["clustering_bin_9"]) == (0.4, 0.6)
    assert ring["pagerank_bin_6"] == 1  # from 1/16, right on its edge
    assert ring["pagerank_std"] == pytest.approx(0, abs=1e-15)


@pytest.mark.parametrize("seed", range(3))
def test_summaries_equal_pandas(seed):
    graphs = random_graphs(seed, largest=20)[1:]
    nodes = graphpipe.node_features(batch_of(*graphs), NAMES).to_pandas().groupby("graph_id")
    found = graphpipe.graph_features(batch_of(*graphs), NAMES).to_pandas()
    assert found.notna().all(axis=None)
    np.testing.assert_allclose(found["density"], list(map(nx.density, graphs)))
    for name in set(NAMES) - {"wl", "orbits"}:
        for statistic in ("min", "max", "mean"):
            np.testing.assert_allclose(found[f"{name}_{statistic}"], nodes[name].agg(statistic))
        np.testing.assert_allclose(found[f"{name}_std"], nodes[name].std(ddof=0), atol=1e-12)
        np.testing.assert_allclose(found.filter(regex=f"^{name}_bin").sum(axis=1), 1)
    np.testing.assert_allclose(found["orbit_3_mean"], found["triangles_mean"])


def test_parts_in_any_order_change_no_bit():
    batch = batch_of(*random_graphs(0, largest=200))
    rows = graphpipe.node_features(batch)
    parts = np.array_split(np.random.default_rng(0).permutation(len(rows)), 5)

    def reducing(measure, combine):
        return combine.reduce([measure(rows.take(part), batch.node_graphs[part]) for part in parts])

    whole = graphpipe.graph_features(batch)
    assert summarise(whole.select(range(3)), rows[:0], FeatureOptions(), reducing).equals(whole)


@pytest.mark.parametrize(("base", "step"), [(1e8, 1), (1e200, 1e200), (0, 1e-200)])
def test_the_deviation_of_weights_at_any_scale(base, step):
    ring = C(4)
    nx.set_edge_attributes(ring, {(i, (i + 1) % 4): base + i * step for i in range(4)}, "weight")
    [row] = graphpipe.graph_features(
        graphpipe.from_networkx(ring), "degree", weight="weight"
    ).to_pylist()
    assert row["degree_std"] / step == pytest.approx(np.sqrt(2))
