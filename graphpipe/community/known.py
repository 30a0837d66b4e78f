"""The communities of the training queries, as a table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, cast

import numpy as np
from scipy.sparse import csc_array, csr_array

from graphpipe.arrays import Ints, offsets_of, take_runs
from graphpipe.community.queries import Example


@dataclass(frozen=True, eq=False)
class Known:
    """Distinct communities, the most asked about first."""

    node_count: int
    sizes: Ints
    members: Ints
    """Each community's nodes, end to end."""
    uses: Ints
    """How many training queries each one answers."""

    @classmethod
    def of(cls, examples: Sequence[Example], node_count: int) -> Self:
        keys, uses = zip(*Counter(e.members.tobytes() for e in examples).most_common(), strict=True)
        communities = [np.frombuffer(key, np.int64) for key in keys]
        sizes = np.array([len(members) for members in communities])
        return cls(node_count, sizes, np.concatenate(communities), np.array(uses))

    @cached_property
    def communities(self) -> list[Ints]:
        return np.split(self.members, np.cumsum(self.sizes[:-1]))

    @cached_property
    def membership(self) -> csr_array:
        """Nodes by communities."""
        columns = (np.ones(len(self.members)), self.members, offsets_of(self.sizes))
        return csc_array(columns, shape=(self.node_count, len(self.sizes))).tocsr()

    def holding(self, nodes: Ints) -> Ints:
        """How many of these nodes each community holds."""
        _, entries = take_runs(cast(Ints, self.membership.indptr), nodes)
        return np.bincount(self.membership.indices[entries], minlength=len(self.sizes))

    def position(self, members: Ints) -> int | None:
        """Which community has exactly these members, if any."""
        equal = (self.holding(members) == self.sizes) & (self.sizes == len(members))
        return int(equal.argmax()) if equal.any() else None
