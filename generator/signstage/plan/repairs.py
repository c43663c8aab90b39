"""Which parts of a plate are painted out in one frame."""

import math
from itertools import islice

import numpy as np

from signstage.optics.grids import Rect
from signstage.plan.draws import Rng
from signstage.plan.site import Site

DECOYS = (1, 4)
# A doubtful find is mostly a shop sign or a lamp: the very thing that a detector must learn to pass over.
DOUBTFUL_REPAIRED_SHARE = 0.4


def plan_repairs(site: Site, rng: Rng) -> tuple[Rect, ...]:
    """The filmed signs, and some places that had none, so that a repair is no sign of a sign."""
    meta = site.plate.meta

    def is_clear(hole: Rect) -> bool:
        return not any(Rect.around(label.box_xyxy, -1).within(hole).area for label in meta.labels)

    holes: list[Rect] = []
    for box in meta.filmed_signs:
        if box not in meta.doubtful_signs or rng.random() < DOUBTFUL_REPAIRED_SHARE:
            with_margin = Rect.around(box, 1 + 0.08 * (box[2] - box[0]))
            holes += islice(filter(is_clear, (with_margin, Rect.around(box))), 1)
    for hole in holes[: rng.integers(*DECOYS)]:
        reach_px = site.camera.width_px / 3
        x, y = np.array(hole[:2]) + rng.uniform(-1, 1, 2) * (reach_px, reach_px / 4)
        side_px = min(math.sqrt(hole.area), 48)
        decoy = Rect.around((x, y, x + side_px, y + side_px))
        if is_clear(Rect.around(decoy, 6)):
            holes.append(decoy)
    return tuple(hole.within(site.frame) for hole in holes if hole.within(site.frame).area)
