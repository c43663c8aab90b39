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
from signstage.packs import svg
from signstage.packs.outline import Outline, shape_of, to_unit_width, trace
from signstage.packs.schema import Shape
from signstage.pictures import Array, picture_size

DRAWING_VERSION = 2  # part of every key, so that a change here leaves old drawings unused
SIDE_PX = 512
CHECK_PX = 96
SMALLEST_LEVEL_PX = 24
MAX_BYTES = 50_000_000
PAPER_LEVEL = 245
ARTWORK_SUFFIXES = (".svg", ".png", ".webp", ".jpg", ".jpeg")

_LEVELS = np.arange(256, dtype=np.float32) / 255
LINEAR_OF_SRGB = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)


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
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: larger than {MAX_BYTES // 10**6} MB; simplify or shrink it")
    return path.read_bytes()


def artwork_of_file(
    path: Path, content: bytes, fonts: tuple[Path, ...] = (), on_board: bool = False
) -> Artwork:
    font_keys = [_font_key(font, font.stat().st_mtime_ns) for font in fonts]
    key = digest(f"{DRAWING_VERSION} {on_board} {font_keys} {digest(content)}")
    return Artwork(key, path, on_board=on_board, fonts=fonts)


def generated_artwork(content: bytes, path: Path, fonts: tuple[Path, ...] = (), *, side_px: int) -> Artwork:
    """`path` is where the SVG came from, for messages."""
    return replace(artwork_of_file(path, content, fonts), generated=content, side_px=side_px)


@cache
def _font_key(path: Path, _modified_ns: int) -> str:
    return digest(read_limited(path))


def check_artwork(artwork: Artwork) -> None:
    """Raise what drawing it would raise, in a small part of the time."""
    if artwork.on_board:
        drawing(artwork)
    elif not _cache_path(artwork).exists():
        _read_rgba(artwork, CHECK_PX)


def to_srgb(linear_rgb: Array) -> Array:
    """The nearest 8-bit values."""
    return np.searchsorted((LINEAR_OF_SRGB[1:] + LINEAR_OF_SRGB[:-1]) / 2, linear_rgb).astype(np.uint8)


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


def _cache_path(artwork: Artwork) -> Path:
    return cache_folder("faces") / f"{artwork.key}.npz"


def _stored(artwork: Artwork) -> Path:
    path = _cache_path(artwork)
    if not path.exists():
        buffer = BytesIO()
        np.savez(buffer, **_draw(artwork))
        write_atomically(path, buffer.getvalue())
    return path


def _draw(artwork: Artwork) -> dict[str, Array]:
    rgba = _read_rgba(artwork, artwork.side_px)
    outline_px = trace(rgba[..., 3] / 255)
    if outline_px.is_empty:
        raise InputError(f"{artwork.path}: only hairlines are drawn; give the sign a fill")
    bounds_px = outline_px.bounds
    sign_px = _sign_on_board(rgba, outline_px, artwork.path) if artwork.on_board else outline_px
    arrays = {
        "outline": np.frombuffer(to_unit_width(outline_px, bounds_px).wkb, np.uint8),
        "sign": np.frombuffer(to_unit_width(sign_px, bounds_px).wkb, np.uint8),
        "shape": np.array(shape_of(sign_px)),
    }
    rgb, widths_px = _crop(_bleed(rgba), bounds_px), []
    linear = cv2.LUT(rgb, LINEAR_OF_SRGB)
    while True:
        widths_px.append(rgb.shape[1])
        arrays[f"png{rgb.shape[1]}"] = cv2.imencode(".png", rgb)[1]
        if rgb.shape[1] < 2 * SMALLEST_LEVEL_PX:
            return arrays | {"widths": np.array(widths_px)}
        half = rgb.shape[1] // 2, max(1, rgb.shape[0] // 2)
        linear = cv2.resize(linear, half, interpolation=cv2.INTER_AREA)
        rgb = to_srgb(linear)


def _read_rgba(artwork: Artwork, side_px: int) -> Array:
    """Cropped to what is drawn, which is about `side_px` across."""
    content = artwork.generated or read_limited(artwork.path)
    if artwork.path.suffix.lower() == ".svg":
        page = svg.rasterise(content, artwork.path, side_px, artwork.fonts)
    else:
        page = _read_bitmap(content, artwork.path, side_px)
    if page.getchannel("A").getextrema()[1] < 160:
        raise InputError(f"{artwork.path}: nothing solid is drawn; put the sign on the page, with a fill")
    rgba = np.array(page.crop(page.getbbox()))
    return rgba if artwork.generated or artwork.on_board else _off_white_paper(rgba)


def _read_bitmap(content: bytes, path: Path, side_px: int) -> Image.Image:
    picture_size(path, content)
    try:
        image = ImageOps.exif_transpose(Image.open(BytesIO(content)))
        if image.mode == "I;16":
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        image = image.convert("RGBA")
    except (OSError, SyntaxError):
        raise InputError(f"{path}: the picture is damaged; export it again") from None
    image = image.crop(image.getbbox())
    scale = min(side_px / (image.width * image.height) ** 0.5, svg.MAX_PAGE_PX / max(image.size))
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    return image.resize(size, Image.Resampling.BICUBIC)


def _off_white_paper(rgba: Array) -> Array:
    """A sign saved without transparency lies on white, which is no part of it."""
    if min(rgba.shape[:2]) < 8 or rgba[[1, 1, -2, -2], [1, -2, 1, -2]].min() < PAPER_LEVEL:
        return rgba
    pieces = shapely.get_parts(trace((rgba[..., :3].min(axis=2) < PAPER_LEVEL - 30).astype(float)))
    sign = shapely.convex_hull(shapely.multipolygons(pieces))
    if not any(shapely.Polygon(piece.exterior).area > 0.95 * sign.area > 0 for piece in pieces):
        return rgba  # a white plate with a legend
    alpha = np.zeros(rgba.shape[:2], np.uint8)
    corners = (shapely.get_coordinates(sign) - 0.5) * 16
    cv2.fillConvexPoly(alpha, corners.round().astype(np.int32), 255, cv2.LINE_8, 4)
    return np.dstack([rgba[..., :3], cv2.GaussianBlur(cv2.erode(alpha, None), (0, 0), 1)])


def _sign_on_board(rgba: Array, board_px: Outline, path: Path) -> Outline:
    """The largest piece that the board's own colour surrounds."""
    left, _, right, _ = board_px.bounds
    margin = shapely.get_coordinates(board_px.convex_hull.buffer(-0.04 * (right - left)).segmentize(8))
    columns, rows = margin.astype(int).T
    colour = np.median(rgba[rows, columns, :3], axis=0)
    differs = (np.abs(rgba[..., :3] - colour).max(axis=2) > 40) & (rgba[..., 3] == 255)
    pieces = [shapely.Polygon(piece.exterior) for piece in shapely.get_parts(trace(differs.astype(float)))]
    inside = [piece for piece in pieces if 0.1 < piece.area / board_px.area < 0.85]
    if not inside:
        raise InputError(
            f"{path}: no sign stands out from a plain board; leave a margin of one colour round the sign, "
            "or take '-board' off the name"
        )
    return max(inside, key=lambda piece: piece.area)


def _bleed(rgba: Array) -> Array:
    """RGB in which clear pixels take the nearest solid colour, so that filtering leaves no dark fringe."""
    clear = rgba[..., 3] < 128
    if not clear.any():
        return rgba[..., :3].copy()
    _, nearest = cv2.distanceTransformWithLabels(
        clear.view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    packed = np.ascontiguousarray(rgba).view(np.uint32)[..., 0]
    return cv2.cvtColor(packed[~clear][nearest - 1][..., None].view(np.uint8), cv2.COLOR_RGBA2RGB)


def _crop(rgb: Array, bounds_px: tuple[float, float, float, float]) -> Array:
    """To bounds that may lie between pixels."""
    left, top, right, bottom = bounds_px
    width, height = max(1, round(right - left)), max(1, round(bottom - top))
    across, down = (right - left) / width, (bottom - top) / height
    source_of = np.array([[across, 0, left + across / 2 - 0.5], [0, down, top + down / 2 - 0.5]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(rgb, source_of, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
