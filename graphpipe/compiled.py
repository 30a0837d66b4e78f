"""The ways to compile a function. Each compiles on first call, and releases the GIL."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile, and keep the machine code on disk if possible."""
    return _compile(function)


def inlined(function: Function) -> Function:
    """Compile a step of a hot loop into its callers. It may not create arrays.

    That frees it from counting references, which for a NamedTuple of arrays can cost more than
    the step itself.
    """
    return _compile(function, _nrt=False, forceinline=True)


def _compile(function: Function, **options: bool) -> Function:
    try:
        dispatcher = numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    except RuntimeError:  # imported from a zip, or no cache folder is writable
        dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    return cast(Function, dispatcher)
