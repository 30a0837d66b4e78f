import os
from functools import cache
from pathlib import Path

import pytest

import graphpipe


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets. Tests that need it skip without it, but never in CI."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("GRAPHPIPE_DATA", default)).resolve()
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"no public data at {folder}; set GRAPHPIPE_DATA")
    return folder


@pytest.fixture(scope="session")
def tu_folder(public_data, tmp_path_factory):
    """A function from the name of a TUDataset to the folder of its imported tables."""

    @cache
    def imported(name):
        folder = tmp_path_factory.mktemp("tu") / name
        graphpipe.import_graphs(public_data / "tu" / f"{name}.zip", folder)
        return folder

    return imported


@pytest.fixture(scope="session")
def tu_graphs(tu_folder):
    return cache(lambda name: graphpipe.read_graphs(tu_folder(name)))
