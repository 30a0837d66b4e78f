import pytest

from graphpipe import (
    GraphpipeError,
    kernel_features,
    node_features,
    pairwise_distances,
    pairwise_kernels,
)
from tests.builders import K, P, batch_of, labelled


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda graphs: pairwise_kernels(list(graphs)), "got a list"),
        (lambda graphs: pairwise_distances(graphs, "heom"), "got a str"),
        (lambda graphs: node_features("data/nci1"), "got a str"),
        (lambda graphs: node_features(graphs, n_jobs=None), "n_jobs is a number"),
        (lambda graphs: pairwise_kernels(graphs, method="x", distance="heom"), "not both"),
        (lambda graphs: pairwise_kernels(graphs, iteration=2), "did you mean 'iterations'"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(GraphpipeError, match=message):
        mistake(batch_of(K(2), P(3)))


def test_one_column_needs_no_list():
    graphs = batch_of(labelled(K(2), "ab", "x"), labelled(P(3), "abc", "xy"))
    named = pairwise_kernels(graphs, labels="label", edge_labels="label")
    assert (named == pairwise_kernels(graphs, edge_labels=True)).all()
    assert (pairwise_distances(graphs, node_attributes="label") == pairwise_distances(graphs)).all()


def test_kernel_features_follow_the_order_of_the_graphs():
    graphs = batch_of(K(2), P(3), K(0), K(3))[[3, 1, 2, 1]]
    vectors, key = kernel_features(graphs, "shortest_path", labels="none")
    expected = [[36, 24, 0, 24], [24, 20, 0, 20], [0, 0, 0, 0], [24, 20, 0, 20]]
    assert (vectors @ vectors.T).toarray().tolist() == expected
    assert len(key) == vectors.shape[1] == 2
