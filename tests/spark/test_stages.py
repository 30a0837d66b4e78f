import json
import logging
from pathlib import Path

import duckdb
import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_array_equal

import graphpipe
from graphpipe.config import load_config
from graphpipe.pipeline import run_pipeline
from tests.builders import K, P, random_graphs, shuffled, snapshot, tables_of, write_input

EVERYTHING = {
    "features": {},
    "kernels": {"wl": {"normalize": True}, "matching": {"distance": "heom"}},
    "distances": {"heom": {}},
}


def manifest(folder):
    return json.loads((folder / "_manifest.json").read_text())


@pytest.mark.parametrize(
    ("partitions", "tile_size", "id_type"), [(1, 2048, "int32"), (3, 4, "string")]
)
def test_rows_partitions_and_tiles_change_no_bit(run, tmp_path, partitions, tile_size, id_type):
    tables = {
        name: table.set_column(0, "graph_id", table["graph_id"].cast(id_type))
        for name, table in tables_of(*random_graphs(1, count=25)).items()
    }
    graphs = graphpipe.read_graphs(write_input(tmp_path / "plain", **tables))
    source = write_input(tmp_path / "in", row_group_size=50, **shuffled(tables, partitions))
    out = run(source, spark={"partitions": partitions, "tile_size": tile_size}, **EVERYTHING)

    features = pq.read_table(out / "node_features").sort_by(
        [("graph_id", "ascending"), ("id", "ascending")]
    )
    assert features.equals(graphpipe.node_features(graphs))
    for name, expected in {
        "kernels/wl": graphpipe.pairwise_kernels(graphs, normalize=True),
        "kernels/matching": graphpipe.pairwise_kernels(graphs, distance="heom"),
        "distances/heom": graphpipe.pairwise_distances(graphs),
    }.items():
        values, rows, columns = graphpipe.read_matrix(out / name)
        assert_array_equal(values, expected)
        assert rows.tolist() == columns.tolist() == graphs.ids.tolist()
        assert manifest(out / name)["rows"] == len(pq.read_table(out / name)) == 25 * 25
        assert pq.read_table(out / name / "pairs").schema == pa.schema(
            {"graph_id": id_type, "other_id": id_type, "value": "float64"}.items()
        )


def test_spark_pandas_and_duckdb_read_the_output(run, spark, tmp_path):
    out = run(write_input(tmp_path / "in", **tables_of(K(2), P(3), K(3))), **EVERYTHING)
    pairs = out / "distances/heom/pairs"
    expected = [(0, 2.0), (1, pytest.approx(2 / 3)), (2, 0.0)]
    found = spark.read.parquet(str(pairs)).where("graph_id = 2").drop("graph_id").collect()
    assert sorted(map(tuple, found)) == expected
    query = f"SELECT other_id, value FROM '{pairs}/*.parquet' WHERE graph_id = 2 ORDER BY 1"
    assert duckdb.sql(query).fetchall() == expected
    assert pd.read_parquet(out / "node_features")["degree"].sum() == 12
    assert manifest(pairs.parent)["fitted"]["structure"] == {"degree": [1, 2]}
    assert manifest(out / "kernels/matching")["fitted"] == {"gamma": 1}


def test_a_rerun_redoes_only_what_changed(run, tmp_path, caplog):
    source = write_input(tmp_path / "in", **tables_of(K(2), P(3)))
    caplog.set_level(logging.INFO, "graphpipe")

    def written(**changes):
        caplog.clear()
        run(source, **EVERYTHING | changes)
        return [line.split()[1].rstrip(":") for line in caplog.messages if line.startswith("Wrote")]

    assert len(written()) == 5
    before = snapshot(tmp_path / "out")
    assert written(spark={"tile_size": 1}) == []
    assert snapshot(tmp_path / "out") == before
    assert written(distances={"heom": {"degree": False}}) == ["distances/heom", "kernels/matching"]
    stored = {"distances": {}, "kernels": {"matching": {"distance": "heom", "gamma": 2}}}
    assert written(**stored) == ["kernels/matching"]
    write_input(source, **tables_of(K(2), K(3)))
    with pytest.raises(graphpipe.GraphpipeError, match=r"Add a \[distances\.heom\] section"):
        written(**stored)
    assert len(written()) == 5


