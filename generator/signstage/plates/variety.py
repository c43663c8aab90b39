"""Whether a frame is sharp, and whether it shows anything that the last one did not."""

import cv2
import numpy as np

from signstage.likeness import bits_apart, perceptual_hash
from signstage.pictures import Array

THUMBNAIL_WIDTH_PX = 480
COPY_BITS = 20
STILL_SHARE = 0.6  # of the textured cells; the rest may be traffic crossing at a red light
CELLS, CELL_PX = (16, 9), 12


def thumbnail(rgb: Array) -> Array:
    size = THUMBNAIL_WIDTH_PX, max(2, round(rgb.shape[0] * THUMBNAIL_WIDTH_PX / rgb.shape[1]))
    return np.asarray(cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA))


def sharpness(grey: Array) -> float:
    """Fine detail over coarse detail, so that light and contrast do not count."""
    fine = cv2.norm(cv2.Laplacian(grey, cv2.CV_16S))
    coarse = cv2.norm(cv2.Laplacian(cv2.pyrDown(cv2.pyrDown(grey)), cv2.CV_16S))
    return float(fine / (4 * coarse + 1))


def same_view(first: Array, second: Array) -> bool:
    """Two thumbnails that are all but equal, or that were taken from one spot."""
    if bits_apart(perceptual_hash(first), perceptual_hash(second)) <= COPY_BITS:
        return True
    before, after = _cells(first), _cells(second)
    contrast = before.std(axis=1)
    textured = contrast > 4
    correlation = (before * after).mean(axis=1) / (contrast * after.std(axis=1) + 1e-3)
    return bool(textured.mean() > 0.2 and (correlation[textured] > 0.93).mean() > STILL_SHARE)


def _cells(grey: Array) -> Array:
    columns, rows = CELLS
    small = np.float32(cv2.resize(grey, (columns * CELL_PX, rows * CELL_PX), interpolation=cv2.INTER_AREA))
    detail = small - cv2.blur(small, (7, 7))
    cells = detail.reshape(rows, CELL_PX, columns, CELL_PX).swapaxes(1, 2).reshape(rows * columns, -1)
    return np.asarray(cells - cells.mean(axis=1, keepdims=True))
