"""What the user says of the lens: a field of view, or a calibration file from OpenCV or ROS."""

import json
import math
import re
import zipfile
from pathlib import Path
from typing import Any, Literal

import cv2
import numpy as np
from pydantic import PositiveFloat

from signstage.documents import MAX_BYTES, Settings, read_document
from signstage.errors import InputError
from signstage.plates.plate import Lens, PlateMeta

USUAL_FOV_DEG = 70.0
MATRIX_KEYS = ("cameramatrix", "k", "mtx", "intrinsicmatrix", "intrinsics", "m1")
DISTORTION_KEYS = (
    "distortioncoefficients",
    "distcoeffs",
    "distcoeff",
    "distcoefs",
    "distortion",
    "dist",
    "d",
    "d1",
)
FISHEYE_NAMES = ("fisheye", "equidistant", "kannalabrandt")

LensModel = Literal["opencv", "fisheye"]


class Calibration(Settings):
    """A lens, in the pixels of a picture of `size_px`. With no height it fits a picture of any shape."""

    focal_px: PositiveFloat
    lens: Lens | None = None
    size_px: tuple[int, int | None] | None = None

    def for_picture(self, width: int, height: int, place: Path) -> dict[str, Any]:
        """The `focal_px` and `lens` of a picture's meta."""
        own_width, own_height = self.size_px or (width, height)
        scale = width / own_width
        if own_height and abs(own_height * scale / height - 1) > 0.02:
            raise InputError(
                f"{place}: {width}x{height} is not the shape of the calibration's {own_width}x{own_height}; "
                "add it with its own calibration, or with --fov"
            )
        centre = self.lens and self.lens.centre_px
        if (
            not self.size_px
            and centre
            and not np.allclose(np.divide(centre, (width, height)), 0.5, atol=0.12)
        ):
            raise InputError(
                f"{place}: the calibration's centre is far from the middle of this {width}x{height} picture; "
                "put the image_width and image_height that it was made at in the calibration"
            )
        meta = PlateMeta(focal_px=self.focal_px, lens=self.lens).scaled(scale, scale)
        return {"focal_px": meta.focal_px, "lens": meta.lens}


def chosen_calibration(fov_deg: float | None, file: Path | None, model: Any = None) -> Calibration | None:
    if fov_deg is not None and file:
        raise InputError("--fov and --calibration both describe the lens; give one")
    if model and fov_deg is None and not file:
        raise InputError(
            "--lens names the model of a field of view or a calibration; add --fov or --calibration"
        )
    if file:
        return read_calibration(file, model)
    return None if fov_deg is None else from_field_of_view(fov_deg, model)


def from_field_of_view(fov_deg: float, model: LensModel | None = None) -> Calibration:
    """A horizontal field of view, of a straight-line lens or an equidistant fisheye."""
    limit_deg = 220 if model == "fisheye" else 150
    if not 10 <= fov_deg <= limit_deg:
        raise InputError(
            f"--fov {fov_deg:g}: give the horizontal field of view in degrees, from 10 to {limit_deg}"
            + ("" if model == "fisheye" else ", or add --lens fisheye")
        )
    half = math.radians(fov_deg) / 2
    if model == "fisheye":
        return Calibration(
            focal_px=1 / half, lens=Lens(model=model, coefficients=(0,) * 4), size_px=(2, None)
        )
    return Calibration(focal_px=1 / math.tan(half), size_px=(2, None))


def read_calibration(path: Path, model: LensModel | None = None) -> Calibration:
    values = {re.sub(r"[\W_]", "", str(key)).lower(): value for key, value in _read_values(path).items()}

    def numbers(*keys: str) -> list[float]:
        value: Any = next((values[key] for key in keys if values.get(key) is not None), [])
        try:
            found = np.array(value["data"] if isinstance(value, dict) else value, float).ravel()
        except (KeyError, TypeError, ValueError):
            found = np.array([np.nan])
        if not np.isfinite(found).all():
            raise InputError(f"{path}: '{next(filter(values.__contains__, keys))}' must hold numbers only")
        return list(found.tolist())

    matrix, coefficients = numbers(*MATRIX_KEYS), numbers(*DISTORTION_KEYS)
    if len(matrix) != 9 or min(matrix[0], matrix[4]) <= 0 or matrix[6] or matrix[7]:
        raise InputError(f"{path}: no 3x3 camera_matrix [fx 0 cx; 0 fy cy; 0 0 1]; save one under that name")
    if not coefficients and (unread := [key for key in values if "dist" in key and "model" not in key]):
        raise InputError(f"{path}: '{unread[0]}' is not understood; name the list distortion_coefficients")
    named = re.sub(r"[\W_]", "", str(values.get("distortionmodel") or values.get("model") or "")).lower()
    if not model and (named or "fisheyemodel" in values):
        model = "fisheye" if named in FISHEYE_NAMES or any(numbers("fisheyemodel")) else "opencv"
    if not model and len(coefficients) == 4:
        raise InputError(
            f"{path}: four coefficients fit both lens models; add --lens fisheye or --lens opencv"
        )
    counts = (0, 4) if model == "fisheye" else (0, 4, 5, 8, 12, 14)
    if len(coefficients) not in counts:
        raise InputError(
            f"{path}: {len(coefficients)} distortion coefficients, but the {model or 'opencv'} model takes "
            f"{', '.join(map(str, counts[1:]))}; check the file and --lens"
        )
    size = numbers("imagewidth", "width") + numbers("imageheight", "height") or numbers(
        "imagesize", "resolution", "dim"
    )
    if size and (len(size) != 2 or min(size) < 1):
        raise InputError(f"{path}: give both image_width and image_height, in pixels")
    fx, _, cx, _, fy, cy = matrix[:6]
    lens = Lens(model=model or "opencv", coefficients=tuple(coefficients), centre_px=(cx, cy), aspect=fy / fx)
    return Calibration(focal_px=fx, lens=lens, size_px=(round(size[0]), round(size[1])) if size else None)


def _read_values(path: Path) -> dict[str, Any]:
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: not a calibration file of at most {MAX_BYTES // 10**6} MB; check the path")
    try:
        if path.suffix.lower() == ".npz":
            with np.load(path, allow_pickle=False) as arrays:
                return {key: arrays[key].tolist() for key in arrays.files}
        content = path.read_bytes()
        if path.suffix.lower() == ".json":
            return dict(json.loads(content))
        if path.suffix.lower() == ".xml" or b"%YAML:" in content[:16]:  # OpenCV's dialect is not YAML
            storage = cv2.FileStorage(
                content.decode("utf-8-sig"), cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY
            )
            return {key: _node_value(storage.getNode(key)) for key in storage.root().keys()}  # noqa: SIM118
    except (cv2.error, SystemError, TypeError, ValueError, RecursionError, zipfile.BadZipFile):
        raise InputError(f"{path}: not a readable calibration; save it with cv2.FileStorage") from None
    return read_document(path).data or {}


def _node_value(node: Any) -> Any:
    if node.isMap():
        return _node_value(node.getNode("data"))
    if node.isSeq():
        return [_node_value(node.at(index)) for index in range(node.size())]
    return None if node.isNone() else node.string() if node.isString() else node.real()
