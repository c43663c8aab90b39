"""Headlamp beams in candela, and the light that lamps put on a surface: E = I cos / d^2."""

from functools import cache

import cv2
import numpy as np

from signstage.pictures import Array
from signstage_blender.shot import Lamp

BEAM_COLUMNS, BEAM_ROWS = 256, 512


def beam_cd(name: str, across_deg: Array, up_deg: Array) -> Array:
    """One headlamp. `name` is `high`, or `low-right` or `low-left` by the side of the kerb.

    The shapes are our own fit to the usual magnitudes: a low beam of about 20,000 cd just under its
    cut-off and a few hundred above it, and a high beam of 45,000 cd.
    """

    def patch(peak_cd: float, centre: tuple[float, float], spread: tuple[float, float]) -> Array:
        return peak_cd * np.exp(
            -(((across_deg - centre[0]) / spread[0]) ** 2) - ((up_deg - centre[1]) / spread[1]) ** 2
        )

    stray = patch(330, (0, 0), (24, 6)) + patch(70, (0, 0), (30, 22))
    foreground = patch(5000, (0, -2.5), (22, 3.2)) + patch(900, (0, -6), (28, 8))
    if name == "high":
        return stray + foreground + patch(38000, (0, 0), (5.5, 2.2)) + patch(6000, (0, 1), (15, 5))
    kerb = 1 if name == "low-right" else -1
    cut_off_deg = -0.57 + np.clip(kerb * across_deg * np.tan(np.radians(15)), 0, 1.2)
    under_cut_off = 0.5 - 0.5 * np.tanh((up_deg - cut_off_deg) / 0.35)
    return stray + under_cut_off * (foreground + patch(17000, (1.5 * kerb, -1), (7, 1.6)))


@cache
def beam_texture(name: str) -> Array:
    """The beam over the slopes x / y and z / y from -1 to 1, as `Lamp.beam` names it."""
    across = (np.arange(BEAM_COLUMNS) + 0.5) / BEAM_COLUMNS * 2 - 1
    up = 1 - (np.arange(BEAM_ROWS)[:, None] + 0.5) / BEAM_ROWS * 2
    return beam_cd(name, np.degrees(np.arctan(across)), np.degrees(np.arctan(up))).astype(np.float32)


def arriving(lamp: Lamp, x: Array, y: Array, z: Array) -> tuple[Array, tuple[Array, Array, Array]]:
    """At each point: irradiance facing the lamp, as a multiple of its intensity, and the way to it."""
    to_x, to_y, to_z = (np.float32(at) - here for at, here in zip(lamp.position_m, (x, y, z), strict=True))
    nearness2 = 1 / (to_x**2 + to_y**2 + to_z**2)
    strength = nearness2
    if lamp.beam is not None:
        ahead_m = np.maximum(-to_y, 1e-3)
        columns = (1 - to_x / ahead_m) * (BEAM_COLUMNS / 2) - 0.5
        rows = (1 + to_z / ahead_m) * (BEAM_ROWS / 2) - 0.5
        strength = nearness2 * cv2.remap(beam_texture(lamp.beam), columns, rows, cv2.INTER_LINEAR)
    nearness = np.sqrt(nearness2)
    return strength, (to_x * nearness, to_y * nearness, to_z * nearness)
