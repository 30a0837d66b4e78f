"""Recognise a data set, convert it, and write it with a config that runs."""

import logging
from pathlib import Path

import pyarrow.parquet as pq
import tomli_w

from graphpipe.errors import InputError
from graphpipe.formats.edge_list import read_network
from graphpipe.formats.files import files_of
from graphpipe.formats.imported import Imported
from graphpipe.formats.registry import FORMATS
from graphpipe.storage.manifest import Manifest
from graphpipe.storage.paths import Location, local_path
from graphpipe.storage.publish import publish

CONFIG_NAME = "graphpipe.toml"

log = logging.getLogger(__name__)


def import_graphs(
    source: Location, destination: Location, communities: Location | None = None
) -> Path:
    """Convert a data set to Parquet tables in `destination`, and return the path of its config.

    With `communities`, a file of them, `source` is the edge list that they belong to.
    """
    source = local_path(source)
    if communities is None:
        imported = _read_any_format(source)
    else:
        imported = read_network(_one_file(source), _one_file(local_path(communities)))
    return write_imported(imported, local_path(destination), {"source": source.name})


def write_imported(imported: Imported, folder: Path, origin: dict[str, str]) -> Path:
    """Publish the tables. A config that is already there stays as the user left it."""
    source = {"path": str(folder), "where": imported.where} if imported.where else str(folder)
    config = {"input": source, "output": f"{folder}-results", **imported.stages}
    repairs = {repair: count for repair, count in imported.repairs.items() if count}
    manifest = Manifest(kind="input", config={}, input=origin, counts=repairs)
    with publish(folder, manifest, keep=[CONFIG_NAME]) as staging:
        for name, table in imported.tables.items():
            pq.write_table(table, staging.folder / f"{name}.parquet")
        (staging.folder / CONFIG_NAME).write_text(tomli_w.dumps(config), encoding="utf-8")
    for name, table in imported.tables.items():
        log.info("%s: %s rows of %s", name, f"{len(table):,}", ", ".join(table.column_names))
    for repair, count in repairs.items():
        log.info("%s: %s", repair, f"{count:,}")
    return folder / CONFIG_NAME


def _read_any_format(source: Path) -> Imported:
    with files_of(source) as files:
        for known in FORMATS:
            if known.recognises(files):
                return known.read(files)
    names = "".join(f"\n  {known.name}" for known in FORMATS)
    raise InputError(f"{source} is in no format that graphpipe imports:{names}")


def _one_file(path: Path) -> Path:
    if not path.is_file():
        raise InputError(f"{path} is not a file; give one of edges and one of communities")
    return path
