"""A film of water on the road: L = (1 - F) L_asphalt + F L_mirrored, with F from Fresnel's equations.

Seen from a car, roughness smears a reflection along the view and hardly at all across it. So rough
water is a sum of a few mirrors, each tilted toward or away from the camera.
"""

import math

import numpy as np

from signstage.pictures import Array

REFRACTIVE_INDEX = 1.33
LIFTS, LIFT_RANGE_ALPHAS = 8, (-3.4, 4.2)
WET_ALBEDO_SHARE = 0.5  # light that is trapped under the film darkens the asphalt


def reflectance(cos_incidence: Array, index: float = REFRACTIVE_INDEX) -> Array:
    """For unpolarised light."""
    inside = np.sqrt(index**2 - 1 + cos_incidence**2)
    across = (cos_incidence - inside) / (cos_incidence + inside)
    along = (index**2 * cos_incidence - inside) / (index**2 * cos_incidence + inside)
    return (across**2 + along**2) / 2


def _hidden(elevation_slope: Array, alpha: float) -> Array:
    """Smith's lambda for Beckmann facets, in Walter's rational form."""
    a = np.clip(elevation_slope / alpha, 1e-4, 1.6)
    return np.maximum((1 - 1.259 * a + 0.396 * a**2) / (3.535 * a + 2.181 * a**2), 0)


def facet_shares(grazing_slope: Array, alpha: float) -> tuple[Array, Array]:
    """A few lifts that tilted facets give the reflected ray, and their shares at each grazing angle."""
    fine = (np.arange(LIFTS * 4) + 0.5) / (LIFTS * 4) * np.ptp(LIFT_RANGE_ALPHAS) + LIFT_RANGE_ALPHAS[0]
    view, lifts = grazing_slope[:, None], fine * alpha
    facets = np.exp(-((fine / 2) ** 2))
    unhidden = (view + lifts > 0) / (1 + _hidden(view, alpha) + _hidden(view + lifts, alpha))
    shares = facets / facets.sum() * np.maximum(1 + lifts / 2 / view, 0) * unhidden
    return lifts.reshape(LIFTS, 4).mean(1), shares.reshape(-1, LIFTS, 4).sum(2).astype(np.float32)


def image_slope(up_slope: Array, foot_slope: Array, lift: float) -> Array:
    """How far below the horizon the road shows a point, given the point's own slope and that of its foot.

    A ray down at slope g and up at g + lift meets it where g^2 - (2 foot + up - lift) g = foot lift.
    """
    half = foot_slope + (up_slope - lift) / 2
    return half + np.sqrt(np.maximum(half**2 + foot_slope * lift, 0))


def glint(to_lamp: tuple[Array, ...], to_eye: tuple[Array, ...], alpha: float) -> Array:
    """The radiance of rough water for each lux of a small lamp, before Fresnel's share is taken."""
    x, y, z = (lamp + eye for lamp, eye in zip(to_lamp, to_eye, strict=True))
    tilt2 = (x**2 + y**2) / np.maximum(z, 1e-3) ** 2
    facets = np.exp(-np.minimum(tilt2 / alpha**2, 60)) * (1 + tilt2) ** 2 / (math.pi * alpha**2)
    return (
        facets
        / (1 + _hidden(to_lamp[2], alpha) + _hidden(to_eye[2], alpha))
        / (4 * np.maximum(to_eye[2], 1e-3))
    )


def mirrored_rows(image_rows: Array, first_row: int, count: int) -> Array:
    """For `count` rows of flat ground from `first_row` down: the row of the picture that each pixel mirrors.

    `image_rows` says where each pixel's own mirror image would fall. Going up a column, the first pixel
    whose image reaches down to a row of ground is the one that the reflected ray meets.
    """
    height, width = image_rows.shape
    reach = np.maximum.accumulate(image_rows[::-1], axis=0)
    first_missed = np.clip(np.floor(reach - first_row + 1), 0, count).astype(np.intp)
    passed = np.bincount((first_missed * width + np.arange(width)).ravel(), minlength=(count + 1) * width)
    return np.maximum(height - 1 - passed.reshape(-1, width)[:count].cumsum(0), 0)
