"""Import, report and scoring at two sizes: CPU time and peak memory for each frame, as ratios.

    python benchmarks/datasets_scaling.py [SMALL LARGE]

The pictures are tiny, so that decoding, which is linear anyway, hides nothing that is not.
"""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from signstage.pictures import encode

CLASSES, DETECTIONS_A_FRAME, FRAMES_A_DRIVE = 43, 10, 50
BASE_FRAMES = 1000  # its cost, mostly start-up, is taken off the others


def write_source(folder: Path, frames: int) -> None:
    rng = np.random.default_rng(0)
    (folder / "images").mkdir(parents=True)
    images, boxes, predictions = [], [], []
    for index in range(frames):
        name = f"drive{index // FRAMES_A_DRIVE}x_{index:06d}"
        (folder / f"images/{name}.jpg").write_bytes(
            encode(rng.integers(0, 256, (16, 16, 3), np.uint8), ".jpg")
        )
        images.append({"id": index, "file_name": f"{name}.jpg", "width": 16, "height": 16})
        for number in range(DETECTIONS_A_FRAME):
            bbox, label = [*rng.uniform(0, 10, 2).round(2), 5, 5], int(rng.integers(CLASSES))
            predictions.append(
                {"image_id": name, "category_name": f"c{label}", "bbox": bbox, "score": rng.random()}
            )
            if number < 2:
                boxes.append({"image_id": index, "category_id": label, "bbox": bbox})
    categories = [{"id": label, "name": f"c{label}"} for label in range(CLASSES)]
    (folder / "coco.json").write_text(
        json.dumps({"images": images, "annotations": boxes, "categories": categories})
    )
    (folder / "predictions.json").write_text(json.dumps(predictions))


def cost(folder: Path, command: str) -> tuple[float, float]:
    """CPU seconds, and peak megabytes on Linux."""
    arguments = [sys.executable, "-m", "signstage", *command.split()]
    child = subprocess.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"signstage {command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def costs(frames: int) -> dict[str, tuple[float, float]]:
    with tempfile.TemporaryDirectory() as name:
        # A child's peak memory starts at its parent's, so the parent must stay small.
        writer = multiprocessing.Process(target=write_source, args=(Path(name), frames))
        writer.start()
        writer.join()
        commands = {
            "import": "data import coco.json --to set --val 0 --test 0",
            "report": "data report set",
            "scoring": "eval predictions.json set",
        }
        return {step: cost(Path(name), command) for step, command in commands.items()}


if __name__ == "__main__":
    small, large = map(int, sys.argv[1:] or (10_000, 100_000))
    start_up, few, many = costs(BASE_FRAMES), costs(small), costs(large)
    for step in few:
        ratios = [
            (many[step][i] - start_up[step][i])
            / (large - BASE_FRAMES)
            / ((few[step][i] - start_up[step][i]) / (small - BASE_FRAMES))
            for i in (0, 1)
        ]
        print(
            f"{step:8} {few[step][0]:5.1f} s at {small}, {many[step][0]:5.1f} s and {many[step][1]:4.0f} MB "
            f"at {large}; "
            f"each added frame costs {ratios[0]:.2f}x the time and {ratios[1]:.2f}x the memory"
        )
