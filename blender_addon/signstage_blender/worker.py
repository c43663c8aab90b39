"""A long-lived Blender: pickled Jobs come in on standard input, and replies go out on standard output.

The first message is (device, GPU number, threads). A reply is ("ok", value),
("device", message) or ("failed", traceback).
"""

import os
import pickle
import queue
import shutil
import sys
import threading
import traceback
from pathlib import Path
from typing import Any

import bpy

from .devices import DeviceError, use_device
from .scene.stage import Stage
from .shot import GREETING, Job

OLDEST_BLENDER = (4, 2)
SCRATCH = Path(os.environ["SIGNSTAGE_SCRATCH"])  # made by the generator for this Blender alone


def run_job(stage: Stage, job: Job) -> list[str]:
    """Trace each window to an EXR file, and return their paths."""
    stage.place(job)
    paths = []
    for index, window in enumerate(job.windows):
        stage.aim(window)
        if job.blend_path is None:
            paths.append(str(SCRATCH / f"{index}.exr"))
            stage.trace(paths[-1])
    if job.blend_path is not None:
        stage.save(job.blend_path)
    return paths


def _leave() -> None:
    """At once: the wheel's own shutdown can crash or hang."""
    shutil.rmtree(SCRATCH, ignore_errors=True)
    os._exit(0)


def _listen(inbox: queue.Queue[Any]) -> None:
    """Leave as soon as the generator does, even in the middle of a render."""
    try:
        while True:
            inbox.put(pickle.load(sys.stdin.buffer))
    finally:
        _leave()


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Cycles reports every window there
    replies.write(GREETING + b"\n")

    def reply(status: str, value: Any) -> None:
        pickle.dump((status, value), replies)
        replies.flush()

    inbox: queue.Queue[Any] = queue.Queue()
    threading.Thread(target=_listen, args=(inbox,), daemon=True).start()
    device, index, threads = inbox.get()
    try:
        if bpy.app.version < OLDEST_BLENDER:
            raise DeviceError(f"Blender {bpy.app.version_string} is too old; use 4.2 or later")
        bpy.context.preferences.filepaths.save_version = 0
        found = use_device(device, index, threads)
        stage = Stage()
        reply("ok", (bpy.app.version_string, *found))
        while True:
            reply("ok", run_job(stage, inbox.get()))
    except DeviceError as error:
        reply("device", str(error))
    except Exception:
        reply("failed", traceback.format_exc())
    finally:
        _leave()  # the scene may be half changed