def test_bad_input_gives_its_message_and_leaves_the_output_alone(run, tmp_path):
    edges = {"graph_id": [1, 1], "src": [1, 2], "dst": [2, 3], "x": [0.0, 1.0]}
    nodes = {"graph_id": [1, 1, 1], "id": [1, 2, 3]}
    source = write_input(tmp_path / "in", edges=edges, nodes=nodes)
    before = snapshot(run(source, **EVERYTHING))
    for message, changes in {
        "graph_id is null": {"edges": edges | {"graph_id": [1, None]}},
        "node is repeated": {"nodes": {"graph_id": [1] * 4, "id": [1, 2, 3, 3]}},
        "not in the nodes table": {"edges": edges | {"dst": [2, 4]}},
        "x is infinite": {"edges": edges | {"x": [0, np.inf]}},
        r"input\.merge": {"edges": edges | {"src": [1, 1], "dst": [2, 2]}},
        "'age' holds integers": {"nodes": nodes | {"age": [1, 2, 3]}},
        "cannot take 'src' as an id": {"edges": edges | {"src": [1.5, 2]}},
        "no graph_id column": {"edges": {"src": [1], "dst": [2]}, "nodes": {"id": [1, 2]}},
        "No graphs": {"edges": pa.table(edges)[:0], "nodes": pa.table(nodes)[:0]},
        "heom takes up to": {"nodes": {"graph_id": [1] * 9000, "id": range(9000)}},
    }.items():
        write_input(source, **{"edges": edges, "nodes": nodes} | changes)
        with pytest.raises(graphpipe.GraphpipeError, match=message) as stop:
            run(source, **EVERYTHING)
        assert "Traceback" not in str(stop.value)
        assert snapshot(tmp_path / "out") == before


def test_a_graph_beyond_one_worker_has_no_pairs(run, tmp_path):
    source = write_input(tmp_path / "in", **tables_of(K(2), nx.star_graph(20)))
    with pytest.raises(graphpipe.GraphpipeError, match="Graph 1 has 42 rows"):
        run(source, kernels={"wl": {}}, spark={"max_graph_rows": 30})


def test_the_output_may_not_be_inside_an_input_table(run, tmp_path):
    write_input(tmp_path / "edges", part=tables_of(K(2))["edges"])
    with pytest.raises(graphpipe.GraphpipeError, match="overlaps the input"):
        run(tmp_path, output="edges/out", features={})


def test_the_warehouse_example(spark, tmp_path):
    cases = np.arange(200).repeat(2)
    accounts = {
        "case_id": cases,
        "account": ["a", "b"] * 200,
        "country": ["NZ"] * 400,
        "age_days": cases,
    }
    payments = {
        "case_id": cases,
        "payer": ["a"] * 400,
        "payee": ["b"] * 399 + ["?"],
        "amount": [5] * 400,
    }
    write_input(tmp_path / "accounts", part=accounts)
    write_input(tmp_path / "payments/day=2027-01-31", part=payments)
    write_input(tmp_path / "payments/day=2027-01-30", part=payments | {"payer": ["?"] * 400})
    example = Path(__file__).parents[2] / "conf/warehouse.toml"
    run_pipeline(load_config(example, source=str(tmp_path), output=str(tmp_path / "out")))

    [rejected] = pq.read_table(tmp_path / "out/rejected").to_pylist()
    assert (rejected["table"], rejected["graph_id"], rejected["dst"]) == ("edges", "199", "?")
    distances = manifest(tmp_path / "out/distances/similar_cases")
    assert distances["config"]["method"] == "heom"
    assert distances["rows"] == 199 * 199
    assert distances["fitted"]["edges"] == {"amount": [10, 10]}
    assert distances["counts"]["rejected_graphs"] == 1
