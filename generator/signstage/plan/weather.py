"""One frame's weather, drawn from a condition."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from signstage.optics import air, water
from signstage.optics.colour import as_rgb, luminance, warmth
from signstage.optics.sensor import Glare
from signstage.pictures import Array
from signstage.plan.daylight import Ambience, daylight, read_ambience
from signstage.plan.draws import Rng, log_uniform
from signstage.plan.night import darkness
from signstage.plan.roadside import Roadside
from signstage.plan.site import Site
from signstage.recipe import Condition
from signstage_blender.shot import Air, Light, Relight, Water

SUN_PATH_M = 150.0  # through the layer of fog
SPRAY_PER_M = 0.0003  # for each square root of mm/h; a fit by eye, since drops alone veil almost nothing
DUST_COLOUR = np.array([1.0, 0.78, 0.53])


@dataclass(frozen=True)
class Wetness:
    """Where the water lies."""

    film_share: float
    puddle_share: float
    seed: int


@dataclass(frozen=True)
class Weather:
    light: Light
    air: Air | None = None
    water: Water | None = None
    wetness: Wetness | None = None
    relight: Relight = field(default_factory=Relight)
    dark: bool = False
    gain_factor: float = 1.0  # what poor light asks of the camera
    sheeting_gain: float = 1.0  # on what signs return of the lamps
    windscreen_blur_px: float = 0.0
    halo: float = 0.0
    glares: tuple[Glare, ...] = ()


def plan_weather(condition: Condition, roadside: Roadside, kerb_side: int, rng: Rng) -> Weather:
    site = roadside.site
    ambience = read_ambience(site)
    light_rng, air_rng, rain_rng = rng.spawn(3)
    rain_mm_h = rain_rng.uniform(*condition.rain_mm_h) if condition.rain_mm_h else 0.0
    extinction_per_m = air.rain_extinction_per_m(rain_mm_h) + SPRAY_PER_M * rain_mm_h**0.5 * rain_rng.uniform(
        0.3, 1.5
    )
    if condition.visibility_m:
        extinction_per_m += air.extinction_per_m(log_uniform(air_rng, *condition.visibility_m))

    dark = site.plate.meta.night or condition.light in ("dusk", "night")
    if dark:
        lit = darkness(condition, ambience, roadside, kerb_side, light_rng)
        # A plate filmed at night has its own noise.
        gain_factor = 1.0 if site.plate.meta.night else 1.5 if condition.light == "dusk" else 2.0
        weather = Weather(
            lit.light,
            relight=lit.relight,
            dark=True,
            gain_factor=gain_factor,
            sheeting_gain=lit.sheeting_gain,
            glares=lit.glares,
        )
    else:
        sun_share = 0.0 if rain_mm_h else math.exp(-extinction_per_m * SUN_PATH_M)
        if condition.sunny_share is not None:
            ambience = replace(ambience, sunny_chance=condition.sunny_share)
        weather = Weather(daylight(ambience, sun_share, condition.light == "low_sun", light_rng))
        if condition.light == "low_sun":
            weather = _under_low_sun(weather, site, sun_share, light_rng)

    if extinction_per_m:
        airlight = _airlight(condition, ambience, weather, site.plate.meta.night, air_rng)
        banks = _banks(air_rng.uniform(*condition.patchiness), air_rng)
        halo = dark * 0.8 * (1 - math.exp(-40 * extinction_per_m))
        weather = replace(weather, air=Air(extinction_per_m, as_rgb(airlight), banks), halo=halo)
    if rain_mm_h:
        blur_px = site.camera.focal_px / 1000 * rain_rng.uniform(0.4, 1) * min(0.6 + rain_mm_h**0.5 / 3, 2.5)
        weather = replace(weather, windscreen_blur_px=blur_px)
    if condition.rain_mm_h and not site.plate.meta.wet:
        soaked = 1 - math.exp(-rain_mm_h / 10)
        wetness = Wetness(
            film_share=0.3 + 0.35 * soaked + rain_rng.uniform(0, 0.2),
            puddle_share=rain_rng.uniform(0, 0.06 + 0.16 * soaked),
            seed=int(rain_rng.integers(2**31)),
        )
        weather = replace(
            weather, water=Water(water.REFRACTIVE_INDEX, log_uniform(rain_rng, 0.02, 0.05)), wetness=wetness
        )
    return weather


def _under_low_sun(weather: Weather, site: Site, sun_share: float, rng: Rng) -> Weather:
    """Warm light, and when the sun is ahead, shaded fronts and its glare in the lens."""
    x, y, z = weather.light.toward_sun
    tint, ahead = warmth(rng.uniform(15, 45)), y > 0.6
    relight = Relight(as_rgb(tint * (rng.uniform(0.45, 0.8) if ahead else 1)), as_rgb(tint))
    if not ahead:
        return replace(weather, relight=relight)
    column, row = site.lens.to_plate(site.project(np.array([[x, y, z + site.camera.height_m]])))[0].tolist()
    pixel = int(np.clip(row, 0, site.camera.height_px - 1)), int(np.clip(column, 0, site.camera.width_px - 1))
    colour, focal_px = warmth(rng.uniform(30, 90)) * sun_share, site.camera.focal_px
    glares = [Glare((column, row), 0.22 * focal_px, as_rgb(colour * rng.uniform(0.08, 0.3)))]
    if site.sky[pixel]:
        glares.append(Glare((column, row), 0.02 * focal_px, as_rgb(colour * rng.uniform(4, 12))))
    return replace(weather, relight=relight, glares=tuple(glares))


def _airlight(
    condition: Condition, ambience: Ambience, weather: Weather, filmed_at_night: bool, rng: Rng
) -> Array:
    """The plate's sky, in the colour of what the air holds. Drops scatter all colours alike; haze is blue."""
    hue = ambience.sky / luminance(ambience.sky)
    colour = {"fog": hue**0.15, "haze": hue**0.6, "dust": DUST_COLOUR}[
        condition.air if condition.visibility_m else "fog"
    ]
    if filmed_at_night:
        return ambience.backdrop * rng.uniform(1, 1.5) + 0.002
    level = np.clip(luminance(ambience.sky), 0.4, 0.85) * rng.uniform(0.8, 1.05)
    lit_by_lamps = 0.3 * np.array(weather.light.sky) * weather.dark
    return level * colour / colour.max() * weather.relight.sky_dimming + lit_by_lamps


def _banks(patchiness: float, rng: Rng) -> tuple[tuple[float, tuple[float, float, float], float], ...]:
    if not patchiness:
        return ()
    waves = rng.normal(0, (6, 3, 12), (3, 3))
    return tuple((patchiness / 3, as_rgb(wave), rng.uniform(0, 2 * math.pi)) for wave in waves)
