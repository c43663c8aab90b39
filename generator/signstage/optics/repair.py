"""Taking a filmed sign out of a plate."""

from collections.abc import Sequence

import cv2
import numpy as np

from signstage.optics.grids import Rect
from signstage.pictures import Array

_FILL_PX = 20  # the fill is smooth, so it is made this small


def repaired(rgb: Array, holes: Sequence[Rect]) -> Array:
    """Each hole takes the colours round it, and the fine detail of what lies beside it."""
    if not holes:
        return rgb
    rgb, frame = rgb.copy(), Rect(0, 0, rgb.shape[1], rgb.shape[0])
    # All are smoothed before any takes detail, so that no sign lends its own to another's hole.
    for hole in holes:
        _fill(rgb, hole, frame)
    for hole in holes:
        _add_detail(rgb, hole, frame)
    return rgb


def _fill(rgb: Array, hole: Rect, frame: Rect) -> None:
    step_px = max(1.0, max(hole.width, hole.height) / _FILL_PX)
    around = Rect.around(hole, 3 * step_px).within(frame)
    patch, inside = rgb[around.slices], np.zeros((around.height, around.width), np.float32)
    inside[hole.relative_to(around).slices] = 1
    size = max(2, round(around.width / step_px)), max(2, round(around.height / step_px))
    unknown = (cv2.resize(inside, size, interpolation=cv2.INTER_AREA) > 0.01).astype(np.uint8)
    small = cv2.inpaint(cv2.resize(patch, size, interpolation=cv2.INTER_AREA), unknown, 3, cv2.INPAINT_TELEA)
    fill = cv2.resize(small, (around.width, around.height), interpolation=cv2.INTER_CUBIC)
    share = np.minimum(cv2.blur(inside, (2 * round(step_px) + 1,) * 2) * 4, 1)
    patch[:] = cv2.blendLinear(fill, patch, share, 1 - share)


def _add_detail(rgb: Array, hole: Rect, frame: Rect) -> None:
    beside = (
        Rect(hole.left + shift, hole.top, hole.right + shift, hole.bottom)
        for shift in (-hole.width, hole.width)
    )
    details = []
    for donor in (rect for rect in beside if rect.within(frame) == rect):
        mirrored = rgb[donor.slices][:, ::-1].astype(np.float32)
        details.append(mirrored - cv2.blur(mirrored, (max(3, min(hole.width, hole.height) // 3),) * 2))
    if details:
        calmest = min(details, key=lambda detail: float(np.abs(detail).mean()))
        rgb[hole.slices] = np.clip(rgb[hole.slices] + calmest, 0, 255)
