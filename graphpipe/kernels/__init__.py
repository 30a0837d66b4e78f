"""Graph kernels, by the name that `method` takes."""

from graphpipe.kernels.counts import CountKernel
from graphpipe.kernels.graphlet import GraphletKernel
from graphpipe.kernels.histogram import HistogramKernel
from graphpipe.kernels.random_walk import RandomWalkKernel
from graphpipe.kernels.shortest_path import ShortestPathKernel
from graphpipe.kernels.wl import WlKernel
from graphpipe.kernels.wl_oa import WlOaKernel

_METHODS: list[type[CountKernel]] = [
    HistogramKernel,
    WlKernel,
    WlOaKernel,
    ShortestPathKernel,
    GraphletKernel,
    RandomWalkKernel,
]
KERNELS = {kernel.name: kernel for kernel in _METHODS}
