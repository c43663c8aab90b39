"""Small YOLO sets of coloured shapes, which a very small detector learns in seconds."""

import json
from pathlib import Path

import cv2
import numpy as np

from signstage.datasets import Box, Frame
from signstage.datasets.survey import Look
from signstage.exam.detections import Detections
from signstage.exam.paper import Terms, make_exam
from signstage.likeness import perceptual_hash
from signstage.pictures import write_picture

COLOURS = {"stop": (240, 20, 20), "<b>x": (20, 40, 240), "rare": (20, 240, 20)}
TINY_MODEL = """
nc: 3
backbone:
  - [-1, 1, Conv, [8, 3, 2]]
  - [-1, 1, Conv, [16, 3, 2]]
  - [-1, 1, Conv, [24, 3, 2]]
  - [-1, 1, Conv, [24, 3, 1]]
head:
  - [[3], 1, Detect, [nc]]
reg_max: 4
"""


def toy_set(
    root, seed, splits, shown=("stop", "<b>x"), names=None, rendered=False, size_px=(64, 64), drives=8
):
    """`splits` counts the frames of each. Every frame has two signs on a background of its own."""
    rng, names, (width, height) = np.random.default_rng(seed), list(names or shown), size_px
    for split, count in splits.items():
        (root / "labels" / split).mkdir(parents=True)
        for index in range(count):
            stem = f"{split}{seed}drive{index % drives}_{index:04d}"
            plate = cv2.resize(rng.integers(40, 200, (16, 16, 1), np.uint8).repeat(3, 2), size_px)
            rgb, rows = plate.copy(), []
            for half in (0, 1):
                name, side = shown[rng.integers(len(shown))], int(rng.integers(14, 24))
                x, y = half * width // 2 + rng.integers(width // 2 - side), rng.integers(height - side)
                rgb[y : y + side, x : x + side] = COLOURS[name]
                shares = (x + side / 2) / width, (y + side / 2) / height, side / width, side / height
                rows.append(f"{names.index(name)} {' '.join(map(str, shares))}\n")
            write_picture(root / "images" / split / f"{stem}.jpg", rgb)
            (root / "labels" / split / f"{stem}.txt").write_text("".join(rows))
            if rendered:
                (root / "frames").mkdir(exist_ok=True)
                record = {
                    "plate": stem,
                    "plate_drive": "p",
                    "plate_hash": perceptual_hash(plate),
                    "condition": "clear",
                }
                (root / "frames" / f"{stem}.json").write_text(json.dumps(record))
    if rendered:
        (root / "manifest.json").write_text(
            json.dumps({"format": 1, "kind": "signstage-set", "recipe": {"seed": seed}})
        )
    listed = "".join(f"{split}: images/{split}\n" for split in splits)
    (root / "data.yaml").write_text(f"{listed}names: {json.dumps(names)}\n")
    return root


def paper_exam(boxes_by_frame, names, drives=None, conditions=None, min_boxes=1):
    """An exam with no pictures behind it, from each frame's (class, box) pairs."""
    frames = [
        Frame(
            Path(f"/nowhere/{index:06d}.jpg"),
            (1280, 720),
            tuple(Box(name, tuple(map(float, box))) for name, box in boxes),
            drive=str(drives[index] if drives is not None else index),
            condition=conditions[index] if conditions else "",
        )
        for index, boxes in enumerate(boxes_by_frame)
    ]
    looks = [Look(str(index), "0" * 64) for index in range(len(frames))]
    return make_exam(frames, names, "paper", Terms(), looks, min_boxes)


def detections_of(rows_by_frame, names):
    return Detections(tuple(names), [np.array(rows, float).reshape(-1, 6) for rows in rows_by_frame])


def snapshot(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}
