"""Which route each graph takes, and the input checked once for all the stages of a run."""

import logging
from collections.abc import Mapping
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark import RDD
from pyspark.sql import SparkSession

from graphpipe.config import FeaturesConfig, SparkConfig
from graphpipe.errors import InputError
from graphpipe.graphs.audit import Audit
from graphpipe.graphs.batch import GraphBatch
from graphpipe.spark.buckets import bucket_count, graphs_above, pack_buckets, total_audit
from graphpipe.spark.large.shards import Shards, pack_shards
from graphpipe.spark.session import require_graphframes
from graphpipe.spark.tasks import numbered
from graphpipe.storage.source import Source

log = logging.getLogger(__name__)


class Routed(NamedTuple):
    """The checked input, with each graph on one of the two routes."""

    batches: "RDD[tuple[int, GraphBatch]]"
    shards: Shards | None
    audits: "RDD[Audit]"
    total: Audit


class Router:
    def __init__(self, spark: SparkSession, source: Source, config: SparkConfig) -> None:
        self.spark, self.context = spark, spark.sparkContext
        self.source, self.config = source, config
        self.buckets = config.partitions or bucket_count(self.context, source.rows)
        self._sizes: dict[int, dict[Any, int]] = {}
        self._routed: dict[frozenset[Any], Routed] = {}

    def for_features(self, features: FeaturesConfig) -> Routed:
        limit = {
            "partition": self.source.rows,
            "graphframes": 0,
            "auto": features.graphframes_above or self.config.max_graph_rows,
        }[features.engine]
        if large := self._graphs_above(limit):
            require_graphframes(self.spark)
            log.info("Graphs routed to GraphFrames: %d", len(large))
        return self._route(large)

    def for_pairs(self) -> Routed:
        for graph_id, rows in self._graphs_above(self.config.max_graph_rows).items():
            raise InputError(
                f"Graph {graph_id!r} has {rows:,} rows, but kernels and distances need each graph "
                "in one worker. Leave it out, or raise spark.max_graph_rows if workers have room."
            )
        return self._route({})

    def _graphs_above(self, limit: int) -> dict[Any, int]:
        if limit not in self._sizes:
            self._sizes[limit] = graphs_above(self.context, self.source, limit, self.buckets)
        return self._sizes[limit]

    def _route(self, large: Mapping[Any, int]) -> Routed:
        if (key := frozenset(large)) not in self._routed:
            ids = pa.array(list(large), self.source.reader("edges").schema.field("graph_id").type)
            packed = pack_buckets(self.context, self.source, ids, self.buckets)
            audits = packed.map(lambda bucket: bucket.audit)
            total, shards = total_audit(audits), None
            if large:
                shards = pack_shards(self.context, self.source, large, self.buckets)
                audits, total = audits + shards.audits, total + shards.total
            total.enforce(self.source.config.on_invalid, self.source.config.max_rejected)
            if total.counts["graphs"] == total.counts["rejected_graphs"]:
                raise InputError(
                    f"No graphs in {self.source.config.path}; check its rows and input.where"
                )
            log.info(
                "Input: %s",
                ", ".join(f"{n:,} {k.replace('_', ' ')}" for k, n in total.counts.items()),
            )
            batches = numbered(packed.map(lambda bucket: bucket.batch))
            self._routed[key] = Routed(batches, shards, audits, total)
        return self._routed[key]
