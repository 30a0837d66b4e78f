"""Graph kernels, by the name that `method` takes."""

from typing import Any

from graphpipe.kernels.wl import WlKernel
from graphpipe.pairwise.method import PairMethod

KERNELS: dict[str, type[PairMethod[Any]]] = {kernel.name: kernel for kernel in [WlKernel]}
