"""A GTSDB experiment small enough for one core: it shows the machinery, not what renders are worth.

    python benchmarks/datasets_experiment.py GTSDB_FOLDER RENDERS FOLDER
    signstage train FOLDER/experiment.yaml

A slim detector trains on tiles cut at the frames' own scale, tells four kinds of sign apart, and is
validated and examined on whole frames.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from signstage.datasets import Box, Frame, open_set
from signstage.datasets.readers.tables import GTSDB_CLASSES
from signstage.datasets.writing import write_data_yaml, write_yolo_frame
from signstage.pictures import read_rgb, write_picture

TILE_PX, SIZE_PX = 160, 96
EXAM_SIZE_PX = 832  # 1360 px frames at the scale of the tiles
VALIDATION_FRAMES = 40
KINDS = {
    "prohibitory": [0, 1, 2, 3, 4, 5, 7, 8, 9, 10, 15, 16],
    "danger": [11, *range(18, 32)],
    "mandatory": list(range(33, 41)),
    "<b>x": [6, 12, 13, 14, 17, 32, 41, 42],  # GTSDB's "other", under a name that must stay text
}
MODEL = """nc: 4
reg_max: 8
backbone:
  - [-1, 1, Conv, [8, 3, 2]]
  - [-1, 1, Conv, [16, 3, 2]]
  - [-1, 1, Conv, [32, 3, 2]]
  - [-1, 1, C2f, [32, True]]
head:
  - [[3], 1, Detect, [nc]]
"""


def write_tiles(frames: list[Frame], names: tuple[str, ...], folder: Path, rng: np.random.Generator) -> None:
    """A tile round each sign, and two at random from each frame."""
    indices = {name: index for index, name in enumerate(names)}
    for frame in frames:
        rgb, room = read_rgb(frame.image), np.array(frame.size_px) - TILE_PX
        corners = [
            np.reshape(box.box_xyxy, (2, 2)).mean(axis=0) - TILE_PX * rng.uniform(0.35, 0.65, 2)
            for box in frame.boxes
        ]
        for number, corner in enumerate([*corners, *rng.uniform(0, room, (2, 2))]):
            x, y = np.clip(corner, 0, room).astype(int)
            boxes = []
            for box in frame.boxes:
                cut = Box(box.name, tuple(np.clip(np.subtract(box.box_xyxy, (x, y, x, y)), 0, TILE_PX)))
                if cut.width_px * cut.height_px > 0.5 * box.width_px * box.height_px:
                    boxes.append(cut)
            write_picture(scratch := folder / "tile.jpg", rgb[y : y + TILE_PX, x : x + TILE_PX])
            tile = replace(
                frame, image=scratch, size_px=(TILE_PX, TILE_PX), boxes=tuple(boxes), split="train"
            )
            write_yolo_frame(folder, tile, f"{frame.image.stem}_{number}", indices)
            scratch.unlink()


def main(gtsdb: Path, renders: Path, folder: Path) -> None:
    rng, real, rendered = np.random.default_rng(0), open_set(gtsdb / "train"), open_set(renders)
    write_tiles(list(real.frames[:-VALIDATION_FRAMES]), real.names, folder / "real", rng)
    for frame in real.frames[-VALIDATION_FRAMES:]:
        indices = {name: index for index, name in enumerate(real.names)}
        write_yolo_frame(folder / "real", replace(frame, split="val"), frame.image.stem, indices)
    write_data_yaml(folder / "real", real.names, ["train", "val"])
    write_tiles(list(rendered.frames), rendered.names, folder / "renders", rng)
    write_data_yaml(folder / "renders", rendered.names, ["train"])
    (folder / "slim.yaml").write_text(MODEL)
    experiment = {
        "out": "out",
        "real": "real",
        "renders": "renders",
        "exam": str((gtsdb / "exam").resolve()),
        "frames_per_drive": 10,  # GTSDB names no drives
        "aliases": {kind: [GTSDB_CLASSES[index] for index in indices] for kind, indices in KINDS.items()},
        "classes": list(KINDS),
        "arms": ["real", "pretrain", "renders"],
        "model": "slim.yaml",
        "pretrained": False,
        "steps": 600,
        "rate": 0.01,
        "size_px": SIZE_PX,
        "exam_size_px": EXAM_SIZE_PX,
    }
    (folder / "experiment.yaml").write_text(json.dumps(experiment, indent=1))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
