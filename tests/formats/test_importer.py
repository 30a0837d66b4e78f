"""Sources, destinations and the command."""

import json
import subprocess
import sys
import zipfile

import pyarrow.parquet as pq
import pytest

import graphpipe
from graphpipe.errors import InputError, OutputError
from tests.formats.samples import ROWS, TABLES, files_of


@pytest.mark.parametrize("name", ROWS)
def test_a_zip_gives_what_its_folder_gives(tmp_path, name):
    with zipfile.ZipFile(tmp_path / "set.ZIP", "w") as archive:
        archive.writestr("set/README.txt", "About this set")
        for file, text in files_of(name).items():
            archive.writestr(f"set/raw/{file}", text)
            archive.writestr(f"__MACOSX/set/._{file}", b"\xff")
    folder = graphpipe.import_graphs(tmp_path / "set.ZIP", tmp_path / "tables").parent
    for table, columns in TABLES[name].items():
        assert pq.read_table(folder / f"{table}.parquet").to_pydict() == columns


def test_an_edited_config_survives_a_new_import(import_files, tmp_path):
    import_files(files_of("tudataset"))
    config = tmp_path / "tables" / "graphpipe.toml"
    config.write_text(edited := config.read_text() + "\n[kernels.mine]\n")
    assert import_files({"T_graph_labels.txt": "7\n8\n9\n"})["graphs"]["target"] == [7, 8, 9]
    assert config.read_text() == edited


def test_a_folder_of_other_files_is_not_replaced(import_files, tmp_path):
    (tmp_path / "tables").mkdir()
    (notes := tmp_path / "tables" / "notes.md").write_text("mine")
    with pytest.raises(OutputError, match=r"notes\.md"):
        import_files(files_of("linqs"))
    assert notes.read_text() == "mine"


def test_repairs_are_counted_in_the_manifest(import_files, tmp_path):
    import_files(files_of("linqs"))
    manifest = json.loads((tmp_path / "tables" / "_manifest.json").read_text())
    assert manifest["counts"] == {"links to unknown nodes, left out": 1}


@pytest.mark.parametrize(
    ("files", "point_at", "message"),
    [
        ({}, "absent.zip", "absent.zip does not exist"),
        ({"photo.png": b"\x89PNG"}, "", "is in no format that graphpipe imports"),
        ({"set.zip": "<html>Not found"}, "set.zip", "Cannot read .* as a zip"),
    ],
)
def test_a_source_that_is_no_data_set(import_files, tmp_path, files, point_at, message):
    with pytest.raises(InputError, match=message):
        import_files(files, point_at)
    assert not (tmp_path / "tables").exists()


def test_the_command_takes_a_file_of_communities(tmp_path):
    for name, text in zip("ab", files_of("edge_list").values(), strict=True):
        (tmp_path / name).write_text(text)
    command = [sys.executable, "-m", "graphpipe", "import", "a", "tables", "--communities", "b"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "graphpipe run" in done.stdout
    communities = pq.read_table(tmp_path / "tables" / "communities.parquet")
    assert communities.to_pydict() == TABLES["edge_list"]["communities"]
