"""Where the camera moves pixels to: radial distortion and a rolling shutter.

A pixel at r half-diagonals from the middle shows the plate at r (1 + k r^2), scaled so that the frame
stays full. Each row is read a little later than the one above, by which time the car has moved on.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from signstage.pictures import Array
from signstage_blender.shot import Camera

# The shutter's shift is taken from a plain street, not the plate's depth, so that it never tears.
STREET_HALF_WIDTH_M = 6.0


@dataclass(frozen=True)
class Warp:
    camera: Camera
    distortion: float = 0.0
    readout_travel_m: float = 0.0  # between the first row and the last

    @property
    def moves_pixels(self) -> bool:
        return bool(self.distortion or self.readout_travel_m)

    @cached_property
    def _middle(self) -> Array:
        return np.array([self.camera.width_px, self.camera.height_px]) / 2

    def source_of(self, points: Array) -> Array:
        """The points of the plate that these points of the output show."""
        camera, middle = self.camera, self._middle
        radius2 = ((points - middle) ** 2).sum(1, keepdims=True) / (middle**2).sum()
        widest = 1 + max(self.distortion, self.distortion * middle.min() ** 2 / (middle**2).sum())
        straight = middle + (points - middle) * (1 + self.distortion * radius2) / widest
        outward = straight - camera.ahead_px
        nearness = np.maximum(np.abs(outward[:, :1]) / STREET_HALF_WIDTH_M, outward[:, 1:] / camera.height_m)
        # The top row is the plate's own moment, so later rows only ever show less of it.
        growth = nearness / camera.focal_px * self.readout_travel_m * points[:, 1:] / camera.height_px
        return straight - outward * growth / (1 + growth)

    def to_output(self, points: Array) -> Array:
        if not self.moves_pixels:
            return points
        moved = points.astype(float)
        for _ in range(60):
            miss = points - self.source_of(moved)
            moved += 0.9 * miss
            if np.abs(miss).max(initial=0) < 0.02:
                break
        return moved
