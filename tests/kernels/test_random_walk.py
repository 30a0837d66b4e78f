import tracemalloc
from collections import Counter
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from graphpipe import GraphpipeError, pairwise_kernels
from graphpipe.kernels.random_walk import RandomWalkKernel
from graphpipe.kernels.walks import MAX_SEQUENCES
from tests.builders import K, P, batch_of, labelled, random_graphs
from tests.kernels.peers import dot_products, explained, grakel_walks
from tests.oracles import as_grakel


def walk_kernel(*graphs, **options):
    return pairwise_kernels(batch_of(*graphs), method="random_walk", **options)


def listed_walks(graph, steps, label):
    walks = [[node] for node in graph]
    for _ in range(steps):
        walks = [[*walk, node] for walk in walks for node in graph[walk[-1]]]
    return Counter(tuple(label(graph, node) for node in walk) for walk in walks)


def test_known_value():
    assert_allclose(walk_kernel(K(3), steps=2, labels="none"), [[14.04]], rtol=1e-15)


@pytest.mark.parametrize(("steps", "decay"), [(0, 0.1), (3, 0.1), (4, 1.0), (2, 3.0)])
@pytest.mark.parametrize(
    ("labels", "label"),
    [
        ("auto", lambda graph, node: graph.nodes[node].get("color")),
        ("degree", lambda graph, node: graph.degree[node]),
        ("none", lambda graph, node: 0),
    ],
)
def test_equals_listing_every_walk(steps, decay, labels, label):
    graphs = random_graphs(steps)
    expected = sum(
        decay**length * dot_products([listed_walks(graph, length, label) for graph in graphs])
        for length in range(steps + 1)
    )
    actual = walk_kernel(*graphs, steps=steps, decay=decay, labels=labels)
    assert_allclose(actual, expected, rtol=0 if decay == 1 else 1e-13)


@pytest.mark.parametrize("name", ["MUTAG", "IMDB-BINARY"])
def test_public_graphs_equal_grakel(tu_graphs, name):
    graphs = tu_graphs(name)
    graphs = graphs[graphs.sizes < 15][:8]
    expected = grakel_walks(as_grakel(graphs))
    assert_allclose(pairwise_kernels(graphs, method="random_walk"), expected, rtol=1e-12)


def test_counts_beyond_exact_floats_stay_accurate():
    expected = sum(Fraction(1, 10) ** steps * (30 * 29**steps) ** 2 for steps in range(41))
    assert_allclose(walk_kernel(K(30), steps=40), [[float(expected)]], rtol=1e-13)


def test_a_star_needs_no_list_of_its_walks():
    leaves = 100_000
    by_steps = [leaves**2 + 1, 2 * leaves**2, leaves**4 + leaves**2, 2 * leaves**4]
    expected = np.polyval(np.array(by_steps[::-1], float), 0.1)
    assert_allclose(walk_kernel(nx.star_graph(leaves)), [[expected]], rtol=1e-13)


def test_thousands_of_labels_on_a_sparse_graph():
    chain = labelled(P(3000), map(str, range(3000)))
    assert_array_equal(walk_kernel(chain, steps=1, decay=1), [[3000 + 2 * 2999]])


@pytest.mark.parametrize(
    ("labels", "steps"), [(list(map(str, range(100))), 5), ("ab" * 100, 20)], ids=["many", "costly"]
)
def test_sequences_past_a_limit_are_refused_with_the_graph_and_the_remedy(labels, steps):
    with pytest.raises(GraphpipeError, match=r"graph 1\b.*Lower steps"):
        walk_kernel(K(2), labelled(K(len(labels)), labels), steps=steps)


def test_a_collection_may_pass_the_limit_of_one_graph_in_bounded_memory():
    sequences = 20 * (1 + 19 + 19**2 + 19**3)
    copies = np.zeros(MAX_SEQUENCES // sequences + 2, int)
    batch, method = batch_of(labelled(K(20), map(str, range(20))))[copies], RandomWalkKernel()
    fitted = method.fit(batch)
    alone = method.keys(batch[0], fitted)
    tracemalloc.start()
    keys = method.keys(batch, fitted)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert_array_equal(keys, alone[copies])
    assert peak < 16 * MAX_SEQUENCES


def test_overflow_is_refused():
    with pytest.raises(GraphpipeError, match=r"graph 1 .*Lower steps or decay"):
        walk_kernel(K(2), K(30), K(2), steps=100, decay=1)


def test_the_key_spells_out_each_walk():
    assert explained("random_walk", batch_of(labelled(P(3), "aba")), steps=2, decay=4) == {
        "walk (label=a)": 2,
        "walk (label=b)": 1,
        "walk (label=a) - (label=b)": 2 * 2,
        "walk (label=b) - (label=a)": 2 * 2,
        "walk (label=a) - (label=b) - (label=a)": 4 * 4,
        "walk (label=b) - (label=a) - (label=b)": 2 * 4,
    }
