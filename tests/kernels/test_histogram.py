from collections import Counter
from fractions import Fraction

import networkx as nx
import pytest
from numpy.testing import assert_array_equal

from graphpipe import GraphpipeError, pairwise_kernels
from tests.builders import K, P, batch_of, labelled, random_graphs
from tests.kernels.peers import dot_products, explained
from tests.oracles import as_grakel


def histogram_kernel(batch, **options):
    return pairwise_kernels(batch, method="histogram", **options)


@pytest.mark.parametrize("name", ["MUTAG", "IMDB-BINARY"])
def test_the_default_equals_grakel(tu_graphs, name):
    import grakel

    graphs = tu_graphs(name)[:200]
    expected = grakel.VertexHistogram().fit_transform(as_grakel(graphs))
    assert_array_equal(histogram_kernel(graphs), expected)


@pytest.mark.parametrize("seed", range(3))
def test_each_feature_has_a_histogram_of_its_own(seed):
    def bag(graph):
        held = Counter()
        for node, degree in graph.degree:
            triangles = nx.triangles(graph, node)
            clustering = Fraction(2 * triangles, degree * (degree - 1) or 1)
            color = graph.nodes[node].get("color")
            held.update(enumerate([color, degree, triangles, min(int(10 * clustering), 9)]))
        return held

    graphs = random_graphs(seed, count=20, largest=14)
    actual = histogram_kernel(batch_of(*graphs), names="labels,degree,triangles,clustering")
    assert_array_equal(actual, dot_products(list(map(bag, graphs))))


def test_the_key_names_values_and_bins():
    graphs = batch_of(labelled(P(3), "ab"))
    assert explained("histogram", graphs, names="labels,degree,pagerank,betweenness") == {
        "labels (label=a)": 1,
        "labels (label=b)": 1,
        "labels (label missing)": 1,
        "degree = 1": 2,
        "degree = 2": 1,
        "pagerank in [0.2, 0.3)": 2,
        "pagerank in [0.4, 0.5)": 1,
        "betweenness in [0, 0.1)": 2,
        "betweenness in [0.9, 1]": 1,
    }


def test_each_orbit_is_counted_by_value():
    zeros = {f"orbits[{orbit}] = 0": 3 for orbit in range(15) if orbit not in (0, 3)}
    expected = {"orbits[0] = 2": 3, "orbits[3] = 1": 3, **zeros}
    assert explained("histogram", batch_of(K(3)), names="orbits") == expected


def test_directions_add_degrees_only_where_the_degree_is_named():
    arrow = batch_of(nx.DiGraph([(0, 1)]))
    assert explained("histogram", arrow, names="pagerank", directed=True) == {
        "pagerank in [0.3, 0.4)": 1,
        "pagerank in [0.6, 0.7)": 1,
    }
    sides = {f"{side}_degree = {degree}": 1 for side in ("in", "out") for degree in (0, 1)}
    expected = {"degree = 1": 2, **sides}
    assert explained("histogram", arrow, names="degree", directed=True) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"names": "degre"}, "did you mean 'degree'"),
        ({"names": "degree", "labels": "none"}, "labels has no effect"),
        ({"names": "core", "weight": "mass", "directed": True}, "weight has no effect"),
        ({"names": "core", "directed": True}, "directed has no effect"),
        ({"samples": 3}, "samples has no effect"),
        ({"iterations": 2}, "iterations has no effect"),
        ({"names": "degree", "weight": "mass"}, "weighted degree"),
        ({"labels": "colour"}, "attribute of nodes 'colour'"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(GraphpipeError, match=message):
        histogram_kernel(batch_of(*random_graphs(0)), **options)
