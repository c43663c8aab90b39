"""The road and what stands beside it. The camera is at the origin, in the right-hand lane, facing +y."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.random import Generator

from . import things
from .looks import add_spot
from .shapes import Colour, Shapes, place
from .views import View

STATIONS_M = np.concatenate([np.arange(-20, 120, 2.0), np.arange(120, 700, 8.0)])
BEND_ENDS_M = 220
WHITE = (0.62, 0.62, 0.58)
# The left and right edges of the tarmac, and the broken lines.
CROSS_SECTIONS_M = {
    "country": (-5.2, 2.0, (-1.6,)),
    "forest": (-4.9, 1.8, (-1.55,)),
    "village": (-5.0, 1.9, (-1.55,)),
    "town": (-7.2, 4.0, (-1.6,)),
    "motorway": (-6.3, 4.6, (-1.85,)),
}


class Land:
    def __init__(self, view: View, rng: Generator) -> None:
        self.view, self.rng, self.shapes = view, rng, Shapes()
        self.left_m, self.right_m, self.lanes_m = CROSS_SECTIONS_M[view.place]
        self.night = view.sky == "night"
        self.green = (0.13, 0.13, 0.04) if view.autumn else (0.085, 0.135, 0.032)
        foliage = things.AUTUMN if view.autumn else things.GREENS
        self.trees = [things.broadleaf(rng, colour) for colour in foliage]
        self.bush = things.broadleaf(rng, things.GREENS[1], trunk_m=-1)

    def turn(self, along_m: float) -> float:
        return -self.view.bend_per_km / 1000 * min(along_m, BEND_ENDS_M)

    def at(self, along_m: float, across_m: float, up_m: float = 0.0) -> Any:
        turn, bend = self.turn(along_m), self.view.bend_per_km / 1000
        ahead, right = np.array((-np.sin(turn), np.cos(turn), 0)), np.array((np.cos(turn), np.sin(turn), 0))
        on_arc = np.array((1 - np.cos(turn), -np.sin(turn), 0)) / bend
        return on_arc + ahead * max(0, along_m - BEND_ENDS_M) + right * across_m + (0, 0, up_m)

    def ribbon(
        self, one: Any, other: Any, material: str, colour: Colour, stations_m: Any = STATIONS_M
    ) -> None:
        """A strip along the road between two (across, up) points."""
        for near, far in pairwise(stations_m):
            corners = [self.at(near, *one), self.at(near, *other), self.at(far, *other), self.at(far, *one)]
            self.shapes.polygon(corners, material, colour)

    def put(self, mesh: Any, along_m: float, across_m: float, turn: float = 0.0, scale: float = 1.0) -> None:
        place(mesh, self.at(along_m, across_m), self.turn(along_m) + turn, scale)

    def scatter(self, meshes: Any, count: int, along_m: Any, across_m: Any, scales: Any = (0.7, 1.4)) -> None:
        for _ in range(count):
            where = self.rng.uniform(*along_m), self.rng.uniform(*sorted(across_m))
            self.put(
                meshes[self.rng.integers(len(meshes))],
                *where,
                self.rng.uniform(0, 6),
                self.rng.uniform(*scales),
            )

    def sides(self) -> tuple[tuple[float, int], ...]:
        """Each outer edge, and the direction away from the road."""
        return (-20.5 if self.view.place == "motorway" else self.left_m, -1), (self.right_m, 1)


def build(view: View, rng: Generator) -> None:
    land = Land(view, rng)
    _tarmac(land, land.left_m, land.right_m, land.lanes_m)
    _terrain(land)
    if view.place in ("town", "village"):
        _street(land)
    else:
        _roadside(land)
    if view.place == "motorway":
        _motorway(land)
    _traffic(land)
    place(land.shapes.mesh())
    if land.night:
        for x in (-0.6, 0.6):
            add_spot((x, 1.8, 0.7), 88, 54, 4200, (1, 0.95, 0.85)).scale.y = 0.3


def _tarmac(land: Land, left_m: float, right_m: float, lanes_m: tuple[float, ...]) -> None:
    grey = np.multiply((1, 1, 0.95), land.rng.uniform(0.085, 0.14))
    edges_m = np.linspace(left_m, right_m, 26)
    for one, other in pairwise(edges_m):
        tracks = 1 - 0.09 * np.cos(np.array((one, other, other, one)) * 2 * np.pi / 1.7)
        land.ribbon((one, 0), (other, 0), "road", tracks[:, None] * grey)
    for index in range(7):  # repairs
        start, across = land.rng.uniform(6, 70), land.rng.uniform(left_m, right_m - 1.3)
        up_m, stations_m = 0.0004 * (index + 1), np.linspace(start, start + land.rng.uniform(1, 9), 4)
        shade = grey * land.rng.uniform(0.7, 1.1)
        land.ribbon((across, up_m), (across + land.rng.uniform(0.4, 1.3), up_m), "road", shade, stations_m)
    period_m = 18 if land.view.place == "motorway" else 10
    for across in lanes_m:
        for start in np.arange(land.rng.uniform(0, 6), 400, period_m):
            dash_m = np.linspace(start, start + period_m * 0.35, 3)
            land.ribbon((across - 0.07, 0.004), (across + 0.07, 0.004), "road", WHITE, dash_m)
    if land.view.place not in ("town", "village"):
        shoulder_m = 2.7 if land.view.place == "motorway" and right_m > 0 else 0.3
        for across in (left_m + 0.3, right_m - shoulder_m):
            land.ribbon((across - 0.07, 0.004), (across + 0.07, 0.004), "road", WHITE)


def _terrain(land: Land) -> None:
    """Level for 400 m, with hills beyond."""
    rng = land.rng
    bearings, radii_m = np.linspace(-np.pi, np.pi, 241), (0, 400, 750, 1000, 1400, 1900, 2600)
    swell = sum(np.sin(bearings * k + rng.uniform(0, 6)) / k**0.9 for k in (3, 5, 8, 13, 23, 41))
    rings = []
    for radius_m, rise_m in zip(radii_m, (0, 0, 0, 14, 45, 85, 110), strict=True):
        height_m = rise_m * np.maximum(0.1, 0.8 + np.roll(swell[:-1], radius_m // 130)) - 0.03
        rings.append(
            np.c_[radius_m * np.sin(bearings), radius_m * np.cos(bearings), np.r_[height_m, height_m[0]]]
        )
    for band, (inner, outer) in enumerate(pairwise(rings)):
        for i in range(1, len(bearings)):
            colour = land.green if band < 3 else (0.035, 0.06, 0.028)
            land.shapes.polygon([inner[i - 1], inner[i], outer[i], outer[i - 1]], "ground", colour)
    for edge_m, away in land.sides():
        for _ in range(9):
            along_m, out_m = rng.uniform(150, 650), rng.uniform(15, 170)
            land.scatter(
                land.trees, 16, (along_m, along_m + 20), edge_m + away * np.array((out_m, out_m + 60))
            )
    land.scatter([land.bush], 90, (700, 740), (-200, 200), (1.5, 2.6))


def _roadside(land: Land) -> None:
    rng, tufts, spruce = land.rng, [things.grass(land.rng, land.green)], things.conifer(land.rng)
    marker = Shapes()
    marker.box((-0.06, 0, 0), (0.06, 0.08, 1), "wall", (0.7, 0.7, 0.7))
    marker.box((-0.062, -0.002, 0.62), (0.062, 0.082, 0.85), "wall", things.BLACK)
    marker.box((-0.02, -0.005, 0.65), (0.02, 0, 0.82), "glow" if land.night else "wall", (0.8, 0.8, 0.7))
    post = marker.mesh()
    for edge_m, away in land.sides():

        def band(*out_m: float, edge_m: float = edge_m, away: int = away) -> Any:
            return edge_m + away * np.array(out_m)

        land.ribbon((edge_m, -0.01), (band(0.5)[0], -0.01), "ground", (0.17, 0.15, 0.11))
        land.scatter(tufts, 330, (4, 55), band(1.1, 6), (0.6, 1.3))
        for along_m in np.arange(rng.uniform(14, 24), 300, 40):
            land.put(post, along_m, band(0.7)[0])
        if land.view.place == "forest":
            land.scatter([spruce, spruce, *land.trees], 330, (0, 300), band(6.5, 45), (0.9, 1.6))
            land.scatter([land.bush], 70, (10, 200), band(5, 12), (0.2, 0.5))
            continue
        for near, far in pairwise((-20, rng.uniform(50, 90), rng.uniform(130, 200), 400)):
            crop = ((0.33, 0.26, 0.09), (0.11, 0.17, 0.035), (0.12, 0.085, 0.05), (0.2, 0.22, 0.05))[
                rng.integers(4)
            ]
            one, other = ((across, -0.015) for across in band(7, 110))
            land.ribbon(one, other, "ground", crop, np.linspace(near, far - 3, 14))
        land.scatter(land.trees, rng.integers(6, 26), (28, 260), band(6, 10))
        land.scatter([land.bush], 24, (25, 220), band(5.5, 10), (0.2, 0.6))
        land.put(things.house(rng, 16, 1, land.night), rng.uniform(110, 220), band(45)[0], rng.uniform(0, 3))


def _street(land: Land) -> None:
    rng, in_town, lamp = land.rng, land.view.place == "town", things.street_lamp(land.night)
    for edge_m, away in land.sides():
        facing, kerb_m, back_m = (
            (0 if away > 0 else np.pi),
            edge_m + away * 0.18,
            edge_m + away * (5 if in_town else 2.4),
        )
        land.ribbon((edge_m, 0), (edge_m, 0.1), "wall", (0.25, 0.25, 0.24))
        land.ribbon((edge_m, 0.1), (kerb_m, 0.1), "wall", (0.34, 0.33, 0.31))
        for near, far in pairwise(STATIONS_M):
            slab = np.multiply((0.22, 0.21, 0.19), rng.uniform(0.88, 1.12))
            land.ribbon((kerb_m, 0.1), (back_m, 0.1), "wall", slab, (near, far))
        along_m = rng.uniform(0, 8)
        while along_m < 260:
            length_m, storeys = rng.uniform(9, 16), rng.integers(3, 6) if in_town else rng.integers(1, 3)
            front_m = back_m + away * (rng.uniform(-0.4, 0) if in_town else rng.uniform(3, 7))
            land.put(
                things.house(rng, length_m, storeys, land.night), along_m + length_m / 2, front_m, facing
            )
            gap_m = rng.choice((0, 0, 0, 10)) if in_town else rng.uniform(6, 14)
            if gap_m:
                land.put(
                    land.trees[rng.integers(3)], along_m + length_m + gap_m / 2, front_m + away * 2, 0, 0.9
                )
            if not in_town and rng.random() < 0.7:
                for step_m in np.arange(0, length_m, 0.8):
                    land.put(land.bush, along_m + step_m, back_m + away * 0.9, rng.uniform(0, 6), 0.24)
            along_m += length_m + gap_m
        for along_m in np.arange(22 + 8 * away, 240, 32):
            if in_town or away < 0:
                land.put(lamp, along_m, edge_m + away * 0.6, facing)
            if land.night and along_m < 150:
                add_spot(land.at(along_m, edge_m - away, 7.0), 0, 178, 3200, (1, 0.66, 0.32))
            if in_town and along_m > 30 and rng.random() < 0.6:
                land.put(
                    land.trees[rng.integers(3)], along_m + 14, edge_m + away * 1.2, rng.uniform(0, 6), 0.75
                )
    land.put(things.house(rng, 50, 4 if in_town else 2, land.night), 275, 0, np.pi / 2)


def _motorway(land: Land) -> None:
    _tarmac(land, -20.5, -9.6, (-14,))
    for across_m in (-21, -9, -6.9, 5.0):
        for (out0, low), (out1, high) in pairwise(
            ((0, 0.45), (0.06, 0.52), (0, 0.6), (0.06, 0.68), (0, 0.75))
        ):
            land.ribbon((across_m + out0, low), (across_m + out1, high), "wall", (0.4, 0.41, 0.42))
        for along_m in np.arange(2, 200, 4):
            foot = land.at(along_m, across_m + np.sign(across_m) * 0.12)
            land.shapes.rod(foot, np.add(foot, (0, 0, 0.7)), (0.045,), "wall", things.STEEL)
    bridge, concrete = Shapes(), (0.36, 0.35, 0.32)
    bridge.box((-70, 0, 5.2), (60, 9, 6.5), "wall", concrete)
    bridge.box((-70, 0, 7.4), (60, 0.1, 7.5), "wall", things.STEEL)
    for x in (-60, -42, -24, -8.4, 8, 28, 48):
        bridge.box((x, 1, 0), (x + 0.9, 8, 5.2), "wall", concrete)
    along_m = land.rng.uniform(120, 220)
    land.put(bridge.mesh(), along_m, 0)
    for across_m in ((-85, -32), (16, 75)):
        land.scatter([land.bush], 26, (along_m - 14, along_m - 4), across_m, (1, 1.8))


def _traffic(land: Land) -> None:
    rng, lit = land.rng, land.night or land.view.wet
    if land.view.place == "motorway":
        land.put(things.lorry(rng, lit), rng.uniform(45, 80), 0)
        land.put(things.lorry(rng, lit), rng.uniform(70, 120), -16, np.pi)
        spots = [
            (rng.uniform(16, 30), -3.7, 0),
            (rng.uniform(60, 110), -3.7, 0),
            (rng.uniform(40, 60), -12, np.pi),
        ]
    else:
        spots = [(rng.uniform(18, 60), rng.uniform(-0.2, 0.2), 0), (rng.uniform(30, 90), -3.3, np.pi)]
    if land.view.place == "town":
        spots += [(along_m, 2.95, 0) for along_m in np.arange(12, 110, 5.8) if rng.random() < 0.45]
        spots += [(along_m, -6.15, np.pi) for along_m in np.arange(17, 110, 5.8) if rng.random() < 0.55]
    for index, spot in enumerate(spots):
        land.put(things.car(rng, lit and index < 2), *spot)
