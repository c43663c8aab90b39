"""The sky and the road of a picture that has no mask, from colour alone."""

import cv2
import numpy as np

from signstage.pictures import Array

ROAD_STEP_PX = 4


def guess_sky(rgb: Array, horizon_row: float) -> Array:
    """Smooth, bright, bluish or grey pixels above the horizon that reach the top of the picture."""
    above = rgb[: max(int(horizon_row), 1)]
    red, green, blue = cv2.split(above)
    texture = cv2.blur(cv2.convertScaleAbs(cv2.Laplacian(blue, cv2.CV_16S)), (5, 5))
    colour = (blue > 0.55 * np.percentile(blue[::8, ::8], 95)) & (cv2.add(blue, 12) >= cv2.max(red, green))
    parts = cv2.connectedComponents((colour & (texture < 7)).astype(np.uint8), connectivity=4)[1]
    top = parts[: len(parts) // 8 + 1]
    is_sky = np.bincount(top.ravel(), minlength=parts.max() + 1) > top.size // 100
    is_sky[0] = False
    sky = np.zeros(rgb.shape[:2], bool)
    # The texture test stops short of every edge; colour alone takes the sky up to it.
    sky[: len(above)] = cv2.dilate(is_sky[parts].astype(np.uint8), np.ones((11, 11))).astype(bool) & colour
    return sky


def guess_road(rgb: Array, could_be: Array) -> Array:
    """The part of `could_be` that is like the ground just ahead of the car, and joined to it."""
    height, width = rgb.shape[:2]
    size = max(width // ROAD_STEP_PX, 4), max(height // ROAD_STEP_PX, 4)
    logs = np.log(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA).astype(np.float32) + 20)
    brightness = logs.mean(2)
    tint, ahead = (
        logs - brightness[..., None],
        np.s_[size[1] * 3 // 4 : size[1] * 7 // 8 + 1, size[0] * 2 // 5 : size[0] * 3 // 5 + 1],
    )
    alike = np.abs(tint - np.median(tint[ahead], axis=(0, 1))).max(2) < 0.08
    alike &= np.abs(brightness - np.median(brightness[ahead])) < 0.6
    even = cv2.medianBlur(alike.astype(np.uint8), 5) & cv2.resize(could_be.view(np.uint8), size)
    parts = cv2.connectedComponents(cv2.morphologyEx(even, cv2.MORPH_OPEN, np.ones((3, 5))))[1]
    road = cv2.morphologyEx(
        (np.isin(parts, parts[ahead]) & (parts > 0)).view(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 7))
    )
    return could_be & (cv2.resize(road * 255, (width, height)) > 127)
