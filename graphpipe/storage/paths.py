"""Locations as users write them."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from graphpipe.errors import ConfigError

Location = str | os.PathLike[str]


def local_path(location: Location, base: Path = Path()) -> Path:
    """The absolute path, which means the same to every worker."""
    text = os.fspath(location).removeprefix("file://")
    if "://" in text:
        scheme = text.partition("://")[0]
        raise ConfigError(f"{scheme}:// paths are not supported; use a local or mounted folder")
    return (base / os.path.expanduser(text)).resolve()  # noqa: PTH111 (pathlib's can raise)


def folder_name(name: str) -> str:
    """The name of a result, checked."""
    if not re.fullmatch(r"[^\W_][\w.-]*", name):
        raise ConfigError(
            f"{name!r} names a folder: start with a letter or digit, and use no / or space"
        )
    return name


def _validate(value: Any) -> Any:
    return local_path(value) if isinstance(value, str | os.PathLike) else value


LocalPath = Annotated[Path, BeforeValidator(_validate)]
