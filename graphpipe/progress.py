"""Progress of long work: a bar on a terminal, plain log lines elsewhere."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

LOG_EVERY_SECONDS = 10.0

log = logging.getLogger("graphpipe")


@contextmanager
def progress(description: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the amount done so far. Silent unless logging is at INFO."""
    if log.isEnabledFor(logging.INFO) and sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(escape(description), total=total)
            yield lambda done: bar.update(task, completed=done)
        return

    started = logged = time.monotonic()

    def report(done: float) -> None:
        nonlocal logged
        now = time.monotonic()
        if now - logged >= LOG_EVERY_SECONDS:
            logged = now
            left = f", about {(now - started) * (total - done) / done:.0f} s left" if done else ""
            log.info("%s: %.0f%%%s", description, 100 * done / total, left)

    yield report
