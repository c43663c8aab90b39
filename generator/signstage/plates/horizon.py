"""The horizon: where the lines along the road meet, near where the scene head expects it."""

import cv2
import numpy as np

from signstage.optics.lens import PlateLens
from signstage.pictures import Array
from signstage.plates.heads import HORIZON_REACH_PATCHES, Surface

LINES_SIDE_PX = 800
MAX_LINES = 150
HEAD_ERROR = 0.012  # of the frame's width, as are the next three
ROAD_END = 0.01  # how far below the horizon an open road is lost to sight, on the fitting pictures
MIN_LINE = 0.018
LINE_BLUR = 0.003
OFF_ROAD_WEIGHT = 0.6  # eaves and walls are level, but the road that signs stand on may slope
LINES_WEIGHT = 5.0


def expected_row(below_patches: Array) -> float:
    """The head's horizon, as a share of the frame's height."""
    rows, columns = below_patches.shape
    middle = below_patches[:, columns // 6 : columns - columns // 6].mean(axis=1)
    candidates = np.linspace(-1, rows + 1, 20 * rows)[:, None]
    wanted = np.clip(np.arange(rows) + 0.5 - candidates, -HORIZON_REACH_PATCHES, HORIZON_REACH_PATCHES)
    return float(candidates[np.abs(wanted - middle).sum(axis=1).argmin(), 0] / rows)


def find_horizon(
    rgb: Array, surfaces: Array, expected: float, lens: PlateLens, size_px: tuple[int, ...]
) -> float:
    """The horizon's row in a picture of `size_px`, which `lens` counts too. `expected` is a share of it."""
    width, height = size_px
    expected_px = expected * height
    road_rows = np.flatnonzero((surfaces == Surface.ROAD).mean(axis=1) > 0.02)
    if len(road_rows):  # level road never reaches the horizon
        limit_px = road_rows[0] * height / len(surfaces) - ROAD_END * width
        expected_px -= np.clip(expected_px - limit_px, 0, 1.5 * HEAD_ERROR * width)
    rows = expected_px + width * HEAD_ERROR * np.linspace(-3.5, 3.5, 57)
    prior = -0.5 * ((rows - expected_px) / (width * HEAD_ERROR)) ** 2
    ends_px, weights = _lines(rgb, surfaces)
    if len(weights) < 2:
        return round(float(expected_px), 1)

    def straightened(points_px: Array) -> Array:
        return np.asarray(lens.to_pinhole(points_px.reshape(-1, 2)) / width, np.float32).reshape(
            points_px.shape
        )

    ends = straightened(ends_px * width / rgb.shape[1])
    points = straightened(np.dstack(np.meshgrid(np.linspace(0.25, 0.75, 120) * width, rows)))
    along = ends[:, 1] - ends[:, 0]
    length = np.linalg.norm(along, axis=1)
    across, down = (points[..., None, axis] - ends.mean(axis=1)[:, axis] for axis in (0, 1))
    miss = (across * along[:, 1] - down * along[:, 0]) / length
    reach = np.hypot(across, down)
    tolerance = LINE_BLUR + reach * 0.0008 / length  # a short line points less surely
    votes = np.exp(-0.5 * (miss / tolerance) ** 2) * (reach > 0.45 * length) * weights * np.sqrt(length)
    votes *= (weights < 1) | (down < -0.5 * np.abs(along[:, 1]))  # a line on the ground recedes upwards
    # Lines of one slant meet anywhere along themselves, so it takes both slants to fix a point.
    rising = along[:, 0] * along[:, 1] < 0
    support = np.sqrt((votes[..., rising].sum(axis=2) + 0.1) * (votes[..., ~rising].sum(axis=2) + 0.1))
    belief = (support**LINES_WEIGHT).sum(axis=1) * np.exp(prior)
    return round(float(rows @ belief / belief.sum()), 1)


def _lines(rgb: Array, surfaces: Array) -> tuple[Array, Array]:
    """The ends of the longest slanted lines, and how far to trust each."""
    height, width = rgb.shape[:2]
    scale = min(1.0, LINES_SIDE_PX / max(width, height))
    grey = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), None, None, scale, scale, cv2.INTER_AREA)
    found = cv2.createLineSegmentDetector(cv2.LSD_REFINE_NONE).detect(
        cv2.convertScaleAbs(np.sqrt(np.asarray(grey, np.float32)), alpha=16)
    )[0]
    ends = (np.zeros((0, 2, 2)) if found is None else found.reshape(-1, 2, 2) + 0.5) / scale
    across, down = np.abs(ends[:, 1] - ends[:, 0]).T
    x, y = np.asarray(ends.mean(axis=1).clip(0, (width - 1, height - 1)), np.int32).T
    trust = np.zeros(len(Surface), np.float32)
    trust[[Surface.ROAD, Surface.VERGE, Surface.UPRIGHT]] = 1, 1, OFF_ROAD_WEIGHT
    length, weights = np.hypot(across, down), trust[surfaces[y, x]]
    usable = (length > MIN_LINE * width) & (down > 0.08 * across) & (across > 0.25 * down) & (weights > 0)
    best = np.flatnonzero(usable)[np.argsort(-(length * weights)[usable])[:MAX_LINES]]
    return ends[best], weights[best]
