"""How many cores a run may use, and how a Blender is held to its share of them."""

import os
from contextlib import suppress

import cv2
import psutil


def usable_cores() -> int:
    """What the scheduler or the container allows, which may be far less than the machine has."""
    return cv2.getNumberOfCPUs()


def confine(pid: int, first: int, count: int) -> None:
    """Show a Blender that is starting only `count` cores.

    It makes a thread for every core that it sees at its start, whatever the scene asks for later. The spare
    ones spin between windows, which takes as much time from the other workers as their rays do.
    """
    if hasattr(os, "sched_setaffinity"):
        cores = sorted(os.sched_getaffinity(0))
        with suppress(OSError):
            os.sched_setaffinity(pid, {cores[(first + offset) % len(cores)] for offset in range(count)})


def release(pid: int) -> None:
    """Let a Blender that has started run on any core, since other jobs may have chosen the same ones."""
    if hasattr(os, "sched_setaffinity"):
        with suppress(OSError, psutil.Error):
            started = psutil.Process(pid)
            for process in (started, *started.children(recursive=True)):
                for thread in process.threads():
                    os.sched_setaffinity(thread.id, os.sched_getaffinity(0))
