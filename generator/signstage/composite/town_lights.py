"""A relit plate's own lights, with their halos and their streaks on a wet road, in either mode."""

import math
from collections.abc import Sequence

import numpy as np

from signstage.optics.grids import Rect
from signstage.pictures import Array
from signstage.plan.site import Site
from signstage.plan.town_lights import TownLight
from signstage.plan.weather import Weather
from signstage.plates.plate import Region

SOFTNESS_PX = 0.9
HALO_SHARE, HALO_RADII = 0.03, 7  # of a lamp's radiance at its edge, and how far that is followed
STREAK_SHARE, STREAK_RAD = 0.04, 0.06


def shine(linear: Array, site: Site, weather: Weather, lights: Sequence[TownLight]) -> None:
    for light in lights:
        x_m, y_m, z_m = light.at_m
        passing = math.exp(-weather.air.extinction_per_m * math.hypot(x_m, y_m)) if weather.air else 1
        seen, mirrored = site.lens.to_plate(site.project(np.array([light.at_m, (x_m, y_m, -z_m)])))
        true_px = np.multiply(light.size_m, site.camera.focal_px / y_m / 2)
        half_px = np.hypot(true_px, SOFTNESS_PX)
        radiance = np.multiply(light.radiance, passing * np.prod(true_px / half_px))
        if light.is_window:
            rect, across, down = _around(site, seen, half_px, 2)
            edges = np.minimum((1 - across) * half_px[0], (1 - down) * half_px[1]) / (2 * SOFTNESS_PX)
            pane = np.clip(edges + 0.5, 0, 1) * (site.regions[rect.slices] == Region.OTHER)
            # What was filmed there gives it frames and curtains.
            linear[rect.slices] += np.multiply.outer(
                pane * (site.plate.rgb[rect.slices][..., 1] / 160) ** 2, radiance
            )
            continue
        rect, across, down = _around(site, seen, half_px, HALO_RADII)
        radius2 = across**2 + down**2
        halo = np.maximum(2 / (1 + radius2) - 2 / (1 + HALO_RADII**2), 0) ** 1.5
        linear[rect.slices] += np.multiply.outer(np.exp(-(radius2**1.5)) + HALO_SHARE * halo, radiance)
        if weather.water or site.plate.meta.wet:
            streak_px = np.array([1.5 * half_px[0], STREAK_RAD * site.camera.focal_px])
            rect, across, down = _around(site, mirrored, streak_px, 2.5)
            streak = STREAK_SHARE * np.exp(-(across**2) - down**2) * site.road[rect.slices]
            linear[rect.slices] += np.multiply.outer(streak, radiance)


def _around(site: Site, centre_px: Array, half_px: Array, reach: float) -> tuple[Rect, Array, Array]:
    """The pixels within `reach` half-sizes of a point, and how many of those each lies across and down."""
    rect = Rect.around((*(centre_px - reach * half_px), *(centre_px + reach * half_px))).within(site.frame)
    across = np.abs(np.arange(rect.left, rect.right) + 0.5 - centre_px[0]) / half_px[0]
    down = np.abs(np.arange(rect.top, rect.bottom) + 0.5 - centre_px[1]) / half_px[1]
    return rect, across, down[:, None]
