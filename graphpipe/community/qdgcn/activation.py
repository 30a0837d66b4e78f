"""Batch norm, ReLU and dropout as one step."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import batch_norm, dropout

from graphpipe.compiled import compiled

Rows = NDArray[np.floating[Any]]
DRAWS = 2**16
"""Dropout's probability is rounded to a multiple of one over this."""


class Activation(nn.Module):
    """Normalises each channel over all the nodes and queries of a training batch.

    Serving uses the running statistics, so an answer does not depend on the other queries.
    """

    mean: Tensor
    variance: Tensor

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.scale, self.shift = nn.Parameter(torch.ones(width)), nn.Parameter(torch.zeros(width))
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("variance", torch.ones(width))

    def forward(self, features: Tensor) -> Tensor:
        rows = features.flatten(0, -2)
        pooled = self.training and len(rows) > 1  # one row has no variance
        rows = batch_norm(rows, self.mean, self.variance, self.scale, self.shift, pooled)
        if self.training and rows.is_cpu:
            rows = _ReluDropout.apply(rows, self.dropout)  # type: ignore[no-untyped-call]
        else:
            rows = dropout(rows.relu_(), self.dropout, self.training)
        return rows.view_as(features)


class _ReluDropout(torch.autograd.Function):
    """In place and in one pass. On a CPU, torch's dropout costs more than a layer's products."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor, probability: float) -> Tensor:
        cutoff = min(round(probability * DRAWS), DRAWS - 1)
        ctx.gain = DRAWS / (DRAWS - cutoff)
        values = rows.detach().view(-1).numpy()
        random = np.random.SFC64(int(torch.randint(2**62, ())))
        draws = random.random_raw(len(values) // 4 + 1).view(np.uint16)
        _thin(values, draws, np.uint16(cutoff), values.dtype.type(ctx.gain))
        ctx.mark_dirty(rows)
        ctx.save_for_backward(rows)
        return rows

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        (kept,) = ctx.saved_tensors
        return torch.ops.aten.threshold_backward(gradient, kept, 0).mul_(ctx.gain), None


@compiled
def _thin(values: Rows, draws: NDArray[np.uint16], cutoff: np.uint16, gain: float) -> None:
    for index in range(len(values)):
        values[index] *= gain * ((values[index] > 0) & (draws[index] >= cutoff))
