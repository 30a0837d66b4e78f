"""A kernel's sparse feature vectors, and the key that says what each feature means."""

from collections.abc import Iterator

import pyarrow as pa
from pyspark import RDD

from graphpipe.arrays import cut_by_weight
from graphpipe.graphs.batch import GraphBatch
from graphpipe.graphs.pack import distinct_rows
from graphpipe.kernels.counts import CountKernel
from graphpipe.pairwise.method import Fitted
from graphpipe.spark.exchange import Part, exchange
from graphpipe.spark.tasks import collect, numbered
from graphpipe.storage.publish import Staging

PART_NODES = 200_000
KEY = pa.schema({"feature": pa.int64(), "meaning": pa.large_string()})


def write_vectors(
    batches: "RDD[tuple[int, GraphBatch]]",
    kernel: CountKernel,
    fitted: Fitted,
    name: str,
    staging: Staging,
) -> None:
    def parts_of(batch: GraphBatch) -> Iterator[GraphBatch]:
        return (batch[part] for part in cut_by_weight(batch.sizes + 1, PART_NODES))

    def write_features(item: tuple[int, GraphBatch]) -> None:
        bucket, batch = item
        for index, graphs in enumerate(parts_of(batch)):
            vectors = kernel.feature_vectors(graphs, fitted)
            staging.write_part(f"features/part-{bucket:05}-{index}", vectors)

    def write_key(item: tuple[int, dict[str, pa.Table]]) -> None:
        bucket, tables = item
        if len(tables["key"]) or bucket == 0:
            key = distinct_rows(tables["key"]).sort_by("feature")
            staging.write_part(f"key/part-{bucket:05}", key)

    collect(f"Computing {name}/features", batches, write_features)
    parts = batches.values().flatMap(parts_of)
    keys = parts.map(lambda graphs: Part("key", kernel.feature_key(graphs, fitted).cast(KEY)))
    merged = exchange(keys, {"key": ["feature"]}, {"key": KEY}, batches.getNumPartitions())
    collect(f"Computing {name}/key", numbered(merged), write_key)
