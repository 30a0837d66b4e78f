"""Inputs from the communities that training has shown.

A query inside a known community is probably about it, and a query outside one is probably about
nodes that are outside it too.
"""

import numpy as np
from scipy.special import softmax

from graphpipe.arrays import Bools, Floats
from graphpipe.community.known import Known
from graphpipe.community.region import Region

CHANNELS = 6


def memory_inputs(region: Region, known: Known, indicators: Floats, shown: Bools) -> list[Floats]:
    """Arrays of nodes by queries. `shown` says which communities (rows) each query may use."""
    membership = known.membership[region.nodes]
    query_sizes = indicators.sum(axis=0)
    held = (membership.T @ indicators) / query_sizes * shown
    matches = held == 1
    matched = matches.any(axis=0)

    # The chance of drawing these very nodes, if each community is asked about as often as before.
    log_chances = np.log(known.uses)[:, None] - np.log(known.sizes)[:, None] * query_sizes
    posterior = softmax(np.where(matches, log_chances, -1e300), axis=0) * matched
    smallness = 1 - np.log(np.maximum(known.sizes @ posterior, 1)) / np.log(known.node_count + 1)
    return [
        membership @ posterior,
        np.minimum(membership @ matches, 1),
        np.minimum(membership @ (held * ~matches), 1),
        np.minimum(membership @ (shown & (held == 0)), 1),
        np.broadcast_to(matched, indicators.shape),
        np.broadcast_to(matched * smallness, indicators.shape),
    ]
