"""Machine learning on graph collections: node features, kernels, distances, community search."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from graphpipe.errors import GraphpipeError as GraphpipeError
from graphpipe.version import __version__ as __version__

_MODULES = {
    "api": ["node_features", "pairwise_distances", "pairwise_kernels", "read_graphs"],
    "community.api": ["CommunitySearch", "search", "train"],
    "formats.importer": ["import_graphs"],
    "graphs.batch": ["GraphBatch"],
    "storage.matrices": ["read_matrix"],
}

if TYPE_CHECKING:
    from graphpipe.api import node_features as node_features
    from graphpipe.api import pairwise_distances as pairwise_distances
    from graphpipe.api import pairwise_kernels as pairwise_kernels
    from graphpipe.api import read_graphs as read_graphs
    from graphpipe.community.api import CommunitySearch as CommunitySearch
    from graphpipe.community.api import search as search
    from graphpipe.community.api import train as train
    from graphpipe.formats.importer import import_graphs as import_graphs
    from graphpipe.graphs.batch import GraphBatch as GraphBatch
    from graphpipe.storage.matrices import read_matrix as read_matrix
else:
    __all__ = ["GraphpipeError", *(name for names in _MODULES.values() for name in names)]

    def __getattr__(name: str) -> Any:
        """Import on first use, so that the command line and Spark's workers start quickly."""
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"graphpipe.{module}"), name)
        raise AttributeError(f"module 'graphpipe' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
