"""Building and publishing the results of the Spark stages."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from itertools import groupby

import pyarrow as pa
from pyspark import RDD
from pyspark.sql import SparkSession

from graphpipe.config import Config, FeaturesConfig, PairsConfig
from graphpipe.graphs.audit import Audit
from graphpipe.kernels.from_distance import DistanceKernel
from graphpipe.plan import Components, Result
from graphpipe.spark import pairs
from graphpipe.spark.components import ComponentRows, open_rows
from graphpipe.spark.features import FeatureStage
from graphpipe.spark.routing import Routed, Router
from graphpipe.spark.session import spark_session
from graphpipe.spark.tasks import collect, numbered
from graphpipe.spark.vectors import write_vectors
from graphpipe.storage.manifest import Manifest
from graphpipe.storage.publish import Staging, publish
from graphpipe.storage.source import Source

log = logging.getLogger(__name__)

Build = Callable[..., None]
"""Takes a `Staging` for each of the results that share their settings."""


def build_results(
    results: list[Result], source: Source, config: Config, session: SparkSession | None = None
) -> None:
    """Check and fit for all of the results first, so that bad input replaces none of them."""
    groups = [list(group) for _, group in groupby(results, lambda result: id(result.settings))]
    with (
        spark_session(session) as spark,
        closing(open_rows(spark, source, config, results)) as rows,
    ):
        router = Router(spark, rows, config.spark)
        builds = [_check_and_fit(group, router, config) for group in groups]
        for group, build in zip(groups, builds, strict=True):
            with ExitStack() as stack:
                build(*(stack.enter_context(publish(r.folder, r.manifest)) for r in group))
            for result in group:
                count, seconds = result.manifest.rows, result.manifest.seconds["build"]
                log.info("Wrote %s: %s rows in %.1f s", result.name, f"{count:,}", seconds)


def _check_and_fit(group: list[Result], router: Router, config: Config) -> Build:
    result = group[0]
    settings = result.settings
    if isinstance(settings, DistanceKernel):
        return partial(_write_distance_kernel, result, settings, router, config)
    started = time.monotonic()
    build: Build
    if isinstance(settings, PairsConfig):
        routed = router.for_pairs()
        result.manifest.fitted = pairs.fit(routed.batches, settings.method, result.name)
        build = partial(_write_pairs, result, settings, routed, config)
    elif isinstance(settings, FeaturesConfig):
        routed = router.for_features(settings)
        build = FeatureStage.check(router, routed, settings).write
    else:
        routed = router.for_features(config.features) if config.features else router.for_pairs()
        if isinstance(settings, Components):
            assert isinstance(router.rows, ComponentRows)
            build = partial(_write_members, router.rows.members)
        else:
            build = partial(_write_rejected, routed)
    for result in group:
        result.manifest.counts = dict(routed.total.counts)
        result.manifest.seconds["check_and_fit"] = round(time.monotonic() - started, 3)
    return build


def _write_pairs(
    result: Result, section: PairsConfig, routed: Routed, config: Config, staging: Staging
) -> None:
    method, fitted = section.method, result.manifest.fitted
    if section.features:
        write_vectors(routed.batches, method, fitted, result.name, staging)
    if section.pairs:
        tiling = pairs.Tiling(result.name, method, fitted, config.spark.tile_size)
        pairs.write_matrix(routed.batches, tiling, staging)


def _write_distance_kernel(
    result: Result, kernel: DistanceKernel, router: Router, config: Config, staging: Staging
) -> None:
    distances = config.output / "distances" / kernel.distance
    gamma = pairs.write_distance_kernel(
        router.context, distances, kernel.gamma, staging, result.name
    )
    result.manifest.fitted = {"gamma": gamma}
    result.manifest.counts = Manifest.read(distances).counts


def _write_members(members: "RDD[pa.Table]", staging: Staging) -> None:
    def write(item: tuple[int, pa.Table]) -> None:
        staging.write_part(f"part-{item[0]:05}", item[1])

    collect("Writing components", numbered(members), write)


def _write_rejected(routed: Routed, staging: Staging) -> None:
    def write(item: tuple[int, Audit]) -> None:
        index, audit = item
        if audit.rejected or index == 0:
            staging.write_part(f"part-{index:05}", audit.rejected_table())

    collect("Writing rejected", numbered(routed.audits), write)
