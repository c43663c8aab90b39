"""Weather on filmed pixels, in closed form: the laws that Cycles applies in `full` mode."""

import cv2
import numpy as np

from signstage.composite.layers import Bodies
from signstage.composite.wet_road import mirror_in_road
from signstage.optics.air import veiled
from signstage.optics.blur import UNSEEN_PX, confusion_px, defocused
from signstage.optics.colour import tinted, to_linear
from signstage.pictures import Array
from signstage.plan.plate_light import lighting, transmittance
from signstage.plan.site import Site
from signstage.plan.weather import Weather
from signstage.plates.plate import Region
from signstage_blender.shot import SKY_M

CLIPPED_LAMP = 12.0  # how much brighter than white the lamps in a night plate are taken to be
NEAREST_FILMED_M = 3.0


def filmed_light(rgb: Array, site: Site, weather: Weather) -> Array:
    """The plate in linear light. Clipped lamps get theirs back, for fog and water to spread."""
    linear = to_linear(rgb)
    if site.plate.meta.night and (weather.air or weather.water):
        clipped = cv2.inRange(rgb, (235, 235, 200), (255, 255, 255))
        cv2.multiply(
            linear, 1 + tinted(cv2.erode(clipped, None), np.full(3, (CLIPPED_LAMP - 1) / 255)), dst=linear
        )
    return linear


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
