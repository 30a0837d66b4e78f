from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

import graphpipe
from graphpipe import GraphpipeError, read_graphs
from tests.builders import random_graphs, tables_of, write_input


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_input(tmp_path_factory.mktemp("input"), **tables_of(*random_graphs(1, count=6)))


@pytest.fixture
def frames(spark, folder):
    names = ("nodes", "edges", "graphs")
    return {name: spark.read.parquet(f"file://{folder}/{name}.parquet") for name in names}


def matrix_of(frame, columns="other_id"):
    rows = pd.DataFrame(frame.collect(), columns=frame.columns)
    return rows.pivot(index="graph_id", columns=columns, values="value").fillna(0).to_numpy()


def state_of(spark):
    context = spark.sparkContext
    return (
        SparkSession.getActiveSession()._jsparkSession,
        spark.sql("SET").collect(),
        context.getLocalProperty("spark.job.description"),
        set(context._jsc.getPersistentRDDs()),
    )


def test_node_features_leave_the_session_as_it_was(spark, frames, folder, tmp_path):
    scratch = tmp_path / "odd [name] 100%"
    spark.sparkContext.setJobDescription("the caller's")
    *before, cached = state_of(spark)
    table = graphpipe.spark.node_features(**frames, iterations=1, scratch=scratch, partitions=1)
    *after, still_cached = state_of(spark)
    spark.sparkContext.setJobDescription(None)
    assert after == before
    assert still_cached <= cached
    expected = graphpipe.node_features(read_graphs(folder), iterations=1).to_pylist()
    assert [row.asDict() for row in table.sort("graph_id", "id").collect()] == expected
    assert [path.name for path in scratch.glob("*/[!.]*")] == ["node_features"]


def test_a_thread_uses_the_session_of_its_frames(spark, frames, folder):
    with ThreadPoolExecutor(1) as pool:
        pairs = pool.submit(graphpipe.spark.pairwise_distances, **frames, degree=False).result()
    expected = graphpipe.pairwise_distances(read_graphs(folder), degree=False)
    assert np.array_equal(matrix_of(pairs), expected)


@pytest.mark.parametrize("options", [{"iterations": 2}, {"distance": "heom", "degree": False}])
def test_kernels(options, frames, folder):
    pairs = graphpipe.spark.pairwise_kernels(**frames, **options)
    expected = graphpipe.pairwise_kernels(read_graphs(folder), **options)
    assert np.array_equal(matrix_of(pairs), expected)


def test_top_k_gives_the_neighbors(frames, folder):
    rows = graphpipe.spark.pairwise_distances(**frames, top_k=2).sort("graph_id", "rank")
    expected = graphpipe.nearest_neighbors(read_graphs(folder), top_k=2)
    assert [row.asDict() for row in rows.collect()] == expected.to_pylist()


def test_feature_vectors_give_the_kernel(frames, folder):
    rows = graphpipe.spark.pairwise_kernels(frames["nodes"], frames["edges"], features=True)
    vectors = matrix_of(rows, "feature")
    assert np.array_equal(vectors @ vectors.T, graphpipe.pairwise_kernels(read_graphs(folder)[1:]))


def test_rings_from_edges_alone_on_another_default_file_system(spark):
    other = spark.newSession()
    edges = other.sql("SELECT * FROM VALUES ('b', 'a'), ('x', 'y'), ('y', 'z') AS t(payer, dst)")
    other.conf.set("fs.defaultFS", "unknown:///")
    rings = graphpipe.spark.graph_features(
        None,
        edges.withColumn("note", F.lit(None)),
        ["degree"],
        columns={"edges": {"src": "payer"}},
        graphs_from="components",
    )
    assert rings.sparkSession is other
    assert sorted(rings.select("graph_id", "nodes").collect()) == [("a", 2), ("x", 3)]
    assert SparkSession.getActiveSession()._jsparkSession == spark._jsparkSession


def test_mistakes_are_named_and_leave_no_files(spark, frames, tmp_path, monkeypatch):
    edges = frames["edges"]
    with pytest.raises(GraphpipeError, match=r'node_features\(..., columns={"edges"'):
        graphpipe.spark.node_features(None, edges.drop("src"), scratch=tmp_path)
    with pytest.raises(GraphpipeError, match="did you mean 'iterations'"):
        graphpipe.spark.pairwise_kernels(None, edges, iteration=1, scratch=tmp_path)
    with pytest.raises(GraphpipeError, match="nodes must be a DataFrame"):
        graphpipe.spark.pairwise_kernels({"id": [1]}, edges, scratch=tmp_path)
    with pytest.raises(GraphpipeError, match=r"^No graphs in the input;"):
        graphpipe.spark.node_features(None, edges.limit(0), scratch=tmp_path)
    with pytest.raises(GraphpipeError, match=r'out of names, .* set engine = "partition"'):
        graphpipe.spark.node_features(None, edges, "closeness", max_graph_rows=1, scratch=tmp_path)
    with pytest.raises(GraphpipeError, match=r"^random_walk: graph \d has too many walks"):
        graphpipe.spark.pairwise_kernels(
            None, edges, "random_walk", decay=1e99, features=True, scratch=tmp_path
        )
    assert not list(tmp_path.iterdir())
    monkeypatch.setattr(spark.sparkContext, "master", "yarn")
    with pytest.raises(GraphpipeError, match=r"On a cluster .* give scratch"):
        graphpipe.spark.node_features(None, edges)
