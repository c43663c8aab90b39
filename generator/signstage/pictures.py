"""Picture files to and from RGB arrays, and sheets of many pictures."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageDraw, ImageFont

from signstage.errors import InputError
from signstage.files import write_atomically

Array = NDArray[Any]
BoxXyxy = tuple[float, float, float, float]
"""Left, top, right and bottom in pixels; the first pixel spans 0 to 1."""

PICTURE_SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".png", ".ppm", ".tif", ".tiff", ".webp"})
MAX_PIXELS = 80_000_000


def is_picture(path: Path) -> bool:
    """By name alone. Hidden files, such as macOS's `._a.jpg`, are not pictures."""
    return path.suffix.lower() in PICTURE_SUFFIXES and not path.name.startswith(".")


def picture_size(path: Path, content: bytes | None = None) -> tuple[int, int]:
    """Width and height after EXIF rotation, from the header alone."""
    try:
        with Image.open(path if content is None else BytesIO(content)) as image:
            width, height = image.size
            # Asking a PNG that has no EXIF in its header for it would decode the whole picture.
            has_exif = image.format != "PNG" or "exif" in image.info
            turned = has_exif and image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        reason = getattr(error, "strerror", None) or "not a readable picture"
        raise InputError(f"{path}: {reason}; replace or remove it") from None
    if width * height > MAX_PIXELS:
        raise InputError(f"{path}: over {MAX_PIXELS // 10**6} megapixels; shrink it")
    return (height, width) if turned else (width, height)


def read_rgb(path: Path, content: bytes | None = None) -> Array:
    """Any picture as upright 8-bit RGB. Pass `content` if the file has been read already."""
    picture_size(path, content)
    encoded = np.frombuffer(path.read_bytes() if content is None else content, np.uint8)
    rgb = cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB)
    if rgb is None:
        raise InputError(f"{path}: the picture is damaged; replace or remove it")
    return rgb


def encode(pixels: Array, suffix: str, jpeg_quality: int = 92) -> bytes:
    """An RGB or single-channel array as the bytes of a file."""
    ordered = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    options = [cv2.IMWRITE_JPEG_QUALITY, jpeg_quality] if suffix.lower() in (".jpg", ".jpeg") else []
    return cv2.imencode(suffix, ordered, options)[1].tobytes()


def write_picture(path: Path, pixels: Array) -> None:
    write_atomically(path, encode(pixels, path.suffix))


def draw_boxes(rgb: Array, boxes: Iterable[tuple[str, BoxXyxy]], colour: str = "#00ff66") -> Array:
    """A copy with each box drawn just outside its pixels, under its caption."""
    image = Image.fromarray(rgb)
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(max(11, image.width // 80))
    for caption, (x0, y0, x1, y1) in boxes:
        pen.rectangle((round(x0) - 2, round(y0) - 2, round(x1) + 1, round(y1) + 1), outline=colour, width=2)
        pen.text((x0, y0 - 3), caption, colour, font, anchor="ld", stroke_width=1, stroke_fill="black")
    return np.asarray(image)


def sheet(pictures: Sequence[Array], columns: int, cell_px: tuple[int, int]) -> Array:
    """RGB pictures in a grid, each fitted into a cell of this width and height."""
    width, height = cell_px
    columns = min(columns, len(pictures))
    page = np.full((-(-len(pictures) // columns) * height, columns * width, 3), 24, np.uint8)
    for index, picture in enumerate(pictures):
        scale = min((width - 2) / picture.shape[1], (height - 2) / picture.shape[0])
        w, h = max(1, round(picture.shape[1] * scale)), max(1, round(picture.shape[0] * scale))
        x, y = index % columns * width + (width - w) // 2, index // columns * height + (height - h) // 2
        page[y : y + h, x : x + w] = cv2.resize(picture, (w, h), interpolation=cv2.INTER_AREA)
    return page
