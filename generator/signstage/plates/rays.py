"""Where a pixel looks, through the plate's lens."""

import cv2
import numpy as np

from signstage.optics.lens import PlateLens
from signstage.pictures import Array
from signstage.plates.plate import Lens

GRID_SIDE = 160  # the lens is inverted on a grid no finer than this


def lens_of(size_px: tuple[int, ...], focal_px: float, lens: Lens | None) -> PlateLens:
    x, y = np.add(lens.centre_px, 0.5) if lens and lens.centre_px else np.divide(size_px, 2)
    return PlateLens(focal_px, (float(x), float(y)), lens)


def below_horizon(shape: tuple[int, ...], size_px: tuple[int, ...], lens: PlateLens, row: float) -> Array:
    """How far each cell's ray falls for a metre along the optical axis, on a map that covers the frame."""
    columns, rows = (min(count, GRID_SIDE) for count in shape[1::-1])
    grid = np.meshgrid((np.arange(columns) + 0.5) / columns, (np.arange(rows) + 0.5) / rows)
    points = np.vstack([(lens.centre_px[0], row), (np.dstack(grid) * size_px).reshape(-1, 2)])
    down = (lens.to_pinhole(points)[:, 1] - lens.centre_px[1]) / lens.focal_px
    fall = (down[1:] - down[0]) / np.hypot(1, down[0])
    return np.asarray(cv2.resize(np.float32(fall).reshape(rows, columns), shape[1::-1]))
