"""Weather on filmed pixels, in closed form: the laws that Cycles applies in `full` mode."""

import math

import cv2
import numpy as np

from signstage.composite.layers import Bodies
from signstage.composite.wet_road import mirror_in_road
from signstage.optics.air import extinction_by_depth, veiled
from signstage.optics.blur import UNSEEN_PX, confusion_px, defocused
from signstage.optics.colour import tinted, to_linear
from signstage.optics.grids import Rect, sampled
from signstage.optics.lamps import arriving
from signstage.pictures import Array
from signstage.plan.site import Site
from signstage.plan.weather import Weather
from signstage.plates.plate import Region
from signstage_blender.shot import ROAD_FACING, SKY_M, Air, Relight

CLIPPED_LAMP = 12.0  # how much brighter than white the lamps in a night plate are taken to be
NEAREST_FILMED_M = 3.0
LAMP_STEP_PX = 2


def filmed_light(rgb: Array, site: Site, weather: Weather) -> Array:
    """The plate in linear light. Clipped lamps get theirs back, for fog and water to spread."""
    linear = to_linear(rgb)
    if site.plate.meta.night and (weather.air or weather.water):
        clipped = cv2.inRange(rgb, (235, 235, 200), (255, 255, 255))
        cv2.multiply(
            linear, 1 + tinted(cv2.erode(clipped, None), np.full(3, (CLIPPED_LAMP - 1) / 255)), dst=linear
        )
    return linear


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


def in_weather(
    linear: Array, site: Site, weather: Weather, water: Array | None, bodies: Bodies | None = None
) -> Array:
    """`water` is from `wet_road.soak`, and `bodies` are for the road to mirror."""
    if (gain := lighting(site, weather, site.frame)) is not None:
        linear = cv2.multiply(linear, gain, dst=gain)
    passing = None
    if weather.air:
        passing = transmittance(site, weather.air, site.frame)
        linear = veiled(linear, passing, weather.air)
    if water is not None:
        mirror_in_road(linear, site, weather, water, passing, bodies)
    if confusion_px(site.camera, np.array([NEAREST_FILMED_M, SKY_M])).max() >= UNSEEN_PX:
        linear = defocused(linear, confusion_px(site.camera, site.depth_m) * (site.regions != Region.OVERLAY))
    return linear
