import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from graphpipe import GraphpipeError, read_matrix
from graphpipe.storage.manifest import Manifest
from graphpipe.storage.publish import is_current, publish
from tests.builders import snapshot


def manifest(value):
    return Manifest(kind="test", config={"value": value}, input={})


def write(folder, value):
    with publish(folder, manifest(value)) as staging:
        for part in ("a", "b"):
            staging.write_part(part, pa.table({"value": [value]}))


def values(folder):
    return pq.read_table(folder)["value"].to_pylist()


@pytest.fixture
def result(tmp_path):
    write(tmp_path / "result", 1)
    return tmp_path / "result"


def test_the_old_result_stands_until_the_new_one_is_whole(result):
    with publish(result, manifest(2)) as staging:
        for _ in range(2):  # as a retried task would
            staging.write_part("a", pa.table({"value": [2]}))
        assert values(result) == [1, 1]
    assert values(result) == [2]
    assert Manifest.read(result).rows == 1
    assert (result / "_SUCCESS").exists()


def test_a_failure_leaves_no_trace(result):
    before = snapshot(result.parent)

    def fail():
        with publish(result, manifest(2)) as staging:
            staging.write_part("a", pa.table({"value": [2]}))
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert snapshot(result.parent) == before


def test_a_killed_run_is_cleared_by_the_next(result):
    script = """if True:
        import os, pathlib, sys
        from graphpipe.storage.publish import Manifest, publish
        manifest = Manifest(kind="test", config={}, input={})
        with publish(pathlib.Path(sys.argv[1]), manifest) as staging:
            (staging.folder / "half").touch()
            os._exit(9)
    """
    assert subprocess.run([sys.executable, "-c", script, result]).returncode == 9
    assert values(result) == [1, 1]
    write(result, 2)
    assert [path for path in result.parent.iterdir() if path.is_dir()] == [result]


def test_rival_runs_take_turns(result):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, [result] * 8, range(8)))
    assert values(result) == [Manifest.read(result).config["value"]] * 2


def test_a_result_is_current_while_its_key_and_files_hold(result):
    assert is_current(result, manifest(1))
    assert not is_current(result, manifest(2))
    assert not is_current(result, manifest(1).model_copy(update={"package_version": "9"}))
    next(result.glob("a-*")).write_bytes(b"cut")
    assert not is_current(result, manifest(1))


@pytest.mark.parametrize("where", ["result/notes.txt", "result/deep/a.parquet", "other/data.csv"])
def test_foreign_files_are_never_deleted(result, where):
    file = result.parent / where
    file.parent.mkdir(exist_ok=True)
    file.write_text("mine")
    with pytest.raises(GraphpipeError, match=f"{file.name}, which graphpipe did not write"):
        write(result.parent / where.split("/")[0], 2)
    assert file.read_text() == "mine"


def test_a_newer_format_is_neither_read_nor_replaced(result):
    file = result / "_manifest.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"format_version": 99}))
    for attempt in (lambda: read_matrix(result), lambda: write(result, 2)):
        with pytest.raises(GraphpipeError, match="newer format"):
            attempt()


def test_read_matrix_says_what_it_found_instead(result):
    with pytest.raises(GraphpipeError, match="holds no matrix"):
        read_matrix(result)
    with pytest.raises(GraphpipeError, match="not a graphpipe result"):
        read_matrix(result.parent)
