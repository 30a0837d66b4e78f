"""From queries to the tensors that the network takes."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import block_diag, csr_array, hstack, vstack
from torch import Tensor

from graphpipe.arrays import Bools, Ints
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
    """The part of a batch that belongs to some queries of one region."""

    region: Region
    inputs: Tensor
    """Nodes by queries by channels."""
    attributes: list[Ints]


class Batcher:
    """On a whole graph, a batch's queries are columns over the same nodes. Among candidates, they
    are one column over the disjoint union of their regions. The network cannot tell the two apart.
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
        return None if whole is None else self._frame([whole], inputs.shares(whole.keywords))

    def prepare(self, queries: Sequence[Query], shown: Bools | None = None) -> Iterator[Prepared]:
        """`shown` says which known communities the queries may use; by default, all."""
        topics, known = self.fitted
        for region, run in self.regions.group(queries):
            channels = inputs.published_inputs(region, run)
            indicators = channels[0]
            if topics is not None:
                comparer = self.whole_comparer or relative.Comparer(region, topics)
                channels += comparer.inputs(indicators)
            if known is not None:
                usable = np.ones(len(known.sizes), np.bool_) if shown is None else shown
                channels += memory.memory_inputs(region, known, indicators, usable[:, None])
            stacked = self._tensor(np.stack(channels)).permute(1, 2, 0).contiguous()
            yield Prepared(region, stacked, [query.attributes for query in run])

    def join(self, parts: Sequence[Prepared]) -> Batch:
        """One batch, whose logits, transposed and flattened, are each query's in turn."""
        if self.whole_frame is not None:
            asked = [attributes for part in parts for attributes in part.attributes]
            wanted = np.zeros((len(self.graph.keyword_names), len(asked), 1), np.float32)
            for column, attributes in enumerate(asked):
                wanted[attributes, column] = 1
            joined = torch.cat([part.inputs for part in parts], dim=1)
            return Batch(self.whole_frame, joined, self._tensor(wanted))

        # Each region gets its own copy of the keywords that occur in it.
        blocks, marks = [], []
        for part in parts:
            occurring = np.unique(part.region.keywords.indices)
            blocks.append(inputs.shares(part.region.keywords)[:, occurring])
            marks.append(np.isin(occurring, part.attributes[0]))
        frame = self._frame([part.region for part in parts], block_diag(blocks, format="csr"))
        joined = torch.cat([part.inputs for part in parts])
        return Batch(frame, joined, self._tensor(np.concatenate(marks)[:, None, None]))

    @cached_property
    def whole_comparer(self) -> relative.Comparer | None:
        whole, topics = self.regions.whole, self.fitted.topics
        return None if whole is None or topics is None else relative.Comparer(whole, topics)

    def _frame(self, regions: Sequence[Region], keywords: csr_array) -> Frame:
        spread = block_diag([region.spread for region in regions], format="csr")
        features = keywords
        if "graph" in self.widths:
            rows = [[inputs.shares(r.keywords), csr_array(self.numbers[r.nodes])] for r in regions]
            features = vstack([hstack(row) for row in rows], format="csr")
        return Frame(*(Sparse(matrix, self.like) for matrix in (spread, keywords, features)))

    def _tensor(self, values: NDArray[Any]) -> Tensor:
        return torch.from_numpy(values).to(self.like)
