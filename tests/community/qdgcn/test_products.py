import numpy as np
import pytest
import torch
from scipy.sparse import csr_array

from graphpipe.community.qdgcn.products import convolve, gather
from graphpipe.community.qdgcn.sparse import RUN, Sparse, in_runs


def random_matrix(rows, columns, seed=0):
    """With rows from empty to full."""
    random = np.random.default_rng(seed)
    present = random.random((rows, columns)) < np.linspace(0, 1, rows)[:, None] ** 4
    return csr_array(present * random.random((rows, columns)) / 10)


@pytest.mark.parametrize(("inputs", "outputs"), [(64, 64), (64, 1), (2, 64), (24, 32)])
def test_each_order_of_products_equals_the_plain_one_at_full_size(inputs, outputs):
    torch.manual_seed(0)
    matrix = random_matrix(500, 500)
    sparse, dense = Sparse(matrix, torch.zeros(())), torch.tensor(matrix.toarray())
    features = torch.randn(3, 500, inputs, requires_grad=True)
    weight = torch.randn(2 * inputs, outputs, requires_grad=True)
    h, (above, below) = features.double(), weight.double().chunk(2)
    for ours, plain in (
        (convolve(sparse, features, weight), dense @ h @ above + h @ below),
        (gather(sparse, features, weight[:inputs]), dense @ h @ above),
    ):
        direction = torch.randn_like(ours)
        results = [
            (
                out.float(),
                torch.autograd.grad(out, (features, weight), direction, retain_graph=True),
            )
            for out in (ours, plain)
        ]
        torch.testing.assert_close(*results, rtol=1e-4, atol=1e-3)


def test_stacks_of_any_height_in_any_order():
    matrix = random_matrix(7, 5)
    sparse = Sparse(matrix, torch.zeros((), dtype=torch.float64))
    for height in (3, 1, 8, 4, 5):
        features = torch.randn(height, 5, 2, dtype=torch.float64)
        torch.testing.assert_close(sparse @ features, torch.tensor(matrix.toarray()) @ features)


def test_runs_are_short_and_add_up_to_the_matrix():
    matrix = random_matrix(20, 200)
    summing, runs = in_runs(matrix)
    assert np.diff(runs.indptr).max() == RUN
    np.testing.assert_array_equal((summing @ runs).toarray(), matrix.toarray())
