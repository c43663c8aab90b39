"""Koschmieder's law, L = L0 T + A (1 - T) with T = exp(-beta d), for d in metres along the ray."""

import math

import cv2
import numpy as np

from signstage.optics.colour import channels, tinted
from signstage.pictures import Array
from signstage_blender.shot import Air

CONTRAST_THRESHOLD = 0.05


def extinction_per_m(visibility_m: float) -> float:
    """Contrast falls to 5% at the meteorological visibility."""
    return -math.log(CONTRAST_THRESHOLD) / visibility_m


def rain_extinction_per_m(rain_mm_h: float) -> float:
    """Falling drops alone: 0.312 R^0.67 a kilometre."""
    return 0.312 * rain_mm_h**0.67 / 1000


def extinction_by_depth(air: Air, slopes: Array) -> Array:
    """Extinction for each metre of depth, along rays with these n x 2 slopes (x / y, z / y)."""
    rays = np.insert(slopes, 1, 1.0, axis=1)
    length = np.linalg.norm(rays, axis=1)
    thickness = 1 + sum(
        amplitude * np.sin(rays @ wave / length + phase) for amplitude, wave, phase in air.banks
    )
    return air.extinction_per_m * thickness * length


def veiled(linear: Array, transmittance: Array, air: Air) -> Array:
    return cv2.add(cv2.multiply(linear, channels(transmittance)), tinted(1 - transmittance, air.airlight))
