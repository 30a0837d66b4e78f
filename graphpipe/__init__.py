"""Machine learning on graph collections: node features, kernels, distances, community search."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from graphpipe.errors import GraphpipeError
from graphpipe.version import __version__

if TYPE_CHECKING:
    from graphpipe.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        """Load the API on first use, so that the command line and Spark's workers start quickly."""
        if name in __all__:
            return getattr(import_module("graphpipe.api"), name)
        raise AttributeError(f"module 'graphpipe' has no attribute {name!r}")


__all__ = [  # noqa: F405
    "CommunitySearch",
    "GraphBatch",
    "GraphpipeError",
    "__version__",
    "import_graphs",
    "node_features",
    "pairwise_distances",
    "pairwise_kernels",
    "read_graphs",
    "read_matrix",
    "search",
    "train",
]
