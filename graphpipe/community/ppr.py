"""Personalised PageRank over degree, and the search that cuts its ranking."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from pydantic import Field

from graphpipe.arrays import Floats, Ints, offsets_of
from graphpipe.community.graph import CommunityGraph
from graphpipe.community.queries import Answer, Query, Searcher, in_batches
from graphpipe.community.region import Region, Regions, Scope

QUERIES_AT_ONCE = 32
TOLERANCE = 1e-10

Columns = TypeVar("Columns", bound=Any)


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
    """For each query, p / degree over its region, where p = (1 - a) q + a A D^-1 p."""
    for batch in in_batches(queries, QUERIES_AT_ONCE):
        for region, run in regions.group(batch):
            indicators, roots = region.indicators(run), region.root_degrees[:, None]
            start = indicators / indicators.sum(axis=0) / roots
            (diffused,) = diffuse(region.spread.dot, start, [damping], TOLERANCE)
            scores = np.maximum(diffused, 0) / roots
            for query, column in zip(run, scores.T, strict=True):
                yield region, query, column


def best_first(region: Region, query: Query, scores: Floats) -> Ints:
    """The region's nodes that the walk reaches: the query's, then by score, then by id."""
    # Single precision, so that rounding does not break the ties between symmetric nodes.
    keys = scores.astype(np.float32)
    keys[region.places(query)] = np.inf
    return np.argsort(-keys, kind="stable")[: np.count_nonzero(keys)]


def diffuse(
    spread: Callable[[Columns], Columns],
    start: Columns,
    dampings: Sequence[float],
    tolerance: float,
) -> list[Columns]:
    """(1 - a) (I - a S)^-1 start for each damping a, on arrays or tensors; `spread` applies S.

    The inverse has the Chebyshev series (T0 + 2 r T1 + 2 r^2 T2 + ...) / sqrt(1 - a^2) with
    r = (1 - sqrt(1 - a^2)) / a. So all dampings share one recurrence, and 0.99 takes a fourteenth
    of the steps of power iteration.
    """
    roots = [math.sqrt(1 - damping**2) for damping in dampings]
    ratios = [damping / (1 + root) for damping, root in zip(dampings, roots, strict=True)]
    sums = [start / 2 for _ in dampings]
    before, term = start, spread(start)
    for step in range(1, math.ceil(math.log(tolerance, max(ratios))) + 1):
        for which, ratio in enumerate(ratios):
            if ratio ** (step - 1) > tolerance:
                sums[which] += ratio**step * term
        before, term = term, spread(term) * 2 - before
    return [
        2 * (1 - a) / root * total for a, root, total in zip(dampings, roots, sums, strict=True)
    ]


def _sweep(region: Region, order: Ints, least: int) -> int:
    """The length of the prefix of least conductance, among those within half the graph's volume."""
    among = region.adjacency[order][:, order].tocoo()
    edges_back = np.bincount(among.row[among.col < among.row], minlength=len(order))
    volumes = offsets_of(region.degrees[order])
    conductances = (volumes - 2 * offsets_of(edges_back)) / np.maximum(volumes, 1)
    conductances[2 * volumes > len(region.graph.neighbors)] = np.inf
    return least + int(np.argmin(conductances[least:]))
