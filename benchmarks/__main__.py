"""`make bench`: every quick benchmark, on its usual data."""

from benchmarks import (
    classical,
    features,
    first_run,
    heom,
    jobs,
    kernels,
    orbits,
    qdgcn,
    shortest_path,
)
from benchmarks.timing import print_rows

for benchmark in (features, orbits, kernels, shortest_path, heom, classical, qdgcn, jobs):
    print_rows(benchmark.rows())
first_run.main()
