"""One picture of a sign, and its drawing: outline and colours, made once and cached by content."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache
from io import BytesIO
from pathlib import Path

import cv2
import numpy as np
import shapely
from PIL import Image, ImageOps

from signstage.errors import InputError
from signstage.files import cache_folder, digest, write_atomically
from signstage.optics.colour import encode_srgb, to_linear
from signstage.packs import svg
from signstage.packs.cutout import Cutout, cut_out, only, sign_on_board, sign_on_paper
from signstage.packs.outline import Outline, shape_of, simplified, to_unit_width
from signstage.packs.schema import Shape
from signstage.pictures import Array, picture_size
from signstage.reading import read_bytes

DRAWING_VERSION = 5  # part of every key, so that a change here leaves old drawings unused
SIDE_PX = 512
CHECK_PX = 96
SMALLEST_LEVEL_PX = 24
MAX_BYTES = 50_000_000
ARTWORK_SUFFIXES = (".svg", ".png", ".webp", ".jpg", ".jpeg")


@dataclass(frozen=True)
class Artwork:
    """A picture file, or SVG that was generated."""

    key: str
    path: Path
    generated: bytes | None = None
    on_board: bool = False
    side_px: int = SIDE_PX
    fonts: tuple[Path, ...] = ()  # the pack's own


@dataclass(frozen=True)
class Drawing:
    outline: Outline
    sign_outline: Outline
    shape: Shape
    level_widths_px: tuple[int, ...]  # falling


def read_limited(path: Path) -> bytes:
    return read_bytes(path, MAX_BYTES)


def artwork_of_file(
    path: Path, content: bytes, fonts: tuple[Path, ...] = (), on_board: bool = False
) -> Artwork:
    font_keys = [_font_key(font, font.stat().st_mtime_ns) for font in fonts]
    key = digest(f"{DRAWING_VERSION} {on_board} {font_keys} {digest(content)}")
    return Artwork(key, path, on_board=on_board, fonts=fonts)


def generated_artwork(
    content: bytes, path: Path, fonts: tuple[Path, ...] = (), on_board: bool = False, *, side_px: int
) -> Artwork:
    """`path` is where the SVG came from, for messages."""
    return replace(artwork_of_file(path, content, fonts, on_board), generated=content, side_px=side_px)


@cache
def _font_key(path: Path, _modified_ns: int) -> str:
    return digest(read_limited(path))


def check_artwork(artwork: Artwork) -> None:
    """Raise what drawing it would raise, in a small part of the time, and only once."""
    passed = _cache_path(artwork).with_suffix(".ok")
    if not passed.exists():
        _plate_and_sign(artwork, artwork.side_px if artwork.on_board else CHECK_PX)
        passed.touch()


@lru_cache(maxsize=4096)
def drawing(artwork: Artwork) -> Drawing:
    with np.load(_stored(artwork)) as stored:
        outline, sign_outline = (shapely.from_wkb(stored[name].tobytes()) for name in ("outline", "sign"))
        return Drawing(outline, sign_outline, stored["shape"].item(), tuple(stored["widths"].tolist()))


@lru_cache(maxsize=1024)
def level(artwork: Artwork, width_px: int) -> Array:
    """8-bit sRGB at one of the drawing's `level_widths_px`."""
    with np.load(_stored(artwork)) as stored:
        return cv2.imdecode(stored[f"png{width_px}"], cv2.IMREAD_UNCHANGED)


def to_srgb(linear_rgb: Array) -> Array:
    return cv2.convertScaleAbs(encode_srgb(linear_rgb), alpha=255)


def _cache_path(artwork: Artwork) -> Path:
    return cache_folder("faces") / f"{artwork.key}.npz"


def _stored(artwork: Artwork) -> Path:
    path = _cache_path(artwork)
    if not path.exists():
        buffer = BytesIO()
        np.savez(buffer, **_draw(artwork))
        write_atomically(path, buffer.getvalue())
    return path


