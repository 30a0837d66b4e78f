"""One batch from several that were cut from the same collection."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from graphpipe.arrays import offsets_of
from graphpipe.errors import InputError
from graphpipe.graphs.attributes import Attributes
from graphpipe.graphs.batch import GraphBatch
from graphpipe.graphs.repeats import Merged


def join_batches(batches: Sequence[GraphBatch]) -> GraphBatch:
    """The graphs of one or more batches, in order."""
    first_nodes = offsets_of(np.array([len(batch.node_ids) for batch in batches]))[:-1]
    neighbors = [b.neighbors + first for b, first in zip(batches, first_nodes, strict=True)]
    ids = _joined([{"graph": batch.graph_ids, "node": batch.node_ids} for batch in batches])
    one_way = _joined([{n: m.one_way for n, m in batch.merged.items()} for batch in batches])
    both_ways = _joined([{n: m.both_ways for n, m in batch.merged.items()} for batch in batches])
    return GraphBatch(
        graph_ids=ids["graph"],
        node_ids=ids["node"],
        node_offsets=offsets_of(np.concatenate([batch.sizes for batch in batches])),
        slot_offsets=offsets_of(np.concatenate([batch.degrees for batch in batches])),
        neighbors=np.concatenate(neighbors),
        given=np.concatenate([batch.given for batch in batches]),
        repeated=np.concatenate([batch.repeated for batch in batches]),
        merged={name: Merged(one_way[name], both_ways[name]) for name in one_way},
        node_attributes=_joined_attributes([batch.node_attributes for batch in batches]),
        edge_attributes=_joined_attributes([batch.edge_attributes for batch in batches]),
        graph_extras=_joined([batch.graph_extras for batch in batches]),
        node_extras=_joined([batch.node_extras for batch in batches]),
    )


def _joined_attributes(parts: Sequence[Attributes]) -> Attributes:
    return replace(
        parts[0],
        columns=_joined([part.columns for part in parts]),
        doubts={name: doubt for part in parts for name, doubt in part.doubts.items()},
        conflicts={name: text for part in parts for name, text in part.conflicts.items()},
    )


def _joined(parts: Sequence[Mapping[str, pa.Array]]) -> dict[str, pa.Array]:
    if len({frozenset((name, c.type) for name, c in part.items()) for part in parts}) > 1:
        raise InputError(
            "The batches in this list differ in their columns or in the types of their ids. "
            "Build all the graphs as one collection, and index that."
        )
    return {name: pa.concat_arrays([part[name] for part in parts]) for name in parts[0]}
