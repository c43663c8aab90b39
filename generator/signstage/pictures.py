"""Picture files to and from RGB arrays, and sheets of many pictures."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageDraw, ImageFont, TiffImagePlugin

from signstage.errors import InputError
from signstage.files import ASSETS, write_atomically
from signstage.reading import read_bytes

Array = NDArray[Any]
BoxXyxy = tuple[float, float, float, float]
"""Left, top, right and bottom in pixels; the first pixel spans 0 to 1."""

PICTURE_SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".png", ".ppm", ".tif", ".tiff", ".webp"})
MAX_PIXELS = 80_000_000
MAX_SIDE_PX = 32_000  # OpenCV's warps count pixels in 16 bits
_FORMATS = "JPEG", "PNG", "TIFF", "BMP", "WEBP", "PPM"
# By EXIF orientation: whether rows and columns swap, and then cv2.flip's code.
_TURNS = {2: (0, 1), 3: (0, -1), 4: (0, 0), 5: (1, None), 6: (1, 1), 7: (1, -1), 8: (1, 0)}


def is_picture(path: Path, suffixes: Collection[str] = PICTURE_SUFFIXES) -> bool:
    """By name alone. Hidden files, such as macOS's `._a.jpg`, are not pictures."""
    return path.suffix.lower() in suffixes and not path.name.startswith(".")


def pictures_under(folder: Path, suffixes: Collection[str] = PICTURE_SUFFIXES) -> Iterator[Path]:
    """Every picture below a folder, in order, passing over hidden folders and following links once."""
    seen = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        here = Path(parent)
        if here.resolve() in seen:
            folders.clear()
            continue
        seen.add(here.resolve())
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield from (path for name in sorted(files) if is_picture(path := here / name, suffixes))


class Header(NamedTuple):
    format: str
    size_px: tuple[int, int]  # upright
    orientation: int  # EXIF's; 1 is upright as stored


def read_header(path: Path, content: bytes | None = None) -> Header:
    """Only EXIF turns a picture. Pillow would also follow XMP, which OpenCV and labelling tools do not."""
    too_large = InputError(
        f"{path}: over {MAX_PIXELS // 10**6} megapixels or {MAX_SIDE_PX:,} px a side; shrink it"
    )
    try:
        with Image.open(path if content is None else BytesIO(content), formats=_FORMATS) as image:
            if isinstance(image, TiffImagePlugin.TiffImageFile):  # its `size` may be turned already
                width, height = (
                    image.tag_v2[ExifTags.Base.ImageWidth],
                    image.tag_v2[ExifTags.Base.ImageLength],
                )
                orientation = image.tag_v2.get(ExifTags.Base.Orientation)
            else:
                (width, height), orientation = image.size, _orientation(image.info.get("exif", b""))
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or "not a readable picture in JPEG, PNG, TIFF, BMP or WebP"
        raise InputError(f"{path}: {reason}; replace or remove it") from None
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE_PX:
        raise too_large
    orientation = int(orientation) if orientation in _TURNS else 1
    return Header(str(image.format), (height, width) if orientation > 4 else (width, height), orientation)


def _orientation(exif_block: bytes) -> Any:
    with suppress(Exception):  # Pillow has no one error for a camera's broken EXIF, which spoils no pixel
        exif = Image.Exif()
        exif.load(exif_block)
        return exif.get(ExifTags.Base.Orientation)
    return None


def picture_size(path: Path, content: bytes | None = None) -> tuple[int, int]:
    """Width and height after EXIF rotation, from the header alone."""
    return read_header(path, content).size_px


def read_rgb(path: Path, content: bytes | None = None) -> Array:
    """Any picture as upright 8-bit RGB. Pass `content` if the file has been read already."""
    return decode(path, content, cv2.IMREAD_COLOR_RGB)


def decode(path: Path, content: bytes | None, mode: int) -> Array:
    """Upright, in one of cv2.imdecode's modes. Which formats OpenCV turns depends on its version."""
    header = read_header(path, content)
    encoded = np.frombuffer(read_bytes(path) if content is None else content, np.uint8)
    pixels = cv2.imdecode(encoded, mode | cv2.IMREAD_IGNORE_ORIENTATION)
    if pixels is None:
        raise InputError(f"{path}: the picture is damaged; replace or remove it")
    if header.orientation == 1 or header.format == "TIFF":  # that decoder turns it whatever it is told
        return pixels
    swaps, flip = _TURNS[header.orientation]
    pixels = cv2.transpose(pixels) if swaps else pixels
    return pixels if flip is None else cv2.flip(pixels, flip)


def encode(pixels: Array, suffix: str, jpeg_quality: int = 92) -> bytes:
    """An RGB or single-channel array as the bytes of a file."""
    ordered = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    options = []
    if suffix.lower() in (".jpg", ".jpeg"):
        options = [cv2.IMWRITE_JPEG_QUALITY, jpeg_quality]
    elif suffix.lower() == ".png" and pixels.ndim == 2:
        # With no level named, only runs of equal bytes are packed, and a 16-bit depth map has none.
        options = [cv2.IMWRITE_PNG_COMPRESSION, 1]
    return cv2.imencode(suffix, ordered, options)[1].tobytes()


def write_picture(path: Path, pixels: Array) -> None:
    write_atomically(path, encode(pixels, path.suffix))


def draw_boxes(rgb: Array, boxes: Iterable[tuple[str, BoxXyxy]], colour: str = "#00ff66") -> Array:
    """A copy with each box drawn just outside its pixels, under its caption."""
    image = Image.fromarray(rgb)
    pen, text_px = ImageDraw.Draw(image), max(11, image.width // 80)
    font = ImageFont.truetype(ASSETS / "fonts/Overpass-Regular.ttf", text_px)  # Pillow's own has no Cyrillic
    for caption, (x0, y0, x1, y1) in boxes:
        pen.rectangle((round(x0) - 2, round(y0) - 2, round(x1) + 1, round(y1) + 1), outline=colour, width=2)
        row, anchor = (y0 - 3, "ld") if y0 > text_px + 3 else (y1 + 3, "la")
        pen.text((x0, row), caption, colour, font, anchor=anchor, stroke_width=1, stroke_fill="black")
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
