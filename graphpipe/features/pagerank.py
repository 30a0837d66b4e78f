"""PageRank with damping 0.85, summing to 1 in each graph.

It is the solution of x = 0.15 + 0.85 A D^-1 x, scaled. On an undirected graph, x = D y makes that
the symmetric, positive definite system (D - 0.85 A) y = 0.15, which conjugate gradients solve in a
fraction of the steps of power iteration.
"""

import numpy as np

from graphpipe.arrays import Floats, Ints
from graphpipe.compiled import compiled
from graphpipe.features.neighbors import neighbor_sum
from graphpipe.graphs.batch import GraphBatch

DAMPING = 0.85
TOLERANCE = 1e-10


def pagerank(batch: GraphBatch) -> Floats:
    return _pagerank(batch.node_offsets, batch.slot_offsets, batch.neighbors)


@compiled
def _pagerank(node_offsets: Ints, slot_offsets: Ints, neighbors: Ints) -> Floats:
    count = len(slot_offsets) - 1
    ranks, direction = np.empty(count), np.empty(count)
    degrees = np.maximum(np.diff(slot_offsets), 1).astype(np.float64)
    residual, product = np.empty(count), np.empty(count)
    for graph in range(len(node_offsets) - 1):
        nodes = range(np.uint64(node_offsets[graph]), np.uint64(node_offsets[graph + 1]))
        fit = 0.0
        for node in nodes:
            ranks[node], residual[node] = 0.0, 1 - DAMPING
            direction[node] = residual[node] / degrees[node]
            fit += residual[node] * direction[node]
        # The sum of the errors is at most that of the residuals over 0.15, and the sum of the
        # ranks at least 0.15 a node.
        misfit = float(len(nodes))
        while misfit > TOLERANCE * (1 - DAMPING) ** 2 * len(nodes):
            curvature = 0.0
            for node in nodes:
                inflow = neighbor_sum(direction, slot_offsets, neighbors, node)
                product[node] = degrees[node] * direction[node] - DAMPING * inflow
                curvature += product[node] * direction[node]
            step, previous_fit = fit / curvature, fit
            fit = misfit = 0.0
            for node in nodes:
                ranks[node] += step * direction[node] * degrees[node]
                residual[node] -= step * product[node]
                fit += residual[node] ** 2 / degrees[node]
                misfit += abs(residual[node])
            for node in nodes:
                direction[node] = (
                    residual[node] / degrees[node] + fit / previous_fit * direction[node]
                )
        own = ranks[node_offsets[graph] : node_offsets[graph + 1]]
        own /= own.sum()
    return ranks
