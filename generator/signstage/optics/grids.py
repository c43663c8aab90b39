"""Rectangles of pixels, and smooth functions of position sampled over them."""

from collections.abc import Callable
from math import ceil, floor
from typing import NamedTuple

import cv2
import numpy as np

from signstage.pictures import Array

GRID_STEP_PX = 8


class Rect(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, box_xyxy: tuple[float, ...] | Array, margin_px: float = 0) -> "Rect":
        x0, y0, x1, y1 = box_xyxy
        return cls(floor(x0 - margin_px), floor(y0 - margin_px), ceil(x1 + margin_px), ceil(y1 + margin_px))

    @property
    def width(self) -> int:
        return max(self.right - self.left, 0)

    @property
    def height(self) -> int:
        return max(self.bottom - self.top, 0)

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def slices(self) -> tuple[slice, slice]:
        left, top, right, bottom = self
        return slice(top, max(top, bottom)), slice(left, max(left, right))

    def within(self, other: "Rect") -> "Rect":
        return Rect(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def relative_to(self, other: "Rect") -> "Rect":
        return Rect(
            self.left - other.left, self.top - other.top, self.right - other.left, self.bottom - other.top
        )

    def border(self, points_a_side: int = 9) -> Array:
        """Points all the way round, in order."""
        corners = np.array(
            [self[:2], (self.right, self.top), self[2:], (self.left, self.bottom), self[:2]], float
        )
        return np.linspace(corners[:-1], corners[1:], points_a_side, endpoint=False, axis=1).reshape(-1, 2)


def sampled(function: Callable[[Array], Array], rect: Rect) -> Array:
    """A smooth function of n x 2 points, at the centre of each pixel: evaluated sparsely and interpolated."""
    step = GRID_STEP_PX
    columns, rows = ceil(rect.width / step) + 2, ceil(rect.height / step) + 2
    xs, ys = rect.left + (np.arange(columns) - 0.5) * step, rect.top + (np.arange(rows) - 0.5) * step
    coarse = function(np.stack(np.meshgrid(xs, ys), -1).reshape(-1, 2)).astype(np.float32)
    fine = cv2.resize(coarse.reshape(rows, columns, -1), (columns * step, rows * step))
    return fine[step : step + rect.height, step : step + rect.width]


def resampled(
    picture: Array, source_of: Callable[[Array], Array], rect: Rect, filtering: int = cv2.INTER_LINEAR
) -> Array:
    """The pixels of `rect`, each read from the point of `picture` that `source_of` gives for it."""
    sources = sampled(lambda points: source_of(points) - 0.5, rect)
    return cv2.remap(picture, sources, None, filtering, borderMode=cv2.BORDER_REPLICATE)
