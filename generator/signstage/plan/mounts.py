"""Poles, arms and gantries with their signs, about the foot of the mount. Signs face -y."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from signstage.packs.models import Model
from signstage.pictures import Array
from signstage.plan import meshes
from signstage.plan.draws import Rng, by_weight, log_uniform, pick
from signstage.plan.meshes import THICKNESS_WIDTHS, Shape
from signstage.plan.signs import Sign
from signstage_blender.shot import WHITE, Rgb

GAP_M = 0.04
STAND_OFF_M = 0.12  # from a turned plate's back to the axis of the arm that holds it
OVERHEAD_LOWER_EDGE_M = (4.5, 5.6)
TWO_POSTS_FROM_M = 1.4
BLADE_ASPECT, WIDEST_BLADE_M = 0.42, 1.9  # a street name or a one-way arrow, which one post holds
FLAGGED_SHARE = 0.6  # of blades, which are held by one end
LAMP_POST_SHARE, HIGH_LAMP_POST_SHARE = 0.15, 0.6  # the second for a sign out of reach, or held by its end
REACH_M = 2.7
PAINTS: dict[Rgb, float] = {
    (0.36, 0.37, 0.38): 6,  # galvanised
    (0.17, 0.17, 0.17): 3,
    (0.04, 0.04, 0.045): 1,
    (0.05, 0.09, 0.06): 0.5,
    (0.6, 0.6, 0.58): 0.7,
}


@dataclass(frozen=True, eq=False)
class Part:
    shape: Shape
    matrix: Array  # 4 x 4
    colour: Rgb
    sign: Sign | None = None

    def moved(self, matrix: Array) -> "Part":
        return replace(self, matrix=matrix @ self.matrix)


@dataclass(frozen=True)
class Sized:
    sign: Sign
    width_m: float

    @property
    def height_m(self) -> float:
        return self.width_m * self.sign.face.aspect


def pose(
    at_m: Sequence[float] = (0, 0, 0), yaw: float = 0, lean: float = 0, roll: float = 0, scale: float = 1
) -> Array:
    """Roll about y, lean about x, then yaw about z, in radians."""
    (cy, sy), (cl, sl), (cr, sr) = ((math.cos(angle), math.sin(angle)) for angle in (yaw, lean, roll))
    matrix = np.eye(4)
    turn = np.array([[cy, -sy, 0], [sy, cy, 0], [0, 0, 1]]) @ [[1, 0, 0], [0, cl, -sl], [0, sl, cl]]
    matrix[:3, :3], matrix[:3, 3] = turn @ [[cr, 0, sr], [0, 1, 0], [-sr, 0, cr]] * scale, at_m
    return matrix


def _beam(
    shape: Shape,
    start: tuple[float, float],
    end: tuple[float, float],
    y_m: float,
    girth_m: float,
    colour: Rgb,
) -> Part:
    """Between two points (x, z)."""
    dx, dz = end[0] - start[0], end[1] - start[1]
    placed = pose((start[0], y_m, start[1]), roll=math.atan2(dx, dz))
    return Part(shape, placed @ np.diag([girth_m, girth_m, math.hypot(dx, dz), 1]), colour)


def _paint(signs: Sequence[Sized], rng: Rng) -> Rgb:
    """A mount stands in the same shade as its signs."""
    red, green, blue = np.multiply(
        by_weight(PAINTS, rng.random()), log_uniform(rng, 0.6, 1.3) * signs[0].sign.shade
    ).tolist()
    return red, green, blue


def plate_parts(sized: Sized, x_m: float, lower_edge_m: float, holder_m: float, rng: Rng) -> list[Part]:
    """A plate whose back is `holder_m` from the plane y = 0, with any leaves in front of it."""
    sign, width_m = sized.sign, sized.width_m
    # Plates of every size are about as thick.
    depth_scale = min(1, 0.7 / width_m) if not sign.bend else 1
    ahead_m = holder_m + THICKNESS_WIDTHS * width_m * depth_scale
    placed = pose(
        (x_m, -ahead_m, lower_edge_m + sized.height_m / 2),
        roll=math.radians(rng.normal(0, 1.2)),
        scale=width_m,
    )
    if sign.turned_away:
        placed = pose((x_m, 0, 0), yaw=math.pi) @ pose((-x_m, 0, 0)) @ placed
    grey = log_uniform(rng, 0.1, 0.5) * sign.shade
    parts = [
        Part(meshes.plate(sign.face, sign.bend), placed @ np.diag([1, depth_scale, 1, 1]), (grey,) * 3, sign)
    ]
    if sign.leaves is not None:
        bearing = rng.uniform(-0.3, math.pi + 0.3)
        at = 0.62 * math.cos(bearing), -0.2, 0.62 * math.sin(bearing) * sign.face.aspect
        green = log_uniform(rng, 0.04, 0.14) * sign.shade
        twig = placed @ pose(at, roll=rng.normal(-bearing, 0.4), scale=min(1, 0.7 / width_m))
        parts.append(Part(meshes.foliage(sign.leaves), twig, (0.6 * green, green, 0.25 * green)))
    return parts


def stack_height_m(signs: Sequence[Sized]) -> float:
    return sum(sized.height_m + GAP_M for sized in signs) - GAP_M


def stacked(
    signs: Sequence[Sized], lower_edge_m: float, holder_m: float, rng: Rng, post_x_m: float = 0
) -> list[Part]:
    """One above another. The first is on top at x = 0, and the others are on the post."""
    parts = []
    for index, sized in enumerate(signs):
        below_m = stack_height_m(signs[index + 1 :]) + GAP_M
        parts += plate_parts(sized, post_x_m * bool(index), lower_edge_m + below_m, holder_m, rng)
    return parts


def _is_blade(sized: Sized) -> bool:
    return sized.sign.face.aspect < BLADE_ASPECT and sized.width_m < WIDEST_BLADE_M


def pole_feet_x_m(signs: Sequence[Sized], rng: Rng) -> tuple[float, ...]:
    if any(sized.width_m > TWO_POSTS_FROM_M and not _is_blade(sized) for sized in signs):
        widest_m = max(sized.width_m for sized in signs)
        return -0.3 * widest_m, 0.3 * widest_m
    if _is_blade(signs[0]) and rng.random() < FLAGGED_SHARE:
        return (pick(rng, (-1, 1)) * (signs[0].width_m / 2 + 0.02),)
    return (0.0,)


def pole(signs: Sequence[Sized], lower_edge_m: float, feet_x_m: Sequence[float], rng: Rng) -> list[Part]:
    top_m, colour = lower_edge_m + stack_height_m(signs), _paint(signs, rng)
    girth_m, shape = rng.uniform(0.055, 0.085), meshes.tube() if rng.random() < 0.85 else meshes.bar()
    end_m = top_m - rng.uniform(-0.05, 0.3) * signs[0].height_m
    post_x_m = fmean(feet_x_m)
    lamp_post_share = HIGH_LAMP_POST_SHARE if lower_edge_m > REACH_M or post_x_m else LAMP_POST_SHARE
    if len(feet_x_m) == 1 and rng.random() < lamp_post_share:
        girth_m, end_m = log_uniform(rng, 0.09, 0.22), top_m + rng.uniform(1.5, 4.5)
    parts = stacked(signs, lower_edge_m, girth_m / 2 + 0.005, rng, post_x_m)
    for plate in [part for part in parts if part.sign and part.sign.turned_away]:
        width_m, (x_m, _, z_m) = float(np.linalg.norm(plate.matrix[:3, 0])), plate.matrix[:3, 3]
        for row_m in (z_m - 0.15 * width_m, z_m + 0.15 * width_m):
            ends = (x_m - 0.25 * width_m, row_m), (x_m + 0.25 * width_m, row_m)
            parts.append(_beam(meshes.bar(), *ends, 0.01, 0.04, colour))
    return parts + [_beam(shape, (x, 0), (x, end_m), 0, girth_m, colour) for x in feet_x_m]


def _in_a_row(signs: Sequence[Sized], toward: int, middle_m: float, pitch_m: float, rng: Rng) -> list[Part]:
    parts, x_m = [], 0.0
    for index, sized in enumerate(signs):
        if index:
            x_m += toward * max(pitch_m, (sized.width_m + signs[index - 1].width_m) / 2 + 0.1)
        parts += plate_parts(sized, x_m, middle_m - sized.height_m / 2, STAND_OFF_M, rng)
    return parts


def arm(signs: Sequence[Sized], lower_edge_m: float, foot_x_m: float, rng: Rng) -> list[Part]:
    """The first sign is at x = 0, at the tip; the others follow toward the mast."""
    colour, middle_m = _paint(signs, rng), lower_edge_m + signs[0].height_m / 2
    parts = _in_a_row(signs, 1 if foot_x_m > 0 else -1, middle_m, 0, rng)
    parts.append(
        _beam(meshes.tube(), (0, middle_m), (foot_x_m, middle_m), 0, rng.uniform(0.07, 0.13), colour)
    )
    parts.append(
        _beam(
            meshes.tube(),
            (foot_x_m, 0),
            (foot_x_m, middle_m + rng.uniform(0.1, 1)),
            0,
            rng.uniform(0.12, 0.2),
            colour,
        )
    )
    return parts


def gantry(signs: Sequence[Sized], lower_edge_m: float, feet_x_m: Sequence[float], rng: Rng) -> list[Part]:
    """The first sign is at x = 0; the others follow toward the further leg."""
    colour, middle_m = _paint(signs, rng), lower_edge_m + signs[0].height_m / 2
    left_m, right_m = feet_x_m
    pitch_m = min(3.5, max(-left_m, right_m) / len(signs))
    parts = _in_a_row(signs, 1 if right_m > -left_m else -1, middle_m, pitch_m, rng)
    chords_m, girth_m = (
        ((middle_m - 0.35, middle_m + 0.35), 0.12) if rng.random() < 0.5 else ((middle_m,), 0.35)
    )
    parts += [_beam(meshes.bar(), (left_m, z_m), (right_m, z_m), 0, girth_m, colour) for z_m in chords_m]
    if len(chords_m) == 2:
        posts_x_m = np.linspace(left_m, right_m, min(round((right_m - left_m) / 1.5), 10) + 2)[1:-1].tolist()
        parts += [_beam(meshes.bar(), (x, chords_m[0]), (x, chords_m[1]), 0, 0.06, colour) for x in posts_x_m]
    parts += [_beam(meshes.bar(), (x, 0), (x, chords_m[-1] + 0.1), 0, 0.3, colour) for x in feet_x_m]
    return parts


def modelled_foot_x_m(model: Model, road_side: int) -> float:
    return -road_side * (model.attach_m or (0, 0, 0))[0]


def modelled(model: Model, signs: Sequence[Sized], road_side: int, rng: Rng) -> list[Part]:
    """An artist's mount with its signs at x = 0, or a prop. It is mirrored for the left of the road."""
    _, y_m, z_m = model.attach_m or (0, 0, 0)
    standing = pose((modelled_foot_x_m(model, road_side), -y_m, 0)) @ np.diag([road_side, 1, 1, 1])
    body = Part(Shape(f"model/{model.key}", model.mesh()), standing, WHITE)
    return [*stacked(signs, z_m, 0.002, rng), body]
