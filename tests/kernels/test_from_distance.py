import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import squareform

from graphpipe import pairwise_distances, pairwise_kernels
from tests.builders import K, batch_of, random_graphs


@pytest.mark.parametrize("count", [3, 4, 5, 6, 40])
def test_gamma_is_one_over_the_median(count):
    graphs = batch_of(*random_graphs(count, count))
    distances = pairwise_distances(graphs)
    expected = np.exp(-distances / np.median(squareform(distances)))
    assert_allclose(pairwise_kernels(graphs, distance="heom"), expected, rtol=1e-14)


def test_gamma_comes_from_the_reference_or_the_caller():
    graphs = batch_of(*random_graphs(1, 20))
    new, reference = graphs[:5], graphs[5:]
    distances = pairwise_distances(new, reference, degree=False)
    median = np.median(squareform(pairwise_distances(reference, degree=False)))
    for gamma, expected in ((None, 1 / median), (0.3, 0.3)):
        kernel = pairwise_kernels(new, reference, distance="heom", gamma=gamma, degree=False)
        assert_allclose(kernel, np.exp(-expected * distances), rtol=1e-14)


def test_a_median_of_zero_falls_back_on_the_positive_distances():
    kernel = pairwise_kernels(batch_of(*[K(2)] * 9, K(3)), distance="heom")
    assert_allclose(kernel[0], [1] * 9 + [np.exp(-1)])
    assert (pairwise_kernels(batch_of(K(2), K(2)), distance="heom") == 1).all()
