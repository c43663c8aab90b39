"""Models to start from, and trained weights that carry their history."""

import http.client
import io
import shutil
import tempfile
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any

import torch
import ultralytics
from pydantic import ValidationError
from ultralytics.nn import tasks
from ultralytics.nn.modules import Detect, v10Detect
from ultralytics.nn.tasks import DetectionModel, load_checkpoint, yaml_model_load
from ultralytics.utils.downloads import GITHUB_ASSETS_NAMES

from signstage.errors import InputError, SignstageError
from signstage.exam.history import History
from signstage.files import cache_folder, write_atomically

PRETRAINED_URL = "https://github.com/ultralytics/assets/releases/download/v8.4.0"
HISTORY_KEY = "signstage"


def read_weights(path: Path) -> tuple[Any, History]:
    """An Ultralytics detector, and what signstage knows of its training."""
    model, checkpoint = read_checkpoint(path)
    return model, read_history(checkpoint.get(HISTORY_KEY), path)


def history_to_start_from(path: Path) -> History:
    model, history = read_weights(path)
    if model.is_fused():  # Ultralytics would load what fits, and lose every batch norm
        raise InputError(f"{path}: is fused for inference, and cannot be trained; give the unfused weights")
    return history


def read_checkpoint(path: Path) -> tuple[Any, dict[str, Any]]:
    if not path.is_file():  # Ultralytics would look for the name on the network
        raise InputError(f"{path}: no such file; check the path")
    try:
        with plain_name(path) as readable, running_no_code():
            model, checkpoint = load_checkpoint(readable)
    except SignstageError:
        raise
    except Exception as error:  # a foreign pickle fails in any way
        raise InputError(
            f"{path}: not weights that Ultralytics loads safely ({type(error).__name__}); "
            "give a YOLO .pt file"
        ) from None
    if type(model) is not DetectionModel:
        raise InputError(
            f"{path}: a {type(model).__name__}; give a YOLO detection model, or its COCO predictions"
        )
    return model, checkpoint


@contextmanager
def running_no_code() -> Iterator[None]:
    """Ultralytics' restricted loading, which it reads from the environment once and drops on an old torch."""
    if not (hasattr(tasks, "SAFE_LOAD") and hasattr(torch.serialization, "get_unsafe_globals_in_checkpoint")):
        raise SignstageError("this torch or Ultralytics would run code from a model's file; upgrade both")
    before, tasks.SAFE_LOAD = tasks.SAFE_LOAD, True
    try:
        yield
    finally:
        tasks.SAFE_LOAD = before


@contextmanager
def plain_name(path: Path) -> Iterator[Path]:
    """A copy under a name that Ultralytics leaves alone: it drops quotes, and rewrites some names."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(shutil.copyfile(path, Path(folder) / "weights.pt"))


def read_history(text: str | None, path: Path) -> History:
    try:
        return History.model_validate_json(text) if text else History()
    except ValidationError:
        raise InputError(f"{path}: was trained by a newer signstage; update this one") from None


def write_weights(path: Path, model: Any, history: History) -> None:
    """A checkpoint that `yolo` takes. It leaves out the paths and git remote that Ultralytics records."""
    model = deepcopy(model).cpu().half()
    arguments = {"task": "detect", "imgsz": dict(model.args)["imgsz"]}
    model.args, model.criterion, model.pt_path = arguments, None, None
    model.yaml["yaml_file"] = Path(model.yaml.get("yaml_file", "model.yaml")).name
    checkpoint = {
        "model": model,
        "epoch": -1,
        "train_args": arguments,
        "version": ultralytics.__version__,
        "license": "AGPL-3.0 (https://ultralytics.com/license)",
        HISTORY_KEY: history.model_dump_json(),
    }
    buffer = io.BytesIO()
    torch.save(checkpoint, buffer)
    write_atomically(path, buffer.getvalue())


def new_model(architecture: str, class_count: int) -> Any:
    """Random weights, from a name such as yolov8s.yaml or the path of a model file."""
    with running_no_code():
        try:
            model = DetectionModel(yaml_model_load(architecture), nc=class_count, verbose=False)
        except Exception as error:  # a model file is a little program, and fails in any way
            fault = type(error).__name__
        else:
            # Ultralytics builds any head here, and a mask's or a pose's outputs would be read as classes.
            if type(head := model.model[-1]) in (Detect, v10Detect):
                return model
            fault = f"its head is {type(head).__name__}"
    raise InputError(
        f"model: '{architecture.removesuffix('.yaml')}' is no Ultralytics detector ({fault}); "
        "use a name such as yolov8s or yolo26n, or a model's .yaml file"
    )


def fetch_pretrained(name: str) -> Path | None:
    """Ultralytics' COCO weights for a model, from the cache or its releases; None if they cannot be had."""
    if f"{name}.pt" not in GITHUB_ASSETS_NAMES:
        return None
    path = cache_folder("pretrained") / f"{name}.pt"
    if not path.is_file():
        try:
            with urllib.request.urlopen(f"{PRETRAINED_URL}/{name}.pt", timeout=20) as response:
                write_atomically(path, response.read())
            read_weights(path)
        except (OSError, http.client.HTTPException, InputError):
            path.unlink(missing_ok=True)
            return None
    return path
