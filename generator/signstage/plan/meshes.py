"""Every mesh that a Shot can name. Each is built once, at unit size."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import shapely

from signstage.packs import Face
from signstage.pictures import Array
from signstage_blender.shot import Mesh

THICKNESS_WIDTHS = 0.03  # the folded rim of a 600 mm plate is some 18 mm deep
FOLIAGE_KINDS = 16
BEND_KINDS = 6


@dataclass(frozen=True)
class Shape:
    name: str
    mesh: Mesh


def _wall(count: int, first: int, second: int) -> Array:
    """Triangles between two rings of `count` vertices, which start at these indices."""
    here, onward = np.arange(count), (np.arange(count) + 1) % count
    return np.concatenate(
        [
            np.column_stack([first + here, second + onward, first + onward]),
            np.column_stack([first + here, second + here, second + onward]),
        ]
    )


def _prism(ring: Array) -> tuple[Array, Array]:
    """Open at both ends, from z = 0 to 1."""
    vertices = np.concatenate([np.insert(ring, 2, z, axis=1) for z in (1.0, 0.0)])
    return vertices, _wall(len(ring), 0, len(ring))


@cache
def tube() -> Shape:
    """Of diameter 1, from z = 0 to 1."""
    angles = np.arange(12) * np.pi / 6
    return Shape(
        "tube", Mesh(*_prism(np.column_stack([np.cos(angles), np.sin(angles)]) / 2), smooth=True, convex=True)
    )


@cache
def bar() -> Shape:
    """A square of side 1, from z = 0 to 1."""
    vertices, walls = _prism(np.array([[0.5, -0.5], [0.5, 0.5], [-0.5, 0.5], [-0.5, -0.5]]))
    ends = [[0, 1, 2], [0, 2, 3], [4, 6, 5], [4, 7, 6]]
    return Shape("bar", Mesh(vertices, np.concatenate([walls, ends]), convex=True))


@cache
def foliage(kind: int) -> Shape:
    """A twig's leaves, about the origin and 1 across, in the plane y = 0 or a little in front."""
    rng = np.random.default_rng(kind)
    leaf = np.array([[-1, 0], [-0.3, -0.5], [0.5, -0.4], [1, 0], [0.5, 0.4], [-0.3, 0.5]]) * 0.075
    count = 26
    turns, along = rng.uniform(0, 2 * np.pi, count), rng.uniform(-0.45, 0.45, count)
    rotations = np.array([[np.cos(turns), np.sin(turns)], [-np.sin(turns), np.cos(turns)]]).transpose(2, 0, 1)
    flat = leaf @ rotations + np.column_stack([along, rng.normal(0, 0.11, count)])[:, None]
    forward = leaf @ rng.normal(0, 0.4, (count, 2, 1)) - rng.uniform(0.08, 0.25, (count, 1, 1))
    vertices = np.concatenate([flat[..., :1], forward, flat[..., 1:]], axis=2).reshape(-1, 3)
    fan = np.array([[0, k, k + 1] for k in range(1, 5)])
    triangles = (fan + 6 * np.arange(count)[:, None, None]).reshape(-1, 3)
    colours = np.repeat(
        rng.uniform(0.6, 1.4, (count, 3)) ** 0.5 * rng.uniform(0.6, 1.4, (count, 1)), 6, axis=0
    )
    return Shape(f"foliage/{kind}", Mesh(vertices, triangles, colours))


@lru_cache(maxsize=1024)
def plate(face: Face, bend: int = 0) -> Shape:
    """A solid plate of width 1, printed at y = 0 and facing -y. A bend folds one edge forward."""
    bearing = 2 * np.pi * bend / BEND_KINDS + 0.3
    outward, crease = np.array([np.cos(bearing), np.sin(bearing)]), 0.2 * min(1, face.aspect)
    pieces = [face.outline]
    if bend:
        along = 9 * np.array([-outward[1], outward[0]])
        beyond = shapely.Polygon(
            outward * crease + np.array([along, -along, 9 * outward - along, 9 * outward + along])
        )
        pieces = [face.outline - beyond, face.outline & beyond]
    polygons = shapely.orient_polygons(shapely.get_parts(pieces))
    corners = shapely.get_coordinates(shapely.constrained_delaunay_triangles(polygons)).reshape(-1, 4, 2)[
        :, :3
    ]
    (ax, ay), (bx, by) = (corners[:, 1] - corners[:, 0]).T, (corners[:, 2] - corners[:, 0]).T
    corners = np.where((ax * by > ay * bx)[:, None, None], corners, corners[:, ::-1])
    flat, front = np.unique(corners.reshape(-1, 2), axis=0, return_inverse=True)
    front = front.reshape(-1, 3)

    # The rim joins front and back along each edge that only one triangle has.
    edges = {
        (a, b)
        for triangle in front.tolist()
        for a, b in zip(triangle, np.roll(triangle, -1).tolist(), strict=True)
    }
    a, b = np.array(sorted(edge for edge in edges if edge[::-1] not in edges)).T
    count = len(flat)
    rim = [np.column_stack([a, b + count, b]), np.column_stack([a, a + count, b + count])]
    triangles = np.concatenate([front, front[:, ::-1] + count, *rim])

    forward = 0.55 * np.maximum(flat @ outward - crease, 0) if bend else np.zeros(count)
    vertices = np.concatenate([np.insert(flat, 1, y - forward, axis=1) for y in (0, THICKNESS_WIDTHS)])
    uv = vertices[:, ::2] / (1, face.aspect) + 0.5
    convex = not bend and face.outline.area > 0.99 * face.outline.convex_hull.area
    printed = np.arange(len(triangles)) < len(front)
    return Shape(f"plate/{face.key}/{bend}", Mesh(vertices, triangles, uv=uv, printed=printed, convex=convex))
