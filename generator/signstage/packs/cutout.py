"""Which parts of a picture are the sign. Published artwork comes with captions, paper and unfilled rims."""

from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from shapely import Polygon

from signstage.packs.outline import trace
from signstage.pictures import Array

CAPTION_SHARE = 0.03  # of the largest plate's area: a smaller loose piece is lettering beside the sign
RIM_SHARE = 0.04  # of the width: a long gap that is thinner is bare sheeting inside an edge line
PINHOLE_SHARE = 0.007  # of the width: the radius of the smallest hole that is meant
PAPER_LEVEL = 245
BOARD_CONTRAST = 40  # levels


@dataclass(frozen=True)
class Cutout:
    plates_px: tuple[Polygon, ...]  # in reading order
    rgb: Array  # runs on past the plates, so that filtering leaves no fringe
    had_caption: bool


def cut_out(rgba: Array) -> Cutout:
    pieces = trace(rgba[..., 3] / 255)
    shells = _outermost(pieces)
    largest_area = max((shell.area for shell in shells), default=0)
    plates = [_pierced(shell, pieces) for shell in shells if shell.area > CAPTION_SHARE * largest_area]
    return Cutout(_in_reading_order(plates), _bled(rgba, plates), len(plates) < len(shells))


def sign_on_paper(rgba: Array) -> Polygon | None:
    """The one solid shape on an opaque white page, if the white is more than a rim."""
    if min(rgba.shape[:2]) < 8 or rgba[[1, 1, -2, -2], [1, -2, 1, -2]].min() < PAPER_LEVEL:
        return None
    shells = _outermost(trace((rgba[..., :3].min(axis=2) < PAPER_LEVEL - 30).astype(float)))
    sign = shapely.convex_hull(shapely.multipolygons(shells))
    is_one_shape = any(shell.area > 0.95 * sign.area for shell in shells)
    return sign if is_one_shape and sign.area < 0.85 * rgba[..., 0].size else None


def only(rgb: Array, plate: Polygon) -> Array:
    """RGBA that is clear outside the plate."""
    return np.dstack([rgb[..., :3], cv2.GaussianBlur(mask_of([plate], rgb.shape[:2]), (0, 0), 0.7)])


def sign_on_board(cutout: Cutout) -> Polygon | None:
    """The largest piece that a backing board's own colour surrounds."""
    board = shapely.multipolygons(cutout.plates_px).convex_hull
    margin = shapely.get_coordinates(board.buffer(-0.04 * board.area**0.5).segmentize(8))
    columns, rows = margin.astype(int).T
    differs = np.abs(cutout.rgb - np.median(cutout.rgb[rows, columns], axis=0)).max(axis=2) > BOARD_CONTRAST
    shells = [Polygon(piece.exterior) for piece in trace(differs.astype(float))]
    signs = [shell for shell in shells if 0.1 < shell.area / board.area < 0.85]
    return max(signs, key=lambda shell: shell.area, default=None)


def mask_of(polygons: list[Polygon], shape: tuple[int, ...], inset_px: float = 0.5) -> Array:
    """255 inside. OpenCV also fills the pixels that an edge touches, which the inset makes up for."""
    inner = shapely.get_parts(shapely.buffer(polygons, -inset_px, join_style="mitre"))
    rings = [(shapely.get_coordinates(ring) - 0.5) * 16 for ring in shapely.get_rings(inner)]
    drawn = [ring.round().astype(np.int32) for ring in rings if len(ring)]
    return cv2.fillPoly(np.zeros(shape, np.uint8), drawn, 255, cv2.LINE_8, 4)


def _outermost(pieces: list[Polygon]) -> list[Polygon]:
    return list(shapely.get_parts(shapely.union_all([Polygon(piece.exterior) for piece in pieces])))


def _pierced(shell: Polygon, pieces: list[Polygon]) -> Polygon:
    """The shell less its true holes. Whatever floats in a hole is printed on bare sheeting."""
    width_px = shell.bounds[2] - shell.bounds[0]
    [body] = [piece for piece in pieces if piece.intersects(shell.exterior)][:1]
    holes = []
    for hole in map(Polygon, body.interiors):
        least_share = RIM_SHARE if hole.length**2 > 30 * hole.area else PINHOLE_SHARE
        if 2 * hole.area / hole.length > least_share * width_px and not hole.contains(pieces).any():
            holes.append(hole.exterior)
    return Polygon(shell.exterior, holes)


def _in_reading_order(plates: list[Polygon]) -> tuple[Polygon, ...]:
    rows: list[list[Polygon]] = []
    for plate in sorted(plates, key=lambda plate: plate.bounds[1]):
        if not rows or plate.centroid.y > rows[-1][0].bounds[3]:
            rows.append([])
        rows[-1].append(plate)
    return tuple(plate for row in rows for plate in sorted(row, key=lambda plate: plate.bounds[0]))


def _bled(rgba: Array, plates: list[Polygon]) -> Array:
    """White under the plates, and the nearest plate's colour around them."""
    alpha = cv2.merge([rgba[..., 3]] * 4)
    on_white = cv2.add(cv2.multiply(np.ascontiguousarray(rgba), alpha, scale=1 / 255), ~alpha)
    inside = mask_of(plates, rgba.shape[:2], inset_px=1.2) > 0
    if inside.any():
        outside = (~inside).view(np.uint8)
        _, nearest = cv2.distanceTransformWithLabels(outside, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
        on_white = on_white.view(np.uint32)[..., 0][inside][nearest - 1][..., None].view(np.uint8)
    return cv2.cvtColor(on_white, cv2.COLOR_RGBA2RGB)
