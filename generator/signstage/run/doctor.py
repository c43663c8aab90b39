"""What this machine can do, found by trying it."""

import platform
import shutil
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from signstage.errors import SignstageError, require_extra
from signstage.files import cache_folder
from signstage.plan.frame import plan_frame
from signstage.plan.project import open_project
from signstage.recipe import Recipe
from signstage.run.cores import usable_cores
from signstage.run.crew import Crew
from signstage.run.frames import make_frame

EXTRAS = {
    "footage": ("analysing plates", "av", "torch", "transformers"),
    "train": ("training", "torch", "ultralytics"),
    "ray": ("--ray", "ray"),
}
UNSEEN_GPU = (
    "NVIDIA's driver is here, but Blender finds no GPU; check CUDA_VISIBLE_DEVICES and the job's "
    "or container's GPUs, and use Blender's own build, since a distribution's may have no GPU kernels"
)


@dataclass(frozen=True)
class Finding:
    subject: str
    state: str  # ok, absent (and optional) or broken
    detail: str


def examine(device: str, blender: Path | None) -> Iterator[Finding]:
    yield Finding("signstage", "ok", f"{version('signstage')} on Python {platform.python_version()}")
    yield Finding("cores", "ok", str(usable_cores()))
    try:
        with tempfile.TemporaryFile(dir=cache_folder("")):
            yield Finding("cache", "ok", str(cache_folder("")))
    except OSError as error:
        yield Finding("cache", "broken", f"{error}; set SIGNSTAGE_CACHE to a folder that you can write to")
    yield from _rendering(device, blender)
    for extra, (use, *modules) in EXTRAS.items():
        try:
            require_extra(extra, *modules)
        except SignstageError as error:
            yield Finding(use, "absent", str(error))
            continue
        yield Finding(use, "ok", ", ".join(modules))
        if extra == "footage":
            yield _plate_model()


def _rendering(device: str, blender: Path | None) -> Iterator[Finding]:
    try:
        with Crew(blender, device) as crew:
            yield Finding("Blender", "ok", crew.ready().description)
            if device == "auto" and "on the CPU" in crew.description and shutil.which("nvidia-smi"):
                yield Finding("GPU", "absent", UNSEEN_GPU)
            project = open_project(Recipe.model_validate({"conditions": {"clear": {}}}))
            start_s = time.monotonic()
            frame = make_frame(project, plan_frame(project, 0), crew.trace)
            yield Finding("a frame", "ok", f"{len(frame.labels)} signs in {time.monotonic() - start_s:.1f} s")
    except (SignstageError, OSError) as error:
        yield Finding("rendering", "broken", str(error))


def _plate_model() -> Finding:
    from huggingface_hub import try_to_load_from_cache

    from signstage.plates.backbone import MODEL

    if isinstance(try_to_load_from_cache(MODEL, "model.safetensors"), str):
        return Finding("plate model", "ok", MODEL)
    return Finding(
        "plate model",
        "absent",
        f"{MODEL} is fetched on first use; for a machine with no network: hf download {MODEL}",
    )
