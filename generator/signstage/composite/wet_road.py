"""A wet road in a plate: where the water lies, and what it mirrors."""

from statistics import NormalDist
from typing import Any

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

MIRROR_COLUMNS = 640  # about, for puddles; rough water has half as many
SIGN_ALBEDO = 0.65  # print and white together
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
    across, depth_m = site.ray_slopes(below)[0], np.minimum(site.depth_m[below.slices], 200)
    tile = (across * depth_m * (512 / PUDDLE_TILE_M[0]) + 256, depth_m * (512 / PUDDLE_TILE_M[1]))
    hollow = cv2.remap(hollows, *tile, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    hollow *= np.clip(2 - 2 * depth_m / PUDDLES_FADE_M, 0, 1)
    # Water ends softly, and never climbs a vehicle that the mask cuts roughly.
    road = site.road[below.slices].astype(np.float32)
    road *= np.clip(2 * cv2.blur(road, (13, 5), borderType=cv2.BORDER_REPLICATE) - 1, 0, 1)
    brim = NormalDist().inv_cdf(1 - max(wetness.puddle_share, 1e-6))
    puddle = np.clip((hollow - brim) * 2.5 + 0.5, 0, 0.9) * road
    film = np.clip(wetness.film_share + 0.1 * hollow, 0, 1) * (road - puddle)
    cv2.multiply(
        linear[below.slices], channels(1 - (1 - physics.WET_ALBEDO_SHARE) * road), dst=linear[below.slices]
    )
    shares = np.zeros((*linear.shape[:2], 2), np.float32)
    cv2.merge([film, puddle], dst=shares[below.slices])
    return shares


def _step_px(site: Site) -> int:
    return max(1, round(site.camera.width_px / MIRROR_COLUMNS))


def _below_horizon(site: Site) -> Rect:
    step = 2 * _step_px(site)
    return site.frame._replace(
        top=int(np.clip(site.horizon_row // step, 0, site.frame.height // step - 2)) * step
    )


def mirror_in_road(
    linear: Array, site: Site, weather: Weather, shares: Array, passing: Array | None, bodies: Bodies | None
) -> None:
    """`linear` is already in its fog, and a reflection has come through about as much as the thing itself."""
    assert weather.water is not None
    fine_px = _step_px(site)
    below, fine = _below_horizon(site), _shrunk(linear, fine_px)
    rgba = summed_m = None
    if bodies is not None:
        rgba, summed_m = (
            _shrunk(layer, fine_px) for layer in (bodies.rgba, bodies.depth_m * bodies.rgba[..., 3])
        )
        if weather.light.lamps:  # sheeting returns a headlamp to the car, and next to none of it to the road
            depth_m = np.maximum(summed_m / np.maximum(rgba[..., 3], 1e-6), 1)
            points_m = site.points_m(site.frame, fine_px, depth_m)
            matte = np.add(weather.light.sky, weather.light.ground) / 2 + sum(
                tinted(arriving(lamp, *points_m)[0] / np.pi, lamp.intensity) for lamp in weather.light.lamps
            )
            np.minimum(
                rgba[..., :3], rgba[..., 3:] * matte * SIGN_ALBEDO, out=rgba[..., :3], casting="same_kind"
            )
    smooth = _Mirror(site, fine_px, fine, rgba, summed_m).shows(0)
    coarse = (None if layer is None else _shrunk(layer, 2) for layer in (fine, rgba, summed_m))
    rough = _in_film(_Mirror(site, 2 * fine_px, *coarse), weather, passing)

    across, up = site.ray_slopes(below)
    across = across if across.shape[0] > 1 else across[:, :: 2 * fine_px]
    fresnel = physics.reflectance(
        np.maximum(-up, 0) / np.sqrt(1 + across**2 + up**2), weather.water.refractive_index
    )
    road, fresnel = linear[below.slices], cv2.resize(fresnel, (below.width, below.height))
    changes = []
    for share, mirrored, step in zip(
        cv2.split(shares[below.slices]), (rough, smooth), (2 * fine_px, fine_px), strict=True
    ):
        enlarged = cv2.resize(mirrored, None, fx=step, fy=step)[: below.height, : below.width]
        changes.append(cv2.multiply(cv2.subtract(enlarged, road), channels(share * fresnel)))
    road += cv2.add(*changes)


def _shrunk(picture: Array, step_px: int) -> Array:
    padding = (0, -picture.shape[0] % step_px, 0, -picture.shape[1] % step_px)
    even = cv2.copyMakeBorder(picture, *padding, cv2.BORDER_REPLICATE) if any(padding) else picture
    return cv2.resize(even, None, fx=1 / step_px, fy=1 / step_px, interpolation=cv2.INTER_AREA)


class _Mirror:
    """The plate and the bodies, on a coarse grid, as the ground below the horizon mirrors them."""

    def __init__(self, site: Site, step_px: int, picture: Any, rgba: Array | None, summed_m: Array | None):
        self.site, self.step_px, self._picture = site, step_px, picture
        few = (slice(None, None, step_px),) * 2
        self._depth_m = np.ascontiguousarray(site.depth_m[few])
        self._upright = ~site.level[few] & (site.regions[few] != Region.OVERLAY)
        self._first = _below_horizon(site).top // step_px
        self._up = (
            (site.horizon_row - (np.arange(len(picture)) + 0.5) * step_px) / site.camera.focal_px
        ).astype(np.float32)
        self.grazing_slopes = np.maximum(-self._up[self._first :], 1e-3)
        self._bodies = None
        if rgba is not None and summed_m is not None:
            at = np.nonzero(rgba[..., 3] > 0.01)
            self._bodies = at, rgba[at], summed_m[at] / rgba[at][:, 3]

    def shows(self, lift: float) -> Array:
        height, width = self._depth_m.shape
        images = np.where(self._upright, self._image_rows(self._up[:, None], self._depth_m, lift) + 0.5, -1)
        sources = physics.mirrored_rows(images, self._first, height - self._first) * width + np.arange(width)
        mirrored = self._picture.reshape(-1, 3).take(sources, axis=0)
        if self._bodies is not None:
            (rows, columns), rgba, depth_m = self._bodies
            targets = np.rint(self._image_rows(self._up[rows], depth_m, lift)).astype(int) - self._first
            seen = (targets >= 0) & (targets < len(mirrored))
            seen[seen] = depth_m[seen] < self._depth_m.ravel()[sources[targets[seen], columns[seen]]]
            at = targets[seen], columns[seen]
            mirrored[at] = rgba[seen, :3] + mirrored[at] * (1 - rgba[seen, 3:])
        return mirrored

    def _image_rows(self, up: Array, depth_m: Array, lift: float) -> Array:
        camera = self.site.camera
        down = physics.image_slope(up, camera.height_m / depth_m, lift)
        return down * (camera.focal_px / self.step_px) + (self.site.horizon_row / self.step_px - 0.5)


def _in_film(mirror: _Mirror, weather: Weather, passing: Array | None) -> Array:
    assert weather.water is not None
    site, step, alpha = mirror.site, mirror.step_px, weather.water.film_alpha
    below, cells_a_slope = _below_horizon(site), site.camera.focal_px / step
    lifts, shares = physics.facet_shares(mirror.grazing_slopes, alpha)
    rough = np.zeros((len(shares), -(-below.width // step), 3), np.float32)
    for lift, share in zip(lifts.tolist(), shares.T, strict=True):
        rough += mirror.shows(lift) * share[:, None, None]
    # Down the picture, enough blur to join the few mirrors; across it, more the steeper the view.
    rough = cv2.GaussianBlur(
        rough, (1, 0), 1, sigmaY=0.3 * (lifts[1] - lifts[0]) * cells_a_slope, borderType=cv2.BORDER_REPLICATE
    )
    for row, slope in zip(rough, mirror.grazing_slopes.tolist(), strict=True):
        cv2.GaussianBlur(
            row[None],
            (0, 1),
            0.8 * alpha * slope * cells_a_slope,
            dst=row[None],
            borderType=cv2.BORDER_REPLICATE,
        )

    clear = np.ones(rough.shape[:2], np.float32) if passing is None else passing[below.top :: step, ::step]
    if weather.air:  # facets hide some reflections, but not the fog in front of them
        rough += tinted((1 - shares.sum(1, keepdims=True)) * (1 - clear), weather.air.airlight)
    if street_lamps := [lamp for lamp in weather.light.lamps if lamp.beam is None]:
        y = np.broadcast_to((site.camera.height_m / mirror.grazing_slopes)[:, None], clear.shape)
        x = (
            y
            * ((np.arange(clear.shape[1], dtype=np.float32) + 0.5) * step - site.camera.ahead_px[0])
            / site.camera.focal_px
        )
        distance_m = np.sqrt(x**2 + y**2 + site.camera.height_m**2)
        for lamp in street_lamps:
            strength, to_lamp = arriving(lamp, x, y, np.zeros_like(x))
            glint = physics.glint(
                to_lamp, (-x / distance_m, -y / distance_m, site.camera.height_m / distance_m), alpha
            )
            rough += tinted(glint * strength * clear, lamp.intensity)
    return rough
