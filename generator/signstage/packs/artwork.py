"""One picture of a sign, and its drawing: outline and colours, made once and cached by content."""

from dataclasses import dataclass
from functools import lru_cache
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

DRAWING_VERSION = 1  # part of every key, so that a change here leaves old drawings unused
SIDE_PX = 512
SMALLEST_LEVEL_PX = 24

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


@dataclass(frozen=True)
class Drawing:
    outline: Outline
    sign_outline: Outline
    shape: Shape
    level_widths_px: tuple[int, ...]  # falling


def artwork_of_file(path: Path, on_board: bool = False) -> Artwork:
    return Artwork(digest(f"{DRAWING_VERSION} {on_board} {digest(path.read_bytes())}"), path, None, on_board)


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


def _stored(artwork: Artwork) -> Path:
    path = cache_folder("faces") / f"{artwork.key}.npz"
    if not path.exists():
        buffer = BytesIO()
        np.savez(buffer, **_draw(artwork))
        write_atomically(path, buffer.getvalue())
    return path


def _draw(artwork: Artwork) -> dict[str, Array]:
    rgba = _read_rgba(artwork)
    outline_px = trace(rgba[..., 3] / 255)
    if outline_px.is_empty:
        raise InputError(f"{artwork.path}: nothing opaque is drawn; draw the sign on the page, with a fill")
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


def _read_rgba(artwork: Artwork) -> Array:
    content = artwork.generated or artwork.path.read_bytes()
    if artwork.path.suffix.lower() == ".svg":
        return svg.rasterise(content, str(artwork.path), artwork.side_px)
    picture_size(artwork.path, content)
    try:
        image = ImageOps.exif_transpose(Image.open(BytesIO(content))).convert("RGBA")
    except (OSError, SyntaxError):
        raise InputError(f"{artwork.path}: the picture is damaged; export it again") from None
    image = image.crop(image.getbbox())
    scale = artwork.side_px / (image.width * image.height) ** 0.5
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    return np.asarray(image.resize(size, Image.Resampling.BICUBIC))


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
