"""Building and publishing the results of the Spark stages."""

import logging
import time
from collections.abc import Callable
from functools import partial

from graphpipe.config import Config, FeaturesConfig
from graphpipe.features.table import FeatureOptions, feature_table
from graphpipe.graphs.audit import Audit
from graphpipe.graphs.batch import GraphBatch
from graphpipe.kernels.from_distance import DistanceKernel
from graphpipe.pairwise.method import PairMethod
from graphpipe.plan import Result
from graphpipe.spark import pairs
from graphpipe.spark.routing import Routed, Router
from graphpipe.spark.session import spark_session
from graphpipe.spark.tasks import collect, numbered
from graphpipe.storage.manifest import Manifest
from graphpipe.storage.publish import Staging, publish
from graphpipe.storage.source import Source

log = logging.getLogger(__name__)

Build = Callable[[Staging], None]


def build_results(results: list[Result], source: Source, config: Config) -> None:
    """Check and fit for all of the results first, so that bad input replaces none of them."""
    with spark_session() as spark:
        router = Router(spark, source, config.spark)
        builds = [_check_and_fit(result, router, config) for result in results]
        for result, build in zip(results, builds, strict=True):
            with publish(result.folder, result.manifest) as staging:
                build(staging)
            rows, seconds = result.manifest.rows, result.manifest.seconds["build"]
            log.info("Wrote %s: %s rows in %.1f s", result.name, f"{rows:,}", seconds)


def _check_and_fit(result: Result, router: Router, config: Config) -> Build:
    settings, manifest = result.settings, result.manifest
    if isinstance(settings, DistanceKernel):
        return partial(_write_distance_kernel, result, settings, router, config)
    started = time.monotonic()
    build: Build
    if isinstance(settings, PairMethod):
        routed = router.for_pairs()
        manifest.fitted = pairs.fit(routed.batches, settings, result.name)
        tiling = pairs.Tiling(result.name, settings, manifest.fitted, config.spark.tile_size)
        build = partial(pairs.write_matrix, routed.batches, tiling)
    elif isinstance(settings, FeaturesConfig):
        routed = router.for_features(settings)
        build = partial(_write_features, routed, settings, router)
    else:
        routed = router.for_features(config.features) if config.features else router.for_pairs()
        build = partial(_write_rejected, routed)
    manifest.counts = dict(routed.total.counts)
    manifest.seconds["check_and_fit"] = round(time.monotonic() - started, 3)
    return build


def _write_features(
    routed: Routed, options: FeatureOptions, router: Router, staging: Staging
) -> None:
    def write(item: tuple[int, GraphBatch]) -> None:
        bucket, batch = item
        if len(batch.node_ids) or bucket == 0:  # so that an empty table still has a schema
            staging.write_part(f"part-{bucket:05}", feature_table(batch, options))

    collect("Computing node_features", routed.batches, write)
    if routed.shards is not None:
        from graphpipe.spark.large.features import write_features

        write_features(router.spark, routed.shards, router.source.empty_batch(), options, staging)


def _write_distance_kernel(
    result: Result, kernel: DistanceKernel, router: Router, config: Config, staging: Staging
) -> None:
    distances = config.output / "distances" / kernel.distance
    gamma = pairs.write_distance_kernel(
        router.context, distances, kernel.gamma, staging, result.name
    )
    result.manifest.fitted = {"gamma": gamma}
    result.manifest.counts = Manifest.read(distances).counts


def _write_rejected(routed: Routed, staging: Staging) -> None:
    def write(item: tuple[int, Audit]) -> None:
        index, audit = item
        if audit.rejected or index == 0:
            staging.write_part(f"part-{index:05}", audit.rejected_table())

    collect("Writing rejected", numbered(routed.audits), write)
