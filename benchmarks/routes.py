"""Both routes on one large graph: python -m benchmarks.routes [EDGE_LIST]

The edge list has two integer ids on each line. The run fails unless the routes agree.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.datasets import PUBLIC_DATA
from benchmarks.timing import seconds
from graphpipe.config import Config
from graphpipe.pipeline import run_pipeline
from graphpipe.spark.session import spark_session
from tests.oracles import assert_same_features


def main(edge_list=PUBLIC_DATA / "networks" / "email-Enron.txt.gz"):
    src, dst = np.loadtxt(edge_list, dtype=np.int64, unpack=True)
    tables = []
    with spark_session(), tempfile.TemporaryDirectory() as scratch:
        pq.write_table(pa.table({"src": src, "dst": dst}), Path(scratch, "edges.parquet"))
        for engine in ("graphframes", "partition"):
            output = Path(scratch, engine)
            config = {"input": {"path": scratch}, "output": output, "features": {"engine": engine}}
            print(f"{engine}: {seconds(partial(run_pipeline, Config.parse(config))):.1f} s")
            tables.append(pq.read_table(output / "node_features").sort_by("id"))
    assert_same_features(*tables)
    for name in ("pagerank", "eigenvector"):
        print(
            f"{name} differs by at most {np.abs(np.subtract(*(t[name] for t in tables))).max():.1e}"
        )
    print(f"{len(tables[0]):,} nodes, {np.sum(tables[0]['triangles']) // 3:,} triangles")


if __name__ == "__main__":
    main(*sys.argv[1:])
