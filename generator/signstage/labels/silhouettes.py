"""What a mesh covers in the pinhole's picture."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import shapely

from signstage.pictures import Array
from signstage_blender.shot import Mesh

Project = Callable[[Array], Array]


@dataclass(frozen=True, eq=False)
class Solid:
    """A mesh in the world, wholly in front of the camera."""

    mesh: Mesh
    matrix: Array
    project: Project

    @cached_property
    def vertices_m(self) -> Array:
        return self.mesh.vertices @ self.matrix[:3, :3].T + self.matrix[:3, 3]

    @cached_property
    def points_px(self) -> Array:
        return self.project(self.vertices_m)

    @cached_property
    def box_xyxy(self) -> Array:
        return np.concatenate([self.points_px.min(0), self.points_px.max(0)])

    @cached_property
    def silhouette(self) -> shapely.Geometry:
        if self.mesh.convex:
            return hull(self.points_px)
        triangles = self.points_px[self.mesh.triangles]
        if self.mesh.printed is not None:  # a plate is closed, so the half that winds one way covers it all
            (ax, ay), (bx, by) = np.moveaxis(triangles[:, 1:] - triangles[:, :1], 0, -1)
            triangles = triangles[ax * by < ay * bx]
        return _union(triangles)

    def overlaps(self, box_xyxy: Array) -> bool:
        (left, top, right, bottom), (x0, y0, x1, y1) = self.box_xyxy.tolist(), box_xyxy.tolist()
        return bool(left < x1 and top < y1 and right > x0 and bottom > y0)

    def in_front_of(self, plate: "Solid") -> shapely.Geometry:
        """The silhouette of the part that lies on the printed side of a plate's plane."""
        ahead_m = (plate.matrix[:3, 3] - self.vertices_m) @ plate.matrix[:3, 1]
        if (ahead_m <= 0).all():
            return shapely.Polygon()
        if (ahead_m > 0).all():
            return self.silhouette
        starts, ends = self.mesh.triangles, np.roll(self.mesh.triangles, 1, axis=1)
        if not self.mesh.convex:
            return _union(self.points_px[starts[ahead_m[starts].mean(1) > 0]])
        crosses = (ahead_m[starts] > 0) != (ahead_m[ends] > 0)
        starts, ends = starts[crosses], ends[crosses]
        along = (ahead_m[starts] / (ahead_m[starts] - ahead_m[ends]))[:, None]
        cuts_m = self.vertices_m[starts] * (1 - along) + self.vertices_m[ends] * along
        return hull(np.concatenate([self.points_px[ahead_m > 0], self.project(cuts_m)]))


def hull(points: Array) -> shapely.Geometry:
    corners = points[cv2.convexHull(points.astype(np.float32), returnPoints=False).ravel()]
    return shapely.make_valid(shapely.polygons(corners)) if len(corners) > 2 else shapely.Polygon()


def _union(triangles: Array) -> shapely.Geometry:
    polygons = shapely.polygons(triangles)
    # The grid closes hairline cracks. Only the outline is put on it, since that is the slow part.
    return shapely.union_all(shapely.union_all(polygons[shapely.area(polygons) > 1e-6]), grid_size=1e-3)


def covered(mask: Array, left_px: int, top_px: int) -> shapely.Geometry:
    """The squares of a mask's pixels, as one shape."""
    steps = np.diff(np.pad(mask, ((0, 0), (1, 1))).astype(np.int8))
    (rows, starts), ends = np.nonzero(steps > 0), np.nonzero(steps < 0)[1]
    return shapely.union_all(shapely.box(starts + left_px, rows + top_px, ends + left_px, rows + top_px + 1))
