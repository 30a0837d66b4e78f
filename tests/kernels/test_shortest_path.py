from collections import Counter

import networkx as nx
import numpy as np
import pytest

import graphpipe
from graphpipe.errors import InputError
from graphpipe.kernels.shortest_path import ShortestPathKernel
from tests.builders import C, K, P, batch_of, labelled, random_graphs, union
from tests.kernels.peers import explained
from tests.oracles import as_grakel


def kernel(*graphs, **options):
    return graphpipe.pairwise_kernels(batch_of(*graphs), method="shortest_path", **options)


def by_definition(graphs, label):
    bags = [
        Counter(
            (label(graph, start), label(graph, end), hops)
            for start, ends in nx.all_pairs_shortest_path_length(graph)
            for end, hops in ends.items()
            if hops
        )
        for graph in graphs
    ]
    return [[sum(count * b[triple] for triple, count in a.items()) for b in bags] for a in bags]


def test_known_values():
    assert kernel(P(3), K(3), labels="none").tolist() == [[20, 24], [24, 36]]


def test_graphs_without_paths():
    assert kernel().shape == (0, 0)
    assert kernel(K(0), K(1), nx.empty_graph(3)).tolist() == [[0] * 3] * 3


@pytest.mark.parametrize(
    ("labels", "label"),
    [
        ("none", lambda graph, node: 0),
        ("degree", lambda graph, node: graph.degree[node]),
        ("auto", lambda graph, node: graph.nodes[node].get("color")),
    ],
)
def test_equals_the_definition(labels, label):
    over_one_word = [P(130), union(C(65), K(1), C(64), P(4)), nx.gnm_random_graph(150, 200, seed=0)]
    graphs = [*random_graphs(1, 30, 25), *over_one_word, K(0)]
    assert kernel(*graphs, labels=labels).tolist() == by_definition(graphs, label)


def test_equals_grakel():
    import grakel

    graphs = random_graphs(2, 20, 15)[1:]  # GraKeL cannot take a graph without nodes
    expected = grakel.ShortestPath().fit_transform(as_grakel(batch_of(*graphs)))
    np.testing.assert_array_equal(kernel(*graphs), expected)


def test_the_key_names_each_triple():
    assert explained("shortest_path", batch_of(labelled(P(3), "aab"))) == {
        "(label=a) to (label=a) at distance 1": 2,
        "(label=a) to (label=b) at distance 1": 1,
        "(label=b) to (label=a) at distance 1": 1,
        "(label=a) to (label=b) at distance 2": 1,
        "(label=b) to (label=a) at distance 2": 1,
    }


def test_pairs_are_counted_without_being_listed():
    leaves = 20_000
    batch, method = batch_of(nx.star_graph(leaves)), ShortestPathKernel()
    fitted = method.fit(batch)
    [load] = method.loads(batch, fitted)
    counts = method.occurrences(batch, fitted, load).counts
    assert load < 20
    assert sorted(counts) == [leaves, leaves, leaves * (leaves - 1)]


def test_too_many_triples_are_refused_by_fitting_and_by_counting():
    batch = batch_of(labelled(K(2), [0, 1]), labelled(P(10_000), range(10_000)))
    method = ShortestPathKernel()
    with pytest.raises(InputError, match="Graph 1 has so many distinct labels"):
        method.fit(batch)
    with pytest.raises(InputError, match="Graph 1 has so many distinct labels"):
        method.prepare(batch, method.fit(batch[0]))
