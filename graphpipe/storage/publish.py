"""Whole-or-nothing results: built aside, then swapped in with their manifest."""

import logging
import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from graphpipe.errors import OutputError
from graphpipe.storage.manifest import MANIFEST, SUCCESS, Manifest, StoredFile

log = logging.getLogger(__name__)


class Staging(NamedTuple):
    """Where a result is being built. Tasks receive it and write their own parts."""

    folder: Path
    scratch: Path
    """For files that only this attempt needs."""

    def write_part(self, stem: str, table: pa.Table, **options: Any) -> None:
        """Write a part of a table. A retried or duplicated task replaces its own file whole."""
        with self.writing(self.part(stem)) as unfinished:
            pq.write_table(table, unfinished, store_schema=False, **options)

    def adopt_part(self, stem: str, file: Path) -> None:
        """Take another result's part. Parts are never edited, so the two can share its bytes."""
        with self.writing(self.part(stem)) as unfinished:
            try:
                unfinished.hardlink_to(file)
            except OSError:  # another file system, or one without links
                shutil.copyfile(file, unfinished)

    def part(self, stem: str) -> Path:
        """The attempt's name makes a reader that listed the old files fail, not mix in new ones."""
        return self.folder / f"{stem}-{self.folder.name}.parquet"

    @contextmanager
    def writing(self, target: Path) -> Iterator[Path]:
        """Yield a path to write, which then becomes `target` in one step."""
        unfinished = self.scratch / f"{uuid4().hex}{target.suffix}"
        yield unfinished
        target.parent.mkdir(exist_ok=True)
        unfinished.replace(target)


def read_part(file: Path, columns: list[str] | None = None) -> pa.Table:
    with pq.ParquetFile(file) as parquet:
        return parquet.read(columns)


def is_whole(part: Path) -> bool:
    """Whether a part is there with its footer, as it may not be after a power cut."""
    try:
        pq.read_metadata(part)
    except (OSError, pa.ArrowException):
        return False
    return True


def is_current(folder: Path, planned: Manifest) -> bool:
    """Whether the folder holds, whole, the result that `planned` describes."""
    if not (folder / MANIFEST).exists():
        return False
    stored = Manifest.read(folder)
    return stored.key == planned.key and not stored.damaged_files(folder)


def check_replaceable(folder: Path, planned: Manifest, keep: Collection[str] = ()) -> None:
    """Refuse a folder that holds anything but an earlier result of the planned kind."""
    if folder.exists() and not folder.is_dir():
        raise OutputError(f"{folder} is a file; move it, or choose another output")
    own = set(keep)
    if (folder / MANIFEST).exists():
        stored = Manifest.read(folder)
        if stored.kind != planned.kind:
            raise OutputError(
                f"{folder} holds a result of kind {stored.kind!r}, which {planned.kind!r} may not "
                "replace. Choose another output."
            )
        own |= {MANIFEST, SUCCESS, *(file.path for file in stored.files)}
    for name in _files_under(folder):
        if name not in own:
            raise OutputError(
                f"{folder} holds {name}, which graphpipe did not write and will not delete. "
                "Move it, or choose another output."
            )


@contextmanager
def publish(
    folder: Path, manifest: Manifest, keep: Collection[str] = (), attempt: str | None = None
) -> Iterator[Staging]:
    """Yield a place to build a result, and on success put it at `folder`.

    The caller may fill in `manifest` meanwhile. Files named in `keep` are the user's to edit:
    they carry over from the result that is replaced. A named `attempt` that fails keeps its
    staging, and the next one of that name finds it as it was left.
    """
    folder = folder.resolve()
    previous = _set_aside(folder)
    work = previous.parent
    with _sole_writer(folder):
        name = attempt or uuid4().hex[:8]
        staging = Staging(work / name, work / f"{name}.scratch")
        spared = staging if attempt else ()
        _tidy(folder, spared)
        check_replaceable(folder, manifest, keep)
        started = time.monotonic()
        try:
            for place in staging:
                place.mkdir(parents=True, exist_ok=True)
            yield staging
            manifest.seconds["build"] = round(time.monotonic() - started, 3)
            _seal(staging.folder, manifest, keep)
            check_replaceable(folder, manifest, keep)
            for file in keep:
                if (folder / file).exists():
                    shutil.copy2(folder / file, staging.folder / file)
            if folder.exists():
                folder.rename(previous)
            staging.folder.rename(folder)
            spared = ()
        finally:
            _tidy(folder, spared)


def undo_half_swap(folder: Path) -> None:
    """Put back the result that a run had moved aside when it was killed."""
    if _is_half_swapped(folder):
        with _sole_writer(folder):
            _put_back(folder)


def _set_aside(folder: Path) -> Path:
    return folder.parent / f".{folder.name}.graphpipe" / "previous"


def _is_half_swapped(folder: Path) -> bool:
    return not folder.exists() and _set_aside(folder).exists()


def _put_back(folder: Path) -> None:
    if _is_half_swapped(folder):
        _set_aside(folder).rename(folder)


def _tidy(folder: Path, spared: Collection[Path]) -> None:
    """Clear an attempt's leftovers, first undoing a swap that stopped half way."""
    _put_back(folder)
    work = _set_aside(folder).parent
    for leftover in set(work.glob("*")) - set(spared) if spared else [work]:
        shutil.rmtree(leftover, ignore_errors=True)


def _seal(folder: Path, manifest: Manifest, keep: Collection[str]) -> None:
    manifest.files = [
        StoredFile(
            path=name,
            bytes=(folder / name).stat().st_size,
            rows=pq.read_metadata(folder / name).num_rows if name.endswith(".parquet") else None,
        )
        for name in _files_under(folder)
        if name not in (*keep, MANIFEST, SUCCESS)
    ]
    manifest.rows = sum(file.rows or 0 for file in manifest.files if file.path[0] != "_")
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
    (folder / SUCCESS).touch()


def _files_under(folder: Path) -> list[str]:
    entries = (entry for entry in folder.rglob("*") if entry.is_symlink() or not entry.is_dir())
    return sorted(entry.relative_to(folder).as_posix() for entry in entries)


@contextmanager
def _sole_writer(folder: Path) -> Iterator[None]:
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.with_name(f".{folder.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.warning("Waiting for another run that is writing %s", folder)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
