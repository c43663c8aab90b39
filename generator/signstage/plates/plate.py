"""One plate in memory, and the sidecar files that describe it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat

from signstage.documents import Settings
from signstage.likeness import HASH_PATTERN
from signstage.pictures import Array, BoxXyxy

_SIDEWAYS_COEFFICIENTS = 3, 8, 9, 13  # OpenCV's p2, s1, s2 and tau y


class Region(IntEnum):
    """The values in `masks/NAME.png`."""

    OTHER = 0
    ROAD = 1
    SKY = 2
    VEHICLE = 3  # or a person
    FILMED_SIGN = 4
    OVERLAY = 5  # the bonnet, or burnt-in text


class Lens(Settings):
    """An OpenCV calibration, less the horizontal focal length."""

    model: Literal["opencv", "fisheye"] = "opencv"
    coefficients: tuple[float, ...] = ()
    centre_px: tuple[float, float] | None = None  # OpenCV's cx, cy; default: the middle
    aspect: PositiveFloat = 1.0  # fy / fx

    def scaled(self, across: float, down: float) -> "Lens":
        centre = self.centre_px  # OpenCV counts from the middle of the first pixel
        centre = centre and ((centre[0] + 0.5) * across - 0.5, (centre[1] + 0.5) * down - 0.5)
        return self.model_copy(update={"centre_px": centre, "aspect": self.aspect * down / across})

    def mirrored(self, width_px: int) -> "Lens":
        odd = _SIDEWAYS_COEFFICIENTS if self.model == "opencv" else ()
        coefficients = tuple(-value if n in odd else value for n, value in enumerate(self.coefficients))
        centre = self.centre_px and (width_px - 1 - self.centre_px[0], self.centre_px[1])
        return self.model_copy(update={"centre_px": centre, "coefficients": coefficients})


class FilmedLabel(Settings):
    """An object that the plate's own dataset labels."""

    name: str
    box_xyxy: BoxXyxy


class PlateMeta(Settings):
    """`meta/NAME.json`. Lengths in pixels count those of the plate's image."""

    format: int = Field(1, ge=1, le=1)
    horizon_row: float | None = None  # straight ahead of the camera
    focal_px: PositiveFloat | None = None
    lens: Lens | None = None
    camera_height_m: PositiveFloat | None = None
    night: bool = False
    wet: bool = False
    filmed_signs: tuple[BoxXyxy, ...] = ()  # those that carry no label
    doubtful_signs: tuple[BoxXyxy, ...] = ()  # those of them that are more likely something else
    labels: tuple[FilmedLabel, ...] = ()
    source: str = ""
    drive: str = ""
    time_s: float | None = None  # in its video
    perceptual_hash: str = Field("", pattern=f"^$|{HASH_PATTERN}")
    licence: str = ""
    credit: str = ""

    @property
    def sure_signs(self) -> list[BoxXyxy]:
        return [box for box in self.filmed_signs if box not in self.doubtful_signs]

    def scaled(self, across: float, down: float) -> "PlateMeta":
        """The meta of the same plate, resized by these factors."""

        def box(xyxy: BoxXyxy) -> BoxXyxy:
            return xyxy[0] * across, xyxy[1] * down, xyxy[2] * across, xyxy[3] * down

        changes = {
            "horizon_row": self.horizon_row and self.horizon_row * down,
            "focal_px": self.focal_px and self.focal_px * across,
        }
        return self._with_boxes(box, self.lens and self.lens.scaled(across, down)).model_copy(update=changes)

    def mirrored(self, width_px: int) -> "PlateMeta":
        """The meta of the same plate, with left and right exchanged."""

        def box(xyxy: BoxXyxy) -> BoxXyxy:
            return width_px - xyxy[2], xyxy[1], width_px - xyxy[0], xyxy[3]

        return self._with_boxes(box, self.lens and self.lens.mirrored(width_px))

    def _with_boxes(self, box: Callable[[BoxXyxy], BoxXyxy], lens: Lens | None) -> "PlateMeta":
        changes = {
            "filmed_signs": tuple(map(box, self.filmed_signs)),
            "doubtful_signs": tuple(map(box, self.doubtful_signs)),
            "labels": tuple(FilmedLabel(name=old.name, box_xyxy=box(old.box_xyxy)) for old in self.labels),
            "lens": lens,
        }
        return self.model_copy(update=changes)


@dataclass(frozen=True)
class Plate:
    """A plate at the size that it is rendered at. Its arrays and `meta` all count the same pixels."""

    name: str
    rgb: Array
    meta: PlateMeta
    regions: Array | None = None  # uint8 values of Region
    depth_m: Array | None = None  # float32 along the optical axis: 0 is unknown, inf is 256 m or more


def looks_like_night(rgb: Array) -> bool:
    """For a picture that has not been analysed: is its upper half mostly dark?"""
    return bool(np.median(rgb[: len(rgb) // 2 + 1 : 8, ::8]) < 28)
