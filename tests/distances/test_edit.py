import math

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linear_sum_assignment

from graphpipe import GraphpipeError, pairwise_distances
from graphpipe.distances import edit
from graphpipe.distances.base import NO_NODE
from graphpipe.distances.edit import Edit
from graphpipe.pairwise.method import Cutoffs
from tests.builders import C, K, P, batch_of, labelled, random_graphs, relabelled, union

OPTIONS = [
    {},
    {"raw": True, "node_cost": 0.7, "edge_cost": 0.4, "node_substitution": 0.75, "mismatch": 2},
    {"node_cost": 0.1, "edge_cost": 0.3, "edge_substitution": 0.2, "mismatch": 0.5},
    {"node_cost": 0, "edge_cost": 3, "edge_substitution": 0},
]


def distances(*graphs, **options):
    return pairwise_distances(batch_of(*graphs), method="edit", **options)


class PlainCosts:
    """The definition, on NetworkX graphs."""

    def __init__(self, graphs, method):
        self.method, self.node, self.edge = method, method.node_cost, method.edge_cost
        self.nodes = [values for graph in graphs for values in graph.nodes.values()]
        self.edges = [values for graph in graphs for values in graph.edges.values()]

    def of_nodes(self, own, other):
        return self.method.node_substitution * self.distance(own, other, self.nodes)

    def of_edges(self, own, other):
        cost = self.method.edge_substitution * self.distance(own, other, self.edges)
        return min(cost, 2 * self.edge)

    def distance(self, own, other, rows):
        gaps = [self.method.mismatch] * len(own.keys() ^ other.keys())
        for name in own.keys() & other.keys():
            if isinstance(own[name], str):
                gaps.append(self.method.mismatch * (own[name] != other[name]))
            else:
                spread = np.ptp([row[name] for row in rows if name in row])
                gaps.append((own[name] - other[name]) / (1 if self.method.raw else spread or 1))
        return math.hypot(*gaps)

    def of_path(self, left, right, images):
        kept = [
            self.of_edges(values, right.edges[images[u], images[v]])
            for u, v, values in left.edges(data=True)
            if right.has_edge(images.get(u), images.get(v))
        ]
        return (
            sum(self.of_nodes(left.nodes[u], right.nodes[v]) for u, v in images.items())
            + self.node * (len(left) + len(right) - 2 * len(images))
            + sum(kept)
            + self.edge * (left.size() + right.size() - 2 * len(kept))
        )

    def of_assigning(self, left, u, right, v):
        ends = [graph.degree[node] for graph, node in ((left, u), (right, v)) if node != NO_NODE]
        if len(ends) < 2:
            return sum(self.node + self.edge * degree / 2 for degree in ends)
        return self.of_nodes(left.nodes[u], right.nodes[v]) + self.edge * np.ptp(ends) / 2


def matches(seed, options):
    """Each ordered pair of some graphs, with its distance and its match."""
    graphs, method = random_graphs(seed, count=9), Edit(**options)
    batch = batch_of(*graphs)
    fitted, costs = method.fit_whole(batch), PlainCosts(graphs, method)
    for (i, j), distance in np.ndenumerate(distances(*graphs, **options)):
        yield graphs[i], graphs[j], costs, distance, method.match(batch[[i, j]], fitted)


def test_known_values():
    expected = [[0, 6, 10, 7], [6, 0, 4, 3], [10, 4, 0, 3], [7, 3, 3, 0]]
    assert distances(K(0), K(3), K(4), P(4)).tolist() == expected
    assert distances(K(3), K(4), node_cost=5, edge_cost=0.5)[0, 1] == 6.5
    words = [labelled(P(3), nodes, edges) for nodes, edges in [("abc", "xy"), ("cbd", "zx")]]
    assert distances(*words)[0, 1] == 2
    assert distances(*words, edge_attributes=[])[0, 1] == 1
    assert distances(*words, node_attributes=[], edge_attributes=[])[0, 1] == 0
    assert distances(*words, edge_substitution=0.25)[0, 1] == 1.25


def test_no_graphs_and_no_nodes():
    assert distances().shape == (0, 0)
    assert distances(K(0), K(0)).tolist() == [[0, 0], [0, 0]]


def test_a_node_is_replaced_where_that_is_cheaper_than_moving_it():
    points = [nx.empty_graph(1) for _ in range(3)]
    for point, (x, y) in zip(points, [(0.0, 0.0), (0.3, 0.4), (3.0, 4.0)], strict=True):
        point.add_node(0, x=x, y=y)
    found = distances(*points, raw=True, node_substitution=0.75, node_cost=0.675)
    assert_allclose(found[0], [0, 0.375, 1.35])


def test_each_end_of_an_edge_counts_for_half():
    arcs = [labelled(P(2).to_directed(), "ab", ends) for ends in ("xx", "xy", "yx", "yy")]
    assert distances(*arcs)[1].tolist() == [0.5, 0, 1, 0.5]


@pytest.mark.parametrize("options", [{}, {"raw": True, "node_cost": 4, "edge_cost": 0.4}])
@pytest.mark.parametrize("seed", range(4))
def test_it_is_never_below_the_exact_distance(seed, options):
    """NetworkX can miss the optimum where a substitution is dearer than two nodes; none is here."""
    graphs = random_graphs(seed, count=9, largest=4)
    costs, found = PlainCosts(graphs, Edit(**options)), distances(*graphs, **options)
    pairs = np.tril_indices(len(graphs), -1)
    exact = [
        nx.graph_edit_distance(
            graphs[i],
            graphs[j],
            node_subst_cost=costs.of_nodes,
            edge_subst_cost=costs.of_edges,
            **dict.fromkeys(["node_del_cost", "node_ins_cost"], lambda _: costs.node),
            **dict.fromkeys(["edge_del_cost", "edge_ins_cost"], lambda _: costs.edge),
        )
        for i, j in zip(*pairs, strict=True)
    ]
    assert (found[pairs] >= np.array(exact) - 1e-12).all()
    assert np.isclose(found[pairs], exact).mean() > 0.5


