"""A thin lens's defocus, and the smears of turning and of driving forward."""

import math
from functools import lru_cache

import cv2
import numpy as np

from signstage.optics.grids import GRID_STEP_PX, Rect, sampled
from signstage.pictures import Array
from signstage_blender.shot import Camera

UNSEEN_PX = 0.7  # a smaller blur is lost in the pixel
MAX_SMEAR_PX = 48.0
STRIP_CELLS = 8


def gaussian(picture: Array, sigma_px: float) -> Array:
    if sigma_px < 0.2:
        return picture
    size = 2 * math.ceil(2.5 * sigma_px) + 1
    return cv2.GaussianBlur(picture, (size, size), sigma_px, borderType=cv2.BORDER_REPLICATE)


def confusion_px(camera: Camera, depth_m: Array) -> Array:
    """The diameter of the circle of confusion: f A |1 / z - 1 / z_focus|."""
    return camera.focal_px * camera.aperture_m * np.abs(1 / depth_m - 1 / camera.focus_m)


def _disc(diameter_px: float) -> Array:
    """What a disc gives each pixel of a picture whose pixels are squares."""
    fine, size = 8, 2 * math.ceil(diameter_px / 2) + 1
    offsets = (np.arange(size * fine) + 0.5) / fine - size / 2
    disc = (np.hypot(offsets, offsets[:, None]) <= diameter_px / 2).astype(np.float32)
    kernel = cv2.resize(cv2.blur(disc, (fine + 1, fine + 1)), (size, size), interpolation=cv2.INTER_AREA)
    return kernel / kernel.sum()


def defocused(linear: Array, diameter_px: Array) -> Array:
    """Each pixel, from the two nearest of a few discs."""
    widest_px = float(diameter_px.max())
    if widest_px < UNSEEN_PX:
        return linear
    result, last_px = linear, 0.0
    for disc_px in np.linspace(0, widest_px, min(math.ceil(widest_px / 1.5), 8) + 1)[1:].tolist():
        share = np.clip((diameter_px - last_px) / (disc_px - last_px), 0, 1).astype(np.float32)
        blurred = cv2.filter2D(linear, -1, _disc(disc_px), borderType=cv2.BORDER_REPLICATE)
        result, last_px = cv2.blendLinear(blurred, result, share, 1 - share), disc_px
    return result


def shaken(linear: Array, streak_px: tuple[float, float]) -> Array:
    """Every point, drawn out along one line that is centred on it."""
    if math.hypot(*streak_px) < 2 * UNSEEN_PX:
        return linear
    along = np.linspace(-0.5, 0.5, 4 * int(MAX_SMEAR_PX))
    across, down = (
        np.maximum(1 - np.abs(np.arange(-reach, reach + 1)[:, None] - along * extent_px), 0)
        for extent_px in streak_px
        for reach in [math.ceil(abs(extent_px) / 2)]
    )
    return cv2.filter2D(linear, -1, down @ across.T / len(along), borderType=cv2.BORDER_REPLICATE)


def smeared(linear: Array, camera: Camera, travel_m: float, nearness: Array) -> Array:
    """Points stream from straight ahead by r * travel / depth. `nearness` is 1 / depth, at any resolution.

    Each pass averages the picture with a copy shifted half as far as the last, and the shifts add up to
    nothing, so the smear is centred on the labels. `linear` is used up.
    """
    frame = Rect(0, 0, camera.width_px, camera.height_px)
    scale = np.array(nearness.shape[::-1]) / (frame.width, frame.height)
    # Near things smear over the far things beside them.
    nearness = cv2.blur(cv2.dilate(nearness, np.ones((3, 3))), (3, 3))

    def flow_px(points: Array) -> Array:
        cells = np.clip(points * scale, 0, np.array(nearness.shape[::-1]) - 1).astype(int)
        flow = (points - camera.ahead_px) * (travel_m * nearness[cells[:, 1], cells[:, 0], None])
        return np.clip(flow, -MAX_SMEAR_PX, MAX_SMEAR_PX)

    if np.abs(flow_px(frame.border())).max() < 2 * UNSEEN_PX:
        return linear
    flow, places = sampled(flow_px, frame), _places(frame)
    longest_px = np.maximum(*np.abs(cv2.split(flow[::GRID_STEP_PX, ::GRID_STEP_PX])))
    halvings = max(math.ceil(math.log2(max(longest_px.max(), 1) / 4)), 1)
    shifts = (
        [0.5, *(-(0.5**k) for k in range(2, halvings + 1)), -(0.5**halvings)] if halvings > 1 else [0.4, -0.4]
    )
    moving = [rect.within(frame).slices for rect in _strips(longest_px > UNSEEN_PX)]
    for shift in shifts:
        sources = (cv2.scaleAdd(flow[part], shift, places[part]) for part in moving)
        moved = [
            cv2.remap(linear, source, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
            for source in sources
        ]
        for part, copy in zip(moving, moved, strict=True):
            cv2.addWeighted(linear[part], 0.5, copy, 0.5, 0, dst=linear[part])
    return linear


@lru_cache(maxsize=4)
def _places(frame: Rect) -> Array:
    return np.dstack(np.meshgrid(np.arange(frame.width), np.arange(frame.height))).astype(np.float32)


def _strips(cells: Array) -> list[Rect]:
    """Rectangles of pixels over the true cells of a coarse grid. Most of a frame is too far off to smear."""
    strips = []
    for row in range(0, len(cells), STRIP_CELLS):
        wanted = cv2.dilate(cells[row : row + STRIP_CELLS].any(0).astype(np.uint8), np.ones((5, 1))).ravel()
        for first, end in np.flatnonzero(np.diff(wanted, prepend=0, append=0)).reshape(-1, 2).tolist():
            strips.append(Rect(*(GRID_STEP_PX * cell for cell in (first, row, end, row + STRIP_CELLS))))
    return strips
