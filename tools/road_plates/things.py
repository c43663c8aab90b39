"""Trees, houses, lamps and vehicles, each a mesh with its origin on the ground."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.random import Generator

from .shapes import Colour, Shapes

BARK, BLACK, STEEL = (0.07, 0.055, 0.04), (0.012, 0.012, 0.013), (0.33, 0.34, 0.35)
GREENS = ((0.09, 0.15, 0.03), (0.06, 0.12, 0.03), (0.13, 0.17, 0.04))
AUTUMN = ((0.3, 0.17, 0.03), (0.13, 0.14, 0.03), (0.27, 0.1, 0.025))
WALLS = ((0.62, 0.56, 0.44), (0.66, 0.65, 0.6), (0.3, 0.13, 0.08), (0.55, 0.42, 0.22), (0.4, 0.42, 0.42),
         (0.52, 0.36, 0.29), (0.42, 0.47, 0.4))  # fmt: skip
PAINTS = ((0.6, 0.6, 0.6), (0.015, 0.015, 0.018), (0.25, 0.26, 0.28), (0.3, 0.015, 0.012), (0.02, 0.05, 0.18),
          (0.07, 0.075, 0.08))  # fmt: skip


def _leaves(shapes: Shapes, rng: Generator, centres: Any, size_m: float, colour: Colour) -> None:
    for centre in centres:
        corners = centre + rng.normal(size=(3, 3)) * size_m * (1, 1, 0.7)
        shapes.polygon(corners, "leaf", np.multiply(colour, rng.uniform(0.7, 1.35)))


def broadleaf(rng: Generator, colour: Colour, trunk_m: float = 3.0) -> Any:
    shapes = Shapes()
    shapes.rod((0, 0, 0), (0.1, 0.1, trunk_m + 4), (0.24, 0.07), "wall", BARK)
    for _ in range(42):
        outward = rng.normal(size=3)
        tip = outward / np.linalg.norm(outward) * rng.uniform(0.55, 1) * (3, 3, 3.5) + (0, 0, trunk_m + 3.3)
        shapes.rod((0, 0, max(trunk_m * 0.8, tip[2] - 3.5)), tip, (0.06, 0.015), "wall", BARK)
        _leaves(shapes, rng, tip + rng.normal(size=(150, 3)) * (0.5, 0.5, 0.33), 0.12, colour)
    return shapes.mesh()


def conifer(rng: Generator) -> Any:
    shapes = Shapes()
    shapes.rod((0, 0, 0), (0, 0, 15), (0.22, 0.02), "wall", BARK)
    for height_m in np.linspace(2.2, 15, 130):
        turn, reach = rng.uniform(0, 2 * np.pi), np.linspace(0.1, 1, 36)[:, None] * (15.4 - height_m) * 0.23
        bough = (0, 0, height_m) + reach * (np.cos(turn), np.sin(turn), -0.35)
        _leaves(shapes, rng, bough + rng.normal(size=bough.shape) * 0.12, 0.14, (0.035, 0.07, 0.03))
    return shapes.mesh()


def grass(rng: Generator, colour: Colour) -> Any:
    shapes = Shapes()
    for x, y in rng.normal(size=(350, 2)) * 0.4:
        tip = x + rng.normal() * 0.08, y + rng.normal() * 0.08, rng.uniform(0.05, 0.24)
        shade = np.multiply(colour, rng.uniform(0.9, 1.6) * np.array((rng.uniform(1, 1.5), 1, 1)))
        shapes.polygon([(x - 0.012, y, 0), (x + 0.012, y + 0.01, 0), tip], "leaf", shade)
    return shapes.mesh()


def house(rng: Generator, length_m: float, storeys: int, night: bool) -> Any:
    """Its front is the plane x = 0, and it lies toward +x."""
    shapes, half, eaves = Shapes(), length_m / 2, storeys * 3.0 + 0.4
    wall = np.multiply(WALLS[rng.integers(len(WALLS))], rng.uniform(0.8, 1.1))
    roof = ((0.2, 0.07, 0.04), (0.06, 0.06, 0.065))[rng.integers(2)]
    ridge = eaves + rng.uniform(2.5, 4)
    gable = (0, 0), (9, 0), (9, eaves), (4.5, ridge), (0, eaves)
    shapes.loft([[(x, y, z) for x, z in gable] for y in (-half, half)], "wall", wall)
    tiles = (
        (-0.5, eaves - 0.3),
        (4.5, ridge),
        (9.5, eaves - 0.3),
        (9.5, eaves),
        (4.5, ridge + 0.3),
        (-0.5, eaves),
    )
    shapes.loft([[(x, y, z) for x, z in tiles] for y in (-half - 0.3, half + 0.3)], "wall", roof)
    shapes.box((3, -1, eaves), (3.6, -0.3, ridge + 0.8), "wall", WALLS[2])
    shapes.box((-0.04, -half - 0.04, 0), (9, half, 0.6), "wall", wall * 0.45)
    shapes.rod((-0.1, 0.2 - half, 0), (-0.1, 0.2 - half, eaves), (0.05,), "wall", (0.15, 0.15, 0.15))

    def window(on_front: bool, along: float, sill: float, width: float, height: float) -> None:
        lit = night and rng.random() < 0.3
        pane = ("glow", np.multiply((1, 0.62, 0.26), rng.uniform(0.1, 0.9))) if lit else ("window", BLACK)
        for proud, wide, low, high, look in (
            (0.03, width / 2 + 0.1, -0.1, height + 0.1, ("wall", (0.65, 0.64, 0.6))),
            (0.035, width / 2, 0, height, pane),
            (0.05, 0.03, 0, height, ("wall", (0.65, 0.64, 0.6))),
            (0.14, width / 2 + 0.15, -0.16, -0.08, ("wall", wall * 0.7)),
        ):
            if on_front:
                shapes.box((-proud, along - wide, sill + low), (0, along + wide, sill + high), *look)
            else:
                shapes.box(
                    (along - wide, -half - proud, sill + low),
                    (along + wide, half + proud, sill + high),
                    *look,
                )

    for storey in range(storeys):
        is_shop = storey == 0 and storeys > 2
        if storeys > 2:
            shapes.box((-0.1, -half, storey * 3 + 3.2), (0, half, storey * 3 + 3.35), "wall", wall * 0.85)
        for y in np.linspace(1.6 - half, half - 1.6, int(length_m / 2.6)):
            window(True, y, *((0.6, 2.0, 2.1) if is_shop else (storey * 3 + 1.1, 1.0, 1.45)))
        for x in (2.3, 6.7):
            window(False, x, storey * 3 + 1.1, 1.0, 1.4)
    return shapes.mesh()


def street_lamp(night: bool) -> Any:
    """Its head is at (-1.6, 0, 7.2)."""
    shapes = Shapes()
    shapes.rod((0, 0, 0), (0, 0, 6.8), (0.08, 0.045), "wall", STEEL)
    shapes.rod((0, 0, 6.8), (-1.3, 0, 7.3), (0.04,), "wall", STEEL)
    shapes.box((-1.9, -0.13, 7.25), (-1.25, 0.13, 7.38), "wall", STEEL)
    shapes.box(
        (-1.85, -0.1, 7.15), (-1.4, 0.1, 7.25), *(("glow", (40, 26, 11)) if night else ("wall", STEEL))
    )
    return shapes.mesh()


def _running_gear(
    shapes: Shapes, half_m: float, length_m: float, axles_m: Any, wheel_m: float, lit: bool
) -> None:
    """Wheels, lamps and number plates."""
    for side in (-1, 1):
        for y in axles_m:
            inner, outer = (side * (half_m - 0.25), y, wheel_m), (side * (half_m + 0.01), y, wheel_m)
            shapes.rod(inner, outer, (wheel_m,), "car trim", BLACK)
            shapes.rod(inner, np.add(outer, (side * 0.01, 0, 0)), (wheel_m * 0.6,), "car trim", STEEL)
        x0, x1 = sorted((side * (half_m - 0.42), side * (half_m - 0.1)))
        tail = ("car glow", (5, 0.1, 0.04)) if lit else ("car paint", (0.25, 0.005, 0.005))
        head = ("car glow", (40, 38, 32)) if lit else ("car paint", (0.6, 0.6, 0.6))
        shapes.box((x0, -0.02, 0.76), (x1, 0.2, 0.9), *tail)
        shapes.box((x0, length_m - 0.2, 0.58), (x1, length_m + 0.02, 0.7), *head)
    shapes.box((0.12 - half_m, -0.04, 0.24), (half_m - 0.12, length_m + 0.03, 0.42), "car trim", (0.025,) * 3)
    shapes.box((-0.26, -0.05, 0.5), (0.26, length_m + 0.04, 0.61), "car trim", (0.65, 0.65, 0.62))


def car(rng: Generator, lit: bool) -> Any:
    """Its tail is at y = 0 and it faces +y."""
    shapes, paint = Shapes(), PAINTS[rng.integers(len(PAINTS))]
    top, boot = rng.uniform(1.42, 1.7), rng.choice((0.1, 0.1, 0.55))
    # distance from the tail, half width, waist height, roof height
    stations = ((0, 0.78, 0.9, 0.95), (boot, 0.87, 0.98, 1.04), (boot + 0.5, 0.89, 0.98, top - 0.04),
                (boot + 0.7, 0.9, 0.97, top), (1.8, 0.9, 0.95, top + 0.02), (1.9, 0.9, 0.95, top + 0.02),
                (2.55, 0.9, 0.94, top - 0.03), (3.25, 0.89, 0.92, 0.99), (4.0, 0.85, 0.76, 0.84),
                (4.3, 0.72, 0.62, 0.7))  # fmt: skip
    rings = []
    for y, half, waist, roof in stations:
        upper = half - 0.06 - (roof - waist) * 0.3
        right = [
            (half - 0.07, 0.22),
            (half, 0.5),
            (half - 0.03, waist),
            (upper, roof - 0.04),
            (upper - 0.1, roof),
        ]
        rings.append([(x, y, z) for x, z in right] + [(-x, y, z) for x, z in right[::-1]])
    for bay, (near, far) in enumerate(pairwise(rings)):
        for i in range(10):
            is_glass = (i == 5 and bay in (1, 6)) or (i in (3, 7) and bay in (3, 5, 6))
            shapes.polygon(
                [near[i], near[i - 1], far[i - 1], far[i]], "car paint", BLACK if is_glass else paint
            )
    shapes.polygon(rings[0], "car paint", paint)
    shapes.polygon(rings[-1][::-1], "car paint", paint)
    shapes.box((-1.03, 2.9, 0.97), (1.03, 2.98, 1.07), "car trim", BLACK)
    _running_gear(shapes, 0.89, 4.3, (0.8, 3.45), 0.32, lit)
    return shapes.mesh(smooth=True)


def lorry(rng: Generator, lit: bool) -> Any:
    shapes = Shapes()
    shapes.box((-1.25, 0, 1.1), (1.25, 9, 3.8), "car trim", (0.62, 0.62, 0.6))
    for x in (-1.22, -0.6, -0.15, 0, 0.15, 0.6, 1.22):
        shapes.box((x - 0.02, -0.03, 1.1), (x + 0.02, 0, 3.8), "car trim", STEEL)
    shapes.box((-1.1, 0.1, 0.55), (1.1, 10, 1.1), "car trim", BLACK)
    shapes.box((-1.2, 9.2, 0.45), (1.2, 11.2, 3.1), "car paint", PAINTS[rng.integers(len(PAINTS))])
    shapes.box((-1.21, 10.2, 1.9), (1.21, 11.22, 2.75), "car paint", BLACK)
    _running_gear(shapes, 1.22, 11.2, (1.6, 2.8, 9.9), 0.5, lit)
    return shapes.mesh()
