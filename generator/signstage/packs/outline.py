"""A sign's outline, from its picture's alpha, and the name of its shape."""

from typing import TypeAlias

import contourpy
import numpy as np
import shapely
from shapely import MultiPolygon, Point, Polygon

from signstage.packs.schema import Shape
from signstage.pictures import Array

Outline: TypeAlias = Polygon | MultiPolygon

TOLERANCE = 0.002  # of the width
SPECK_PX = 1.5
MOST_PIECES = 300  # the largest; more are noise

_UNIT_SHAPES: tuple[tuple[Shape, Polygon], ...] = (
    ("disc", Point(0.5, 0.5).buffer(0.5)),
    ("triangle", Polygon([(0, 0), (1, 0), (0.5, 1)]).buffer(0.03)),
    ("triangle", Polygon([(0, 1), (1, 1), (0.5, 0)]).buffer(0.03)),
    ("diamond", Polygon([(0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5)]).buffer(0.02)),
    ("octagon", shapely.box(0, 0, 1, 1) & Point(0.5, 0.5).buffer(0.5**0.5, quad_segs=1)),
    ("square", shapely.box(0, 0, 1, 1)),
)


def trace(coverage: Array) -> list[Polygon]:
    """The pieces where coverage (0 to 1) is over a half, in pixels, y down; the first pixel spans 0 to 1."""
    contours = contourpy.contour_generator(z=np.pad(coverage, 1), fill_type="OuterOffset")
    pieces = []
    for points, offsets in zip(*contours.filled(0.5, 2), strict=True):
        shell, *holes = np.split(points - 0.5, offsets[1:-1])
        if np.ptp(shell, axis=0).min() > SPECK_PX:
            pieces.append(Polygon(shell, holes).simplify(0.05, preserve_topology=False))
    solid = [piece for piece in shapely.get_parts(pieces or [None]) if not piece.is_empty]
    return sorted(solid, key=lambda piece: -piece.envelope.area)[:MOST_PIECES]


def simplified(outline_px: Outline) -> Outline:
    return outline_px.simplify(TOLERANCE * (outline_px.bounds[2] - outline_px.bounds[0]))


def to_unit_width(outline: Outline, bounds_px: tuple[float, float, float, float]) -> Outline:
    """From pixels, y down, to a frame centred on these bounds, 1 wide, y up."""
    left, top, right, bottom = bounds_px
    height = (bottom - top) / (right - left)

    def move(points: Array) -> Array:
        shares = (points - (left, top)) / (right - left, bottom - top)
        return (shares - 0.5) * (1, -height)

    return shapely.orient_polygons(shapely.transform(outline, move))


def shape_of(outline: Outline) -> Shape:
    """The usual sign shape that is nearest; `rectangle` stands for all the rest."""
    left, bottom, right, top = outline.bounds
    if not 0.8 < (top - bottom) / (right - left) < 1.2:
        return "rectangle"
    hull = shapely.transform(
        outline.convex_hull, lambda p: (p - (left, bottom)) / (right - left, top - bottom)
    )
    shape, _ = min(_UNIT_SHAPES, key=lambda named: hull.symmetric_difference(named[1]).area)
    is_even = 0.92 < (top - bottom) / (right - left) < 1.08
    return "rectangle" if shape == "square" and not is_even else shape
