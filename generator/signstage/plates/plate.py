"""One plate in memory, and the sidecar files that describe it."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

from pydantic import PositiveFloat

from signstage.documents import Settings
from signstage.pictures import Array, BoxXyxy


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


class FilmedLabel(Settings):
    """An object that the plate's own dataset labels."""

    name: str
    box_xyxy: BoxXyxy


class PlateMeta(Settings):
    """`meta/NAME.json`. Lengths in pixels count those of the plate's image."""

    format: int = 1
    horizon_row: float | None = None  # straight ahead of the camera
    focal_px: PositiveFloat | None = None
    lens: Lens | None = None
    camera_height_m: PositiveFloat | None = None
    night: bool = False
    wet: bool = False
    filmed_signs: tuple[BoxXyxy, ...] = ()  # those that carry no label
    labels: tuple[FilmedLabel, ...] = ()
    source: str = ""
    drive: str = ""
    perceptual_hash: str = ""
    licence: str = ""
    credit: str = ""


@dataclass(frozen=True)
class Plate:
    """A plate at the size that it is rendered at. Its arrays and `meta` all count the same pixels."""

    name: str
    rgb: Array
    meta: PlateMeta
    regions: Array | None = None  # uint8 values of Region
    depth_m: Array | None = None  # float32 along the optical axis: 0 is unknown, inf is 256 m or more
