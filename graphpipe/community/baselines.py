"""What a model has to beat: every node, a lookup table, and PageRank, tuned and not."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from graphpipe.community.graph import CommunityGraph
from graphpipe.community.known import Known
from graphpipe.community.ppr import PPR, best_first, rank
from graphpipe.community.queries import Answer, Example, Query, Searcher
from graphpipe.community.region import Regions, Scope
from graphpipe.community.scoring import best_cut, count_at_cuts
from graphpipe.community.splits import Split

DAMPINGS = (0.85, 0.95, 0.99)
SCORE_CUTS = np.geomspace(1e-10, 1, 1001)


def baselines(graph: CommunityGraph, split: Split, scope: Scope) -> dict[str, Searcher]:
    everything = Answer.of(np.arange(graph.node_count))
    return {
        "every_node": lambda queries: (everything for _ in queries),
        "lookup": lookup(Known.of(split.train, graph.node_count)),
        "ppr": tuned_ppr(graph, split.validation, scope).searcher(graph),
        "ppr_sweep": PPR(**_bounds(scope)).searcher(graph),
    }


def lookup(known: Known) -> Searcher:
    """Answers with the training community that holds most of the query, the commonest first."""

    def search(queries: Sequence[Query]) -> Iterator[Answer]:
        for query in queries:
            held = known.holding(query.nodes)
            yield Answer.of(known.communities[held.argmax()] if held.any() else query.nodes)

    return search


def tuned_ppr(graph: CommunityGraph, examples: Sequence[Example], scope: Scope) -> PPR:
    """The damping and the cut, at a size or at a score, with the best pooled F1."""
    regions = Regions(graph, scope)
    bounds = _bounds(scope)
    # Places count down from -1, so that here too a higher value is a better node.
    place_cuts = np.arange(-scope.region_size(graph), 0.0)
    trials: list[tuple[float, PPR]] = []
    for damping in DAMPINGS:
        by_place, by_score = (np.zeros((3, len(c)), np.int64) for c in (place_cuts, SCORE_CUTS))
        ranked = rank(regions, [example.query for example in examples], damping)
        for example, (region, query, scores) in zip(examples, ranked, strict=True):
            order = best_first(region, query, scores)
            nodes, ordered = region.nodes[order], scores[order]
            ordered[: len(query.nodes)] = np.inf
            places = -np.arange(1.0, len(order) + 1)
            by_place += count_at_cuts([Answer(nodes, places)], [example], place_cuts)
            by_score += count_at_cuts([Answer(nodes, ordered)], [example], SCORE_CUTS)
        f1, place = best_cut(by_place, place_cuts)
        trials.append((f1, PPR(damping=damping, size=round(-place), **bounds)))
        f1, score = best_cut(by_score, SCORE_CUTS)
        trials.append((f1, PPR(damping=damping, threshold=score, **bounds)))
    return max(trials, key=lambda trial: trial[0])[1]


def _bounds(scope: Scope) -> dict[str, Any]:
    """The scope's own keys, without those of a model's config that extends it."""
    return scope.model_dump(include=set(Scope.model_fields))
