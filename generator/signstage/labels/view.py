"""The way from the pinhole's picture, through the plate's lens and the camera, to the written frame."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from signstage.labels.silhouettes import Solid, covered
from signstage.optics.grids import Rect
from signstage.optics.warp import Warp
from signstage.pictures import Array, BoxXyxy
from signstage.plan.site import Site

SEGMENT_PX = 6.0  # a lens does not visibly bend a shorter line


@dataclass(frozen=True)
class Label:
    """In pixels of the written frame."""

    name: str
    box_xyxy: BoxXyxy  # of the part that shows
    full_box_xyxy: BoxXyxy
    outline: tuple[tuple[float, float], ...]
    distance_m: float | None
    visible_share: float
    filmed: bool = False  # carried over from a labelled plate


@dataclass(frozen=True)
class View:
    site: Site
    warp: Warp

    @cached_property
    def frame(self) -> shapely.Geometry:
        """What the written frame shows of the pinhole's picture."""
        border = self.site.lens.to_pinhole(self.warp.source_of(self.site.frame.border(24)))
        return shapely.make_valid(shapely.Polygon(border)).simplify(0.05)

    @cached_property
    def bounds(self) -> BoxXyxy:
        return self.frame.bounds

    def to_output(self, points: Array) -> Array:
        return self.warp.to_output(self.site.lens.to_plate(points))

    def on_plate(self, shape: shapely.Geometry) -> Rect:
        """The plate's pixels round a shape of the pinhole's picture."""
        bent = self._bent(shape, self.site.lens.to_plate)
        return Rect(0, 0, 0, 0) if bent.is_empty else Rect.around(bent.bounds).within(self.site.frame)

    def visible_part(
        self, shape: shapely.Geometry, plate: Solid, others: Iterable[Solid]
    ) -> shapely.Geometry:
        """What the frame's edges, nearer filmed pixels and other solids leave of a shape on `plate`."""
        visible = shape if self.frame.contains(shape) else shape & self.frame
        rect = self.on_plate(visible)
        nearer = self.site.occluder_depth_m(rect) < self._plane_depth_m(plate, rect)
        if nearer.any():
            visible -= self._bent(covered(nearer, rect.left, rect.top), self.site.lens.to_pinhole)
        for other in others:
            if other is not plate and other.overlaps(plate.box_xyxy):
                visible -= other.in_front_of(plate)
        if visible.area < 0.999 * shape.area:
            # A sliver between two occluders colours no pixel, so it must not stretch the box.
            opened = visible.buffer(-0.3, join_style="mitre").buffer(0.45, join_style="mitre", mitre_limit=2)
            visible &= shapely.make_valid(opened, method="structure")  # mitres can cross each other
        return visible

    def label(self, name: str, shape: shapely.Geometry, visible: shapely.Geometry, plate: Solid) -> Label:
        whole, shown = self._bent(shape, self.to_output), self._bent(visible, self.to_output)
        size_px = self.site.frame[2:]
        outline = max(shapely.get_parts(shown), key=lambda part: part.area).simplify(0.1)
        return Label(
            name,
            _rounded(np.clip(shown.bounds, 0, size_px * 2)),
            _rounded(whole.bounds),
            tuple(map(tuple, np.clip(outline.exterior.coords[:-1], 0, size_px).round(2).tolist())),
            round(float(np.linalg.norm(plate.matrix[:3, 3] - (0, 0, self.site.camera.height_m))), 2),
            round(visible.area / shape.area, 3),
        )

    def carried(self, name: str, box_xyxy: BoxXyxy) -> Label | None:
        """A filmed object's box after the camera's warp, unless that takes it out of the frame."""
        x0, y0, x1, y1 = box_xyxy
        # An object touches its box at the sides, seldom at the corners, which a warp moves furthest.
        x, y = (x0 + x1) / 2, (y0 + y1) / 2
        (left, _), (_, top), (right, _), (_, bottom) = self.warp.to_output(
            np.array([[x0, y], [x, y0], [x1, y], [x, y1]])
        )
        whole = shapely.box(left, top, right, bottom)
        shown = whole & shapely.box(*self.site.frame)
        if shown.area < min(4, whole.area / 2):
            return None
        share = round(shown.area / whole.area, 3)
        return Label(name, _rounded(shown.bounds), _rounded(whole.bounds), (), None, share, filmed=True)

    def _plane_depth_m(self, plate: Solid, rect: Rect) -> Array:
        across, up = self.site.ray_slopes(rect)
        normal, origin_m = plate.matrix[:3, 1], plate.matrix[:3, 3] - (0, 0, self.site.camera.height_m)
        return origin_m @ normal / (across * normal[0] + normal[1] + up * normal[2])

    def _bent(self, shape: shapely.Geometry, mapping: Callable[[Array], Array]) -> shapely.Geometry:
        if shape.is_empty or (
            self.site.lens.lens is None and (mapping != self.to_output or not self.warp.moves_pixels)
        ):
            return shape
        return shapely.make_valid(
            shapely.transform(shapely.segmentize(shape, SEGMENT_PX), mapping), method="structure"
        )


def _rounded(bounds: Iterable[float]) -> BoxXyxy:
    x0, y0, x1, y1 = (round(float(value), 2) for value in bounds)
    return x0, y0, x1, y1
