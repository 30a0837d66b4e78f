"""Graph kernels, by the name that `method` takes."""

from typing import Any

from graphpipe.kernels.graphlet import GraphletKernel
from graphpipe.kernels.histogram import HistogramKernel
from graphpipe.kernels.random_walk import RandomWalkKernel
from graphpipe.kernels.shortest_path import ShortestPathKernel
from graphpipe.kernels.wl import WlKernel
from graphpipe.kernels.wl_oa import WlOaKernel
from graphpipe.pairwise.method import PairMethod

_METHODS: list[type[PairMethod[Any]]] = [
    HistogramKernel,
    WlKernel,
    WlOaKernel,
    ShortestPathKernel,
    GraphletKernel,
    RandomWalkKernel,
]
KERNELS = {kernel.name: kernel for kernel in _METHODS}
