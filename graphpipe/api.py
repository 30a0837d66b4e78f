"""The Python API. It runs in this process, on the functions that the Spark jobs use."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral
from typing import Any

import numpy as np
import pyarrow as pa

from graphpipe.arrays import Floats, cut_by_weight
from graphpipe.distances import DISTANCES
from graphpipe.errors import ConfigError
from graphpipe.features.table import NAMES, FeatureOptions, feature_table
from graphpipe.graphs.batch import GraphBatch
from graphpipe.kernels import KERNELS
from graphpipe.kernels.from_distance import DistanceKernel, median_gamma, similarity
from graphpipe.pairwise.matrix import compare_blocks
from graphpipe.pairwise.method import PairMethod, choose_method, refuse_unnamed
from graphpipe.storage.input_config import InputConfig
from graphpipe.storage.paths import Location
from graphpipe.storage.source import Source

NODES_FOR_A_THREAD = 20_000


def read_graphs(path: Location, **options: Any) -> GraphBatch:
    """Read and check a folder of Parquet tables. The graphs come in `graph_id` order.

    The options are the keys of a config's `[input]` section, such as `on_invalid="drop_rows"`.
    """
    return Source.open(InputConfig.parse({"path": path, **options})).load().batch


def node_features(
    graphs: GraphBatch, names: Sequence[str] = NAMES, *, n_jobs: int = -1, **options: Any
) -> pa.Table:
    """A table with a row for each node. The options are `iterations`, `labels`, `edge_labels`."""
    _check_collections(graphs)
    settings = FeatureOptions.parse({"names": names, **options})
    threads = _threads(n_jobs)
    share = max(len(graphs.node_ids) / threads, NODES_FOR_A_THREAD)
    parts = cut_by_weight(graphs.sizes, share + 1)
    if len(parts) <= 1:
        return feature_table(graphs, settings)
    with ThreadPoolExecutor(threads) as pool:
        return pa.concat_tables(pool.map(lambda p: feature_table(graphs[p], settings), parts))


def pairwise_distances(
    graphs: GraphBatch,
    other: GraphBatch | None = None,
    method: str = "heom",
    *,
    n_jobs: int = -1,
    **options: Any,
) -> Floats:
    """The distance from each graph to each of `other`, which defaults to the graphs themselves.

    Fitted values, such as the ranges of attributes, come from `other`.
    """
    return _matrix(choose_method(DISTANCES, method, options), graphs, other, n_jobs)


def pairwise_kernels(
    graphs: GraphBatch,
    other: GraphBatch | None = None,
    method: str = "wl",
    *,
    n_jobs: int = -1,
    **options: Any,
) -> Floats:
    """The kernel of each graph with each of `other`, which defaults to the graphs themselves.

    With `distance="heom"` in place of a method, the kernel is exp(-gamma d). `gamma` defaults to
    1 / the median distance within `other`, and the remaining options go to the distance.
    """
    if "distance" not in options:
        return _matrix(choose_method(KERNELS, method, options), graphs, other, n_jobs)
    if method != "wl":
        raise ConfigError("Give a method or a distance, not both")
    kernel = DistanceKernel.parse({key: options.pop(key, None) for key in ("distance", "gamma")})
    distance = choose_method(DISTANCES, kernel.distance, options)
    distances = _matrix(distance, graphs, other, n_jobs)
    if (gamma := kernel.gamma) is None:
        within = distances if other is None else _matrix(distance, other, None, n_jobs)
        strips = np.array_split(within, 1 + within.size // 2**20)
        gamma = median_gamma(lambda count: sum(map(count, strips[1:]), count(strips[0])))
    return similarity(distances, gamma)


def _matrix(
    method: PairMethod[Any], graphs: GraphBatch, other: GraphBatch | None, n_jobs: int
) -> Floats:
    _check_collections(graphs, graphs if other is None else other)
    if other is None:
        refuse_unnamed(graphs.unnamed)
        other = graphs
    fitted = method.fit(other)
    right = method.prepare(other, fitted)
    left = right if graphs is other else method.prepare(graphs, fitted)
    return compare_blocks(method, left, right, _threads(n_jobs))


def _check_collections(*collections: object) -> None:
    for graphs in collections:
        if not isinstance(graphs, GraphBatch):
            raise ConfigError(
                f"Expected graphs from read_graphs(), but got a {type(graphs).__name__}. "
                "To split them, split their positions and take graphs[positions]."
            )


def _threads(n_jobs: int) -> int:
    if not isinstance(n_jobs, Integral) or (n_jobs < 1 and n_jobs != -1):
        raise ConfigError(f"n_jobs is a number of threads, or -1 for all cores, but got {n_jobs}")
    return n_jobs if n_jobs > 0 else os.cpu_count() or 1
