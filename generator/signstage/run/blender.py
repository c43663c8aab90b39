"""One Blender, as a child process that takes Jobs and returns traced windows."""

import io
import itertools
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR

from signstage.errors import InputError, SignstageError
from signstage.files import cache_folder
from signstage.pictures import Array
from signstage.run.child import Child, UnansweredError
from signstage.run.system import remedy
from signstage_blender import shot
from signstage_blender.shot import Job

# A GPU that Blender has no kernels for compiles them during its first frame.
PATIENCE_S = 1800.0
EXIT_PATIENCE_S = 5.0  # from closing its pipes to having an exit status

# The package is loaded by its path: its parent folder may hold another Python's numpy.
_BOOT = """
import importlib.util, sys
spec = importlib.util.spec_from_file_location("signstage_blender", {init!r})
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])
from signstage_blender.{module} import {function}
{function}()
"""


class BlenderError(SignstageError):
    """Blender crashed, hung or failed. It has been stopped, and another may do better."""


@dataclass(frozen=True)
class Traced:
    """One window, in linear light."""

    rgb: Array
    coverage: Array
    depth_m: Array  # the mean over the covered part of each pixel


Trace = Callable[[Job], list[Traced]]


def blender_command(executable: Path | None, module: str, function: str) -> list[str]:
    """Call a function of the add-on in the `bpy` wheel, or in a Blender executable."""
    boot = _BOOT.format(
        init=str(Path(shot.__file__).with_name("__init__.py")), module=module, function=function
    )
    if executable is None and find_spec("bpy") is not None:
        return [sys.executable, "-P", "-c", boot]
    found = shutil.which(executable or "blender")
    if found is None:
        what = (
            f"{executable}: not an executable"
            if executable
            else "no `blender` is on the PATH, and this Python has no bpy wheel (3.11 and 3.13 do)"
        )
        raise InputError(f"{what}; give the path of Blender 4.2 or later with --blender")
    options = ["--background", "--factory-startup", "--disable-autoexec", "--python-exit-code", "1"]
    return [found, *options, "--python-expr", boot]


def blender_environment(scratch: str) -> dict[str, str]:
    # CUDA's kernels take minutes to compile, so they are kept and given room. OptiX's stay where its driver
    # puts them, on the node: they are in SQLite, which nodes cannot share over a network.
    defaults = {"CUDA_CACHE_PATH": str(cache_folder("kernels")), "CUDA_CACHE_MAXSIZE": str(2**31)}
    # A studio's colour configuration would replace the colour spaces that the scene names.
    inherited = {name: value for name, value in os.environ.items() if name not in ("OCIO", "BLENDER_OCIO")}
    return defaults | inherited | {"SIGNSTAGE_SCRATCH": scratch, "TMPDIR": scratch}


class _Pickler(pickle.Pickler):
    """Arrays travel as bare buffers, since Blender's numpy may not read this one's pickles."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return np.ndarray, (value.shape, value.dtype.str, value.tobytes())
        if isinstance(value, np.generic):
            return type(value.item()), (value.item(),)
        return NotImplemented


class Blender(Child):
    """It starts at once, in the background; `greet` waits for it."""

    def __init__(self, executable: Path | None = None, device: str = "cpu", gpu: int = 0, threads: int = 1):
        command = blender_command(executable, "worker", "serve")
        self._scratch = tempfile.TemporaryDirectory(prefix="signstage-", ignore_cleanup_errors=True)
        self._log_path = Path(self._scratch.name, "log")
        with self._log_path.open("wb") as log:
            super().__init__(command, log, blender_environment(self._scratch.name))
        self._settings = device, gpu, threads
        self._textures = itertools.count()
        self._greeting: tuple[str, str, list[str]] | None = None

    def greet(self) -> tuple[str, str, list[str]]:
        """Blender's version, the kind of device that it runs on, and the GPUs of that kind."""
        if self._greeting is None:
            self._greeting = self._ask(self._settings, PATIENCE_S)
        return self._greeting

    def trace(self, job: Job, patience_s: float = PATIENCE_S) -> list[Traced]:
        self.greet()
        # Cycles keeps an image held in memory by its address, and shows an old one when that is used again.
        # It keeps a file by its path, so no path is ever used twice.
        paths = {
            name: Path(self._scratch.name, f"texture-{next(self._textures)}.exr") for name in job.textures
        }
        for name, path in paths.items():
            _write_exr(path, job.textures[name])
        windows = self._ask(
            replace(job, textures={name: str(path) for name, path in paths.items()}), patience_s
        )
        for path in paths.values():
            path.unlink()
        return [_read_exr(path) for path in windows]

    def close(self) -> None:
        super().close()
        self._scratch.cleanup()

    def _ask(self, request: Any, patience_s: float) -> Any:
        message = io.BytesIO()
        _Pickler(message, protocol=4).dump(request)
        try:
            status, value = self._exchange(
                message.getvalue(), patience_s, None if self._greeting else shot.GREETING
            )
        except UnansweredError as error:
            status, value = "failed", f"no answer in {patience_s:.0f} s" if error.hung else self._last_words()
        if status == "ok":
            return value
        self.close()
        if status == "device":
            raise InputError(value)
        raise BlenderError(self._explain(value)) from RuntimeError(value)

    def _last_words(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(EXIT_PATIENCE_S)
        status = self._process.poll()
        log = self._log_path.read_text(errors="replace").strip() if self._log_path.exists() else ""
        if os.name == "posix" and status == -signal.SIGKILL:
            return f"{log}\nit was killed, perhaps for lack of memory; allow more, or use fewer --workers"
        return f"{log} (exit status {status})"

    def _explain(self, report: str) -> str:
        if self._greeting is None and (missing := remedy(report)):
            return missing
        message = f"Blender failed: {report.strip().splitlines()[-1]}"
        # Cycles lists an OptiX device as soon as the driver's first library loads, and containers often
        # lack the others.
        if self._greeting and self._greeting[1] == "optix" and "optix" in report.lower():
            return f"{message}; --device cuda needs less of the driver"
        return message


def _write_exr(path: Path, pixels: Array) -> None:
    rgb = np.ascontiguousarray(np.broadcast_to(pixels, (*pixels.shape[:2], 3)), np.float32)
    with OpenEXR.File({"compression": OpenEXR.NO_COMPRESSION}, {"RGB": rgb}) as file:
        file.write(str(path))


def _read_exr(path: str) -> Traced:
    with OpenEXR.File(path) as file:
        passes = {
            name.split(".")[1]: channel.pixels
            for part in file.parts
            for name, channel in part.channels.items()
        }
    Path(path).unlink()  # so that a render that writes nothing can never pass for this one
    coverage, summed_depth = passes["coverage"][..., 0], passes["coverage"][..., 1]
    return Traced(passes["Combined"][..., :3], coverage, summed_depth / np.maximum(coverage, 1e-6))
