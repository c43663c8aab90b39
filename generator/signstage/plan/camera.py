"""One frame's camera, drawn from the recipe's ranges."""

import math
from dataclasses import replace

from signstage.optics.blur import MAX_SMEAR_PX
from signstage.optics.colour import as_rgb, warmth
from signstage.optics.sensor import Look
from signstage.optics.warp import Warp
from signstage.plan.draws import Rng, log_uniform, sometimes
from signstage.plan.site import Site
from signstage.plan.weather import Weather
from signstage.recipe import CameraSettings

LONGEST_EXPOSURE_S = 1 / 30
BRIGHTEST_VEIL = 0.75
BLACK_CAST = 0.15
# A straight response darkens the mid-tones, and shadows far more. The exposure answers in part.
LINEAR_EXTRA_EV, LINEAR_EXTRA_DARK_EV = 0.9, 2.5


def _most_exposure(weather: Weather) -> float:
    """A camera does not brighten a veil to white, which would burn out the print of every sign in it."""
    return max(1.0, BRIGHTEST_VEIL / max(weather.air.airlight)) if weather.air else math.inf


def plan_camera(settings: CameraSettings, site: Site, weather: Weather, rng: Rng) -> tuple[Look, Warp]:
    speed_m_s = sometimes(rng, *settings.speed_km_h) / 3.6
    exposure_s = log_uniform(rng, *settings.exposure_ms) / 1000
    exposure_s = max(exposure_s, min(exposure_s * weather.gain_factor**0.5, LONGEST_EXPOSURE_S))
    as_video, video_quality = rng.random() < settings.video_share, round(rng.uniform(*settings.video_quality))
    # The shadows of a plate filmed at night hold too few levels to be darkened.
    linearity = sometimes(rng, *settings.linearity) * (not site.plate.meta.night)
    extra_ev = linearity * (LINEAR_EXTRA_DARK_EV if weather.dark else LINEAR_EXTRA_EV)
    exposure = 2 ** (rng.uniform(*settings.exposure_ev) + extra_ev)
    gamma = 1 + 1.2 * linearity  # it deepens every colour, so those settings give way
    look = Look(
        seed=int(rng.integers(2**31)),
        channel_gains=as_rgb(
            min(exposure, _most_exposure(weather))
            * warmth(rng.uniform(*settings.white_balance_mired) / gamma)
        ),
        saturation=rng.uniform(*settings.saturation) / gamma**0.6,
        contrast=rng.uniform(*settings.contrast),
        gamma=gamma,
        gain=log_uniform(rng, *settings.gain) * weather.gain_factor,
        blur_px=sometimes(rng, *settings.blur_px),
        windscreen_blur_px=weather.windscreen_blur_px,
        sharpening=sometimes(rng, *settings.sharpening),
        vignetting=sometimes(rng, *settings.vignetting),
        bloom=sometimes(rng, *settings.bloom),
        halo=weather.halo,
        glares=weather.glares,
        chromatic_aberration_px=sometimes(rng, *settings.chromatic_aberration_px),
        exposure_travel_m=speed_m_s * exposure_s,
        video_quality=video_quality if as_video else None,
        jpeg_quality=round(rng.uniform(*settings.jpeg_quality)),
    )
    distortion = sometimes(rng, *settings.distortion) * (site.lens.lens is None)
    warp = Warp(site.camera, distortion, speed_m_s * sometimes(rng, *settings.readout_ms) / 1000)
    black = sometimes(rng, *settings.black_level) * rng.uniform(1 - BLACK_CAST, 1 + BLACK_CAST, 3)
    turn_rad = math.radians(sometimes(rng, *settings.shake_deg_s)) * exposure_s
    streak_px, bearing = min(turn_rad * site.camera.focal_px, MAX_SMEAR_PX), rng.uniform(0, math.pi)
    shake_px = streak_px * math.cos(bearing), streak_px * math.sin(bearing)
    bayer = rng.random() < settings.bayer_share
    return replace(look, black=as_rgb(black), shake_px=shake_px, bayer=bayer), warp
