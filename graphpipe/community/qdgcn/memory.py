"""Inputs from the communities that training has shown.

A query inside a known community is probably about it, and a query outside one is probably about
nodes that are outside it too.
"""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor

from graphpipe.community.known import Known
from graphpipe.community.qdgcn.sparse import Sparse
from graphpipe.community.queries import Query
from graphpipe.community.region import Region

CHANNELS = 6


def memory_inputs(
    region: Region,
    known: Known,
    queries: Sequence[Query],
    hidden: Sequence[int | None],
    like: Tensor,
) -> list[Tensor]:
    """Tensors of nodes by queries. The arrays on the way are queries by communities."""
    query_sizes = np.array([[len(query.nodes)] for query in queries])
    held = np.stack([known.holding(query.nodes) for query in queries]) / query_sizes
    for row, community in enumerate(hidden):
        if community is not None:
            held[row, community] = np.nan  # fails every comparison below
    matches = held == 1
    matched = matches.any(axis=1, keepdims=True)

    # The chance of drawing these very nodes, if each community is asked about as often as before.
    log_chances = np.log(known.uses) - np.log(known.sizes) * query_sizes
    posterior = softmax(np.where(matches, log_chances, -1e300), axis=1) * matched
    expected_size = np.maximum(posterior @ known.sizes[:, None], 1)
    smallness = 1 - np.log(expected_size) / np.log(known.node_count + 1)

    weights = np.stack([posterior, matches, np.where(held < 1, held, 0), held == 0])
    membership = Sparse(known.membership[region.nodes], like)
    by_node = (membership @ torch.from_numpy(weights).to(like).mT).clamp(max=1)
    by_query = torch.from_numpy(np.stack([matched, matched * smallness])).to(like).mT
    return [*by_node, *by_query.expand(-1, len(region), -1)]
