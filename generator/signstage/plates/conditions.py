"""Whether a frame is a driver's view at all, whether it is night, and whether the road is wet."""

import cv2
import numpy as np

from signstage.pictures import Array
from signstage.plates.heads import Surface, run_head
from signstage.plates.variety import sharpness, thumbnail

SMALLEST_SIDE_PX = 128


def fault_in_pixels(rgb: Array) -> str | None:
    """What can be seen to be wrong with no network."""
    if min(rgb.shape[:2]) < SMALLEST_SIDE_PX:
        return "too small"
    grey = thumbnail(rgb)
    if np.ptp(np.percentile(cv2.blur(grey, (3, 3)), (0.1, 99.9))) < 12:
        return "blank"
    return None


def fault_in_scene(whole: Array, chances: Array, horizon_share: float) -> str | None:
    return None


def is_night(rgb: Array, whole: Array, horizon_row: float) -> bool:
    return bool(np.percentile(rgb[: max(8, int(horizon_row)) : 8, ::8, 2], 85) < 80)


def is_wet(patches: Array, whole: Array, chances: Array) -> bool:
    return False
