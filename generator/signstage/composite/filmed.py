"""Weather on filmed pixels, in closed form: the laws that Cycles applies in `full` mode."""

import math

import cv2
import numpy as np

from signstage.composite.layers import Bodies
from signstage.composite.wet_road import mirror_in_road
from signstage.optics.air import extinction_by_depth, veiled
from signstage.optics.blur import UNSEEN_PX, confusion_px, defocused
from signstage.optics.colour import tinted, to_linear
from signstage.optics.grids import sampled
from signstage.optics.lamps import arriving
from signstage.pictures import Array
from signstage.plan.site import Site
from signstage.plan.weather import Weather
from signstage.plates.plate import Region
from signstage_blender.shot import ROAD_FACING, SKY_M, Relight

CLIPPED_LAMP = 12.0  # how much brighter than white the lamps in a night plate are taken to be
NEAREST_FILMED_M = 3.0


def filmed_light(rgb: Array, site: Site, weather: Weather) -> Array:
    """The plate in linear light. Lamps that the sensor clipped get theirs back, for fog and water to spread."""
    linear = to_linear(rgb)
    if site.plate.meta.night and (weather.air or weather.water):
        clipped = cv2.inRange(rgb, (235, 235, 200), (255, 255, 255))
        cv2.multiply(linear, 1 + tinted(cv2.erode(clipped, None), [(CLIPPED_LAMP - 1) / 255] * 3), dst=linear)
    return linear


def transmittance(site: Site, weather: Weather) -> Array | None:
    air = weather.air
    if air is None:
        return None
    per_m = sampled(lambda points: -extinction_by_depth(air, site.slopes(points)), site.frame)
    return cv2.exp(cv2.max(cv2.multiply(per_m, cv2.min(site.depth_m, SKY_M)), -30))


def lighting(site: Site, weather: Weather) -> Array | None:
    """What relighting multiplies each pixel by. Everything but the ground is taken to face the camera."""
    relight = weather.relight
    if relight == Relight():
        return None
    shape = site.camera.height_px, site.camera.width_px
    sky = np.isinf(site.depth_m)
    gain = tinted(sky, np.subtract(relight.sky_dimming, relight.dimming))
    cv2.add(gain, (*relight.dimming, 0), dst=gain)
    if relight.albedo:
        x, y, z = site.points_m(2)
        level = site.level[::2, ::2]
        _, road_y, road_z = ROAD_FACING
        lit = np.zeros((*y.shape, 3), np.float32)
        for lamp in weather.light.lamps:
            strength, (_, to_y, to_z) = arriving(lamp, x, y, z)
            facing = np.maximum(np.where(level, to_y * road_y + to_z * road_z, -to_y), 0)
            lit += tinted(strength * facing, np.multiply(lamp.intensity, relight.albedo / math.pi))
        lit = cv2.resize(lit, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)[: shape[0], : shape[1]]
        cv2.add(gain, lit, dst=gain, mask=(~sky).view(np.uint8))
    return gain


def in_weather(
    linear: Array, site: Site, weather: Weather, water: Array | None, bodies: Bodies | None = None
) -> Array:
    """`water` is from `wet_road.soak`, and `bodies` are for the road to mirror."""
    if (gain := lighting(site, weather)) is not None:
        linear = cv2.multiply(linear, gain, dst=gain)
    passing = transmittance(site, weather)
    if weather.air and passing is not None:
        linear = veiled(linear, passing, weather.air)
    if water is not None:
        mirror_in_road(linear, site, weather, water, passing, bodies)
    if confusion_px(site.camera, np.array([NEAREST_FILMED_M, SKY_M])).max() >= UNSEEN_PX:
        linear = defocused(linear, confusion_px(site.camera, site.depth_m) * (site.regions != Region.OVERLAY))
    return linear
