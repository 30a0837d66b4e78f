"""The config that an import writes runs as it is."""

from numpy.testing import assert_array_equal

import graphpipe
from graphpipe.config import load_config
from graphpipe.pipeline import run_pipeline
from tests.formats.test_gxl import FILES


def test_the_config_of_gxl_graphs_runs(spark, tmp_path):
    (source := tmp_path / "source").mkdir()
    for name, text in FILES.items():
        (source / name).write_text(text, encoding="utf-8")
    config = graphpipe.import_graphs(source, tmp_path / "tables")
    results = {folder.name: folder for folder in run_pipeline(load_config(config))}
    graphs = graphpipe.read_graphs(config.parent)
    assert_array_equal(
        graphpipe.read_matrix(results["wl"]).values, graphpipe.pairwise_kernels(graphs)
    )
    assert_array_equal(
        graphpipe.read_matrix(results["heom"]).values, graphpipe.pairwise_distances(graphs)
    )
