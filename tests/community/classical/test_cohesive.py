"""k_core, k_truss, k_clique and k_ecc."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from graphpipe.community.classical import METHODS
from graphpipe.errors import ConfigError, GraphpipeError
from tests.community.classical.peers import LOWEST_K, networkx_search
from tests.community.classical.samples import clumpy, queries, searcher, shuffled


def cliques_on(*groups):
    return nx.Graph(edge for group in groups for edge in combinations(group, 2))


@pytest.mark.parametrize("method", LOWEST_K)
@pytest.mark.parametrize("k", [None, 2, 3, 4, 5])
def test_equals_networkx(method, k):
    answered = 0
    for seed in range(12):
        network = clumpy(seed)
        ours, theirs = searcher(method, network, k=k), networkx_search(method, network, k)
        for query in queries(network, seed, 24):
            assert ours(query) == theirs(query), (seed, query)
            answered += bool(ours(query))
    assert answered


@pytest.mark.parametrize("k", [2, 3, 4])
def test_k_ecc_equals_networkx_where_cuts_are_many_and_barely_too_small(k):
    for seed in range(15):
        random = np.random.default_rng(seed)
        network = nx.disjoint_union_all(
            nx.random_regular_graph(k, 6, seed=seed + part) for part in range(4)
        )
        network.add_edges_from((u, v) for u, v in random.integers(24, size=(3 * k, 2)).tolist())
        network.remove_edges_from([*nx.selfloop_edges(network), next(iter(network.edges))])
        network = shuffled(network, random)
        ours, theirs = searcher("k_ecc", network, k=k), networkx_search("k_ecc", network, k)
        assert [ours([node]) for node in network] == [theirs([node]) for node in network]


def test_the_four_differ_on_a_chain_of_cliques():
    """Four K4: the first two share an edge, the next a node, and the last hangs by a bridge."""
    chain = cliques_on([0, 1, 2, 3], [2, 3, 4, 5], [5, 6, 7, 8], [8, 9], [9, 10, 11, 12])
    assert searcher("k_core", chain)([0]) == list(range(13))
    assert searcher("k_ecc", chain)([0]) == list(range(9))
    assert searcher("k_truss", chain)([0]) == list(range(9))
    assert searcher("k_clique", chain, k=3)([0]) == list(range(6))
    assert searcher("k_clique", chain)([0]) == list(range(4))


def test_of_two_clique_communities_the_one_with_the_smaller_ids_wins():
    assert searcher("k_clique", cliques_on([4, 1, 2], [4, 0, 3]))([4]) == [0, 3, 4]


@pytest.mark.parametrize("method", METHODS)
def test_a_node_without_edges_is_only_a_zero_core(method):
    search = searcher(method, nx.empty_graph(3))
    assert search([1]) == ([1] if method in ("k_core", "acq") else [])
    assert search([0, 1]) == []


@pytest.mark.parametrize("method", METHODS)
def test_no_answer_across_components_or_above_every_level(method):
    triangles = cliques_on([0, 1, 2], [3, 4, 5])
    assert searcher(method, triangles)([0, 1]) == [0, 1, 2]
    assert searcher(method, triangles)([0, 3]) == []
    assert searcher(method, triangles, k=10**30)([0]) == []


@pytest.mark.parametrize("method", ["k_core", "k_truss", "k_clique", "k_ecc"])
@pytest.mark.parametrize("shape", [nx.cycle_graph, nx.wheel_graph])
def test_long_cycles_and_hubs(method, shape):
    assert len(searcher(method, shape(20_000))([1, 10_000])) == 20_000


def test_too_many_cliques_stop_at_the_work_limit():
    has_3_to_the_20_cliques = nx.complete_multipartite_graph(*[3] * 20)
    with pytest.raises(GraphpipeError, match=r"too many cliques .* raise work_limit"):
        searcher("k_clique", has_3_to_the_20_cliques, k=4, work_limit=10**7)([0])


@pytest.mark.parametrize("method", LOWEST_K)
def test_a_k_below_the_definition_is_refused(method):
    with pytest.raises(ConfigError, match=f"k: .* greater than or equal to {LOWEST_K[method]}"):
        METHODS[method].parse({"k": LOWEST_K[method] - 1})
