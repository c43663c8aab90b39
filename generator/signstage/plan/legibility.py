"""Whether a sign would show well enough, in this frame's light, air, blur and noise, to deserve its label."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from signstage.optics.colour import as_rgb, luminance
from signstage.optics.finish import Finish
from signstage.optics.sensor import Look, noise_levels, tone_curve
from signstage.plan.weather import Weather
from signstage_blender.shot import Light

FAINTEST_TRANSMITTANCE = 0.15  # three times the threshold of vision
FAINTEST_LEVELS = 18  # of 255, between a sign's black and its white
FAINTEST_WEBER = 0.08  # and this share of a veil's own level on top
READABLE_BLURS, VISIBLE_BLURS = 17, 6  # a sign's width, in deviations of the blur
GLOWING_PATH_M = 60.0
LEAST_SIGNAL_TO_NOISE = 4
DIMMEST_WHITE, BRIGHTEST_WHITE = 0.03, 2.5  # as exposed; beyond these, print is lost in noise or glare


def _ambient_white(light: Light) -> float:
    """An upright white surface under the sky alone. The sun and lamps can only add to it."""
    return float(luminance(np.array(light.around)))


def _exposure(look: Look) -> float:
    return float(luminance(np.array(look.channel_gains)))


def _lit_by_air(weather: Weather) -> float:
    """Thick air glows on every side, so a white sign in it is nearly as bright as the air is."""
    if weather.air is None:
        return 0.0
    thickness = 1 - math.exp(-weather.air.extinction_per_m * GLOWING_PATH_M)
    return 0.8 * thickness * float(luminance(np.array(weather.air.airlight)))


def within_exposure(weather: Weather, look: Look) -> Weather:
    """The same weather, with the light on signs kept to what this camera can record."""
    light = weather.light
    shaded = _ambient_white(light) * _exposure(look)
    sunlit = shaded + float(luminance(np.array(light.sun))) * max(
        -light.toward_sun[1], 0
    ) / math.pi * _exposure(look)
    dimmest = max(DIMMEST_WHITE, _lit_by_air(weather) * _exposure(look))
    scale = min(max(dimmest / shaded, 1), BRIGHTEST_WHITE / sunlit)
    sky, ground, sun = (as_rgb(np.multiply(rgb, scale)) for rgb in (light.sky, light.ground, light.sun))
    return replace(weather, light=replace(light, sky=sky, ground=ground, sun=sun))


@dataclass(frozen=True)
class Legibility:
    weather: Weather
    look: Look
    finish: Finish
    must_be_read: bool  # or only be seen, where every sign has the same label

    @cached_property
    def _white(self) -> float:
        return _ambient_white(self.weather.light)

    @property
    def deepest_shade(self) -> float:
        """The least share of the light that a sign may be left with. Only a clear day casts deep shade."""
        if self.weather.dark:
            return 1.0
        return min(
            max(DIMMEST_WHITE / (self._white * _exposure(self.look)), 0.6 if self.weather.air else 0.12), 1.0
        )

    @property
    def narrowest_share(self) -> float:
        """How much of its width a turned sign must still show."""
        return 0.6 if self.must_be_read else 0.35

    def widths_px(self, low_px: float, high_px: float) -> tuple[float, float]:
        """The part of a recipe's range that this frame's blur leaves legible, and at least its upper half."""
        blur_px = math.hypot(self.finish.blur_px, self.look.blur_px, 0.7 * self.look.windscreen_blur_px)
        least_px = blur_px * (READABLE_BLURS if self.must_be_read else VISIBLE_BLURS)
        return min(max(low_px, least_px), math.sqrt(low_px * high_px)), high_px

    def allows(self, distance_m: float, contrast: float, at_px: tuple[float, float]) -> bool:
        air, passing, veil = self.weather.air, 1.0, 0.0
        if air is None and not self.look.glares:
            return True  # the light and the shade are already kept above DIMMEST_WHITE
        if air is not None:
            passing = math.exp(-air.extinction_per_m * (1 + sum(bank[0] for bank in air.banks)) * distance_m)
            veil = (1 - passing) * float(luminance(np.array(air.airlight)))
        veil += sum(float(luminance(glare.light_at(*at_px))) for glare in self.look.glares)
        black, white = 255 * tone_curve(
            _exposure(self.look) * np.array([veil, veil + passing * self._white * contrast]),
            self.look.contrast,
        )
        needed = max(
            FAINTEST_LEVELS + FAINTEST_WEBER * black, LEAST_SIGNAL_TO_NOISE * noise_levels(self.look.gain)
        )
        return bool(passing >= FAINTEST_TRANSMITTANCE and white - black >= needed)
