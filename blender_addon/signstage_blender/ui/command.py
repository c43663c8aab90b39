"""Finding the `signstage` command, and running it while the window stays live."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

import os
import shutil
import subprocess
import tempfile
from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy

from .state import session

ADDON = __name__.rpartition(".ui.")[0]
POLL_S = 0.1
HOW_TO_INSTALL = (
    "The signstage command was not found. Run 'make core' in signstage's folder, "
    "then choose that folder here."
)

Steps = Generator[list[str], str, str]
"""Yields the arguments of each command, is sent its output, and returns what to tell the artist."""


class Failure(Exception):
    """What is wrong, and what to do."""


class Preferences(bpy.types.AddonPreferences):
    bl_idname = ADDON
    command: bpy.props.StringProperty(
        name="Command",
        subtype="FILE_PATH",
        description="The signstage command, or signstage's folder. Empty: look on the PATH",
    )

    def draw(self, _context: Any) -> None:
        self.layout.prop(self, "command")
        self.layout.label(text=find_command() or HOW_TO_INSTALL)


def preferences() -> Any:
    return bpy.context.preferences.addons[ADDON].preferences


def find_command() -> str | None:
    """Never beside a pack: opening one must not run what came with it."""
    if not preferences().command:
        return shutil.which("signstage") or shutil.which("signstage", path=Path("~/.local/bin").expanduser())
    chosen = Path(bpy.path.abspath(preferences().command)).expanduser()
    places = [str(chosen / inner) for inner in (".venv/bin", ".venv/Scripts", "bin", "Scripts", "")]
    return (
        shutil.which("signstage", path=os.pathsep.join(places)) if chosen.is_dir() else shutil.which(chosen)
    )


def this_blender() -> list[str]:
    """So that files pass between two Blenders of one version."""
    return ["--blender", bpy.app.binary_path] if bpy.app.binary_path else []


class _Task:
    def __init__(self, steps: Steps) -> None:
        self.steps, self.files = steps, ExitStack()
        self.process: subprocess.Popen[bytes] | None = None

    def advance(self) -> bool:
        """Start the next command if the last has ended. False once there is none."""
        if self.process and self.process.poll() is None:
            return True
        try:
            self._start(self._next_arguments())
            return True
        except StopIteration as end:
            session().status = end.value
        except (Failure, OSError, RuntimeError, ValueError) as error:
            session().status, session().error = "", str(error)
        return False

    def _next_arguments(self) -> list[str]:
        if self.process is None:
            return next(self.steps)
        for file in self.logs:
            file.seek(0)
        output, errors = (file.read().decode(errors="replace").strip() for file in self.logs)
        if self.process.returncode == 0:
            return self.steps.send(output)
        reason = errors.rpartition("\n")[2].removeprefix("error: ")
        return self.steps.throw(Failure(reason or f"signstage ended with status {self.process.returncode}"))

    def _start(self, arguments: list[str]) -> None:
        if (command := find_command()) is None:
            raise Failure(HOW_TO_INSTALL)
        # Blender's Python is not the command's.
        environment = {
            name: value for name, value in os.environ.items() if name not in ("PYTHONHOME", "PYTHONPATH")
        }
        self.logs = [self.files.enter_context(tempfile.TemporaryFile()) for _ in range(2)]  # noqa: SIM115
        self.process = subprocess.Popen(
            [command, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=self.logs[0],
            stderr=self.logs[1],
            env=environment | {"PYTHONUTF8": "1"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def close(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
        self.steps.close()
        self.files.close()


_running: list[_Task] = []


def is_busy() -> bool:
    return bool(_running)


def stop() -> None:
    while _running:
        _running.pop().close()
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)


def _tick() -> float | None:
    goes_on = False
    try:
        goes_on = _running[0].advance()
    finally:
        if not goes_on:
            _running.pop().close()
            for window in bpy.context.window_manager.windows:
                for area in window.screen.areas:
                    area.tag_redraw()
    return POLL_S if goes_on else None


class Errand(bpy.types.Operator):
    """An operator whose work is `steps`. It returns at once, except in a Blender that has no window."""

    doing = "Working"

    @classmethod
    def poll(cls, _context: Any) -> bool:
        return not is_busy()

    def steps(self) -> Steps:
        """Must not hold on to `self`, which Blender frees when `execute` returns."""
        raise NotImplementedError

    def execute(self, _context: Any) -> set[str]:
        session().status, session().error = f"{self.doing}...", ""
        _running.append(task := _Task(self.steps()))
        while _tick() and bpy.app.background and task.process:
            task.process.wait()
        if is_busy():
            bpy.app.timers.register(_tick, persistent=True)
        elif session().error:
            self.report({"ERROR"}, session().error)
            return {"CANCELLED"}
        return {"FINISHED"}


class PackErrand(Errand):
    @classmethod
    def poll(cls, _context: Any) -> bool:
        return bool(session().folder) and not is_busy()


class SIGNSTAGE_OT_cancel(bpy.types.Operator):
    """Stop the work in progress"""

    bl_idname, bl_label = "signstage.cancel", "Cancel"

    def execute(self, _context: Any) -> set[str]:
        stop()
        session().status = "Cancelled"
        return {"FINISHED"}


CLASSES = (Preferences, SIGNSTAGE_OT_cancel)
