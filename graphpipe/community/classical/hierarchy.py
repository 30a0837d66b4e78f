"""Nested families of node sets: each set at level k lies within one at level k - 1."""

from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from graphpipe.arrays import Ints
from graphpipe.community.classical.method import NO_ANSWER, last_with_answer, levels_to_try
from graphpipe.community.classical.subgraph import Subgraph, label_components

NO_SET = -1
LEVELS_KEPT = 64


class Hierarchy:
    """The sets of a level are worked out when a query first needs them."""

    def __init__(self, lowest: int, ceilings: Ints, labels_at: Callable[[int], Ints]) -> None:
        """No node is in a set above its ceiling. `labels_at(k)` gives each one's set or NO_SET."""
        self.lowest, self.ceilings = lowest, ceilings
        self.labels_at = lru_cache(LEVELS_KEPT)(labels_at)

    @classmethod
    def of_components(
        cls, graph: Subgraph, lowest: int, node_levels: Ints, slot_levels: Ints
    ) -> "Hierarchy":
        """The components that are left when nodes and edges below level k are taken away."""
        owners = graph.owners
        one_way = np.where(owners < graph.neighbors, slot_levels, lowest - 1)

        def labels_at(k: int) -> Ints:
            labels = label_components(len(node_levels), owners, graph.neighbors, one_way >= k)
            return np.where(node_levels >= k, labels, NO_SET)

        return cls(lowest, node_levels, labels_at)

    def members_at(self, query: Ints, k: int) -> Ints:
        """The set at level k that holds the whole query."""
        labels = self.labels_at(k)
        label, *others = set(labels[query].tolist())
        return NO_ANSWER if others or label == NO_SET else (labels == label).nonzero()[0]

    def members(self, query: Ints, k: int | None) -> Ints:
        """Likewise, but without `k` at the highest level that has one."""
        if k is not None:
            return self.members_at(query, k) if self.ceilings[query[0]] >= k else NO_ANSWER
        levels = levels_to_try(k, self.lowest, self.ceilings[query])
        return last_with_answer(levels, partial(self.members_at, query))

    def level(self, query: Ints, k: int | None) -> int | None:
        """The level at which `members` finds its answer."""
        levels = levels_to_try(k, self.lowest, self.ceilings[query])
        found = bisect_left(levels, True, key=lambda k: not len(self.members_at(query, k)))
        return levels[found - 1] if found else None
