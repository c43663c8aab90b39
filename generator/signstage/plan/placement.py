"""Where mounts stand. A sign's width in the picture is drawn first, and its distance follows from that."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, repeat

import numpy as np

from signstage.packs.models import Model
from signstage.pictures import BoxXyxy
from signstage.plan import mounts
from signstage.plan.draws import Rng, by_weight, log_uniform, pick
from signstage.plan.erecting import FILMED_MOUNT, Erector, Spot, Turn
from signstage.plan.mounts import Sized, pose
from signstage.plan.roadside import Roadside
from signstage.plan.scenery import NEAREST_M, Scenery
from signstage.plan.signs import Sign

ATTEMPTS_A_MOUNT = 6
# Far spots are more often hidden. Without more tries for them, small signs would be scarcer than was asked.
MOUNTS_A_METRE, MOUNTS_A_WIDTH = 0.13, (3, 9)
NARROW_M = 1.0
PROP_DEPTH_M = 10, 50
KERB_SIDE_SHARE = 0.68
HIDDEN_SHARE = 0.2  # of mounts, whose signs may be partly hidden
COVERING_SHARE = 0.7  # of mounts, which first try the place of a filmed sign
FILMED_TRIED = 3
MOST_MISFIT = 1.5  # between the widths of a filmed sign and of the one in its place


@dataclass
class Placer:
    scenery: Scenery
    roadside: Roadside
    kerb_side: int
    models: Mapping[str, Model]  # the pack's own mounts
    uncovered: list[BoxXyxy]  # filmed signs that no rendered one has taken the place of
    rng: Rng

    def place(self, signs: Sequence[Sign], attempts: int) -> bool:
        """Try to stand these signs somewhere, on one mount."""
        rng = self.rng
        may_be_hidden = rng.random() < HIDDEN_SHARE
        for filmed in self._likest_filmed(signs[0]) if rng.random() < COVERING_SHARE else ():
            sized, turn = self._sized(signs), self._turn(signs[0].kind.turned_share)
            if self._stand(self._over(filmed, sized[0]), sized, turn, may_be_hidden):
                self.uncovered.remove(filmed)
                return True
        for attempt, (width_px, mount, side) in enumerate(islice(self._intentions(signs[0]), attempts)):
            hiding = may_be_hidden or attempt > attempts // 2  # a crowded street leaves no other place
            sized, turn = self._sized(signs), self._turn(signs[0].kind.turned_share)
            if self._stand(self._by_the_road(mount, side, width_px, sized, turn), sized, turn, hiding):
                return True
        return False

    def _intentions(self, sign: Sign) -> Iterator[tuple[float, str, int]]:
        """A width in pixels, a mount and a side of the road, for one attempt after another."""
        rng = self.rng
        usual = Sized(sign, _of_rank(sign.face.widths_m, 0.5))
        # A large distractor costs many rays, and fools nothing. A wide board is seldom in view from far
        # enough to look small, so where all signs share a label, the narrow ones make up for it.
        leans_small = sign.label is None or (
            usual.width_m < NARROW_M and not self.scenery.legibility.must_be_read
        )
        while True:
            width_px = min(log_uniform(rng, *self.scenery.widths_px) for _ in range(1 + leans_small))
            depth_m = self._depth_m(usual, width_px)
            for _ in range(np.clip(round(MOUNTS_A_METRE * depth_m), *MOUNTS_A_WIDTH)):
                mount = by_weight(sign.kind.mounts, rng.random())
                by_the_kerb = (rng.random() < KERB_SIDE_SHARE) != sign.turned_away
                side = self.kerb_side if by_the_kerb else -self.kerb_side
                yield from repeat((width_px, mount, side), ATTEMPTS_A_MOUNT)

    def _sized(self, signs: Sequence[Sign]) -> list[Sized]:
        rank = self.rng.beta(2, 2)  # the middle size is the usual one, and a mount's signs match
        return [Sized(sign, _of_rank(sign.face.widths_m, rank)) for sign in signs]

    def _stand(self, spot: Spot | None, sized: Sequence[Sized], turn: Turn, hiding: bool) -> bool:
        if spot is None or spot.depth_m < NEAREST_M:
            return False
        if _seen_share(turn, spot.x_m / spot.depth_m) < self.scenery.legibility.narrowest_share:
            return False
        if not self._is_open(spot, sized):
            return False
        parts = Erector(self.roadside, self.models, self.rng).erect(spot, sized, turn, hiding)
        return bool(parts) and self.scenery.add(parts, hiding)

    def place_prop(self, model: Model, attempts: int) -> bool:
        rng = self.rng
        for _ in range(attempts):
            side, depth_m = pick(rng, (-1, 1)), log_uniform(rng, *PROP_DEPTH_M)
            x_m = self.roadside.edge_m(side, depth_m) + side * rng.uniform(0.8, 4)
            standing = pose((x_m, depth_m, 0), self._turn(0.5)[0])
            parts = [part.moved(standing) for part in mounts.modelled(model, [], side, rng)]
            if self.roadside.is_off_road(x_m, depth_m, behind_vehicles=True) and self.scenery.add(
                parts, may_be_hidden=True
            ):
                return True
        return False

    def _turn(self, turned_share: float) -> Turn:
        """Yaw, lean and roll. A few signs face a side road, and a few have been knocked."""
        yaw_deg = self.rng.uniform(-60, 60) if self.rng.random() < turned_share else self.rng.normal(0, 9)
        lean_deg, roll_deg = self.rng.normal(0, 1.3 if self.rng.random() < 0.88 else 4.5, 2)
        return math.radians(yaw_deg), math.radians(lean_deg), math.radians(roll_deg)

    def _depth_m(self, sized: Sized, width_px: float) -> float:
        return self.scenery.view.site.camera.focal_px * sized.width_m * sized.sign.face.sign_share / width_px

    def _by_the_road(
        self, mount: str, side: int, width_px: float, sized: Sequence[Sized], turn: Turn
    ) -> Spot | None:
        rng, first = self.rng, sized[0]
        depth_m = self._depth_m(first, width_px)
        edge_m = self.roadside.edge_m(side, depth_m)
        lower_edge_m = rng.uniform(*mounts.OVERHEAD_LOWER_EDGE_M)
        if mount in self.models:
            attach_x_m, _, attach_z_m = self.models[mount].attach_m or (0, 0, 0)
            x_m = edge_m + side * (rng.uniform(0.5, 2) + attach_x_m)
            lower_edge_m = attach_z_m + mounts.stack_height_m(sized) - first.height_m
        elif mount == "gantry":
            x_m = edge_m + rng.uniform(0.1, 0.9) * (self.roadside.edge_m(-side, depth_m) - edge_m)
        elif mount == "arm":
            x_m = edge_m - side * (first.width_m / 2 + rng.uniform(0, 3.2))
        else:
            x_m = edge_m + side * (first.width_m / 2 + 0.4 + rng.exponential(1.2))
            lower_edge_m = (
                rng.uniform(*first.sign.kind.lower_edge_m) + mounts.stack_height_m(sized) - first.height_m
            )
        return Spot(x_m, depth_m * _seen_share(turn, x_m / depth_m), lower_edge_m, mount, side)

    def _over(self, box_xyxy: BoxXyxy, first: Sized) -> Spot | None:
        """In the place of a filmed sign, whose own mount is still in the picture to hold it."""
        site, (x0, y0, x1, y1) = self.scenery.view.site, box_xyxy
        fitting_px = math.sqrt((x1 - x0) * min(x1 - x0, (y1 - y0) / first.sign.face.aspect))
        width_px = float(np.clip(fitting_px * self.rng.uniform(0.75, 1.1), *self.scenery.widths_px))
        if not fitting_px / MOST_MISFIT < width_px < fitting_px * MOST_MISFIT:
            return None
        depth_m = self._depth_m(first, width_px)
        across, up = site.slopes(np.array([[(x0 + x1) / 2, (y0 + y1) / 2]]))[0]
        lower_edge_m = site.camera.height_m + up * depth_m - first.height_m / 2
        lowest_m, highest_m = first.sign.kind.lower_edge_m
        if not 0.6 * lowest_m < lower_edge_m < 2.5 * highest_m:
            return None
        return Spot(across * depth_m, depth_m, lower_edge_m, FILMED_MOUNT)

    def _likest_filmed(self, sign: Sign) -> list[BoxXyxy]:
        """The filmed signs that are nearest to this one in shape, give or take."""

        def unlikeness(box: BoxXyxy) -> float:
            aspect = max(box[3] - box[1], 1) / max(box[2] - box[0], 1)
            return abs(math.log(aspect / sign.face.aspect)) + self.rng.uniform(0, 0.4)

        return sorted(self.uncovered, key=unlikeness)[:FILMED_TRIED]

    def _is_open(self, spot: Spot, sized: Sequence[Sized]) -> bool:
        """A quick look, before any geometry is built: is the first sign's middle in plain view?"""
        view, first = self.scenery.view, sized[0]
        middle = view.site.project(
            np.array([[spot.x_m, spot.depth_m, spot.lower_edge_m + first.height_m / 2]])
        )
        (x0, y0, x1, y1), (x, y) = view.bounds, middle[0].tolist()
        if not (x0 < x < x1 and y0 < y < y1):
            return False
        column, row = view.site.lens.to_plate(middle)[0].tolist()
        return not view.site.hides(int(column), int(row), spot.depth_m) and self.scenery.legibility.allows(
            spot.depth_m, first.sign.contrast, (column, row)
        )


def _seen_share(turn: Turn, slope: float) -> float:
    """A turned sign looks narrower, and one far off the axis may look wider."""
    return math.cos(turn[0]) - math.sin(turn[0]) * slope


def _of_rank(widths_m: Sequence[float], rank: float) -> float:
    return sorted(widths_m)[min(int(rank * len(widths_m)), len(widths_m) - 1)]
