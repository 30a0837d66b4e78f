"""Recognise a data set, convert it, and write it with a config that runs."""

import logging
from pathlib import Path

import pyarrow.parquet as pq
import tomli_w

from graphpipe.errors import InputError
from graphpipe.formats.files import files_of
from graphpipe.formats.imported import Imported
from graphpipe.formats.registry import FORMATS
from graphpipe.storage.manifest import Manifest
from graphpipe.storage.paths import Location, local_path
from graphpipe.storage.publish import publish

CONFIG_NAME = "graphpipe.toml"

log = logging.getLogger(__name__)


def import_graphs(source: Location, destination: Location) -> Path:
    """Convert a data set to Parquet tables in `destination`, and return the path of its config."""
    source = local_path(source)
    with files_of(source) as files:
        found = next((known for known in FORMATS if known.recognises(files)), None)
        if found is None:
            names = "; ".join(known.name for known in FORMATS)
            raise InputError(f"{source} is in no format that graphpipe imports: {names}")
        imported = found.read(files)
    return write_imported(imported, local_path(destination), {"source": source.name})


def write_imported(imported: Imported, folder: Path, origin: dict[str, str]) -> Path:
    """Publish the tables. A config that is already there stays as the user left it."""
    config = {"input": str(folder), "output": f"{folder}-results", **imported.stages}
    manifest = Manifest(config={}, input=origin, counts=dict(imported.repairs))
    with publish(folder, manifest, keep=[CONFIG_NAME]) as staging:
        for name, table in imported.tables.items():
            pq.write_table(table, staging.folder / f"{name}.parquet")
        (staging.folder / CONFIG_NAME).write_text(tomli_w.dumps(config), encoding="utf-8")
    for name, table in imported.tables.items():
        log.info("%s: %s rows of %s", name, f"{len(table):,}", ", ".join(table.column_names))
    for repair, count in imported.repairs.items():
        log.info("%s: %s", repair, f"{count:,}")
    return folder / CONFIG_NAME
