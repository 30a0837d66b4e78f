import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from graphpipe import GraphpipeError, pairwise_distances
from graphpipe.distances import DISTANCES
from tests.builders import TU_SETS, K, P, batch_of, labelled, random_graphs, relabelled
from tests.oracles import plain_heom


def test_known_values():
    distances = pairwise_distances(batch_of(K(2), P(3), K(3)))
    assert_allclose(distances, [[0, 1, 2], [1, 0, 2 / 3], [2, 2 / 3, 0]], rtol=0, atol=1e-15)


def test_an_empty_graph_is_as_far_as_the_other_has_nodes():
    assert pairwise_distances(batch_of(K(0), K(0), K(4))).tolist() == [[0, 0, 4]] * 2 + [[4, 4, 0]]
    assert pairwise_distances(batch_of(K(0), K(0))).tolist() == [[0, 0], [0, 0]]
    assert pairwise_distances(batch_of()).shape == (0, 0)


def test_a_missing_value_differs_from_a_present_one_only():
    graphs = batch_of(*(labelled(K(1), [value]) for value in (None, None, 1.0, 1.5, 3.0)))
    assert pairwise_distances(graphs)[[0, 2]].tolist() == [[0, 0, 1, 1, 1], [1, 1, 0, 0.25, 1]]


@pytest.mark.parametrize("name", TU_SETS)
def test_samples_of_public_collections_equal_the_definition(tu_graphs, name):
    graphs = tu_graphs(name)
    sample = graphs[np.random.default_rng(0).choice(len(graphs), 12)]
    assert_allclose(pairwise_distances(sample), plain_heom(sample), rtol=0, atol=1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_mixed_and_missing_attributes_equal_the_definition(seed):
    graphs = batch_of(*random_graphs(seed, count=16))
    assert_allclose(pairwise_distances(graphs), plain_heom(graphs), rtol=0, atol=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_ranges_come_from_the_reference_and_cap_each_term(seed):
    new, reference = batch_of(*random_graphs(2 * seed + 1)), batch_of(*random_graphs(seed, 4))
    distances = pairwise_distances(new, reference)
    assert_allclose(distances, plain_heom(new, reference), rtol=0, atol=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_relabelling_changes_no_bit(seed):
    graphs = random_graphs(seed, count=30)
    renamed = batch_of(*(relabelled(graph, seed) for graph in graphs))
    assert_array_equal(pairwise_distances(renamed), pairwise_distances(batch_of(*graphs)))


@pytest.mark.parametrize("name", ["AIDS", "Cuneiform", "NCI1"])
def test_order_blocks_and_threads_change_no_bit(tu_graphs, name):
    graphs = tu_graphs(name)[:250]
    order = np.random.default_rng(0).permutation(len(graphs))
    whole = pairwise_distances(graphs, n_jobs=1)
    assert_array_equal(whole, whole.T)
    assert not whole.diagonal().any()
    assert_array_equal(pairwise_distances(graphs[order], n_jobs=3), whole[order][:, order])
    assert_array_equal(pairwise_distances(graphs[order[:70]], graphs), whole[order[:70]])


def test_columns_can_be_left_out():
    graphs = batch_of(labelled(P(3), "aaa", "xx"), labelled(K(3), "bbb", "yyy"))
    without = {"node_attributes": [], "edge_attributes": []}
    assert pairwise_distances(graphs, **without)[0, 1] == pytest.approx(2 / 3)
    assert pairwise_distances(graphs, **without, degree=False)[0, 1] == 0
    assert pairwise_distances(graphs, edge_attributes=[], degree=False)[0, 1] == 1


def test_graphs_past_the_limits_are_refused():
    with pytest.raises(GraphpipeError, match=r"Graph 1 has 8,193 nodes.*8,192"):
        pairwise_distances(batch_of(K(2), P(8193)))
    with pytest.raises(GraphpipeError, match="Graph 0 has a node with 7,501 values"):
        pairwise_distances(batch_of(labelled(nx.star_graph(7500), edges="x" * 7500)))


@pytest.mark.parametrize("method", DISTANCES)
def test_max_nodes_limits_the_reference_and_the_queries(method):
    small, large = batch_of(K(2)), batch_of(K(2), P(4))
    for graphs, other in ((small, large), (large, small)):
        with pytest.raises(GraphpipeError, match=r"Graph 1 has 4 nodes.*max_nodes = 3.*kernel"):
            pairwise_distances(graphs, other, method, max_nodes=3)


def test_max_nodes_can_be_raised_where_signatures_repeat():
    assert pairwise_distances(batch_of(K(2), P(9000)), max_nodes=9000)[0, 1] == 8998
    with pytest.raises(GraphpipeError, match="Graph 0 has 9,000 distinct node signatures"):
        pairwise_distances(batch_of(labelled(P(9000), list(np.arange(9000.0)))), max_nodes=9000)


def test_collections_must_agree_on_kinds():
    with pytest.raises(GraphpipeError, match="numeric in one collection"):
        pairwise_distances(batch_of(labelled(K(1), "a")), batch_of(labelled(K(1), [1.0])))
