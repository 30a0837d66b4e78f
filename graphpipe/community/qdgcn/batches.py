"""From queries to the tensors that the network takes."""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import block_diag, csr_array, hstack, vstack
from torch import Tensor

from graphpipe.community.config import Encoder, ModelConfig
from graphpipe.community.graph import CommunityGraph
from graphpipe.community.known import Known
from graphpipe.community.qdgcn import inputs, memory, relative
from graphpipe.community.qdgcn.network import Batch, Frame
from graphpipe.community.qdgcn.sparse import Sparse
from graphpipe.community.queries import Query
from graphpipe.community.region import Region, Regions
from graphpipe.errors import ConfigError


class Fitted(NamedTuple):
    """What the inputs need from training, besides the network's weights."""

    topics: relative.Topics | None = None
    known: Known | None = None


class Prepared(NamedTuple):
    """The part of a batch that belongs to one query."""

    region: Region
    query: Query
    inputs: Tensor
    wanted: Tensor


class Batcher:
    """On a whole graph, a batch's queries are stacked over the same nodes. Among candidates, they
    act as one query on the disjoint union of their regions. The network cannot tell the two apart.
    """

    def __init__(
        self, graph: CommunityGraph, config: ModelConfig, fitted: Fitted, like: Tensor
    ) -> None:
        """`like` has the device and the type that tensors are to have."""
        self.graph, self.config, self.fitted, self.like = graph, config, fitted, like
        self.regions = Regions(graph, config)
        numbers = inputs.numeric_columns(graph).values() if "graph" in config.encoders else ()
        self.numbers = np.array(list(numbers)).reshape(len(numbers), graph.node_count).T

    @cached_property
    def widths(self) -> dict[Encoder, int]:
        """The input channels of the encoders that are on and have something to read."""
        keywords = len(self.graph.keyword_names)
        added = relative.CHANNELS * self.config.relative + memory.CHANNELS * self.config.memory
        available: dict[Encoder, int] = {
            "graph": keywords + self.numbers.shape[1],
            "structure": inputs.CHANNELS + added,
            "attribute": min(keywords, 1),
        }
        widths = {n: width for n, width in available.items() if width and n in self.config.encoders}
        if widths.keys() <= {"graph"}:
            raise ConfigError(
                'No encoder would see the query. Add "structure" to model.encoders, '
                'or "attribute" if the nodes have keywords.'
            )
        return widths

    @cached_property
    def whole_frame(self) -> Frame | None:
        whole = self.regions.whole
        return None if whole is None else self._frame([whole])

    def prepare(
        self, queries: Sequence[Query], hidden: Sequence[int | None] = ()
    ) -> list[Prepared]:
        """`hidden` can name, for each query, a known community that it may not use."""
        topics, known = self.fitted
        prepared: list[Prepared] = []
        for region, run in self.regions.group(queries):
            proximity = self._tensor(inputs.proximities(region, run)).T.contiguous()
            indicators = (proximity == 1).to(proximity)
            channels = [indicators, proximity]
            if topics is not None:
                comparer = self.whole_comparer or relative.Comparer(region, topics, self.like)
                channels += comparer.inputs(indicators)
            if known is not None:
                withheld = hidden[len(prepared) :][: len(run)]
                channels += memory.memory_inputs(region, known, run, withheld, self.like)
            stacked = torch.stack(channels).permute(2, 1, 0).contiguous()
            prepared += map(Prepared, repeat(region), run, stacked, self._wanted(region, run))
        return prepared

    def join(self, parts: Sequence[Prepared]) -> Batch:
        """One batch, whose logits, flattened, are each query's in turn."""
        regions, _, located, wanted = zip(*parts, strict=True)
        if self.whole_frame is not None:
            return Batch(self.whole_frame, torch.stack(located), torch.stack(wanted))
        return Batch(self._frame(regions), torch.cat(located)[None], torch.cat(wanted)[None])

    @cached_property
    def whole_comparer(self) -> relative.Comparer | None:
        whole, topics = self.regions.whole, self.fitted.topics
        if whole is None or topics is None:
            return None
        return relative.Comparer(whole, topics, self.like)

    def _wanted(self, region: Region, queries: Sequence[Query]) -> Tensor:
        """Queries by the region's keywords by 1."""
        if "attribute" not in self.widths:
            return self.like.new_zeros((len(queries), 0, 1))
        marks = np.zeros((len(queries), len(self.graph.keyword_names), 1), np.bool_)
        for row, query in zip(marks, queries, strict=True):
            row[query.attributes] = True
        return self._tensor(marks[:, region.occurring_keywords])

    def _frame(self, regions: Sequence[Region]) -> Frame:
        """Each region has its own copy of the keywords that occur in it."""
        spread = block_diag([region.spread for region in regions], format="csr")
        keywords = features = csr_array((spread.shape[0], 0))
        if "attribute" in self.widths:
            blocks = [inputs.shares(r.keywords)[:, r.occurring_keywords] for r in regions]
            keywords = block_diag(blocks, format="csr")
        if "graph" in self.widths:
            rows = [[inputs.shares(r.keywords), csr_array(self.numbers[r.nodes])] for r in regions]
            features = vstack([hstack(row) for row in rows], format="csr")
        return Frame(*(Sparse(matrix, self.like) for matrix in (spread, keywords, features)))

    def _tensor(self, values: NDArray[Any]) -> Tensor:
        return torch.from_numpy(values).to(self.like.device).to(self.like)
