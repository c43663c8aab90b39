"""The blur, noise and black level that a plate already has, and that rendered layers must be given."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from signstage.optics.colour import LINEAR_OF_SRGB, as_rgb
from signstage.pictures import Array
from signstage_blender.shot import BLACK, Rgb

SHARPEST_PX = 0.45  # no lens and Bayer sensor does better
_PROBE_PX = 1.5
_OWN_VARIANCE_PX2 = 0.6  # what the measure reads on an edge that only the pixel blurs, as Cycles does


@dataclass(frozen=True)
class Finish:
    blur_px: float = 0.0  # Gaussian sigma
    noise_levels: float = 0.0  # deviation, of 255
    black: Rgb = BLACK


def measure_finish(rgb: Array) -> Finish:
    height, width = rgb.shape[:2]
    # The band round the horizon, where signs stand. The bonnet and burnt-in text lie outside it.
    band = np.ascontiguousarray(
        rgb[height // 4 : height * 5 // 8, width // 8 : width * 7 // 8, 1], np.float32
    )
    darkest = np.percentile(rgb[::12, ::12].reshape(-1, 3), 0.5, axis=0).astype(int)
    return Finish(_blur_px(band), _noise_levels(band), as_rgb(LINEAR_OF_SRGB[darkest]))


def _blur_px(band: Array) -> float:
    """Blurring an edge of width s by p more lowers its slope by the ratio sqrt(s^2 + p^2) / s."""
    softer = cv2.GaussianBlur(band[::2], (11, 1), _PROBE_PX)
    slope, softer_slope = (cv2.absdiff(rows[:, 2:], rows[:, :-2]).ravel() for rows in (band[::2], softer))
    edges = softer_slope >= max(np.percentile(softer_slope[::7], 99.5), 4)
    if not edges.any():
        return SHARPEST_PX
    ratio = max(float(np.percentile(slope[edges] / softer_slope[edges], 70)), 1.05)
    return math.sqrt(max(_PROBE_PX**2 / (ratio**2 - 1) - _OWN_VARIANCE_PX2, SHARPEST_PX**2))


def _noise_levels(band: Array) -> float:
    """What a local mean leaves over in the calmer blocks, where it is not texture. Clipped ones have none."""
    blocks = max(band.shape[1] // 12, 1), max(band.shape[0] // 12, 1)
    residue, level = (
        cv2.resize(values, blocks, interpolation=cv2.INTER_AREA)
        for values in (cv2.absdiff(band, cv2.blur(band, (3, 3))), band)
    )
    unclipped = residue[(level > 6) & (level < 240)]
    return float(np.percentile(unclipped, 15) * math.sqrt(math.pi / 2 * 9 / 8)) if len(unclipped) else 0.0


def finished(rgb: Array, coverage: Array, finish: Finish, grain: Array) -> Array:
    """A blurred, premultiplied layer with the plate's black level and noise."""
    coverage = coverage[..., None]
    lifted = np.maximum(rgb, 0) + coverage * np.array(finish.black, np.float32)
    # A level of sRGB is worth about 2.2 L^0.55 / 255 of linear light.
    return lifted + grain * (
        np.minimum(lifted, 1) ** 0.55 * (coverage**0.45 * (2.2 * finish.noise_levels / 255))
    )
