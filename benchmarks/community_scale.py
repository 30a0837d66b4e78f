"""Time and peak memory of `graphpipe train` and `search`, as whole processes.

python -m benchmarks.community_scale [DATA_SET] [--set KEY=VALUE ...]

The default is a generated graph of 1M nodes, 10M edges and 10,000 keywords.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.datasets import folder_of
from graphpipe.community.planted import write_planted

# A few of the 11M edges that are drawn repeat, which leaves over 10M.
LARGE = {"nodes": 1_000_000, "community_size": 200, "degree": 22, "keywords": 10_000}
QUERIES = 200


def measure(work, *arguments):
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "graphpipe", *map(str, arguments)])
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{work} failed")
    seconds, gigabytes = time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9
    return f"| {work} | {seconds:.0f} s | {gigabytes:.1f} GB |"


def main(scratch):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?")
    parser.add_argument("--set", action="append", default=[])
    options = parser.parse_args()
    if options.name:
        folder = folder_of(options.name)
    else:
        # Elsewhere, since a process's peak memory is handed down to those that it starts.
        with ProcessPoolExecutor(1) as pool:
            folder = pool.submit(write_planted, scratch / "graph", **LARGE).result()

    ids = pq.read_table(folder / "communities.parquet")["id"]
    nodes = [[ids[i * len(ids) // QUERIES].as_py()] for i in range(QUERIES)]
    pq.write_table(pa.table({"query_id": range(QUERIES), "nodes": nodes}), scratch / "queries")
    keys = [f"--set={key}" for key in options.set]
    model = ["--model", scratch / "community" / "qdgcn"]
    tables = ["--queries", scratch / "queries", "--output", scratch / "answers"]
    rows = [
        measure("train and score", "train", folder, scratch, *keys),
        measure(f"load and answer {QUERIES} queries", "search", folder, *model, *tables),
    ]
    print("| work | time | peak memory |\n|---|---|---|", *rows, sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(Path(directory))