@pytest.mark.parametrize(("seed", "options"), list(enumerate(OPTIONS)))
def test_it_is_the_cost_of_the_matched_path(seed, options):
    for left, right, costs, distance, match in matches(seed, options):
        assert sorted(match.left[match.left != NO_NODE]) == list(left)
        assert sorted(match.right[match.right != NO_NODE]) == list(right)
        images = {u: v for u, v, _ in zip(*match, strict=True) if NO_NODE not in (u, v)}
        assert_allclose([match.costs.sum(), costs.of_path(left, right, images)], distance, 1e-12)


@pytest.mark.parametrize(("seed", "options"), list(enumerate(OPTIONS)))
def test_the_assignment_is_as_cheap_as_scipys_on_the_square_matrix(seed, options):
    for left, right, costs, _, match in matches(seed, options):
        rows, columns = [*left, *[NO_NODE] * len(right)], [*right, *[NO_NODE] * len(left)]
        cells = [costs.of_assigning(left, u, right, v) for u in rows for v in columns]
        square = np.reshape(cells, (len(rows), len(columns)))
        ours = sum(costs.of_assigning(left, u, right, v) for u, v, _ in zip(*match, strict=True))
        assert_allclose(ours, square[linear_sum_assignment(square)].sum(), atol=1e-10)


@pytest.mark.parametrize("bare", [{}, {"node_attributes": []}])
def test_relabelling_changes_no_bit_and_no_key(bare):
    symmetric = [C(9), K(6), nx.petersen_graph(), nx.balanced_tree(2, 4), union(C(3), C(3), C(6))]
    regular = [nx.random_regular_graph(3, 14, seed) for seed in range(10)]
    graphs = random_graphs(1, count=30) + symmetric + regular
    copies = [relabelled(graph, 7) for graph in graphs]
    batch, method = batch_of(*graphs, *copies), Edit(**bare)
    found = pairwise_distances(batch, method="edit", **bare)
    assert_array_equal(found, np.tile(found[: len(graphs), : len(graphs)], (2, 2)))
    assert_array_equal(*np.split(method.keys(batch, method.fit_whole(batch)), 2))


@pytest.mark.parametrize("name", ["AIDS", "MUTAG", "IMDB-BINARY"])
def test_order_blocks_and_threads_change_no_bit(tu_graphs, monkeypatch, name):
    graphs = tu_graphs(name)[:100]
    whole = pairwise_distances(graphs, method="edit", n_jobs=1)
    assert not whole.diagonal().any()
    monkeypatch.setattr(edit, "BLOCK_NODES", 150)
    order = np.random.default_rng(0).permutation(len(graphs))
    assert_array_equal(pairwise_distances(graphs[order], graphs, "edit", n_jobs=2), whole[order])


@pytest.mark.parametrize("options", [*OPTIONS, {"node_cost": 1e9 / 7, "edge_cost": 1e-3}])
def test_bounds_spare_only_pairs_beyond_both_cutoffs(options):
    graphs, method = batch_of(*random_graphs(3, count=60)), Edit(**options)
    fitted = method.fit_whole(graphs)
    [left], [right] = method.prepare(graphs, fitted), method.prepare(graphs, fitted)
    whole = method.compare(left.prepared, right.prepared)
    cutoffs = Cutoffs(np.sort(whole)[:, 3], np.sort(whole)[:, 6])
    found = method.rank(left.prepared, right.prepared, cutoffs).remoteness
    spared = found != whole
    assert spared.mean() > 0.2
    assert (whole > np.maximum.outer(*cutoffs))[spared].all()
    positions = method.positions(graphs, fitted)
    assert (np.abs(positions[:, None] - positions) <= whole * (1 + 1e-12)).all()


@pytest.mark.parametrize("unit", [2.0**-90, 2.0**90])
def test_the_unit_of_cost_does_not_matter(unit):
    graphs = random_graphs(1)
    names = ["node_cost", "edge_cost", "node_substitution", "edge_substitution"]
    assert_array_equal(distances(*graphs, **dict.fromkeys(names, unit)), distances(*graphs) * unit)


def test_huge_and_tiny_raw_values():
    graphs = [labelled(P(2), [value, 5.0]) for value in (0.0, 1e-40, 1e308, -1e308)]
    assert distances(*graphs, raw=True)[[0, 2]].tolist() == [[0, 1e-40, 4, 4], [4, 4, 0, 4]]
    assert not distances(*graphs, raw=True, node_substitution=0).any()


def test_raw_numbers_leave_the_fit_still():
    method = Edit(raw=True)
    first, second = (method.fit_whole(batch_of(*random_graphs(seed))) for seed in (1, 3))
    assert first == second


@pytest.mark.parametrize("cost", [-1, 1e-40, 1e40])
def test_costs_out_of_range_are_refused(cost):
    with pytest.raises(GraphpipeError, match="edge_cost: must be 0 or from"):
        distances(K(2), edge_cost=cost)


def test_a_large_query_is_refused():
    with pytest.raises(GraphpipeError, match="has 5 nodes, and edit takes up to max_nodes = 4"):
        pairwise_distances(batch_of(P(5)), batch_of(P(4)), "edit", max_nodes=4)