def _plate_and_sign(artwork: Artwork, side_px: int) -> tuple[Cutout, Outline, Outline]:
    """The picture, and in its pixels the plate's outline and the sign's."""
    cutout = cut_out(read_rgba(artwork, side_px)[0])
    if not cutout.plates_px:
        raise InputError(f"{artwork.path}: only hairlines are drawn; give the sign a fill")
    plate_px = simplified(shapely.union_all(cutout.plates_px))
    if not artwork.on_board:
        return cutout, plate_px, plate_px
    if (sign_px := sign_on_board(cutout)) is None:
        raise InputError(
            f"{artwork.path}: no sign stands out from a plain board; leave a margin of one colour round the "
            "sign, or take '-board' off the name"
        )
    return cutout, plate_px, simplified(sign_px)


def _draw(artwork: Artwork) -> dict[str, Array]:
    cutout, outline_px, sign_px = _plate_and_sign(artwork, artwork.side_px)
    bounds_px = outline_px.bounds
    arrays = {
        "outline": np.frombuffer(to_unit_width(outline_px, bounds_px).wkb, np.uint8),
        "sign": np.frombuffer(to_unit_width(sign_px, bounds_px).wkb, np.uint8),
        "shape": np.array(shape_of(sign_px)),
    }
    rgb, widths_px = _crop(cutout.rgb, bounds_px), []
    linear = to_linear(rgb)
    while True:
        widths_px.append(rgb.shape[1])
        arrays[f"png{rgb.shape[1]}"] = cv2.imencode(".png", rgb)[1]
        if rgb.shape[1] < 2 * SMALLEST_LEVEL_PX:
            return arrays | {"widths": np.array(widths_px)}
        half = rgb.shape[1] // 2, max(1, rgb.shape[0] // 2)
        linear = cv2.resize(linear, half, interpolation=cv2.INTER_AREA)
        rgb = to_srgb(linear)


def read_rgba(artwork: Artwork, side_px: int) -> tuple[Array, int]:
    """What is drawn, about `side_px` across, and the width in those pixels of the page that it is on."""
    content = artwork.generated or read_limited(artwork.path)
    if artwork.path.suffix.lower() == ".svg":
        page = svg.rasterise(content, artwork.path, side_px, artwork.fonts)
    else:
        page = _read_bitmap(content, artwork.path, side_px)
    if np.asarray(page)[..., 3].max() < 160:
        raise InputError(f"{artwork.path}: nothing solid is drawn; put the sign on the page, with a fill")
    rgba = np.array(page.crop(page.getbbox()))
    sign = None if artwork.generated or artwork.on_board else sign_on_paper(rgba)
    if sign and artwork.path.suffix.lower() == ".svg":
        # A bitmap is often saved on white by accident. A drawing's white was drawn, and may be the plate.
        raise InputError(
            f"{artwork.path}: the sign lies on a white rectangle; delete it if it is a background, "
            "or round its corners if it is the plate"
        )
    return only(rgba, sign) if sign else rgba, page.width


def _read_bitmap(content: bytes, path: Path, side_px: int) -> Image.Image:
    picture_size(path, content)
    try:
        image = ImageOps.exif_transpose(Image.open(BytesIO(content)))
        if image.mode == "I;16":
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        image = image.convert("RGBA")
    except (OSError, SyntaxError, ValueError):
        raise InputError(f"{path}: the picture is damaged; export it again") from None
    image = image.crop(image.getbbox())
    scale = min(side_px / (image.width * image.height) ** 0.5, svg.MAX_PAGE_PX / max(image.size))
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    return image.resize(size, Image.Resampling.BICUBIC)


def _crop(rgb: Array, bounds_px: tuple[float, float, float, float]) -> Array:
    """To bounds that may lie between pixels."""
    left, top, right, bottom = bounds_px
    width, height = max(1, round(right - left)), max(1, round(bottom - top))
    across, down = (right - left) / width, (bottom - top) / height
    source_of = np.array([[across, 0, left + across / 2 - 0.5], [0, down, top + down / 2 - 0.5]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(rgb, source_of, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
