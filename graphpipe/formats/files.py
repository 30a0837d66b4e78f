"""The files of a data set, whether it came as a folder, a zip or one file."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from graphpipe.errors import InputError

MAX_EXPANSION = 1000
"""The most that a zip may grow when read; data sets grow by 5 to 100 times."""

File = Path | zipfile.Path


@contextmanager
def files_of(source: Path) -> Iterator[list[File]]:
    """Yield the visible files at any depth. A zip is read in place, never unpacked."""
    if not source.exists():
        raise InputError(f"{source} does not exist")
    if source.is_dir():
        yield list(_walk(source))
    elif source.suffix.lower() != ".zip":
        yield [source]
    else:
        try:
            with zipfile.ZipFile(source) as archive:
                members = [member for member in archive.infolist() if not member.is_dir()]
                if sum(m.file_size for m in members) > MAX_EXPANSION * source.stat().st_size:
                    raise InputError(
                        f"{source} expands over {MAX_EXPANSION} times; unpack it first"
                    )
                files = [zipfile.Path(archive, member.filename) for member in members]
                yield [file for file in files if not file.name.startswith(".")]
        except zipfile.BadZipFile as error:
            raise InputError(f"Cannot read {source} as a zip: {error}") from None


def _walk(folder: Path) -> Iterator[Path]:
    for entry in sorted(folder.iterdir()):
        if not entry.name.startswith("."):
            yield from _walk(entry) if entry.is_dir() else [entry]
