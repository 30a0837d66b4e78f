"""The one way to compile a function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first call, without the GIL, and keep the machine code on disk if possible."""
    dispatcher = numba.njit(nogil=True, error_model="numpy")
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
    except RuntimeError:  # imported from a zip, or no cache folder is writable
        return cast(Function, dispatcher(function))
