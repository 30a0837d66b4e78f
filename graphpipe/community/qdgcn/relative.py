"""Inputs that compare each node with the query, and so mean the same in any community."""

import math
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, eye_array

from graphpipe.arrays import Floats
from graphpipe.community.graph import CommunityGraph
from graphpipe.community.ppr import pagerank_over_degree
from graphpipe.community.qdgcn.inputs import scale_rows
from graphpipe.community.region import Region

CHANNELS = 15
DAMPINGS = (0.5, 0.85, 0.98)
TOPICS = 32
VIEWS = ((0, 32), (2, 32), (2, 8), (8, 8))
"""Hops of smoothing and number of topics, for each way to compare keywords."""


class Topics(NamedTuple):
    """The directions in which the keywords of neighbourhoods differ most."""

    rarities: Floats
    basis: Floats
    """Keywords by topics, orthonormal, strongest first."""

    @classmethod
    def fit(cls, graph: CommunityGraph) -> Self:
        """Principal components of twice-smoothed TF-IDF, by subspace iteration."""
        holders = np.bincount(graph.keywords.indices, minlength=len(graph.keyword_names))
        rarities = np.log(1 + graph.node_count / np.maximum(holders, 1))
        weighted = _weighted(graph.keywords, rarities).astype(np.float32)
        smoother = _smoother(graph.adjacency).astype(np.float32)
        basis = np.random.default_rng(0).standard_normal((len(holders), TOPICS), dtype=np.float32)
        for _ in range(6 if len(holders) else 0):
            smoothed = smoother @ (smoother @ (weighted @ basis))
            smoothed -= smoothed.mean(axis=0)
            pulled = weighted.T @ (smoother.T @ (smoother.T @ smoothed))
            basis = np.linalg.svd(pulled, full_matrices=False).U
        return cls(rarities, basis.astype(np.float64))


class Comparer:
    """Holds what the comparisons in one region share."""

    def __init__(self, region: Region, topics: Topics) -> None:
        self.region = region
        self.weighted = _weighted(region.keywords, topics.rarities)
        self.smoother = _smoother(region.adjacency)
        self.embeddings = []
        smoothed, done = self.weighted @ topics.basis, 0
        for hops, count in VIEWS:
            for _ in range(hops - done):
                smoothed = self.smoother @ smoothed
            done = hops
            self.embeddings.append(_unit_rows((smoothed - smoothed.mean(axis=0))[:, :count]))

    def inputs(self, indicators: Floats) -> list[Floats]:
        """Arrays of nodes by queries."""
        region, sizes = self.region, indicators.sum(axis=0)
        averaging = indicators / sizes
        walks = pagerank_over_degree(region, indicators, DAMPINGS, tolerance=1e-4)
        volume = region.degrees.sum()
        channels = [np.log1p(volume * walk) / 4 for walk in walks]
        channels += [_standing(walk) for walk in walks[1:]]

        roots = np.sqrt(region.degrees + 1.0)[:, None]
        around = self.smoother.T @ averaging
        overlap = self.smoother @ around * roots / np.linalg.norm(around, axis=0)
        log_degrees = 2 * np.log(roots)
        channels += [
            overlap,
            region.adjacency @ averaging,
            (log_degrees - (log_degrees * averaging).sum(axis=0)) / 2,
            np.broadcast_to(1 / sizes, indicators.shape),
        ]

        channels.append(self.weighted @ _unit_rows((self.weighted.T @ averaging).T).T)
        nearby = walks[1] * region.degrees[:, None] + 1e-3 * averaging
        for embedding in self.embeddings:
            channels.append(embedding @ _unit_rows(averaging.T @ embedding).T)
        channels.append(self.embeddings[2] @ _unit_rows(nearby.T @ self.embeddings[2]).T)
        return channels

    def layouts(self, random: np.random.Generator) -> list[Floats]:
        """Points for the nodes, close where they could share a community."""
        if self.weighted.nnz:
            return self.embeddings[-2:]
        noise = random.standard_normal((len(self.region), TOPICS))
        for _ in range(16):
            noise = self.smoother @ noise
        return [_unit_rows(noise - noise.mean(axis=0))]


def _standing(scores: Floats) -> Floats:
    """1 for the best node of each column, falling with the logarithm of its rank to 0."""
    columns = np.ascontiguousarray(scores.T, dtype=np.float32)
    ranks = [len(column) - np.searchsorted(np.sort(column), column) for column in columns]
    return 1 - np.log(np.array(ranks, dtype=np.float64).T) / math.log(len(scores) + 1)


def _weighted(keywords: csr_array, rarities: Floats) -> csr_array:
    """TF-IDF rows of unit length."""
    values = rarities[keywords.indices]
    weighted = csr_array((values, keywords.indices, keywords.indptr), shape=keywords.shape)
    return scale_rows(weighted, 1 / np.sqrt(np.maximum(keywords @ rarities**2, 1e-12)))


def _smoother(adjacency: csr_array) -> csr_array:
    """Takes the mean over each node and its neighbours."""
    closed = csr_array(adjacency + eye_array(adjacency.shape[0], dtype=np.float32, format="csr"))
    return scale_rows(closed, 1 / np.diff(closed.indptr))


def _unit_rows(rows: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.maximum(lengths, 1e-6)
