"""How much light a frame's weather puts on each filmed pixel, and how much of it reaches the camera."""

import math

import cv2
import numpy as np

from signstage.optics.air import extinction_by_depth
from signstage.optics.colour import tinted
from signstage.optics.grids import Rect, sampled
from signstage.optics.lamps import arriving
from signstage.pictures import Array
from signstage.plan.site import Site
from signstage.plan.weather import Weather
from signstage_blender.shot import ROAD_FACING, SKY_M, Air, Relight

LAMP_STEP_PX = 2


def transmittance(site: Site, air: Air, rect: Rect) -> Array:
    per_m = sampled(lambda points: -extinction_by_depth(air, site.slopes(points)), rect)
    return np.exp(np.maximum(per_m * np.minimum(site.depth_m[rect.slices], SKY_M), -30))


def lighting(site: Site, weather: Weather, rect: Rect) -> Array | None:
    """What relighting multiplies each pixel by. Everything but the ground is taken to face the camera."""
    relight = weather.relight
    if relight == Relight():
        return None
    x, y, z = site.points_m(rect, LAMP_STEP_PX)
    gain = np.full((*y.shape, 3), relight.dimming, np.float32)
    level, (_, road_y, road_z) = site.level[rect.slices][::LAMP_STEP_PX, ::LAMP_STEP_PX], ROAD_FACING
    for lamp in weather.light.lamps if relight.albedo else ():
        strength, (_, to_y, to_z) = arriving(lamp, x, y, z)
        facing = np.maximum(np.where(level, to_y * road_y + to_z * road_z, -to_y), 0)
        gain += tinted(strength * facing, np.multiply(lamp.intensity, relight.albedo / math.pi))
    gain = cv2.resize(gain, None, fx=LAMP_STEP_PX, fy=LAMP_STEP_PX, interpolation=cv2.INTER_NEAREST)
    gain = np.ascontiguousarray(gain[: rect.height, : rect.width])
    sky = np.isinf(site.depth_m[rect.slices])
    return cv2.copyTo(tinted(sky, relight.sky_dimming), sky.view(np.uint8), gain)
