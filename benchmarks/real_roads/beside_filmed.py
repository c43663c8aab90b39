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
from signstage.pictures import read_rgb

SMALLEST_SURROUND_PX = 32


def measures(rgb, box_xyxy):
    """A sign's brightest tenth, and its surroundings' darkest twentieth and ratio of red to blue."""
    low, high = np.reshape(box_xyxy, (2, 2))
    centre, size = ((low + high - 1) / 2).tolist(), np.maximum(high - low, 2).astype(int).tolist()
    side = max(2 * max(size), SMALLEST_SURROUND_PX)
    sign, surround = (cv2.getRectSubPix(rgb, shape, centre) for shape in (size, (side, side)))
    red, _, blue = surround.mean((0, 1)) + 2
    return np.percentile(sign.max(2), 90), np.percentile(surround.mean(2), 5), red / blue


def report(root, kind_of):
    by_kind = defaultdict(list)
    for frame in open_set(root).frames:
        if kind := kind_of(frame.image.stem):
            rgb = read_rgb(frame.image)
            by_kind[kind] += [measures(rgb, box.box_xyxy) for box in frame.boxes]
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
