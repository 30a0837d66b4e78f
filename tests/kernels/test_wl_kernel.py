import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from graphpipe import GraphpipeError, pairwise_kernels
from tests.builders import TU_SETS, K, P, batch_of, labelled, random_graphs, relabelled
from tests.oracles import as_grakel, grakel_wl


def test_known_values():
    kernel = pairwise_kernels(batch_of(P(3), K(3)), iterations=1, labels="none")
    assert_array_equal(kernel, [[14, 12], [12, 18]])
    bonds = batch_of(labelled(K(2), edges="a"), labelled(K(2), edges="b"))
    kernel = pairwise_kernels(bonds, iterations=1, labels="none", edge_labels=True)
    assert_array_equal(kernel, [[8, 4], [4, 8]])


@pytest.mark.parametrize("name", TU_SETS)
def test_public_collections_equal_grakel(tu_graphs, name):
    graphs = tu_graphs(name)
    kernel, has_nodes = pairwise_kernels(graphs), graphs.sizes > 0
    assert_array_equal(kernel[has_nodes][:, has_nodes], grakel_wl(as_grakel(graphs[has_nodes])))
    assert not kernel[~has_nodes].any()


def test_normalising_gives_an_empty_graph_one_on_the_diagonal_only():
    graphs = batch_of(P(3), K(3), K(0), K(0))
    expected = np.eye(4)
    expected[0, 1] = expected[1, 0] = 12 / np.sqrt(14 * 18)
    assert_allclose(pairwise_kernels(graphs, iterations=1, labels="none", normalize=True), expected)


@pytest.mark.parametrize("normalize", [False, True])
def test_a_block_is_a_slice_of_the_whole_in_the_callers_order(tu_graphs, normalize):
    graphs = tu_graphs("ENZYMES")
    rows, columns = np.split(np.random.default_rng(0).permutation(len(graphs)), [100])
    whole = pairwise_kernels(graphs, normalize=normalize)
    block = pairwise_kernels(graphs[rows], graphs[columns], normalize=normalize)
    assert_array_equal(block, whole[rows][:, columns])
    assert_array_equal(whole, whole.T)


@pytest.mark.parametrize("seed", range(3))
def test_relabelling_changes_nothing(seed):
    graphs = random_graphs(seed)
    renamed = batch_of(*(relabelled(graph, seed) for graph in graphs))
    expected = pairwise_kernels(batch_of(*graphs), edge_labels=True)
    assert_array_equal(pairwise_kernels(renamed, edge_labels=True), expected)


def test_the_reference_collection_decides_the_labels():
    plain, marked = batch_of(P(3)), batch_of(labelled(P(3), "abc"))
    assert_array_equal(pairwise_kernels(marked, plain), pairwise_kernels(plain))
    with pytest.raises(GraphpipeError, match="attribute of nodes 'label'"):
        pairwise_kernels(plain, marked)


def test_empty_collections_give_empty_matrices():
    assert pairwise_kernels(batch_of()).shape == (0, 0)
    assert pairwise_kernels(batch_of(K(0))).tolist() == [[0]]
