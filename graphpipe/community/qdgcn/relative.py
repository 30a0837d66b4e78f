"""Inputs that compare each node with the query, and so mean the same in any community."""

from typing import NamedTuple, Self

import numpy as np
import torch
from scipy.sparse import csr_array, eye_array
from torch import Tensor
from torch.nn.functional import normalize

from graphpipe.arrays import Floats
from graphpipe.community.graph import CommunityGraph
from graphpipe.community.ppr import diffuse
from graphpipe.community.qdgcn.inputs import scale_rows
from graphpipe.community.qdgcn.sparse import Sparse
from graphpipe.community.region import Region

CHANNELS = 15
DAMPINGS = (0.5, 0.85, 0.98)
TOPICS = 32
VIEWS = ((0, 32), (2, 32), (2, 8), (8, 8))
"""Hops of smoothing and number of topics, for each way to compare keywords."""
SHORTEST = 1e-4
"""A vector shorter than this is rounding error, and is not scaled up to a direction."""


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

    def __init__(self, region: Region, topics: Topics, like: Tensor) -> None:
        weighted, smoother = (
            _weighted(region.keywords, topics.rarities),
            _smoother(region.adjacency),
        )
        self.weighted, self.smoother = Sparse(weighted, like), Sparse(smoother, like)
        self.adjacency, self.spread = Sparse(region.adjacency, like), Sparse(region.spread, like)
        self.degrees = torch.from_numpy(region.degrees[:, None]).to(like)
        self.views: list[Floats] = []
        smoothed, done = weighted @ topics.basis, 0
        for hops, count in VIEWS:
            for _ in range(hops - done):
                smoothed = smoother @ smoothed
            done = hops
            self.views.append(_directions(smoothed[:, :count]))
        self.embeddings = [torch.from_numpy(view).to(like) for view in self.views]

    def inputs(self, indicators: Tensor) -> list[Tensor]:
        """Tensors of nodes by queries."""
        averaging = indicators / indicators.sum(dim=0)
        roots = self.degrees.clamp(min=1).sqrt()
        walks = diffuse(self.spread.times, averaging / roots, DAMPINGS, tolerance=1e-4)
        walks = [walk.clamp(min=0) / roots for walk in walks]
        at_query = [(walk * averaging).sum(dim=0) for walk in walks]
        around = self.smoother.T @ averaging
        log_degrees = self.degrees.log1p()
        structure = [
            # PageRank over degree, against that of an endless walk and against the query's own
            *((self.degrees.sum() * walk).log1p() / 4 for walk in walks),
            *((100 * walks[i] / at_query[i]).log1p() / 4 for i in (1, 2)),
            # the cosine of the neighbourhoods, and the share of the query that is adjacent
            self.smoother @ normalize(around, dim=0) * (self.degrees + 1).sqrt(),
            self.adjacency @ averaging,
            (log_degrees - (log_degrees * averaging).sum(dim=0)) / 2,
            averaging.amax(dim=0).expand_as(averaging),
        ]
        visited = walks[1] * self.degrees + 1e-3 * averaging
        spaces: list[Sparse | Tensor] = [self.weighted, *self.embeddings]
        compared = [(vectors, averaging) for vectors in spaces]
        compared.append((self.embeddings[2], visited))
        return structure + [
            vectors @ normalize(vectors.T @ weights, dim=0, eps=SHORTEST)
            for vectors, weights in compared
        ]

    def layouts(self, random: np.random.Generator) -> list[Floats]:
        """Points for the nodes, close where they could share a community."""
        if self.weighted.matrix.nnz:
            return self.views[-2:]
        noise = random.standard_normal((len(self.degrees), TOPICS))
        for _ in range(16):
            noise = self.smoother.matrix @ noise
        return [_directions(noise)]


def _weighted(keywords: csr_array, rarities: Floats) -> csr_array:
    """TF-IDF rows of unit length."""
    values = rarities[keywords.indices]
    weighted = csr_array((values, keywords.indices, keywords.indptr), shape=keywords.shape)
    return scale_rows(weighted, 1 / np.sqrt(np.maximum(keywords @ rarities**2, 1e-12)))


def _smoother(adjacency: csr_array) -> csr_array:
    """Takes the mean over each node and its neighbours."""
    closed = csr_array(adjacency + eye_array(adjacency.shape[0], dtype=np.float32, format="csr"))
    return scale_rows(closed, 1 / np.diff(closed.indptr))


def _directions(points: Floats) -> Floats:
    """From the points' mean to each, at unit length."""
    centred: Floats = points - points.mean(axis=0)
    lengths: Floats = np.linalg.norm(centred, axis=1, keepdims=True)
    return centred / np.maximum(lengths, SHORTEST)
