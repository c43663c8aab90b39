"""Whether a frame is a driver's view at all, whether it is night, and whether the road is wet."""

import cv2
import numpy as np

from signstage.pictures import Array
from signstage.plates.backbone import LAYERS
from signstage.plates.heads import Surface, stored
from signstage.plates.variety import sharpness, thumbnail

SMALLEST_SIDE_PX = 128
WIDEST_ASPECT = 8
BLANK_LEVELS = 12
BLURRED = 0.3
STREET_LIKENESS = 0.7  # a cosine; no picture that the heads were fitted on is under 0.74
LEAST_ROAD = 0.03  # of the frame
HORIZON_SHARES = 0.12, 0.88
NIGHT = TURNED = 0.5
WET_BY_DAY, WET_BY_NIGHT = 0.4, 0.62  # a dry road shines under lamps too


def fault_in_pixels(rgb: Array) -> str | None:
    """What can be seen to be wrong with no network."""
    short_px, long_px = sorted(rgb.shape[:2])
    if short_px < SMALLEST_SIDE_PX or long_px > WIDEST_ASPECT * short_px:
        return "too small or narrow"
    grey = thumbnail(rgb)
    if np.ptp(np.percentile(cv2.blur(grey, (3, 3)), (0.1, 99.9))) < BLANK_LEVELS:
        return "blank"
    # A thumbnail that was enlarged says nothing of sharpness.
    return "blurred" if rgb.shape[1] >= grey.shape[1] and sharpness(grey) < BLURRED else None


def fault_in_scene(patches: Array, whole: Array, chances: Array, horizon_share: float) -> str | None:
    if gist(patches) @ stored()["street"] < STREET_LIKENESS:
        return "not a street scene"
    if _score("turned", whole) > TURNED:
        return "upside down or on its side"
    road_by_row = (chances.argmax(axis=2) == Surface.ROAD).mean(axis=1)
    if road_by_row[len(road_by_row) // 3 :].sum() < LEAST_ROAD * len(road_by_row):
        return "no road in view"
    road_row = np.average(np.linspace(0, 1, len(road_by_row)), weights=road_by_row)
    if not HORIZON_SHARES[0] < horizon_share < min(HORIZON_SHARES[1], road_row):
        return "not looking along the road"
    return None


def is_night(whole: Array) -> bool:
    return _score("night", whole) > NIGHT


def is_wet(patches: Array, whole: Array, chances: Array) -> bool:
    return _score("wet", road_summary(patches, whole, chances)) > (
        WET_BY_NIGHT if is_night(whole) else WET_BY_DAY
    )


def gist(patches: Array) -> Array:
    """The direction of the last layer's mean feature."""
    mean = np.split(patches.mean(axis=(0, 1)), len(LAYERS))[-1]
    return np.asarray(mean / np.linalg.norm(mean))


def road_summary(patches: Array, whole: Array, chances: Array) -> Array:
    road = cv2.resize(chances[..., Surface.ROAD], patches.shape[1::-1], interpolation=cv2.INTER_AREA)
    return np.concatenate([whole, np.tensordot(road, patches) / (road.sum() + 1)])


def _score(name: str, features: Array) -> float:
    return float(features @ stored()[name][:-1] + stored()[name][-1])
