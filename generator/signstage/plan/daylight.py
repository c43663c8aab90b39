"""The light that a plate was filmed in, as far as its pixels tell, and a frame's light drawn round that."""

import math
from dataclasses import dataclass

import numpy as np

from signstage.optics.colour import as_rgb, luminance, to_linear, warmth
from signstage.pictures import Array
from signstage.plan.draws import Rng, log_uniform
from signstage.plan.site import Site
from signstage.plates.plate import Region
from signstage_blender.shot import Light

SCENE_ALBEDO = 0.2  # of asphalt, walls and leaves together
SUN_ANGLE_RAD = math.radians(0.53)
# Signs matched closely to the plate's exposure train a worse detector than signs that vary widely.
BRIGHTNESS_SPREAD = 0.75  # deviation of the natural logarithm


@dataclass(frozen=True)
class Ambience:
    sky: Array  # its mean colour
    backdrop: Array  # the commonest colour above the horizon, which lamps do not sway
    cast: Array  # the colour of the light on the scene, at unit luminance
    white: float  # the radiance that a white surface would have in it
    sunny_chance: float


def read_ambience(site: Site) -> Ambience:
    step = max(1, site.camera.width_px // 64)
    pixels, regions = (
        to_linear(np.ascontiguousarray(site.plate.rgb[::step, ::step])),
        site.regions[::step, ::step],
    )
    brightness = luminance(pixels)
    sky = regions == Region.SKY
    above = np.arange(len(pixels))[:, None] * step <= max(site.horizon_row, 0)
    if sky.mean() < 0.01:
        sky = above & (brightness >= np.percentile(brightness[above[:, 0]], 65))
    scene = ~sky & (regions != Region.OVERLAY)
    scene_rgb = (pixels[scene] if scene.any() else pixels[sky]).mean(0) + 1e-4
    sky_rgb = pixels[sky].mean(0) + 1e-4
    blueness = 1 - sky_rgb[0] / sky_rgb[2]
    cast = np.sqrt(scene_rgb / luminance(scene_rgb))
    white = float(np.clip(luminance(scene_rgb) / SCENE_ALBEDO, 0.01, 1.3))
    return Ambience(
        sky_rgb,
        np.median(pixels[above[:, 0]], axis=(0, 1)),
        cast / luminance(cast),
        white,
        float(np.clip(0.2 + 1.6 * blueness, 0.15, 0.85)),
    )


def daylight(ambience: Ambience, sun_share: float, low_sun: bool, rng: Rng) -> Light:
    """`sun_share` is how much of the direct sun the weather lets through."""
    level = max(ambience.white, 0.2) * math.exp(np.clip(rng.normal(0, BRIGHTNESS_SPREAD), -1.2, 1.5))
    sunny = low_sun or rng.random() < ambience.sunny_chance
    sun_to_sky = log_uniform(rng, 0.6, 3.5) * sunny * sun_share
    elevation = math.radians(rng.uniform(4, 14) if low_sun else rng.uniform(18, 62))
    # A low sun matters most when it is ahead, behind the signs.
    bearing = rng.normal(0, 0.45) if low_sun and rng.random() < 0.6 else rng.uniform(-math.pi, math.pi)
    toward_sun = (
        math.sin(bearing) * math.cos(elevation),
        math.cos(bearing) * math.cos(elevation),
        math.sin(elevation),
    )
    cast = ambience.cast * warmth(rng.normal(0, 14)) * np.exp(rng.normal(0, 0.025, 3))
    sky_tint = (ambience.sky / luminance(ambience.sky)) ** 0.3
    sky = 1.5 * level / (1 + 0.45 * sun_to_sky) * cast * sky_tint
    sun = math.pi * luminance(sky) * sun_to_sky * cast * warmth(rng.uniform(40, 110) if low_sun else 12)
    ground = SCENE_ALBEDO * ambience.cast * (sky + sun * toward_sun[2] / math.pi)
    angle = SUN_ANGLE_RAD * log_uniform(rng, 1, 4)  # thin cloud widens it
    # A shadow that takes under 2% of the light is not worth its rays.
    return Light(as_rgb(sky), as_rgb(ground), as_rgb(sun * (sun_to_sky > 0.03)), toward_sun, angle)
