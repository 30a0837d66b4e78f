from dataclasses import replace
from datetime import date
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from graphpipe import (
    GraphpipeError,
    from_networkx,
    from_scipy,
    node_features,
    pairwise_distances,
    pairwise_kernels,
    read_graphs,
)
from tests.builders import C, K, P, labelled, random_graphs, tables_of, union, write_input
from tests.memory.batches import arcs, assert_same, values


@pytest.mark.parametrize("seed", range(3))
def test_networkx_graphs_give_the_batch_that_their_files_do(seed, tmp_path):
    graphs = random_graphs(seed)
    stored = read_graphs(write_input(tmp_path, **tables_of(*graphs)))
    assert_same(from_networkx(iter(graphs)), replace(stored, given=np.ones_like(stored.given)))


def test_ids_and_targets_keep_their_order():
    graphs = from_networkx([P(3), nx.Graph(), nx.DiGraph([(1, 0)])], ["z", "a", "m"], [1, 0, 2])
    assert graphs.ids.tolist() == ["z", "a", "m"]
    assert graphs.targets.tolist() == [1, 0, 2]
    assert arcs(graphs) == [(0, 1), (1, 0), (1, 2), (2, 1), (1, 0)]


@pytest.mark.parametrize("build", [from_networkx, from_scipy])
def test_no_graphs(build):
    assert pairwise_kernels(build([])).shape == (0, 0)


def test_the_karate_club_needs_no_options():
    club = nx.karate_club_graph()
    graph = from_networkx(club)
    assert list(graph.node_attributes.select()) == ["club"]
    for directed in (False, True):
        table = node_features(graph, ["pagerank"], weight="weight", directed=directed)
        expected = nx.pagerank(club, tol=1e-13, max_iter=1000)
        assert table["pagerank"].to_pylist() == pytest.approx([expected[node] for node in club])


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["b", "a", "c"], ["a", "b", "c"]),
        ([np.int32(5), 3, 9], [3, 5, 9]),
        ([1, "1", (1,)], ["'1'", "(1,)", "1"]),
        ([2**70, 0, 1], ["0", "1", str(2**70)]),
    ],
)
def test_distinct_nodes_stay_distinct(names, ids):
    graph = from_networkx(P(names))
    assert graph.node_ids.to_pylist() == ids
    assert sorted(graph.degrees) == [1, 1, 2]


def test_an_edge_finds_its_node_under_an_equal_name():
    grid = nx.grid_2d_graph(2, 2)
    grid.add_edge((0.0, 0.0), (np.int64(1), 1))
    assert from_networkx(grid).degrees.tolist() == [3, 2, 2, 3]


def test_parallel_edges_merge():
    graph = nx.MultiGraph([(0, 1, {"weight": 2}), (1, 0, {"weight": 3}), (1, 1, {"weight": 9})])
    merged = from_networkx(graph, merge={"weight": "sum"})
    assert values(merged.edge_attributes) == {"weight": [5, 5]}


def test_python_values_become_attributes():
    graph = nx.Graph([(0, 1, {"src": "log", "graph_id": 4})])
    graph.nodes[0].update(id="x", label=("C", 1), mixed=7.0, hot=np.array([1, 0]), age=3)
    graph.nodes[1].update(id="y", label=("N", 2), mixed="7", hot=[0, 1], age=np.int8(4))
    graph.nodes[0].update({"grid": np.ones((1, 2), np.float32), 5: np.float32(0.5), "ID": "u"})
    batch = from_networkx(graph)
    assert values(batch.edge_attributes) == {}
    assert list(batch.node_attributes.doubts) == ["age"]
    assert values(batch.node_attributes) == {
        "label": ["('C', 1)", "('N', 2)"],
        "mixed": ["7", "7"],
        "hot[0]": [1, 0],
        "hot[1]": [0, 1],
        "age": ["3", "4"],
        "grid[0]": [1, None],
        "grid[1]": [1, None],
        "5": [0.5, None],
        "ID": ["u", None],
    }
    declared = from_networkx(graph, attributes={"nodes": {"age": "numeric"}})
    assert values(declared.node_attributes) == {"age": [3, 4]}


def test_a_label_means_the_same_beside_any_other():
    labels = [(6, 0), (6, 0.5), ("6", 0), (True, 0), {"a": 1}, {"a": 2}, {3}, date(2020, 1, 1)]
    labels += [True, 1, 1e-7, 1e16, 2**70, np.float32(0.1), "C"]

    def hashes(*chosen):
        graphs = from_networkx([labelled(P(1), [label]) for label in chosen])
        return node_features(graphs, "wl", labels="label", iterations=0)["wl_0"].to_pylist()

    alone = [hashes(label)[0] for label in labels]
    assert len(set(alone)) == len(labels)
    for i, j in permutations(range(len(labels)), 2):
        assert hashes(labels[i], labels[j]) == [alone[i], alone[j]], (labels[i], labels[j])
    assert hashes([6.0, 0], np.array([6, 0]), (np.int8(6), 0)) == [alone[0]] * 3


