"""`signstage export`: ONNX at the camera's own aspect ratio, checked against the checkpoint."""

import re
import warnings
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from ultralytics import YOLO

from signstage.errors import InputError, SignstageError
from signstage.files import write_atomically
from signstage.pictures import Array, picture_size, read_rgb
from signstage.training.detector import Detector, load_detector, padded
from signstage.training.weights import HISTORY_KEY, plain_name, running_no_code

MAX_BOX_GAP_PX = 0.5
MAX_SCORE_GAP = 0.002


@dataclass(frozen=True)
class Exported:
    size_px: tuple[int, int]
    box_gap_px: float
    score_gap: float


def export_onnx(weights: Path, to: Path, size_px: int, camera: str | None) -> Exported:
    """`camera` is WIDTHxHEIGHT or one of its frames; by default, the commonest size in training."""
    if to.exists() and not _is_ours(to):
        raise InputError(
            f"{to}: exists, and is not an earlier export of signstage's; choose another name with --to"
        )
    if weights.suffix.lower() == ".onnx":
        raise InputError(f"{weights}: is an export already; give the .pt file")
    checkpoint = load_detector(weights, size_px, "cpu")
    camera_px, picture = _camera(camera, checkpoint)
    width, height = padded(np.array(camera_px) * size_px / max(camera_px), checkpoint.stride_px)
    # A copy, since Ultralytics writes beside the weights.
    with plain_name(weights) as copy, running_no_code(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            file = YOLO(copy).export(format="onnx", imgsz=(height, width), simplify=False, device="cpu")
        except (AssertionError, RuntimeError, ValueError) as error:
            raise SignstageError(f"{weights}: Ultralytics could not export it: {error}") from None
        exported = Path(file)
        graph = onnx.load(exported)
        graph.metadata_props.add(key=HISTORY_KEY, value=checkpoint.history.model_dump_json())
        onnx.save(graph, exported)
        gaps = check_export(replace(checkpoint, fixed_px=(width, height)), load_detector(exported), picture)
        write_atomically(to, exported.read_bytes())
    return Exported((width, height), *gaps)


@torch.no_grad()
def check_export(checkpoint: Detector, export: Detector, picture: Array) -> tuple[float, float]:
    """The largest gaps in box edges and scores, over every anchor, before any threshold."""
    batch = checkpoint.prepare(picture)[0]
    gaps = (checkpoint.forward(batch) - export.forward(batch)).abs()
    box_gap_px, score_gap = float(gaps[:, :4].max()), float(gaps[:, 4:].max())
    if not (box_gap_px <= MAX_BOX_GAP_PX and score_gap <= MAX_SCORE_GAP and export.names == checkpoint.names):
        raise SignstageError(
            f"the export differs from the checkpoint by {box_gap_px:.2f} px and {score_gap:.4f} in score, "
            "and was not written; update onnx and onnxruntime"
        )
    return box_gap_px, score_gap


def _camera(camera: str | None, checkpoint: Detector) -> tuple[tuple[int, int], Array]:
    if camera and Path(camera).is_file():
        return picture_size(Path(camera)), read_rgb(Path(camera))
    size = checkpoint.history.camera_px
    if camera:
        found = re.fullmatch(r"([1-9]\d{0,4})\s*[xX:×]\s*([1-9]\d{0,4})", camera.strip())
        size = (int(found[1]), int(found[2])) if found else None
    if size is None:
        raise InputError("give --camera as a size such as 1920x1080, or as the path of one of its frames")
    patches = np.random.default_rng(0).integers(0, 256, (45, 80, 3), np.uint8)
    return size, cv2.resize(patches, (1280, 720), interpolation=cv2.INTER_CUBIC)


def _is_ours(path: Path) -> bool:
    try:
        return any(
            each.key == HISTORY_KEY
            for each in onnx.load(path, "protobuf", load_external_data=False).metadata_props
        )
    except Exception:  # anything that is not ONNX
        return False
