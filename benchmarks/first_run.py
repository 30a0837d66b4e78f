"""What compiling costs, once for each installation: python -m benchmarks.first_run [COLLECTION]"""

import os
import subprocess
import sys
import tempfile
from functools import partial

from benchmarks.datasets import folder_of
from benchmarks.timing import seconds


def main(name="MUTAG"):
    print("| a Python process that calls | first time | afterwards |\n|---|---|---|")
    for call in ("node_features", "pairwise_kernels", "pairwise_distances"):
        code = f"import graphpipe, sys; graphpipe.{call}(graphpipe.read_graphs(sys.argv[1]))"
        with tempfile.TemporaryDirectory() as cache:
            command, env = (
                [sys.executable, "-c", code, folder_of(name)],
                os.environ | {"NUMBA_CACHE_DIR": cache},
            )
            cold, warm = (
                seconds(partial(subprocess.run, command, env=env, check=True)) for _ in range(2)
            )
        print(f"| `{call}` on {name} | {cold:.1f} s | {warm:.1f} s |", flush=True)
    print()


if __name__ == "__main__":
    main(*sys.argv[1:])
