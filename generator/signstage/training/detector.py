"""Running a checkpoint or an ONNX export on frames, through one path, so that their scores are alike."""

import ast
import re
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
import torchvision  # noqa: F401 (Ultralytics uses its fast NMS only if it has been imported)
from ultralytics.utils.nms import non_max_suppression

from signstage.datasets import Frame
from signstage.errors import InputError
from signstage.exam.detections import NMS_IOU, Detections
from signstage.exam.history import History
from signstage.pictures import Array, read_rgb
from signstage.progress import track
from signstage.training.machine import pick_devices, use_cores
from signstage.training.weights import HISTORY_KEY, read_history, read_weights

EXAM_SIZE_PX = 1280
MIN_SCORE = 0.001
_PADDING_LEVEL = 114
_MAX_CANDIDATES = 5000


@dataclass(frozen=True)
class Detector:
    names: tuple[str, ...]
    forward: Callable[[torch.Tensor], torch.Tensor]
    history: History
    size_px: int = EXAM_SIZE_PX
    stride_px: int = 32
    fixed_px: tuple[int, int] | None = None  # the width and height of an export's input

    def detect(self, frames: Sequence[Frame], quiet: bool = False) -> Detections:
        each = frames if quiet else track(frames, len(frames), "frames scored")
        return Detections(self.names, [self.detect_in(read_rgb(frame.image)) for frame in each], self.size_px)

    @torch.no_grad()
    def detect_in(self, rgb: Array) -> Array:
        """Rows of x0, y0, x1, y1, score and class, in the picture's own pixels."""
        batch, scales, offsets = self.prepare(rgb)
        raw = self.forward(batch).float().cpu()
        rows = non_max_suppression(raw, MIN_SCORE, NMS_IOU, multi_label=True, max_nms=_MAX_CANDIDATES)[
            0
        ].numpy()
        rows = rows.astype(float)
        rows[:, :4] = ((rows[:, :4] - np.tile(offsets, 2)) / np.tile(scales, 2)).clip(0, rgb.shape[1::-1] * 2)
        return rows

    def prepare(self, rgb: Array) -> tuple[torch.Tensor, Array, Array]:
        """The network's input, centred in grey as Ultralytics does, with the scale and offset in x and y."""
        size = np.array(rgb.shape[1::-1])
        scale = (self.fixed_px / size).min() if self.fixed_px else self.size_px / size.max()
        fitted = np.maximum(1, np.round(size * scale)).astype(int)
        width, height = self.fixed_px or padded(fitted, self.stride_px)
        x, y = (width - fitted[0]) // 2, (height - fitted[1]) // 2
        canvas = np.full((height, width, 3), _PADDING_LEVEL, np.uint8)
        canvas[y : y + fitted[1], x : x + fitted[0]] = cv2.resize(rgb, fitted.tolist())
        return torch.from_numpy(canvas).permute(2, 0, 1)[None].float() / 255, fitted / size, np.array([x, y])


def padded(size_px: Sequence[float] | Array, stride_px: int) -> tuple[int, int]:
    width, height = (-(-round(side) // stride_px) * stride_px for side in size_px)
    return width, height


def load_detector(path: Path, size_px: int | None = None, device: str = "auto") -> Detector:
    use_cores()
    device = pick_devices(device)[0]
    if path.suffix.lower() == ".onnx":
        return _load_onnx(path, size_px)
    model, history = read_weights(path)
    return detector_of(model, size_px or EXAM_SIZE_PX, device, history)


def detector_of(model: Any, size_px: int, device: str, history: History) -> Detector:
    model = deepcopy(model).float().eval()
    model.end2end = False  # as in Ultralytics' own validation and export
    model = model.fuse(verbose=False).to(device)
    if device != "mps":
        model = model.to(memory_format=torch.channels_last)
    names = tuple(str(model.names[index]) for index in range(len(model.names)))
    return Detector(
        names, lambda batch: model(batch.to(device))[0], history, size_px, max(32, int(model.stride.max()))
    )


def _load_onnx(path: Path, size_px: int | None) -> Detector:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    content = path.read_bytes()
    try:
        session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        about, source = session.get_modelmeta().custom_metadata_map, session.get_inputs()[0]
        by_index = ast.literal_eval(about["names"])
        names = tuple(str(by_index[i]) for i in range(len(by_index)))
        batch, channels, height, width = source.shape
    except Exception:  # onnxruntime's errors share no base class
        about = {}
    # RT-DETR also calls itself a detector, but its boxes are shares of a stretched frame.
    is_detr = re.search("rt-?detr", about.get("head") or about.get("description", ""), re.IGNORECASE)
    if about.get("task") != "detect" or is_detr:
        raise InputError(
            f"{path}: not an Ultralytics YOLO detector's ONNX export; score its COCO predictions instead"
        )
    if channels != 3 or (isinstance(batch, int) and batch != 1):
        raise InputError(f"{path}: takes {batch} pictures of {channels} channels; export it for 1 of 3")
    fixed_px = (width, height) if isinstance(width, int) and isinstance(height, int) else None
    if fixed_px and size_px and size_px != max(fixed_px):
        raise InputError(f"{path}: is fixed at {width}x{height}; leave out --size, or export it again")
    kind = np.float16 if "float16" in source.type else np.float32
    return Detector(
        names,
        lambda batch: torch.from_numpy(
            session.run(None, {source.name: np.ascontiguousarray(batch.numpy(), kind)})[0]
        ),
        read_history(about.get(HISTORY_KEY), path),
        max(fixed_px) if fixed_px else size_px or EXAM_SIZE_PX,
        int(about.get("stride", 32)),
        fixed_px,
    )
