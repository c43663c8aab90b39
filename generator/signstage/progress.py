"""Messages and progress on standard error: a bar on a terminal, plain lines in a log."""

import sys
import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

LINE_INTERVAL_S = 10.0

Item = TypeVar("Item")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def track(items: Iterable[Item], total: int | None, unit: str) -> Iterator[Item]:
    """Yield `items`, showing how many are done, the rate and the time left."""
    on_terminal = sys.stderr.isatty()
    start_s = time.monotonic()
    said_s, done, said = -LINE_INTERVAL_S, 0, 0

    def status() -> str:
        rate = done / max(time.monotonic() - start_s, 1e-6)
        if total is None:
            return f"{done} {unit}, {rate:.2f}/s"
        return f"{done}/{total} {unit}, {rate:.2f}/s, {timedelta(seconds=round((total - done) / rate))} left"

    columns = BarColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), disable=not on_terminal) as bar:
        task = bar.add_task(unit, total=total)
        for item in items:
            yield item
            done += 1
            bar.update(task, completed=done, description=status())
            if not on_terminal and time.monotonic() - said_s >= LINE_INTERVAL_S:
                say(status())
                said_s, said = time.monotonic(), done
    if not on_terminal and said != done:
        say(status())
