"""Where the camera moves pixels to: radial distortion and a rolling shutter.

A pixel at r half-diagonals from the middle shows the plate at r (1 + k r^2), scaled so that the frame
stays full. Each row is read a little later than the one above, by which time the car has moved on.
"""

from dataclasses import dataclass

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

    def source_of(self, points: Array) -> Array:
        """The points of the plate that these points of the output show."""
        camera = self.camera
        # As complex numbers, points take a fraction of the steps that rows of two do.
        at = np.ascontiguousarray(points, float).view(complex)
        middle = complex(camera.width_px, camera.height_px) / 2
        shortest2 = min(middle.real, middle.imag) ** 2 / abs(middle) ** 2
        widest = 1 + max(self.distortion, self.distortion * shortest2)
        aside = at - middle
        radius2 = (aside.real**2 + aside.imag**2) / abs(middle) ** 2
        straight = middle + aside * ((1 + self.distortion * radius2) / widest)
        outward = straight - complex(*camera.ahead_px)
        nearness = np.maximum(np.abs(outward.real) / STREET_HALF_WIDTH_M, outward.imag / camera.height_m)
        # The top row is the plate's own moment, so later rows only ever show less of it.
        growth = nearness * at.imag * (self.readout_travel_m / camera.focal_px / camera.height_px)
        return (straight - outward * (growth / (1 + growth))).view(float)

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
