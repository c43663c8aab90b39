"""From the pinhole that Cycles renders with, to the lens that filmed a plate, and back.

Points are n x 2 arrays of pixels, in which the first pixel spans 0 to 1.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from signstage.pictures import Array
from signstage.plates.plate import Lens

MAX_SLOPE = 3.0  # a pinhole cannot follow a fisheye to its rim; this is 72 degrees off the axis


@dataclass(frozen=True)
class PlateLens:
    """The pinhole shares the lens's focal length and principal point."""

    focal_px: float
    centre_px: tuple[float, float]
    lens: Lens | None = None

    def to_plate(self, points: Array) -> Array:
        if self.lens is None:
            return points
        slopes = (points - self.centre_px) / self.focal_px
        if self.lens.model == "fisheye":
            bent = cv2.fisheye.distortPoints(slopes[None], np.eye(3), self._coefficients())
        else:
            rays = np.column_stack([slopes, np.ones(len(slopes))])
            bent = cv2.projectPoints(rays, np.zeros(3), np.zeros(3), np.eye(3), self._coefficients())[0]
        return bent.reshape(-1, 2) * self._scale() + self.centre_px

    def to_pinhole(self, points: Array) -> Array:
        if self.lens is None:
            return points
        bent = ((points - self.centre_px) / self._scale())[None].astype(np.float64)
        until = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-7
        if self.lens.model == "fisheye":
            slopes = cv2.fisheye.undistortPoints(bent, np.eye(3), self._coefficients(), criteria=until)
        else:
            slopes = cv2.undistortPointsIter(bent, np.eye(3), self._coefficients(), None, None, until)
        # Past the model's reach OpenCV returns any number at all, so only the direction is kept there.
        reach = np.minimum(np.linalg.norm(slopes.reshape(-1, 2), axis=1, keepdims=True), MAX_SLOPE)
        direction = np.where(reach < MAX_SLOPE, slopes.reshape(-1, 2), bent[0])
        direction /= np.maximum(np.linalg.norm(direction, axis=1, keepdims=True), 1e-12)
        return direction * reach * self.focal_px + self.centre_px

    def _scale(self) -> Array:
        assert self.lens is not None
        return self.focal_px * np.array([1, self.lens.aspect])

    def _coefficients(self) -> Array:
        assert self.lens is not None
        given = self.lens.coefficients
        return np.pad(np.array(given, float), (0, (4 if self.lens.model == "fisheye" else 14) - len(given)))
