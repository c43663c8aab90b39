"""A mount with its signs, built at a spot if its feet can stand there."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from signstage.packs.models import Model
from signstage.plan import mounts
from signstage.plan.draws import Rng
from signstage.plan.mounts import Part, Sized, pose
from signstage.plan.roadside import Roadside
from signstage.plan.scenery import NEAREST_M

FILMED_MOUNT = ""  # the plate's own; no model can have this name

Turn = tuple[float, float, float]  # yaw, lean and roll, in radians


@dataclass(frozen=True)
class Spot:
    """Where the first sign of a mount is."""

    x_m: float
    depth_m: float
    lower_edge_m: float
    mount: str
    side: int = 1  # of the road


@dataclass(frozen=True)
class Erector:
    roadside: Roadside
    models: Mapping[str, Model]  # the pack's own mounts
    rng: Rng

    def erect(self, spot: Spot, sized: Sequence[Sized], turn: Turn, hiding: bool) -> list[Part]:
        rng, (yaw, lean, roll) = self.rng, turn
        lowest_m = spot.lower_edge_m + sized[0].height_m - mounts.stack_height_m(sized)
        if spot.mount == FILMED_MOUNT:
            standing = pose((spot.x_m, spot.depth_m, spot.lower_edge_m), yaw, lean, roll)
            plates = mounts.stacked(sized, lowest_m - spot.lower_edge_m, 0, rng) if lowest_m > 0 else []
            return [part.moved(standing) for part in plates]
        if spot.mount in ("gantry", "arm") and abs(yaw) > 0.25:
            return []
        feet_x_m = self._feet_x_m(spot, sized)
        feet = ((spot.x_m + x_m * math.cos(yaw), spot.depth_m + x_m * math.sin(yaw)) for x_m in feet_x_m)
        if not feet_x_m or not all(
            depth_m > NEAREST_M
            and (
                self.roadside.is_off_road(x_m, depth_m, hiding) or self.roadside.is_out_of_sight(x_m, depth_m)
            )
            for x_m, depth_m in feet
        ):
            return []
        if spot.mount in self.models:
            parts, slack = mounts.modelled(self.models[spot.mount], sized, spot.side, rng), 1 / 3
        elif spot.mount == "gantry":
            parts, slack = mounts.gantry(sized, spot.lower_edge_m, feet_x_m, rng), 0
        elif spot.mount == "arm":
            parts, slack = mounts.arm(sized, spot.lower_edge_m, feet_x_m[0], rng), 1 / 3
        else:
            parts, slack = mounts.pole(sized, lowest_m, feet_x_m, rng), 1
        standing = pose((spot.x_m, spot.depth_m, 0), yaw, slack * lean, slack * roll)
        return [part.moved(standing) for part in parts]

    def _feet_x_m(self, spot: Spot, sized: Sequence[Sized]) -> tuple[float, ...]:
        """Where the mount meets the ground, from the first sign; nowhere if it cannot hold these signs."""
        if spot.mount in self.models:
            return (mounts.modelled_foot_x_m(self.models[spot.mount], spot.side),)
        if spot.mount == "pole":
            return mounts.pole_feet_x_m(sized, self.rng)
        left_m, right_m = (
            self.roadside.edge_m(side, spot.depth_m) + side * self.rng.uniform(0.5, 1.5) - spot.x_m
            for side in (-1, 1)
        )
        half_m = sized[0].width_m / 2 + 0.3
        row_m = half_m + sum(item.width_m + 0.1 for item in sized[1:])  # from the first sign's middle
        if spot.mount == "arm":
            foot_x_m = min(left_m, right_m, key=abs)
            return (foot_x_m,) if row_m < abs(foot_x_m) < 8 else ()
        spans = half_m < min(-left_m, right_m) and row_m < max(-left_m, right_m) and right_m - left_m < 30
        return (left_m, right_m) if spans else ()
