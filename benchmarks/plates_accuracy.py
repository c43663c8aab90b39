"""How well plates are understood, against labels and lidar that nothing was fitted on.

python benchmarks/plates_accuracy.py REAL_DATA [masks depth signs conditions] [--others FOLDER]
"""

import argparse
import csv
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from signstage.pictures import Array, is_picture, read_rgb
from signstage.plates.analysis import Models, analyse, glance_at
from signstage.plates.calibration import USUAL_FOV_DEG, from_field_of_view
from signstage.plates.plate import Plate, PlateMeta, Region
from signstage.plates.review import fault_of

KITTI_FOCAL_PX = 721.54
CITYSCAPES = {
    Region.ROAD: [(128, 64, 128)],
    Region.SKY: [(70, 130, 180)],
    Region.VEHICLE: [
        *[(220, 20, 60), (255, 0, 0), (0, 0, 142), (0, 0, 70), (0, 60, 100)],
        *[(0, 0, 90), (0, 0, 110), (0, 80, 100), (0, 0, 230), (119, 11, 32)],
    ],
}
FIRST_UNSEEN_GTSDB_FRAME = 240
MIN_SIGN_PX = 24
FOUND_SHARE = 0.7  # of a sign's box


@lru_cache(maxsize=120)
def analysed(path: Path, focal_px: float | None = None) -> Plate:
    rgb = read_rgb(path)
    usual = from_field_of_view(USUAL_FOV_DEG).for_picture(*rgb.shape[1::-1], path)["focal_px"]
    return analyse(Plate(path.stem, rgb, PlateMeta(focal_px=focal_px or usual)), glance_at(rgb), Models())


def masks(real: Path) -> None:
    both, either = dict.fromkeys(CITYSCAPES, 0), dict.fromkeys(CITYSCAPES, 0)
    for path in sorted((real / "plates/kitti").iterdir()):
        regions, colours = (
            analysed(path, KITTI_FOCAL_PX).regions,
            read_rgb(real / f"truth/masks/{path.stem}.png"),
        )
        for region, wanted in CITYSCAPES.items():
            truth = np.any([cv2.inRange(colours, colour, colour) for colour in wanted], axis=0)
            both[region] += (truth & (regions == region)).sum()
            either[region] += (truth | (regions == region)).sum()
    print("IoU on KITTI:", ", ".join(f"{r.name.lower()} {both[r] / either[r]:.3f}" for r in CITYSCAPES))


def depth(real: Path) -> None:
    """The road is that of our own mask, since these frames have no labelled one."""
    lidar, horizon_px, on_road, anywhere, heights_m = real / "truth/lidar", [], [], [], []
    for camera in csv.DictReader((lidar / "ground_truth.csv").read_text().splitlines()):
        plate = analysed(lidar / f"image/{camera['name']}.jpg", float(camera["fx"]))
        truth_m = cv2.imread(str(lidar / f"depth/{camera['name']}.png"), cv2.IMREAD_UNCHANGED) / 256
        near = (truth_m > 0) & (truth_m <= 60)
        error = np.abs(plate.depth_m - truth_m) / np.maximum(truth_m, 0.1)
        horizon_px.append(abs(plate.meta.horizon_row - float(camera["horizon_row_at_cx"])))
        on_road.append(error[near & (plate.regions == Region.ROAD)])
        anywhere.append(error[near])
        heights_m.append(plate.meta.camera_height_m)
    road, rest = (np.median(np.concatenate(errors)) for errors in (on_road, anywhere))
    print(f"median horizon error {np.median(horizon_px):.1f} px, worst {max(horizon_px):.1f} px")
    print(f"median relative depth error: road {road:.3f}, all within 60 m {rest:.3f}")
    print(f"median camera height {np.median(heights_m):.2f} m; the lidar says 1.66 m")


def signs(real: Path) -> None:
    gtsdb = sorted((real / "gtsdb/train/images").iterdir())[FIRST_UNSEEN_GTSDB_FRAME:]
    _score_signs("gtsdb/train", [(path, real / f"gtsdb/train/labels/{path.stem}.txt") for path in gtsdb])
    labels = sorted((real / "truth/bdd100k_signs").iterdir())
    _score_signs("bdd100k", [(real / f"plates/bdd100k/{path.stem}.jpg", path) for path in labels])


def _score_signs(title: str, frames: Iterable[tuple[Path, Path]]) -> None:
    found, areas = [], []
    for image, label in frames:
        marked = analysed(image).regions == Region.FILMED_SIGN
        areas.append(marked.mean())
        boxes = np.array(label.read_text().split(), float).reshape(-1, 5)[:, 1:] * np.tile(
            marked.shape[::-1], 2
        )
        found += [_share(marked, *box) >= FOUND_SHARE for box in boxes if round(box[2]) >= MIN_SIGN_PX]
    print(f"{title}: found {sum(found)} of {len(found)} ({np.mean(found):.1%}), {np.mean(areas):.2%} marked")


def _share(marked: Array, x: float, y: float, width: float, height: float) -> float:
    left, top = max(0, round(x - width / 2)), max(0, round(y - height / 2))
    return float(marked[top : round(y + height / 2), left : round(x + width / 2)].mean())


def conditions(real: Path) -> None:
    for key in ("night", "wet"):
        listed = [
            real / "plates/bdd100k" / name for name in (real / f"truth/bdd100k_{key}.txt").read_text().split()
        ]
        for title, paths in (("listed", listed), ("KITTI", sorted((real / "plates/kitti").iterdir()))):
            print(
                f"{key}: {sum(getattr(analysed(path).meta, key) for path in paths)} of {len(paths)} {title}"
            )


def probe(folder: Path) -> None:
    faults = [fault_of(read_rgb(path)) for path in sorted(filter(is_picture, folder.rglob("*")))]
    print(f"{folder}: the probe keeps {faults.count(None)} of {len(faults)}")


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (masks, depth, signs, conditions)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real", type=Path)
    parser.add_argument("measures", nargs="*", default=list(measures))
    parser.add_argument("--others", type=Path, help="pictures that are not driver's views, for the probe")
    arguments = parser.parse_args()
    for name in arguments.measures:
        measures[name](arguments.real)
    if arguments.others:
        probe(arguments.real / "plates")
        probe(arguments.others)
