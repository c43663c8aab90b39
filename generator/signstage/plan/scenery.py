"""The things placed in a frame so far, and the rules that a new mount must keep."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import shapely
import shapely.affinity

from signstage.labels.silhouettes import Solid
from signstage.labels.view import Label, View
from signstage.optics.grids import Rect
from signstage.plan.camouflage import FAINTEST_STANDING_OUT_LEVELS, standing_out_levels
from signstage.plan.legibility import Legibility
from signstage.plan.mounts import Part
from signstage.plates.plate import Region
from signstage.recipe import Signs

NEAREST_M = 2.5
WIDTH_TOLERANCE = 0.04  # so that a fixed width can be met
SHORTEST_SIDE_PX, THINNEST_WIDTHS = (3.0, 6.0), 0.7  # of the least width; a thinner sign is a streak
CLEARANCE_M = 1.0  # between the depths of things that overlap in the picture
DOUBTFUL_DEPTH_RATIO = 2.0  # a vehicle that seems only this much further off may well be the nearer
UNHIDDEN_SHARE = 0.97
MESSAGE_WIDTHS = 0.7  # the middle of a sign, which tells its class


@dataclass(eq=False)
class Placed:
    part: Part
    solid: Solid
    shape: shapely.Geometry = None  # what a labelled sign's label would enclose if nothing hid it
    visible: shapely.Geometry = None


@dataclass
class Scenery:
    view: View
    rules: Signs
    legibility: Legibility
    placed: list[Placed] = field(default_factory=list)

    @cached_property
    def widths_px(self) -> tuple[float, float]:
        return self.legibility.widths_px(*self.rules.width_px)

    def add(self, parts: list[Part], may_be_hidden: bool) -> bool:
        """Add a mount with its signs, unless some sign, new or old, could then not be labelled."""
        site = self.view.site
        new = [Placed(part, Solid(part.shape.mesh, part.matrix, site.project)) for part in parts]
        if min(item.solid.vertices_m[:, 1].min() for item in new) < NEAREST_M:
            return False
        if not all(self._has_room(item) for item in new):
            return False
        solids = [item.solid for item in (*self.placed, *new)]
        least_share = self.rules.min_visible_share
        shortest_px = np.clip(THINNEST_WIDTHS * self.widths_px[0], *SHORTEST_SIDE_PX)
        shown = {}
        for item in (*new, *self.placed):
            sign = item.part.sign
            if sign is None or sign.label is None:
                continue
            if item in new:
                if not self._can_be_read(item):
                    return False
            elif not any(other.solid.overlaps(item.solid.box_xyxy) for other in new):
                continue
            shown[item] = visible = self.view.visible_part(item.shape, item.solid, solids)
            may_hide = may_be_hidden or sign.leaves is not None
            if visible.area < item.shape.area * (
                least_share if may_hide else max(least_share, UNHIDDEN_SHARE)
            ):
                return False
            if self.legibility.must_be_read and _hidden_message(item.shape, visible) > (1 - least_share) ** 2:
                return False
            if np.ptp(np.reshape(visible.bounds, (2, 2)), axis=0).min() < shortest_px:
                return False
        if not all(self._stands_out(item, visible) for item, visible in shown.items() if item in new):
            return False
        for item, visible in shown.items():
            item.visible = visible
        self.placed += new
        return True

    def labels(self) -> list[Label]:
        return [
            self.view.label(item.part.sign.label, item.shape, item.visible, item.solid)
            for item in self.placed
            if item.part.sign and item.part.sign.label is not None
        ]

    def _has_room(self, item: Placed) -> bool:
        """Nothing covers a labelled object, and no sign touches an overlay or runs into a mount."""
        site, solid = self.view.site, item.solid
        if site.plate.meta.labels:
            rect = self.view.on_plate(solid.silhouette & self.view.frame)
            if any(Rect.around(label.box_xyxy, 3).within(rect).area for label in site.plate.meta.labels):
                return False
        for other in self.placed:
            if (item.part.sign or other.part.sign) and solid.overlaps(other.solid.box_xyxy):
                depths_m, others_m = solid.vertices_m[:, 1], other.solid.vertices_m[:, 1]
                if max(depths_m.min() - others_m.max(), others_m.min() - depths_m.max()) < CLEARANCE_M:
                    return False
        if item.part.sign is None:
            return True
        rect = self.view.on_plate(shapely.box(*solid.box_xyxy) & self.view.frame)
        regions, depth_m = site.regions[rect.slices], solid.matrix[1, 3]
        if not rect.area or (regions == Region.OVERLAY).any():
            return False
        if not (vehicles := regions == Region.VEHICLE).any():
            # Masks often miss the body of a lorry, so what is just above a nearer vehicle may be part of it.
            below = rect._replace(top=rect.bottom, bottom=rect.bottom + rect.height).within(site.frame)
            under = site.regions[below.slices] == Region.VEHICLE
            return (
                not under.any()
                or bool((regions == Region.SKY).mean() > 0.5)
                or bool(site.occluder_depth_m(below)[under].min() > depth_m)
            )
        vehicles_m = site.occluder_depth_m(rect)[vehicles]
        return not ((vehicles_m > depth_m) & (vehicles_m < DOUBTFUL_DEPTH_RATIO * depth_m)).any()

    def _stands_out(self, item: Placed, visible: shapely.Geometry) -> bool:
        assert item.part.sign is not None
        if self.legibility.must_be_read:
            return True  # its print shows, whatever is behind it
        at_m, rect = item.solid.matrix[:3, 3], self.view.on_plate(visible)
        levels = standing_out_levels(self.view.site, self.legibility, item.part.sign, at_m, rect)
        return levels >= FAINTEST_STANDING_OUT_LEVELS

    def _can_be_read(self, item: Placed) -> bool:
        assert item.part.sign is not None
        face, solid = item.part.sign.face, item.solid
        distance_m, at_px = float(np.linalg.norm(solid.matrix[:3, 3])), tuple(solid.points_px.mean(0))
        if not self.legibility.allows(distance_m, item.part.sign.contrast, at_px):
            return False
        item.shape = solid.silhouette
        if face.artwork.on_board:
            to_world = solid.matrix[:3, [0, 2]].T, solid.matrix[:3, 3]
            item.shape = shapely.transform(
                face.sign_outline, lambda flat: solid.project(flat @ to_world[0] + to_world[1])
            )
        width_px = np.ptp(self.view.to_output(shapely.get_coordinates(item.shape))[:, 0])
        low_px, high_px = self.widths_px
        slack = max(0.0, WIDTH_TOLERANCE - (high_px / low_px - 1) / 2)
        if not low_px * (1 - slack) <= width_px <= high_px * (1 + slack):
            return False
        size_px = max(width_px, np.ptp(solid.points_px[:, 1]) / 2)  # a narrow board's print is no finer
        return self.legibility.shows_print(item.part.sign, solid.matrix[:3, 3], at_px, size_px)


def _hidden_message(shape: shapely.Geometry, visible: shapely.Geometry) -> float:
    """The share of a sign's middle that does not show. Without its first digit, a 120 is a 20."""
    if visible.area > UNHIDDEN_SHARE * shape.area:
        return 0.0
    message = shapely.affinity.scale(shape, MESSAGE_WIDTHS, MESSAGE_WIDTHS, origin="centroid") & shape
    return float((message - visible).area / message.area) if message.area else 0.0
