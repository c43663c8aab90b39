"""A sign's outline, from its picture's alpha, and the name of its shape."""

import contourpy
import numpy as np
import shapely
from shapely import MultiPolygon, Point, Polygon

from signstage.packs.schema import Shape
from signstage.pictures import Array

Outline = Polygon | MultiPolygon

TOLERANCE = 0.002  # of the width
SPECK_SHARE = 0.001  # of the largest piece's area
HAIRLINE = 0.004  # of the width: a thinner hole is a seam between two shapes of the drawing

_UNIT_SHAPES: tuple[tuple[Shape, Polygon], ...] = (
    ("disc", Point(0.5, 0.5).buffer(0.5)),
    ("triangle", Polygon([(0, 0), (1, 0), (0.5, 1)]).buffer(0.03)),
    ("triangle", Polygon([(0, 1), (1, 1), (0.5, 0)]).buffer(0.03)),
    ("diamond", Polygon([(0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5)]).buffer(0.02)),
    ("octagon", shapely.box(0, 0, 1, 1) & Point(0.5, 0.5).buffer(0.5**0.5, quad_segs=1)),
    ("square", shapely.box(0, 0, 1, 1)),
)


def trace(coverage: Array) -> Outline:
    """Where coverage (0 to 1) is over a half, in pixels, y down; the first pixel spans 0 to 1."""
    contours = contourpy.contour_generator(z=np.pad(coverage, 1), fill_type="OuterOffset")
    pieces = []
    for points, offsets in zip(*contours.filled(0.5, 2), strict=True):
        shell, *holes = np.split(points - 0.5, offsets[1:-1])
        pieces.append((Polygon(shell), [Polygon(hole) for hole in holes]))
    if not pieces:
        return Polygon()
    least_area = SPECK_SHARE * max(shell.area for shell, _ in pieces)
    pieces = [(shell, holes) for shell, holes in pieces if shell.area > least_area]
    left, _, right, _ = shapely.total_bounds([shell for shell, _ in pieces])

    def is_real(hole: Polygon) -> bool:
        return hole.area > least_area / 4 and 2 * hole.area / hole.length > HAIRLINE * (right - left)

    solids = [Polygon(shell.exterior, [h.exterior for h in holes if is_real(h)]) for shell, holes in pieces]
    # Simplifying first and last keeps the union quick, and drops the vertex at which each ring starts.
    whole = shapely.union_all(shapely.make_valid(shapely.simplify(solids, 0.05), method="structure"))
    return whole.simplify(TOLERANCE * (right - left))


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
