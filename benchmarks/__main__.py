"""`make bench`: every quick benchmark, on its usual data."""

from benchmarks import classical, features, first_run, heom, jobs, qdgcn, wl
from benchmarks.timing import print_rows

for benchmark in (heom, wl, features, classical, qdgcn, jobs):
    print_rows(benchmark.rows())
first_run.main()
