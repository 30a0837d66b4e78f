"""The partition-wise route: whole graphs, bucketed by id and packed."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark import RDD, SparkContext, StorageLevel

from graphpipe.graphs.audit import Audit
from graphpipe.graphs.pack import Packed, are_among, pack
from graphpipe.graphs.rules import Tables
from graphpipe.spark.exchange import Part, exchange, scan
from graphpipe.spark.tasks import collect
from graphpipe.storage.source import Source

BUCKET_ROWS = 2_000_000
ROWS_FOR_A_CORE = 25_000
BY_GRAPH = dict.fromkeys(Tables._fields, ("graph_id",))


def bucket_count(context: SparkContext, rows: int) -> int:
    """Enough buckets to bound a task's memory, and one for each core that has work worth a task."""
    cores = context.defaultParallelism
    if rows > cores * BUCKET_ROWS:
        return cores * math.ceil(rows / BUCKET_ROWS / cores)
    return max(1, min(cores, rows // ROWS_FOR_A_CORE))


def graphs_above(context: SparkContext, source: Source, limit: int, buckets: int) -> dict[Any, int]:
    """The row count of each graph that has more than `limit`, by id."""
    if source.rows <= limit:
        return {}

    def count(part: Part) -> Part:
        ids = part.rows.select(["graph_id"]).drop_null()
        return Part("sizes", ids.group_by("graph_id").aggregate([([], "count_all")]))

    def large(tables: dict[str, pa.Table]) -> dict[Any, int]:
        sizes = tables["sizes"].group_by("graph_id").aggregate([("count_all", "sum")])
        found = sizes.filter(pc.field("count_all_sum") > limit)
        return dict(
            zip(found["graph_id"].to_pylist(), found["count_all_sum"].to_pylist(), strict=True)
        )

    counts = scan(context, source, Tables._fields, ids_only=True).map(count)
    schema = count(Part("edges", source.reader("edges").schema.empty_table())).rows.schema
    sizes = exchange(counts, {"sizes": ["graph_id"]}, {"sizes": schema}, buckets)
    return dict(
        sorted(item for part in collect("Sizing graphs", sizes, large) for item in part.items())
    )


def pack_buckets(
    context: SparkContext, source: Source, without: pa.Array, buckets: int
) -> "RDD[Packed]":
    """One checked batch in each partition, of all graphs but those with the given ids."""
    rules, schemas = source.rules, {name: source.reader(name).schema for name in source.tables}
    parts = scan(context, source, Tables._fields)
    if len(without):
        parts = parts.map(
            lambda p: Part(p.name, p.rows.filter(~are_among(p.rows["graph_id"], without)))
        )
    packed = exchange(parts, BY_GRAPH, schemas, buckets).map(lambda t: pack(Tables(**t), rules))
    return packed.persist(StorageLevel.MEMORY_AND_DISK)


def total_audit(audits: "RDD[Audit]") -> Audit:
    """The sum of the audits, less their rejected rows, which stay on the workers."""
    parts: Iterable[Audit] = collect(
        "Checking the input", audits, lambda a: replace(a, rejected=[])
    )
    return sum(parts, Audit())
