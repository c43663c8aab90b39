"""Whether a sign would show well enough, in this frame's light, air and noise, to deserve its label."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from signstage.optics.colour import encode_srgb, luminance
from signstage.optics.sensor import Look, noise_levels
from signstage.plan.weather import Weather

FAINTEST_TRANSMITTANCE = 0.15  # three times the threshold of vision
FAINTEST_LEVELS = 14  # of 255, between a sign's black and its white
LEAST_SIGNAL_TO_NOISE = 4
DIMMEST_WHITE = 0.03


@dataclass(frozen=True)
class Legibility:
    weather: Weather
    look: Look

    @cached_property
    def _white(self) -> float:
        """An upright white surface under the sky alone. The sun and lamps can only add to it."""
        light = self.weather.light
        return float(luminance(np.add(light.sky, light.ground))) / 2

    @property
    def deepest_shade(self) -> float:
        """The least share of the light that a sign may be left with. Only a clear day casts deep shade."""
        if self.weather.dark:
            return 1.0
        return min(max(DIMMEST_WHITE / self._white, 0.6 if self.weather.air else 0.12), 1.0)

    def allows(self, distance_m: float, shade: float) -> bool:
        air = self.weather.air
        if air is None:
            return True  # the light and the shade are already kept above DIMMEST_WHITE
        passing = math.exp(-air.extinction_per_m * (1 + sum(bank[0] for bank in air.banks)) * distance_m)
        veil = (1 - passing) * float(luminance(np.array(air.airlight)))
        exposure = float(luminance(np.array(self.look.channel_gains)))
        black, white = 255 * encode_srgb(exposure * np.array([veil, veil + passing * self._white * shade]))
        needed = max(FAINTEST_LEVELS, LEAST_SIGNAL_TO_NOISE * noise_levels(self.look.gain))
        return bool(passing >= FAINTEST_TRANSMITTANCE and white - black >= needed)
