"""The all-pairs driver on Spark.

Each bucket writes its prepared blocks once, in stripes. A tile is two stripes: its task reads
them, compares them, and writes both orders of its pairs under a fixed name. The driver process
holds the list of stripes and nothing more.
"""

import math
from collections.abc import Callable
from itertools import combinations_with_replacement
from operator import add
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pyspark import RDD, SparkContext

from graphpipe.arrays import Floats, Ints, cut_by_weight, offsets_of
from graphpipe.graphs.batch import GraphBatch
from graphpipe.kernels.from_distance import median_gamma, similarity
from graphpipe.pairwise.matrix import compare_blocks
from graphpipe.pairwise.method import Fitted, PairMethod
from graphpipe.spark.tasks import collect, showing_progress, spread
from graphpipe.storage import matrices, stripes
from graphpipe.storage.publish import Staging, read_part

TILE_SECONDS = 4.0
TASK_SECONDS = 8.0
SECONDS_TO_STORE_A_PAIR = 1e-7


class Tiling(NamedTuple):
    name: str
    method: PairMethod[Any]
    fitted: Fitted
    tile_size: int
    """The most graphs in a stripe."""


class Stripe(NamedTuple):
    name: str
    graphs: int
    effort: float


def fit(batches: "RDD[tuple[int, GraphBatch]]", method: PairMethod[Any], name: str) -> Fitted:
    return method.combine(collect(f"Fitting {name}", batches, lambda item: method.fit(item[1])))


def write_matrix(batches: "RDD[tuple[int, GraphBatch]]", tiling: Tiling, staging: Staging) -> None:
    name, method, fitted, tile_size = tiling

    def prepare(item: tuple[int, GraphBatch]) -> list[Stripe]:
        bucket, batch = item
        written: list[Stripe] = []
        for graphs in np.array_split(
            np.arange(len(batch)), max(1, math.ceil(len(batch) / tile_size))
        ):
            blocks = method.prepare(batch[graphs], fitted)
            offsets = offsets_of(np.array([block.graphs for block in blocks]))
            efforts = np.array([block.effort for block in blocks])
            for part in cut_by_weight(efforts, math.sqrt(TILE_SECONDS)):
                ids = batch.graph_ids.take(graphs[offsets[part.start] : offsets[part.stop]])
                stripe = Stripe(f"{bucket}.{len(written)}", len(ids), efforts[part].sum())
                stripes.write_stripe(staging, stripe.name, ids, blocks[part])
                written.append(stripe)
        return written

    def write_tile(tile: tuple[Stripe, Stripe]) -> None:
        names = dict.fromkeys(stripe.name for stripe in tile)
        sides = [stripes.read_stripe(staging, name, method.prepared_type) for name in names]
        (rows, left), (columns, right) = sides[0], sides[-1]
        values = compare_blocks(method, left, right)
        matrices.write_pairs(staging, "-".join(names), matrices.pairs_table(values, rows, columns))
        if left is not right:
            mirrored = matrices.pairs_table(values.T, columns, rows)
            matrices.write_pairs(staging, "-".join(reversed(names)), mirrored)

    prepared = [s for bucket in collect(f"Preparing {name}", batches, prepare) for s in bucket]
    tiles = list(combinations_with_replacement(prepared, 2))
    tasks = spread(batches.context, tiles, [_seconds(*tile) for tile in tiles], TASK_SECONDS)
    collect(f"Computing {name}", tasks, write_tile)


def write_distance_kernel(
    context: SparkContext, distances: Path, gamma: float | None, staging: Staging, name: str
) -> float:
    """Turn each stored file of distances into one of similarities, and return the gamma used."""
    files = matrices.pair_files(distances)
    sizes = [file.stat().st_size for file in files]
    tasks = spread(context, list(enumerate(files)), sizes, task_cost=2**28)

    def summing(count: Callable[[Floats], Ints]) -> Ints:
        with showing_progress(f"Fitting {name}", context):
            total: Ints = tasks.map(lambda item: count(matrices.read_values(item[1]))).treeReduce(
                add
            )
        return total

    fitted = gamma or median_gamma(summing)

    def convert(item: tuple[int, Path]) -> None:
        pairs = read_part(item[1])
        values = similarity(pairs["value"].to_numpy(), fitted)
        matrices.write_pairs(staging, str(item[0]), pairs.set_column(2, "value", [values]))

    collect(f"Computing {name}", tasks, convert)
    return fitted


def _seconds(left: Stripe, right: Stripe) -> float:
    seconds = left.effort * right.effort + left.graphs * right.graphs * SECONDS_TO_STORE_A_PAIR
    return seconds / 2 if left is right else seconds
