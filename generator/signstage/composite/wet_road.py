"""A wet road in a plate: where the water lies, and what it mirrors."""

from statistics import NormalDist

import cv2
import numpy as np

from signstage.composite.layers import Bodies
from signstage.optics import water as physics
from signstage.optics.colour import channels, tinted
from signstage.optics.grids import Rect
from signstage.optics.lamps import arriving
from signstage.optics.noise import clouds
from signstage.pictures import Array
from signstage.plan.site import Site
from signstage.plan.weather import Weather
from signstage.plates.plate import Region

STEP_PX = 2  # reflections are smooth
PUDDLE_TILE_M = 32.0, 96.0
PUDDLES_FADE_M = 45.0  # beyond this a puddle is thinner than a pixel


def soak(linear: Array, site: Site, weather: Weather) -> Array | None:
    """Darken the asphalt, and return the share of each pixel that is film and that is puddle."""
    wetness = weather.wetness
    if wetness is None:
        return None
    rng = np.random.default_rng(wetness.seed)
    hollows = sum(
        weight * clouds(rng, (512, 512), cells) for weight, cells in ((0.85, 20), (0.5, 64), (0.25, 200))
    )
    below = _below_horizon(site)
    across, depth_m = site.ray_slopes(below)[0], np.minimum(site.depth_m[below.index], 200)
    tile = (across * depth_m * (512 / PUDDLE_TILE_M[0]) + 256, depth_m * (512 / PUDDLE_TILE_M[1]))
    hollow = cv2.remap(hollows, *tile, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    hollow *= np.clip(2 - 2 * depth_m / PUDDLES_FADE_M, 0, 1)
    # Water ends softly, and never climbs a vehicle that the mask cuts roughly.
    road = site.road[below.index].astype(np.float32)
    road *= np.clip(2 * cv2.blur(road, (13, 5), borderType=cv2.BORDER_REPLICATE) - 1, 0, 1)
    brim = NormalDist().inv_cdf(1 - max(wetness.puddle_share, 1e-6))
    puddle = np.clip((hollow - brim) * 2.5 + 0.5, 0, 0.9) * road
    film = np.clip(wetness.film_share + 0.1 * hollow, 0, 1) * (road - puddle)
    cv2.multiply(
        linear[below.index], channels(1 - (1 - physics.WET_ALBEDO_SHARE) * road), dst=linear[below.index]
    )
    shares = np.zeros((*linear.shape[:2], 2), np.float32)
    cv2.merge([film, puddle], dst=shares[below.index])
    return shares


def _below_horizon(site: Site) -> Rect:
    top = int(np.clip(site.horizon_row // STEP_PX + 1, 0, site.frame.height // STEP_PX - 2)) * STEP_PX
    return site.frame._replace(top=top)


def mirror_in_road(
    linear: Array, site: Site, weather: Weather, shares: Array, passing: Array | None, bodies: Bodies | None
) -> None:
    """`linear` is already in its fog, and a reflection has come through about as much as the thing itself."""
    assert weather.water is not None
    below, alpha = _below_horizon(site), weather.water.film_alpha
    smooth = _mirrored(linear, site, below, bodies)
    rows = below.top + (np.arange(len(smooth)) + 0.5) * STEP_PX
    smear = physics.smear(np.arctan(np.maximum(rows - site.horizon_row, 0.5) / site.camera.focal_px), alpha)
    rough = (smear @ smooth.reshape(len(smooth), -1)).reshape(smooth.shape)
    small = slice(below.top, None, STEP_PX), slice(None, None, STEP_PX)
    clear = np.ones(smooth.shape[:2], np.float32) if passing is None else passing[small]
    if weather.air:  # facets hide some reflections, but not the fog in front of them
        rough += tinted((1 - smear.sum(1, keepdims=True)) * (1 - clear), weather.air.airlight)
    if street_lamps := [lamp for lamp in weather.light.lamps if lamp.beam is None]:
        x, y, z = site.points_m(below, STEP_PX)
        rise = site.camera.height_m - z
        distance_m = np.sqrt(x**2 + y**2 + rise**2)
        for lamp in street_lamps:
            strength, to_lamp = arriving(lamp, x, y, z)
            glint = physics.glint(to_lamp, (-x / distance_m, -y / distance_m, rise / distance_m), alpha)
            rough += tinted(glint * strength * clear, lamp.intensity)

    across, up = (np.broadcast_to(slope, linear.shape[:2])[small] for slope in site.ray_slopes(site.frame))
    fresnel = physics.reflectance(
        np.maximum(-up, 0) / np.sqrt(1 + across**2 + up**2), weather.water.refractive_index
    )

    def enlarged(picture: Array) -> Array:
        return cv2.resize(picture, None, fx=STEP_PX, fy=STEP_PX)[: below.height, : below.width]

    road, reflectance = linear[below.index], enlarged(fresnel)
    film, puddle = (channels(share * reflectance) for share in cv2.split(shares[below.index]))
    road += film * (enlarged(rough) - road) + puddle * (enlarged(smooth) - road)


def _mirrored(linear: Array, site: Site, below: Rect, bodies: Bodies | None) -> Array:
    """What a perfect mirror on the ground would show below the horizon, on a coarse grid."""

    def shrunk(picture: Array) -> Array:
        padding = (0, -picture.shape[0] % STEP_PX, 0, -picture.shape[1] % STEP_PX)
        even = cv2.copyMakeBorder(picture, *padding, cv2.BORDER_REPLICATE) if any(padding) else picture
        return cv2.resize(even, None, fx=1 / STEP_PX, fy=1 / STEP_PX, interpolation=cv2.INTER_AREA)

    def image_rows(rows: Array, depth_m: Array) -> Array:
        """A thing's image lies as far below its foot as the thing is above it."""
        foot = site.horizon_row + site.camera.focal_px * site.camera.height_m / depth_m
        return 2 * foot / STEP_PX - rows - 1

    picture, depth_m = shrunk(linear), site.depth_m[::STEP_PX, ::STEP_PX]
    height, width = depth_m.shape
    flat = site.level[::STEP_PX, ::STEP_PX] | (site.regions[::STEP_PX, ::STEP_PX] == Region.OVERLAY)
    images = np.where(flat, -1, image_rows(np.arange(height, dtype=np.float32)[:, None], depth_m) + 0.5)
    first = below.top // STEP_PX
    sources = physics.mirrored_rows(images, first, height - first) * width + np.arange(width)
    mirrored = picture.reshape(-1, 3).take(sources, axis=0)
    if bodies is not None:
        rgba = shrunk(bodies.rgba)
        rows, columns = np.nonzero(rgba[..., 3] > 0.01)
        body_m = shrunk(bodies.depth_m * bodies.rgba[..., 3])[rows, columns] / rgba[rows, columns, 3]
        targets = np.rint(image_rows(rows, body_m)).astype(int) - first
        shows = (targets >= 0) & (targets < len(mirrored))
        shows[shows] = body_m[shows] < depth_m.ravel()[sources[targets[shows], columns[shows]]]
        at, seen = (targets[shows], columns[shows]), rgba[rows[shows], columns[shows]]
        mirrored[at] = seen[:, :3] + mirrored[at] * (1 - seen[:, 3:])
    return mirrored
