"""Personalised PageRank over degree, and the search that cuts its ranking."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from pydantic import Field

from graphpipe.arrays import Floats, Ints, offsets_of
from graphpipe.community.graph import CommunityGraph
from graphpipe.community.queries import Answer, Query, Searcher, in_batches
from graphpipe.community.region import Region, Regions, Scope

QUERIES_AT_ONCE = 32


class PPR(Scope):
    """The nodes of highest personalised PageRank over degree, the query's own first."""

    damping: float = Field(default=0.85, gt=0, le=0.999)
    size: int | None = Field(default=None, ge=1)
    """Keep this many nodes at most."""
    threshold: float | None = Field(default=None, gt=0)
    """Keep the nodes with this score or more. With neither cut, the least conductance decides."""

    def searcher(self, graph: CommunityGraph) -> Searcher:
        regions = Regions(graph, self)

        def search(queries: Sequence[Query]) -> Iterator[Answer]:
            for region, query, scores in rank(regions, queries, self.damping):
                order = best_first(region, query, scores)
                seeds, others = np.split(order, [len(query.nodes)])
                if self.threshold is not None:
                    others = others[scores[others] >= self.threshold]
                size = self.size
                if size is None and self.threshold is None:
                    size = _sweep(region, order, len(seeds))
                kept = np.concatenate([seeds, others])[: size and max(size, len(seeds))]
                yield Answer(region.nodes[kept], scores[kept])

        return search


def rank(
    regions: Regions, queries: Sequence[Query], damping: float
) -> Iterator[tuple[Region, Query, Floats]]:
    """For each query, PageRank over degree at the nodes of its region."""
    for batch in in_batches(queries, QUERIES_AT_ONCE):
        for region, run in regions.group(batch):
            (scores,) = pagerank_over_degree(region, region.indicators(run), [damping])
            for query, column in zip(run, scores.T, strict=True):
                yield region, query, column


def best_first(region: Region, query: Query, scores: Floats) -> Ints:
    """The region's nodes that the walk reaches: the query's, then by score, then by id."""
    # Single precision, so that rounding does not break the ties between symmetric nodes.
    keys = scores.astype(np.float32)
    keys[np.searchsorted(region.nodes, query.nodes)] = np.inf
    return np.argsort(-keys, kind="stable")[: np.count_nonzero(keys)]


def pagerank_over_degree(
    region: Region, indicators: Floats, dampings: Sequence[float], tolerance: float = 1e-10
) -> Floats:
    """Dampings by nodes by queries: p / degree, where p = (1 - a) q + a A D^-1 p.

    That is D^-1/2 (1 - a) (I - a S)^-1 D^-1/2 q. The inverse has the Chebyshev series
    (T0 + 2 r T1 + 2 r^2 T2 + ...) / sqrt(1 - a^2) with r = (1 - sqrt(1 - a^2)) / a, so all
    dampings share one recurrence, and 0.99 takes a fourteenth of the steps of power iteration.
    """
    damping = np.array(dampings)
    root = np.sqrt(1 - damping**2)
    ratios = (1 - root) / damping
    lengths = np.ceil(np.log(tolerance) / np.log(ratios)).astype(np.int64)
    start = indicators / indicators.sum(axis=0) / region.root_degrees[:, None]
    sums: Floats = np.stack([start] * len(dampings))
    for step, term in enumerate(islice(_chebyshev_terms(region, start), lengths.max()), start=1):
        for which in np.flatnonzero(step <= lengths):
            sums[which] += 2 * ratios[which] ** step * term
    sums *= ((1 - damping) / root)[:, None, None] / region.root_degrees[:, None]
    return np.maximum(sums, 0)


def _chebyshev_terms(region: Region, start: Floats) -> Iterator[Floats]:
    """T1(S) start, T2(S) start, and so on."""
    doubled = 2 * region.spread
    before, term = start, region.spread @ start
    while True:
        yield term
        before, term = term, doubled @ term - before


def _sweep(region: Region, order: Ints, least: int) -> int:
    """The length of the prefix of least conductance, among those within half the graph's volume."""
    among = region.adjacency[order][:, order].tocoo()
    edges_back = np.bincount(among.row[among.col < among.row], minlength=len(order))
    volumes = offsets_of(region.degrees[order])
    conductances = (volumes - 2 * offsets_of(edges_back)) / np.maximum(volumes, 1)
    conductances[2 * volumes > len(region.graph.neighbors)] = np.inf
    return least + int(np.argmin(conductances[least:]))
