"""Burnt-in text: a level row of thin glyphs of one height near the top or bottom of the frame."""

from itertools import product

import cv2
import numpy as np

from signstage.pictures import Array

BAND = 0.16  # of the height, at the top and at the bottom
GLYPH_HEIGHTS = 0.01, 0.08  # of the height
MIN_GLYPHS = 8
MAX_GLYPHS = 600  # more than this is foliage
WORKING_SIDE_PX = 1280


def inkiness(rgb: Array) -> Array:
    """Two layers in which captions stand out: red for white, yellow and red ink, lack of blue for dark."""
    scale = min(1.0, WORKING_SIDE_PX / max(rgb.shape))
    red, _, blue = cv2.split(cv2.resize(rgb, None, None, scale, scale, cv2.INTER_AREA))
    return np.stack([red, 255 - blue])


def caption_mask(ink: Array) -> Array:
    """Where the captions are, given a frame's `inkiness`.

    The least inkiness that each pixel has in a video will do too, and shows text even over a white sky.
    """
    height = ink.shape[1]
    mask, band_px = np.zeros(ink.shape[1:], bool), max(1, round(BAND * height))
    for layer, rows in product(ink, (np.s_[:band_px], np.s_[-band_px:])):
        strip = layer[rows]
        strokes = cv2.morphologyEx(strip, cv2.MORPH_TOPHAT, np.ones((height // 60 | 3,) * 2, np.uint8))
        for level, contrast in ((120, 30), (170, 45), (220, 45)):
            inked = (strokes > contrast) & (strip > level)
            stats = cv2.connectedComponentsWithStats(inked.view(np.uint8))[2][1:]
            for x0, y0, x1, y1 in _lines(stats, height):
                mask[rows][y0:y1, x0:x1] = True
    return mask


def _lines(stats: Array, frame_height_px: int) -> list[tuple[int, int, int, int]]:
    _, _, w, h, area = stats.T
    low, high = np.multiply(GLYPH_HEIGHTS, frame_height_px)
    glyphs = stats[(h >= max(low, 6)) & (h <= high) & (w <= 3 * h) & (area > 0.15 * w * h)][:MAX_GLYPHS]
    x, y, w, h, area = glyphs[np.argsort(glyphs[:, 0])].T
    lines, free = [], np.ones(len(x), bool)
    in_step = (abs(y[:, None] - y) <= 2) & (abs(h[:, None] - h) <= 3)
    for seed in np.flatnonzero(in_step.sum(axis=1) >= MIN_GLYPHS):
        slack = max(1, h[seed] // 12)
        row = np.flatnonzero(free & (abs(y - y[seed]) <= slack) & (abs(y + h - y[seed] - h[seed]) <= slack))
        runs = np.split(row, np.flatnonzero(x[row][1:] - (x + w)[row][:-1] > 4 * h[seed]) + 1)
        # Glyphs have bowls and gaps; a row of windows or lamps is solid.
        runs = [run for run in runs if len(run) >= MIN_GLYPHS and np.median((area / (w * h))[run]) < 0.75]
        if runs and max(np.mean(np.diff(x[run]) < 1.3 * h[seed]) for run in runs) > 0.5:
            free[row] = False
            # A timestamp's last digits change, and so are missing from a video's least inkiness.
            margin, text = h[seed], np.concatenate(runs)
            top, bottom = y[seed] - margin // 2, y[seed] + h[seed] + margin // 2
            lines.append(
                (max(x[text].min() - margin, 0), max(top, 0), (x + w)[text].max() + 3 * margin, bottom)
            )
    return lines
