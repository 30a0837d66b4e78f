"""`heom` against a loop over SciPy: python -m benchmarks.heom [COLLECTION ...]"""

import sys
from itertools import pairwise

import numpy as np
import pyarrow as pa
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

import graphpipe
from benchmarks.datasets import graphs_of
from benchmarks.timing import Row, median_seconds, print_rows

SAMPLE_NODES = 20_000  # which the peer gets through in about ten seconds
TARGETS = {"NCI1": 30, "MUTAG": 30, "Letter-high": 25, "AIDS": 3, "ENZYMES": 3, "PROTEINS": 3}


def plain_columns(attributes):
    """The peer's input: numbers as they are, and symbols as codes in the order of their text."""
    numbers, symbols = [], []
    for column in attributes.select().values():
        if column.type == pa.float64():
            numbers.append(np.asarray(column))
        else:
            symbols.append(np.unique(np.asarray(column), return_inverse=True)[1])
    return numbers, symbols


def euclidean_rows(numbers, symbols):
    """Coordinates in which the Euclidean distance is HEOM, so that one `cdist` call gives it."""
    scaled = [column[:, None] / (np.ptp(column) or 1) for column in numbers]
    return np.hstack(scaled + [np.eye(codes.max() + 1)[codes] / np.sqrt(2) for codes in symbols])


def loop(signatures, costs_of):
    distances = np.zeros((len(signatures), len(signatures)))
    for i, left in enumerate(signatures):
        for j, right in enumerate(signatures[:i]):
            costs = costs_of(left, right)
            n, m = sorted(costs.shape)
            matched = costs[linear_sum_assignment(costs)].sum() / n if n else 0
            distances[i, j] = distances[j, i] = matched + m - n
    return distances


def node_peer(graphs):
    numbers, symbols = plain_columns(graphs.node_attributes)

    def run():
        rows = euclidean_rows([*numbers, graphs.degrees], symbols)
        return loop([rows[a:b] for a, b in pairwise(graphs.node_offsets)], cdist)

    return run


def edge_label_peer(graphs):
    """For one symbolic attribute on the nodes and one on the edges."""
    _, [labels] = plain_columns(graphs.node_attributes)
    _, [edge_labels] = plain_columns(graphs.edge_attributes)

    def costs_of(left, right):
        differences = left[:, None] - right
        return np.sqrt(differences[..., 0] ** 2 + (differences[..., 1:] != 0).sum(axis=2))

    def run():
        degrees = graphs.degrees
        slots = np.full((len(degrees), degrees.max()), -1)
        slots[np.arange(degrees.max()) < degrees[:, None]] = edge_labels
        rows = np.column_stack([degrees / np.ptp(degrees), labels, -np.sort(-slots)])
        return loop([rows[a:b] for a, b in pairwise(graphs.node_offsets)], costs_of)

    return run


def compare(work, name, make_peer, peer_name, target, **options):
    graphs = graphs_of(name)
    order = np.random.default_rng(0).permutation(len(graphs))
    graphs = graphs[order[graphs.sizes[order].cumsum() <= SAMPLE_NODES]]
    peer = make_peer(graphs)

    def ours():
        return graphpipe.pairwise_distances(graphs, n_jobs=1, **options)

    np.testing.assert_allclose(ours(), peer(), rtol=0, atol=1e-9)
    return Row(f"{work} ({len(graphs):,} graphs)", peer_name, *median_seconds(ours, peer), target)


def rows(names=()):
    for name in names or TARGETS:
        work, peer = f"`heom`, {name}", "SciPy loop"
        yield compare(work, name, node_peer, peer, TARGETS.get(name), edge_attributes=[])
    if not names:
        work = "`heom`, MUTAG with edge labels"
        yield compare(work, "MUTAG", edge_label_peer, "SciPy loop, NumPy costs", 20)


if __name__ == "__main__":
    print_rows(rows(sys.argv[1:]))
