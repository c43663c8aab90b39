"""What the user says of the lens: a field of view, or a calibration file from OpenCV or ROS."""

import math
import re
from io import BytesIO
from pathlib import Path
from typing import Any, Literal
from xml.etree.ElementTree import Element

import numpy as np
from pydantic import PositiveFloat

from signstage.datasets.readers.markup import read_xml
from signstage.documents import Settings, parse_document
from signstage.errors import InputError
from signstage.plates.plate import Lens, PlateMeta
from signstage.reading import MAX_SETTINGS_BYTES, parse_json, read_bytes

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
OPENCV_NAMES = ("", "opencv", "plumbbob", "rationalpolynomial", "radtan", "brownconrady", "pinhole", "none")
_ARRAY_BYTES = 2_000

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
        except (KeyError, OverflowError, TypeError, ValueError):
            found = np.array([np.nan])
        if not np.isfinite(found).all():
            raise InputError(f"{path}: '{next(filter(values.__contains__, keys))}' must hold numbers only")
        return list(found.tolist())

    matrix, coefficients = numbers(*MATRIX_KEYS), numbers(*DISTORTION_KEYS)
    if len(matrix) != 9 or not all(1e-3 < matrix[at] < 1e7 for at in (0, 4)) or matrix[6] or matrix[7]:
        raise InputError(f"{path}: no 3x3 camera_matrix [fx 0 cx; 0 fy cy; 0 0 1]; save one under that name")
    if not coefficients and (unread := [key for key in values if "dist" in key and "model" not in key]):
        raise InputError(f"{path}: '{unread[0]}' is not understood; name the list distortion_coefficients")
    named = re.sub(r"[\W_]", "", str(values.get("distortionmodel") or values.get("model") or "")).lower()
    if not model and "distortionmodel" in values and named not in (*FISHEYE_NAMES, *OPENCV_NAMES):
        raise InputError(f"{path}: the distortion model '{named}' is unknown; add --lens, if it is OpenCV's")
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
        "imagesize", "resolution", "cameraresolution", "dim"
    )
    if size and (len(size) != 2 or min(size) < 1):
        raise InputError(f"{path}: give both image_width and image_height, in pixels")
    fx, _, cx, _, fy, cy = matrix[:6]
    lens = Lens(model=model or "opencv", coefficients=tuple(coefficients), centre_px=(cx, cy), aspect=fy / fx)
    return Calibration(focal_px=fx, lens=lens, size_px=(round(size[0]), round(size[1])) if size else None)


def _read_values(path: Path) -> dict[str, Any]:
    """cv2.FileStorage is not used: it recurses without bound, and a bad file ends the process."""
    suffix = path.suffix.lower()
    if suffix == ".xml":
        return {element.tag: _xml_value(element) for element in read_xml(path, MAX_SETTINGS_BYTES)}
    content = read_bytes(path, MAX_SETTINGS_BYTES)
    if suffix == ".npz":
        return _arrays(content, path)
    content = content.replace(b"\\'", b"'")  # OpenCV writes an escape that neither JSON nor YAML has
    if suffix == ".json":
        return values if isinstance(values := parse_json(content, path), dict) else {}
    # Its YAML also differs in the first line, and in needing no space after a colon.
    return parse_document(content.replace(b"%YAML:", b"#").replace(b":[", b": ["), path).data or {}


def _xml_value(element: Element) -> list[str]:
    return "".join(next(element.iter("data"), element).itertext()).split()


def _arrays(content: bytes, path: Path) -> dict[str, Any]:
    """Only the small ones: scripts often save their corner points and pictures too."""
    try:
        with np.load(BytesIO(content), allow_pickle=False) as arrays:
            small = (entry.filename for entry in arrays.zip.infolist() if entry.file_size <= _ARRAY_BYTES)
            return {name.removesuffix(".npy"): arrays[name].tolist() for name in small}
    except Exception:  # zipfile, zlib and numpy have a dozen between them
        raise InputError(f"{path}: not a readable calibration; save it with numpy.savez") from None
