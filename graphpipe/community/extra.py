"""torch is an optional extra, imported only when a model is trained or loaded."""

from collections.abc import Iterator
from contextlib import contextmanager

from graphpipe.errors import GraphpipeError


@contextmanager
def importing_torch() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise GraphpipeError(
            f"Models need {error.name}, which is not installed. Install graphpipe with its [torch] "
            "extra, or search with a method such as ppr."
        ) from None
