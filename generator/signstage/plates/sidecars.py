"""The three files beside a plate's image: its mask, its depth and its meta."""

from io import BytesIO
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from signstage.documents import Document
from signstage.errors import InputError
from signstage.pictures import Array, encode, picture_size
from signstage.plates.plate import PlateMeta, Region
from signstage.reading import MAX_SETTINGS_BYTES, parse_json

SIDECAR_SUFFIXES = {"masks": ".png", "depth": ".png", "meta": ".json"}
STEPS_PER_METRE = 256
FARTHEST_STEP = 65535
ASPECT_TOLERANCE = 0.03

_METRES_BY_STEP = np.append(np.arange(FARTHEST_STEP) / STEPS_PER_METRE, np.inf).astype(np.float32)


def decode_regions(path: Path, content: bytes, image_px: tuple[int, int]) -> Array:
    """A mask's values, also if a paint program saved them with a palette or as three equal channels."""
    _check_shape(path, content, image_px)
    try:
        with Image.open(BytesIO(content)) as image:
            values = np.array(image.convert("RGB") if image.mode in ("RGBA", "LA") else image)
            # A program that shrinks a file renumbers its palette; the values are then the palette's greys.
            if image.mode == "P" and (shown := np.array(image.convert("RGB"))).max() <= max(Region):
                values = shown if shown.any() else values
    except (OSError, SyntaxError, ValueError):
        raise InputError(f"{path}: the mask is damaged; replace or remove it") from None
    if values.max() > max(Region) or (values.ndim == 3 and np.ptp(values, axis=2).any()):
        legend = ", ".join(f"{region.value} {region.name.lower()}" for region in Region)
        raise InputError(f"{path}: a mask has one channel, with the values {legend}; convert this one")
    return np.ascontiguousarray(values[..., 0] if values.ndim == 3 else values, np.uint8)


def decode_depth(path: Path, content: bytes, image_px: tuple[int, int]) -> Array:
    _check_shape(path, content, image_px)
    steps = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
    if steps is None or steps.dtype != np.uint16 or steps.ndim != 2:
        raise InputError(f"{path}: depth is a 16-bit grey PNG of metres x 256; convert or remove this one")
    return _METRES_BY_STEP.take(steps)


def decode_meta(path: Path, content: bytes) -> PlateMeta:
    if len(content) > MAX_SETTINGS_BYTES:
        raise InputError(f"{path}: larger than {MAX_SETTINGS_BYTES // 10**6} MB; is this the right file?")
    return Document(path, parse_json(content, path)).as_model(PlateMeta)


def encode_depth(depth_m: Array) -> bytes:
    steps = np.minimum(depth_m * STEPS_PER_METRE + 0.5, FARTHEST_STEP)
    return encode(steps.astype(np.uint16), ".png")


def _check_shape(path: Path, content: bytes, image_px: tuple[int, int]) -> None:
    width, height = picture_size(path, content)
    if abs(width * image_px[1] / (height * image_px[0]) - 1) > ASPECT_TOLERANCE:
        raise InputError(
            f"{path}: {width}x{height} is not the shape of its {image_px[0]}x{image_px[1]} image; "
            "make it again from that image"
        )
