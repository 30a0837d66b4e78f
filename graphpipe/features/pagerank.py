"""PageRank with damping 0.85, summing to 1 in each graph.

It is the solution of x = 0.15 + 0.85 A D^-1 x, scaled. On an undirected graph that matrix has
real eigenvalues within the damping, so Chebyshev's acceleration applies: the error falls by 0.56
a step in place of 0.85, and a number of steps known beforehand is enough for every graph.
"""

import math

import numpy as np

from graphpipe.arrays import Floats, Ints
from graphpipe.compiled import compiled
from graphpipe.graphs.batch import GraphBatch

DAMPING = 0.85
TOLERANCE = 1e-10


def pagerank(batch: GraphBatch) -> Floats:
    weights = np.array(chebyshev_weights(TOLERANCE))
    return _iterate(batch.node_offsets, batch.slot_offsets, batch.neighbors, weights)


def chebyshev_weights(tolerance: float) -> list[float]:
    """The weights w of the steps x' = w (0.15 + 0.85 A D^-1 x) + (1 - w) (the x before).

    Start from 1, or 0.15 at an isolated node. After k steps no scaled value is further than
    2 sqrt(2) rate^k from the truth.
    """
    rate = (1 - math.sqrt(1 - DAMPING**2)) / DAMPING
    steps = math.ceil(math.log(tolerance / (2 * math.sqrt(2)), rate))
    weights = [1.0, 1 / (1 - DAMPING**2 / 2)]
    while len(weights) < steps:
        weights.append(1 / (1 - DAMPING**2 * weights[-1] / 4))
    return weights


@compiled
def _iterate(node_offsets: Ints, slot_offsets: Ints, neighbors: Ints, weights: Floats) -> Floats:
    degrees = np.diff(slot_offsets)
    ranks = np.where(degrees > 0, 1.0, 1 - DAMPING)
    before, shares = ranks.copy(), np.empty_like(ranks)
    for graph in range(len(node_offsets) - 1):  # a graph at a time, to stay in the cache
        first, last = node_offsets[graph], node_offsets[graph + 1]
        for weight in weights:
            for node in range(first, last):
                shares[node] = ranks[node] / max(degrees[node], 1)
            for node in range(first, last):
                inflow = 0.0
                for slot in range(slot_offsets[node], slot_offsets[node + 1]):
                    inflow += shares[neighbors[slot]]
                stepped = weight * (1 - DAMPING + DAMPING * inflow) + (1 - weight) * before[node]
                before[node], ranks[node] = ranks[node], stepped
        ranks[first:last] /= ranks[first:last].sum()
    return ranks