def test_a_float_in_another_graph_leaves_tuple_labels_alone():
    x, y = labelled(P(2), [(6, 0), (8, 1)]), labelled(P(2), [(6, 0.5), (8, 1)])
    kernel = pairwise_kernels(from_networkx([x, y]), from_networkx(x), "histogram")
    assert kernel.tolist() == [[2], [1]]


def test_weighted_settles_whether_matrices_have_weights():
    ones = 1 - np.eye(2)
    train, bare, kept = (
        from_scipy([ones, 2 * ones]),
        from_scipy(ones),
        from_scipy(ones, weighted=True),
    )
    assert pairwise_distances(kept, train).tolist() == pairwise_distances(train)[:1].tolist()
    assert node_features(kept, "degree", weight="weight")["degree"].to_pylist() == [1, 1]
    assert_same(from_scipy(np.array([[0, 2], [3, 0]]), weighted=False), bare)
    with pytest.raises(GraphpipeError, match="weighted=True"):
        pairwise_distances(bare, train)
    with pytest.raises(GraphpipeError, match="weighted=True"):
        node_features(bare, "degree", weight="weight")


def test_one_graph_splits_into_components():
    rings = from_networkx(union(C(3), P(1), K(4)), graphs_from="components")
    assert (rings.ids.tolist(), rings.sizes.tolist()) == ([0, 3, 4], [3, 1, 4])
    assert rings.given.all()


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.coo_matrix, sparse.lil_array, np.array])
def test_matrices_give_the_batch_that_their_graphs_do(form):
    weighted = nx.DiGraph([(0, 1, {"weight": 2.5}), (1, 0, {"weight": 1}), (2, 1, {"weight": 4})])
    plain = [labelled(C(4), [1, 2, 1, 2]), labelled(nx.empty_graph(2), [3, 3]), nx.Graph()]
    weighed = [labelled(weighted, "abc"), labelled(nx.Graph(weighted), "cba")]
    for graphs in (plain, weighed):
        matrices = [form(nx.to_numpy_array(graph)) for graph in graphs]
        labels = [[label for _, label in graph.nodes(data="label")] for graph in graphs]
        assert_same(from_scipy(matrices, labels=labels), from_networkx(graphs))


def test_stored_zeros_are_no_edges_and_duplicates_add_up():
    matrix = sparse.coo_array(([0, 0.5, 0.5, 1, 7], ([0, 1, 1, 2, 0], [1, 2, 2, 1, 0])), (3, 3))
    graph = from_scipy(matrix, node_data={"x": np.eye(3, 2)})
    assert arcs(graph) == [(1, 2), (2, 1)]
    assert values(graph.edge_attributes) == {}
    assert values(graph.node_attributes) == {"x[0]": [1, 0, 0], "x[1]": [0, 1, 0]}
    assert matrix.nnz == 5


class Alike:
    def __repr__(self):
        return "alike"


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: from_networkx([P(2), np.eye(2)]), "item 1 is .*ndarray"),
        (lambda: from_networkx(P([Alike(), Alike()])), "2 different nodes print as alike"),
        (lambda: from_networkx([P(2), P(3)], ids=["a", "a"]), "2 have 'a'"),
        (lambda: from_networkx([P(2), P(3)], targets=[1]), "each of 2 graphs, but got 1"),
        (lambda: from_networkx(P(2), targets=1), "got a int"),
        (lambda: from_networkx(nx.Graph([(0, 1, {"x": np.inf})])), "x is infinite"),
        (lambda: from_scipy([np.eye(2), np.ones((2, 3))]), r"item 1 has the shape \(2, 3\)"),
        (lambda: from_networkx(P(2), ids=[(1, 2)]), "integers or strings"),
        (lambda: from_networkx([P(2), P(3)], graphs_from="components"), "splits one graph"),
        (lambda: from_scipy([[[0, 1], [1]]]), "differ in length"),
        (lambda: from_scipy(np.eye(2) * 1j), "real numbers"),
        (lambda: from_scipy([np.eye(2), np.full((2, 2), np.nan)]), "Matrix 1 holds NaN"),
        (lambda: from_scipy([np.eye(2)] * 2, labels=[[1, 2], [1]]), "2 rows of matrix 1"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(GraphpipeError, match=message):
        mistake()
