"""What can still be seen of a filmed frame once weather is on it."""

from collections.abc import Sequence

import cv2
import numpy as np

from signstage.optics.air import CONTRAST_THRESHOLD
from signstage.optics.colour import encode_srgb, luminance
from signstage.optics.grids import Rect
from signstage.pictures import Array, BoxXyxy
from signstage.plan.plate_light import lighting, transmittance
from signstage.plan.site import Site
from signstage.plan.weather import Weather

MID_GREY = 0.3
FAINTEST_LEVELS = 4  # of 255, between black and mid grey


def hidden_pixels(site: Site, weather: Weather, rect: Rect) -> Array:
    """Past the visibility, or so dark or veiled that black and grey come out alike."""
    passing, airlight = np.ones((rect.height, rect.width), np.float32), 0.0
    if weather.air:
        passing, airlight = (
            transmittance(site, weather.air, rect),
            float(luminance(np.array(weather.air.airlight))),
        )
    veil = (1 - passing) * airlight
    gain = lighting(site, weather, rect)
    grey = MID_GREY * passing * (1 if gain is None else cv2.cvtColor(gain, cv2.COLOR_RGB2GRAY))
    span = encode_srgb(veil + grey) - encode_srgb(veil)
    return (passing < CONTRAST_THRESHOLD) | (span < FAINTEST_LEVELS / 255)


def still_visible(site: Site, weather: Weather, boxes_xyxy: Sequence[BoxXyxy]) -> list[bool]:
    """An object keeps its box while a third of the box shows: the rest may be background, or sky."""
    rects = [Rect.around(box).within(site.frame) for box in boxes_xyxy]
    return [rect.area > 0 and bool(hidden_pixels(site, weather, rect).mean() < 2 / 3) for rect in rects]
