import numpy as np
import pytest

from graphpipe import GraphpipeError, pairwise_kernels
from tests.builders import batch_of, random_graphs

KERNEL = {"distance": "heom", "gamma": 0.05}


@pytest.fixture(scope="module")
def graphs():
    return batch_of(*random_graphs(2, 30))


def test_clip_zeroes_the_negative_eigenvalues(graphs):
    values, vectors = np.linalg.eigh(pairwise_kernels(graphs, **KERNEL))
    assert values[0] < -1e-4
    clipped = pairwise_kernels(graphs, repair="clip", **KERNEL)
    np.testing.assert_allclose(clipped, vectors * np.maximum(values, 0) @ vectors.T, atol=1e-12)
    np.testing.assert_array_equal(clipped, clipped.T)
    with pytest.raises(GraphpipeError, match="square matrix only"):
        pairwise_kernels(graphs[:2], graphs, repair="clip", **KERNEL)


def test_shift_lifts_the_diagonal_alone(graphs):
    plain, shifted = (pairwise_kernels(graphs, repair=r, **KERNEL) for r in (None, "shift"))
    lift = -np.linalg.eigvalsh(plain)[0]
    np.testing.assert_allclose(shifted, plain + lift * np.eye(30), atol=1e-12)
    np.testing.assert_array_equal(
        pairwise_kernels(graphs[:2], graphs, repair="shift", **KERNEL), plain[:2]
    )
