"""The only importer of Spark. It moves data, and runs the package's array functions in tasks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphpipe.spark.frames import graph_features as graph_features
    from graphpipe.spark.frames import node_features as node_features
    from graphpipe.spark.frames import pairwise_distances as pairwise_distances
    from graphpipe.spark.frames import pairwise_kernels as pairwise_kernels
else:
    __all__ = ["graph_features", "node_features", "pairwise_distances", "pairwise_kernels"]

    def __getattr__(name: str) -> Any:
        """Import the DataFrame API on first use, since workers need none of it."""
        if name in __all__:
            return getattr(import_module("graphpipe.spark.frames"), name)
        raise AttributeError(f"module 'graphpipe.spark' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
