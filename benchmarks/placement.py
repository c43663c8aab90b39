"""Where mounts stand on KITTI plates, judged by that dataset's own masks.

    placement.py LIBRARY TRUTH_MASKS [FRAMES]

A sign counts as drawn over a nearer vehicle if over 2% of what shows of it lies on a vehicle or person
whose lowest pixel is below the sign's foot. Feet outside the frame, or behind a vehicle, cannot be judged.
"""

import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import shapely

from signstage.datasets.masks import CITYSCAPES, read_mask
from signstage.plan.frame import plan_frame
from signstage.plan.project import open_project
from signstage.recipe import Recipe

ROAD = CITYSCAPES.names.index("road")
MOVERS = range(CITYSCAPES.names.index("person"), len(CITYSCAPES.names))


def main(library, truth, frames="400"):
    project = open_project(Recipe(plates=[library], conditions={"clear": {}}, camera="as_filmed"))
    known = tuple(ref for ref in project.plates if Path(truth, f"{ref.name}.png").exists())
    project, on_road, over_nearer = replace(project, plates_for={"clear": known}), [], []
    for number in range(int(frames)):
        plan = plan_frame(project, number)
        site, mask = plan.view.site, read_mask(Path(truth, f"{plan.plate_ref.name}.png"), CITYSCAPES)
        _, movers, boxes, _ = cv2.connectedComponentsWithStats(np.isin(mask, MOVERS).astype(np.uint8))
        for item in plan.placed:
            column, row = site.project(item.part.matrix[None, :3, 3] * (1, 1, 0))[0]
            if item.visible is not None:
                nearer = (movers > 0) & ((boxes[:, 1] + boxes[:, 3])[movers] > row)
                rows, columns = np.nonzero(nearer)
                hit_px = shapely.contains_xy(item.visible, columns + 0.5, rows + 0.5).sum()
                over_nearer.append(hit_px > 0.02 * item.visible.area)
            is_post = item.part.sign is None and abs(item.part.matrix[2, 3]) < 0.15
            if (
                is_post
                and 0 <= column < mask.shape[1]
                and row < len(mask)
                and not movers[int(row), int(column)]
            ):
                on_road.append(mask[int(row), int(column)] == ROAD)
    print(f"{len(known)} plates: {1 - np.mean(on_road):.1%} of {len(on_road)} feet are off the carriageway")
    print(f"{np.mean(over_nearer):.2%} of {len(over_nearer)} signs are drawn over a nearer vehicle")


if __name__ == "__main__":
    main(*sys.argv[1:])
