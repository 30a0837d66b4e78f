"""The results that a config asks for, and every check that needs no Spark."""

import logging
from pathlib import Path
from typing import NamedTuple

from graphpipe.basis import Basis, find_basis, given_gamma
from graphpipe.config import Config, DistanceKernelConfig, FeaturesConfig, PairsConfig
from graphpipe.errors import ConfigError
from graphpipe.graphs.batch import GraphBatch
from graphpipe.pairwise.method import refuse_unnamed
from graphpipe.settings import Settings
from graphpipe.storage.manifest import MANIFEST, Manifest
from graphpipe.storage.publish import check_replaceable, is_current
from graphpipe.storage.source import Source

log = logging.getLogger(__name__)

COMPONENTS = "components"


class Components(Settings):
    """The table of the graph that `input.graphs_from` put each node in."""


class RejectedRows(Settings):
    """The table of what `input.on_invalid` dropped."""


class Result(NamedTuple):
    name: str
    """Its path under the output folder."""
    folder: Path
    settings: Settings
    """Results that share this object are built together."""
    manifest: Manifest
    basis: Basis | None = None


def plan_results(config: Config, source: Source) -> list[Result]:
    """The results of the Spark stages, in an order in which they can be built."""
    wanted: dict[str, Settings] = {}
    if config.input.graphs_from == "components":
        wanted[COMPONENTS] = Components()
    if config.features:
        wanted["node_features"] = config.features
        if config.features.graph_features:
            wanted["graph_features"] = config.features
    wanted |= {f"distances/{name}": method for name, method in config.distances.items()}
    wanted |= {f"kernels/{name}": method for name, method in config.kernels.items()}
    if config.input.on_invalid != "error" or (config.output / "rejected" / MANIFEST).exists():
        wanted["rejected"] = RejectedRows()

    described = source.describe()
    for name in {"graph_features", COMPONENTS} - wanted.keys() if config.features else ():
        if (config.output / name / MANIFEST).exists():
            log.warning(
                "%s is from an earlier run, and may not match node_features", config.output / name
            )
    results: dict[str, Result] = {}
    for name, settings in wanted.items():
        manifest = Manifest(
            kind=name.partition("/")[0], config=settings.describe(), input=described
        )
        result = Result(name, config.output / name, settings, manifest)
        if isinstance(settings, PairsConfig):
            basis = find_basis(settings, name, result.folder)
            manifest.config = basis.describe()
            result = result._replace(settings=basis.section, basis=basis)
        elif isinstance(settings, DistanceKernelConfig):
            planned = results.get(f"distances/{settings.distance}")
            distance = planned.manifest if planned else _stored_distance(config, settings, manifest)
            _plan_distance_kernel(result, settings, distance)
        results[name] = result
    return list(results.values())


def stale_results(results: list[Result], source: Source) -> list[Result]:
    """Those that must be built, checked as far as schemas and folders can tell."""
    outdated = {id(r.settings) for r in results if not is_current(r.folder, r.manifest)}
    stale = [result for result in results if id(result.settings) in outdated]
    if not stale:
        return stale
    empty = source.empty_batch()
    for result in stale:
        source.refuse_overlap(result.folder)
        _try_on_nothing(result, empty)
        check_replaceable(result.folder, result.manifest)
    return stale


def _try_on_nothing(result: Result, empty: GraphBatch) -> None:
    """Find unknown columns, and those of unclear kind."""
    settings = result.settings
    if isinstance(settings, FeaturesConfig):
        settings.check(empty)
    elif result.basis:
        section = result.basis.section
        refuse_unnamed(empty.unnamed and section.pairs and not section.reference)
        section.method.keys(empty, result.basis.given_fit or section.method.fit_whole(empty))


def _plan_distance_kernel(result: Result, kernel: DistanceKernelConfig, distance: Manifest) -> None:
    manifest, reference = result.manifest, distance.config.get("reference")
    manifest.config |= {"distance_config": distance.config, "reference": reference}
    if gamma := given_gamma(kernel, result.name, result.folder):
        manifest.fitted = {"gamma": gamma}
        if kernel.reference or kernel.previous:
            manifest.config["gamma"] = gamma
    elif (Manifest.read(Path(reference)) if reference else distance).config.get("top_k"):
        raise ConfigError(f"{result.name}: give gamma, since top_k leaves no median distance")
    if kernel.repair and (distance.config.get("top_k") or (reference and kernel.repair == "clip")):
        raise ConfigError(
            f"{result.name}: a repair needs all the pairs of one collection, which top_k and a "
            'reference rule out. Only "shift" suits a kernel that will be a reference.'
        )


def _stored_distance(config: Config, kernel: DistanceKernelConfig, planned: Manifest) -> Manifest:
    folder = config.output / "distances" / kernel.distance
    if (folder / MANIFEST).exists() and (stored := Manifest.read(folder)).input == planned.input:
        return stored
    raise ConfigError(
        f"A kernel needs the distance {kernel.distance!r}, and {folder} does not hold it for "
        f"this input. Add a [distances.{kernel.distance}] section."
    )
