"""A constant sparse matrix that multiplies the features of many queries at once."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import embedding_bag


class Sparse:
    """Features are (nodes, queries, channels), so one product serves every query of a batch."""

    def __init__(self, matrix: csr_array, like: Tensor) -> None:
        self.matrix = matrix
        self.offsets = torch.from_numpy(matrix.indptr.astype(np.int64)).to(like.device)
        self.columns = torch.from_numpy(matrix.indices.astype(np.int64)).to(like.device)
        self.values = torch.from_numpy(matrix.data).to(like)

    @cached_property
    def T(self) -> "Sparse":
        return Sparse(self.matrix.T.tocsr(), self.values)

    def __matmul__(self, features: Tensor) -> Tensor:
        product: Tensor = _Product.apply(self, features.flatten(1))  # type: ignore[no-untyped-call]
        return product.view(len(product), *features.shape[1:])


class _Product(torch.autograd.Function):
    """Sparse times dense. Its gradient is the product with a transpose that is built only once."""

    @staticmethod
    def forward(ctx: Any, matrix: Sparse, dense: Tensor) -> Tensor:
        ctx.matrix = matrix
        # A weighted bag of rows is this product, at twice the speed of torch.sparse on a CPU.
        return embedding_bag(
            matrix.columns,
            dense.detach().contiguous(),
            matrix.offsets,
            mode="sum",
            per_sample_weights=matrix.values,
            include_last_offset=True,
        )

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, ctx.matrix.T @ gradient
