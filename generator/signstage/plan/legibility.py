"""Whether a sign would show well enough, in this frame's light, air, blur and noise, to deserve its label."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from signstage.optics.colour import as_rgb, decode_srgb, luminance
from signstage.optics.finish import Finish
from signstage.optics.lamps import arriving
from signstage.optics.sensor import Look, noise_levels, tone_curve
from signstage.optics.sheeting import retro_lobes, retroreflection
from signstage.pictures import Array
from signstage.plan.signs import Sign
from signstage.plan.weather import Weather
from signstage_blender.shot import Lamp, Light

FAINTEST_TRANSMITTANCE = 0.15  # three times the threshold of vision
FAINTEST_LEVELS = 18  # of 255, between a sign's black and its white
FAINTEST_WEBER = 0.08  # and this share of a veil's own level on top
FAINTEST_PRINT_LEVELS, LOST_TO_VIDEO_LEVELS = 10, 8  # once blurred
PRINT_CYCLES = 5  # pairs of stroke and gap that would span a sign
READABLE_BLURS, VISIBLE_BLURS = 17, 6  # a sign's width, in deviations of the blur
PIXEL_BLUR_PX = 0.5
GLOWING_PATH_M = 60.0
LEAST_SIGNAL_TO_NOISE = 4
DARKEST_WHITE_LEVEL = 0.15  # of the output's 1; below it, print is lost in noise
# As exposed. Glare takes a sign's print long before it takes its outline.
BRIGHTEST_READ, BRIGHTEST_SEEN = 2.0, 6.0
BRIGHTEST_READ_SHEETING = 3.0  # its black print returns nothing, so it stands more
BRIGHTEST_READ_HEADLAMP = 0.14
UNBURNT_WHITE = 1.3


def _ambient_white(light: Light) -> float:
    """An upright white surface under the sky alone. The sun and lamps can only add to it."""
    return float(luminance(np.array(light.around)))


def _exposure(look: Look) -> float:
    return float(luminance(np.array(look.channel_gains)))


def _dimmest_white(look: Look) -> float:
    return float(decode_srgb(np.array(DARKEST_WHITE_LEVEL ** (1 / look.gamma))))


def _sunlit_rgb(light: Light) -> Array:
    """A white surface that faces the camera, under the sky and the sun."""
    return np.asarray(np.add(light.around, np.multiply(light.sun, max(-light.toward_sun[1], 0) / math.pi)))


def _sunlit_white(light: Light) -> float:
    return float(luminance(_sunlit_rgb(light)))


def _lit_by_air(weather: Weather) -> float:
    """Thick air glows on every side, so a white sign in it is nearly as bright as the air is."""
    if weather.air is None:
        return 0.0
    thickness = 1 - math.exp(-weather.air.extinction_per_m * GLOWING_PATH_M)
    return 0.8 * thickness * float(luminance(np.array(weather.air.airlight)))


def within_exposure(weather: Weather, look: Look, must_be_read: bool) -> Weather:
    """The same weather, with the light on signs kept to what this camera can record."""
    light, exposure = weather.light, _exposure(look)
    dimmest = max(_dimmest_white(look) / exposure, _lit_by_air(weather))
    brightest = (BRIGHTEST_READ if must_be_read else BRIGHTEST_SEEN) / exposure
    scale = min(max(dimmest / _ambient_white(light), 1), brightest / _sunlit_white(light))
    sky, ground, sun = (as_rgb(np.multiply(rgb, scale)) for rgb in (light.sky, light.ground, light.sun))
    light = replace(light, sky=sky, ground=ground, sun=sun)
    if not must_be_read:
        return replace(weather, light=light)
    return replace(weather, light=replace(light, lamps=tuple(map(_dipped, light.lamps))), sheeting_gain=1.0)


def _dipped(lamp: Lamp) -> Lamp:
    excess = float(luminance(np.array(lamp.intensity))) / BRIGHTEST_READ_HEADLAMP
    return (
        replace(lamp, intensity=as_rgb(np.divide(lamp.intensity, excess)))
        if lamp.beam and excess > 1
        else lamp
    )


@dataclass(frozen=True)
class Legibility:
    weather: Weather
    look: Look
    finish: Finish
    must_be_read: bool  # or only be seen, where every sign has the same label
    eye_height_m: float

    @cached_property
    def _white(self) -> float:
        return _ambient_white(self.weather.light)

    @property
    def deepest_shade(self) -> float:
        """The least share of the light that a sign may be left with. Only a clear day casts deep shade."""
        if self.weather.dark:
            return 1.0
        return min(
            max(
                _dimmest_white(self.look) / (self._white * _exposure(self.look)),
                0.6 if self.weather.air else 0.12,
            ),
            1.0,
        )

    @property
    def narrowest_share(self) -> float:
        """How much of its width a turned sign must still show."""
        return 0.6 if self.must_be_read else 0.35

    @cached_property
    def blur_px(self) -> float:
        look, shake_px = self.look, math.hypot(*self.look.shake_px) / math.sqrt(24)  # over both directions
        in_camera_px = look.blur_px, 0.7 * look.windscreen_blur_px, shake_px, PIXEL_BLUR_PX * look.bayer
        return max(math.hypot(self.finish.blur_px, *in_camera_px), PIXEL_BLUR_PX)

    def widths_px(self, low_px: float, high_px: float) -> tuple[float, float]:
        """The part of a recipe's range that this frame's blur leaves legible, and at least its upper half."""
        # White that burns out eats into the print beside it.
        burning = max(_sunlit_white(self.weather.light) * _exposure(self.look) / UNBURNT_WHITE, 1)
        least_px = self.blur_px * (
            READABLE_BLURS * math.sqrt(burning) if self.must_be_read else VISIBLE_BLURS
        )
        return min(max(low_px, least_px), math.sqrt(low_px * high_px)), high_px

    def allows(self, distance_m: float, contrast: float, at_px: tuple[float, float]) -> bool:
        if self.weather.air is None and not self.look.glares:
            return True  # the light and the shade are already kept bright enough
        passing, black, span = self._levels(distance_m, self._white * contrast, at_px)
        needed = max(
            FAINTEST_LEVELS + FAINTEST_WEBER * black, LEAST_SIGNAL_TO_NOISE * noise_levels(self.look.gain)
        )
        return passing >= FAINTEST_TRANSMITTANCE and span >= needed

    def shows_print(self, sign: Sign, at_m: Array, at_px: tuple[float, float], width_px: float) -> bool:
        """Neither burnt out by headlamps, nor faint and blurred. A blank speed limit is another class."""
        if not self.must_be_read:
            return True
        returned = self._returned_white(sign.sheeting, at_m)
        if returned * _exposure(self.look) > BRIGHTEST_READ_SHEETING:
            return False
        white = (self._white + returned) * sign.contrast * sign.wear.light_left
        plate_black = float(luminance(np.array(self.finish.black)))
        span = self._levels(math.hypot(*at_m), white, at_px, plate_black)[2]
        kept = math.exp(-2 * (math.pi * self.blur_px * PRINT_CYCLES / width_px) ** 2)
        return span * kept >= FAINTEST_PRINT_LEVELS + LOST_TO_VIDEO_LEVELS * bool(self.look.video_quality)

    def white_on(self, sign: Sign, at_m: Array) -> Array:
        """The radiance of white on a sign that faces the camera, under the sky, the sun and every lamp."""
        white = _sunlit_rgb(self.weather.light)
        for lamp in self.weather.light.lamps:
            strength, (_, to_y, _) = arriving(lamp, *at_m.astype(np.float32).reshape(3, 1, 1))
            white += np.multiply(lamp.intensity, strength.item() * max(-to_y.item(), 0) / math.pi)
        return white + self._returned_white(sign.sheeting, at_m) * self.weather.sheeting_gain

    def recorded(self, linear: Array, at_px: tuple[float, float]) -> Array:
        """The levels, of 255, that the camera gives this light near a point of the frame."""
        glared = linear + sum(glare.light_at(*at_px) for glare in self.look.glares)
        return 255 * tone_curve(glared * self.look.channel_gains, self.look) * np.subtract(1, self.look.black)

    def _returned_white(self, sheeting: str, at_m: Array) -> float:
        white, to_eye = 0.0, (0, 0, self.eye_height_m) - at_m
        for lamp in (lamp for lamp in self.weather.light.lamps if lamp.beam):
            strength, to_lamp = arriving(lamp, *at_m.astype(np.float32).reshape(3, 1, 1))
            cosine = min(np.ravel(to_lamp) @ to_eye / math.hypot(*to_eye), 1)
            returning = retroreflection(retro_lobes(sheeting), math.degrees(math.acos(cosine)))
            white += strength.item() * float(luminance(np.array(lamp.intensity))) * returning
        return white

    def _levels(
        self, distance_m: float, white: float, at_px: tuple[float, float], veil: float = 0.0
    ) -> tuple[float, float, float]:
        """The air's transmittance, the level of a sign's black, and how many more its white has."""
        air, passing = self.weather.air, 1.0
        if air is not None:
            passing = math.exp(-air.extinction_per_m * (1 + sum(bank[0] for bank in air.banks)) * distance_m)
            veil += (1 - passing) * float(luminance(np.array(air.airlight)))
        veil += sum(float(luminance(glare.light_at(*at_px))) for glare in self.look.glares)
        exposed = _exposure(self.look) * np.array([veil, veil + passing * white])
        low, high = (255 * tone_curve(exposed, self.look)).tolist()
        return passing, low, (high - low) * (1 - max(self.look.black))
