"""Messages and progress on standard error: a bar on a terminal, plain lines in a log."""

import sys
import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import TypeVar

LINE_INTERVAL_S = 10.0

Item = TypeVar("Item")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def track(items: Iterable[Item], total: int | None, unit: str) -> Iterator[Item]:
    """Yield `items`, showing how many are done, the rate and the time left."""
    if total == 0:
        return iter(items)
    return (_with_bar if sys.stderr.isatty() else _with_lines)(items, total, unit)


def _with_bar(items: Iterable[Item], total: int | None, unit: str) -> Iterator[Item]:
    # Slow to import, and a log has no use for them.
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    start_s = time.monotonic()
    columns = BarColumn(), TextColumn("{task.description}", markup=False)
    # Left to itself, the bar would take what is printed meanwhile away from a pipe or a file.
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(unit, total=total)
        for done, item in enumerate(items, 1):
            yield item
            bar.update(task, completed=done, description=_status(done, total, unit, start_s))


def _with_lines(items: Iterable[Item], total: int | None, unit: str) -> Iterator[Item]:
    start_s = time.monotonic()
    said_s, done, said = -LINE_INTERVAL_S, 0, 0
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - said_s >= LINE_INTERVAL_S:
            say(_status(done, total, unit, start_s))
            said_s, said = time.monotonic(), done
    if said != done:
        say(_status(done, total, unit, start_s))


def _status(done: int, total: int | None, unit: str, start_s: float) -> str:
    rate = done / max(time.monotonic() - start_s, 1e-6)
    if total is None:
        return f"{done} {unit}, {rate:.2f}/s"
    return f"{done}/{total} {unit}, {rate:.2f}/s, {timedelta(seconds=round((total - done) / rate))} left"
