"""How rendered signs and their surroundings compare with filmed ones, in each kind of weather.

    python benchmarks/real_roads/beside_filmed.py LIBRARY REAL_SET RENDERED_SET...

REAL_SET holds labelled frames that are also plates of LIBRARY, which says whether each is dark or wet.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from signstage.datasets import open_set
from signstage.optics.grids import Rect
from signstage.pictures import read_rgb

SMALLEST_SURROUND_PX = 32
FAINT_LEVELS = 12


def measures(rgb, box_xyxy):
    """A sign's brightest tenth, and its surroundings' darkest twentieth and ratio of red to blue."""
    low, high = np.reshape(box_xyxy, (2, 2))
    centre, size = ((low + high - 1) / 2).tolist(), np.maximum(high - low, 2).astype(int).tolist()
    side = max(2 * max(size), SMALLEST_SURROUND_PX)
    sign, surround = (cv2.getRectSubPix(rgb, shape, centre) for shape in (size, (side, side)))
    red, _, blue = surround.mean((0, 1)) + 2
    return np.percentile(sign.max(2), 90), np.percentile(surround.mean(2), 5), red / blue


def standing_out_levels(rgb, box_xyxy):
    """How far a sign's middle differs from a band round it, with twice the deviation of its print."""
    size_px = np.ptp(np.reshape(box_xyxy, (2, 2)), axis=0)
    outer = Rect.around(box_xyxy, 1 + max(3, min(size_px) / 4)).within(Rect(0, 0, *rgb.shape[1::-1]))
    patch = cv2.GaussianBlur(rgb[outer.slices].astype(np.float32), (0, 0), 0.7)  # noise is not print
    band = np.ones(patch.shape[:2], bool)
    band[Rect.around(box_xyxy, 0.5).within(outer).relative_to(outer).slices] = False
    inner = Rect.around(box_xyxy + np.outer((0.15, -0.15), size_px - 1).ravel() + (0.5, 0.5, -0.5, -0.5))
    middle = patch[inner.within(outer).relative_to(outer).slices].reshape(-1, 3)
    return np.sqrt(np.mean((middle.mean(0) - patch[band].mean(0)) ** 2 + 4 * middle.var(0)))


def report(root, kind_of):
    by_kind, faint = defaultdict(list), []
    for frame in open_set(root).frames:
        if kind := kind_of(frame.image.stem):
            rgb = read_rgb(frame.image)
            by_kind[kind] += [measures(rgb, box.box_xyxy) for box in frame.boxes]
            faint += [standing_out_levels(rgb, box.box_xyxy) < FAINT_LEVELS for box in frame.boxes]
    print(f"{root.name}: {np.mean(faint):.1%} of {len(faint)} signs stand out by under {FAINT_LEVELS} levels")
    for kind, rows in sorted(by_kind.items()):
        print(f"{root.name:16}{kind:10}{len(rows):6} signs", end="")
        quartiles = np.percentile(rows, [25, 50, 75], axis=0).T
        for name, (low, median, high) in zip(("brightest", "veil", "red/blue"), quartiles, strict=True):
            print(f"   {name} {median:.3g} ({low:.3g} to {high:.3g})", end="")
        print()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("real", type=Path)
    parser.add_argument("rendered", type=Path, nargs="+")
    options = parser.parse_args()
    metas = {path.stem: json.loads(path.read_text()) for path in (options.library / "meta").iterdir()}
    kinds = {
        name: "night" if meta["night"] else "wet" if meta["wet"] else "day" for name, meta in metas.items()
    }
    report(options.real, kinds.get)
    for root in options.rendered:
        conditions = {
            path.stem: json.loads(path.read_text())["condition"] for path in root.glob("frames/*.json")
        }
        report(root, conditions.get)


if __name__ == "__main__":
    main()
