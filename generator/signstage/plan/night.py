"""Dusk and night: headlamps, street lamps, and how a day plate is relit."""

from dataclasses import dataclass

import numpy as np

from signstage.optics.colour import as_rgb, luminance, warmth
from signstage.optics.sensor import Glare
from signstage.plan.daylight import Ambience
from signstage.plan.draws import Rng, log_uniform
from signstage.plan.roadside import Roadside
from signstage.recipe import Condition
from signstage_blender.shot import Lamp, Light, Relight

HEADLAMP_X_M, HEADLAMP_Y_M, HEADLAMP_Z_M = 0.65, 1.6, 0.65
STREET_LAMP_CD = (800, 2500)
# What one cd/m2 comes out as, where 1 is white. A dashcam shows a lit road, of about 1 cd/m2, as dark grey.
NIGHT_EXPOSURE = (0.04, 1.2)
DIMMEST_AMBIENT = 0.04  # a sign outside the beams must still show
DUSK_EXPOSURE = (0.002, 0.02)
RELIT_EXPOSURE = (0.02, 0.08)  # any more, and the car ahead would burn out
# Sheeting has its own, since it also returns other cars' lamps, and beams aimed higher than ours.
SHEETING_EXPOSURE = (0.08, 2.5)
# Dusk is lit by the blue sky, and night by the town.
DUSK_MIRED, DUSK_SKY_MIRED, NIGHT_MIRED = (-110, 10), (-90, 50), (-40, 120)


@dataclass(frozen=True)
class Darkness:
    light: Light
    relight: Relight
    glares: tuple[Glare, ...]
    sheeting_gain: float


def darkness(
    condition: Condition, ambience: Ambience, roadside: Roadside, kerb_side: int, rng: Rng
) -> Darkness:
    site, dusk = roadside.site, condition.light == "dusk"
    exposure = log_uniform(
        rng, *(DUSK_EXPOSURE if dusk else NIGHT_EXPOSURE if site.plate.meta.night else RELIT_EXPOSURE)
    )
    low_beam = "low-right" if kerb_side > 0 else "low-left"
    beam = "high" if rng.random() < condition.high_beam_share * (not dusk) else low_beam
    # The camera's exposure answers a high beam, in part.
    intensity = as_rgb(exposure * (0.15 if beam == "high" else 1) * warmth(rng.uniform(-15, 60)))
    lamps = [Lamp((side * HEADLAMP_X_M, HEADLAMP_Y_M, HEADLAMP_Z_M), intensity, beam) for side in (-1, 1)]
    relight, glares = Relight(), []
    ambient = ambience.cast * max(ambience.white, 0.08) * log_uniform(rng, 0.5, 2)
    if not site.plate.meta.night:
        tint = warmth(rng.uniform(*(DUSK_MIRED if dusk else NIGHT_MIRED)))
        dimming = tint * (log_uniform(rng, 0.08, 0.3) if dusk else log_uniform(rng, 0.02, 0.07))
        sky_dimming = warmth(rng.uniform(*(DUSK_SKY_MIRED if dusk else NIGHT_MIRED))) * (
            log_uniform(rng, 0.2, 0.6) if dusk else log_uniform(rng, 0.002, 0.012)
        )
        white = max(ambience.white, 0.2)
        relight = Relight(as_rgb(dimming), as_rgb(sky_dimming), 1 / white)
        ambient = dimming * max(1.5 * white, DIMMEST_AMBIENT / float(luminance(dimming)))
        if not dusk and rng.random() < condition.street_lamp_share:
            colour, first_m = warmth(rng.choice([0, 60, 170])), rng.uniform(8, 30)
            intensity = as_rgb(exposure * log_uniform(rng, *STREET_LAMP_CD) * colour)
            for depth_m in (first_m, first_m + 32):
                at_m = roadside.edge_m(kerb_side, depth_m), depth_m, rng.uniform(6.5, 8.5)
                lamps.append(Lamp(at_m, intensity))
                glares += _glare(roadside, at_m, as_rgb(3 * colour))
    sheeting_gain = 1.0 if dusk else log_uniform(rng, *SHEETING_EXPOSURE) / exposure
    light = Light(as_rgb(ambient), as_rgb(ambient / 2), lamps=tuple(lamps))
    return Darkness(light, relight, tuple(glares), sheeting_gain)


def _glare(
    roadside: Roadside, at_m: tuple[float, float, float], peak: tuple[float, float, float]
) -> list[Glare]:
    """A lamp's own light in the lens, unless it is hidden or out of the frame."""
    site = roadside.site
    column, row = site.lens.to_plate(site.project(np.array([at_m])))[0].tolist()
    in_frame = 0 <= column < site.camera.width_px and 0 <= row < site.camera.height_px
    if not in_frame or site.depth_m[int(row), int(column)] < at_m[1]:
        return []
    return [Glare((column, row), site.camera.focal_px * 0.2 / at_m[1], peak)]
