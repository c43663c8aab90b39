"""Whether a sign would stand out from what was filmed round it. A small green one on a dark tree may not."""

import math

import numpy as np

from signstage.optics.air import veiled
from signstage.optics.blur import gaussian
from signstage.optics.colour import to_linear
from signstage.optics.grids import Rect
from signstage.pictures import Array
from signstage.plan.legibility import Legibility
from signstage.plan.plate_light import lighting, transmittance
from signstage.plan.signs import WHITE_ALBEDO, Sign
from signstage.plan.site import Site

FAINTEST_STANDING_OUT_LEVELS = 20  # of 255, which leaves faint signs about as rare as filmed ones are
SKETCH_PX = 24
SURROUND_PX = 4
RIM_SHARE = 0.15  # of each side, which blur mixes with the surroundings


def standing_out_levels(site: Site, legibility: Legibility, sign: Sign, at_m: Array, rect: Rect) -> float:
    """By its mean colour and by its print together, as the camera would record it at `rect` of the plate."""
    if not rect.area:  # a bent lens may show more than the plate has
        return 0.0
    at_px = (rect.left + rect.right) / 2, (rect.top + rect.bottom) / 2
    face = legibility.recorded(_sketch(legibility, sign, at_m, rect.width), at_px)
    surround = legibility.recorded(_surround(site, legibility, rect), at_px)
    if not len(surround):
        return math.inf
    return math.sqrt(np.mean((face.mean(0) - surround.mean(0)) ** 2 + 4 * face.var(0)))


def _sketch(legibility: Legibility, sign: Sign, at_m: Array, width_px: int) -> Array:
    """The light from the middle of the face, for each of a few pixels."""
    albedo = sign.ink.printed(sign.face.pixels(SKETCH_PX), WHITE_ALBEDO * sign.shade * sign.wear.light_left)
    albedo = gaussian(albedo, legibility.blur_px * SKETCH_PX / width_px)
    rows, columns = (int(RIM_SHARE * side) for side in albedo.shape[:2])
    middle = albedo[rows : len(albedo) - rows, columns:-columns].reshape(-1, 3)
    light = middle * legibility.white_on(sign, at_m) + legibility.finish.black
    if air := legibility.weather.air:
        passing = math.exp(-air.extinction_per_m * math.hypot(*at_m))
        light = light * passing + np.multiply(air.airlight, 1 - passing)
    return light


def _surround(site: Site, legibility: Legibility, rect: Rect) -> Array:
    """The light from each pixel of a band round the sign."""
    weather, outer = legibility.weather, Rect.around(rect, SURROUND_PX).within(site.frame)
    light = to_linear(site.plate.rgb[outer.slices])
    if (gain := lighting(site, weather, outer)) is not None:
        light *= gain
    if weather.air:
        light = veiled(light, transmittance(site, weather.air, outer), weather.air)
    band = np.ones(light.shape[:2], bool)
    band[rect.relative_to(outer).slices] = False
    return light[band]
