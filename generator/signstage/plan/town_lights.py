"""The lights that a day plate would show after dark: those of its vehicles, windows and streets."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from signstage.optics.colour import as_rgb, warmth
from signstage.optics.grids import Rect
from signstage.pictures import Array
from signstage.plan.draws import Rng, by_weight, log_uniform
from signstage.plan.site import Site
from signstage.plates.plate import Region
from signstage_blender.shot import Rgb

TAIL: Rgb = 1.0, 0.035, 0.025
STREET_COLOURS = {as_rgb(warmth(170)): 4, as_rgb(warmth(10)): 4, TAIL: 1.5, (0.04, 1.0, 0.65): 1.5}
LAMPS_APART_M, LAMP_HEIGHT_M = 1.3, 0.8
VEHICLES_TRIED, LIT_SHARE = 14, 0.65  # the rest are parked
ONCOMING_FROM_M = 2.5  # across the road from our own path
MOST_WINDOWS, MOST_STREET_LAMPS = 40, 50  # that are tried in the brightest of towns
HIGHEST_WINDOW_M = 14.0


@dataclass(frozen=True)
class TownLight:
    at_m: tuple[float, float, float]
    size_m: tuple[float, float]
    radiance: Rgb  # where 1 is white
    is_window: bool = False  # or else a round lamp


def town_lights(site: Site, kerb_side: int, dusk: bool, rng: Rng) -> tuple[TownLight, ...]:
    """A plate with no mask gets none, since nothing says where its vehicles and walls are."""
    if site.plate.regions is None:
        return ()
    town = rng.random() * (0.2 if dusk else 1)
    lights = (
        *_vehicle_lamps(site, kerb_side, 0.4 if dusk else 1, rng),
        *_windows(site, round(town * MOST_WINDOWS), rng),
        *_street_lamps(site, round(town * MOST_STREET_LAMPS), rng),
    )
    return tuple(light for light in lights if _is_clear_of_labels(site, light))


def _is_clear_of_labels(site: Site, light: TownLight) -> bool:
    x, y = site.lens.to_plate(site.project(np.array([light.at_m])))[0].tolist()
    glow = Rect.around((x, y, x, y), 2 * max(light.size_m) * site.camera.focal_px / light.at_m[1] + 4)
    return not any(Rect.around(label.box_xyxy).within(glow).area for label in site.plate.meta.labels)


def _somewhere_on(site: Site, pixels: Array, count: int, rng: Rng) -> Array:
    """Points of the plate in the world. `pixels` is a mask with a quarter of its rows and columns."""
    rows, columns = 4 * np.array(np.nonzero(pixels))
    chosen = rng.permutation(len(rows))[:count]
    depth_m = site.depth_m[rows[chosen], columns[chosen]]
    across, up = site.slopes(np.column_stack([columns[chosen], rows[chosen]]) + 0.5).T
    return np.column_stack([across * depth_m, depth_m, site.camera.height_m + up * depth_m])


def _seen_at(site: Site, at_m: tuple[float, float, float]) -> tuple[int, int] | None:
    column, row = site.lens.to_plate(site.project(np.array([at_m])))[0].tolist()
    in_frame = 0 <= column < site.camera.width_px and 0 <= row < site.camera.height_px
    return (int(row), int(column)) if in_frame else None


def _vehicle_lamps(site: Site, kerb_side: int, strength: float, rng: Rng) -> Iterator[TownLight]:
    """Pairs that lie on one vehicle, which a person is too narrow to hold."""
    taken: list[tuple[float, float]] = []
    vehicles = site.regions[::4, ::4] == Region.VEHICLE
    for x_m, y_m, _ in _somewhere_on(site, vehicles, VEHICLES_TRIED, rng).tolist():
        pair = [(x_m + side * LAMPS_APART_M / 2, y_m, LAMP_HEIGHT_M) for side in (-1, 1)]
        if any(abs(x_m - x) < 2 and abs(y_m - y) < 4 for x, y in taken) or not all(
            (pixel := _seen_at(site, at_m))
            and site.regions[pixel] == Region.VEHICLE
            and 0.7 < site.depth_m[pixel] / y_m < 1.4
            for at_m in pair
        ):
            continue
        taken.append((x_m, y_m))
        if rng.random() < LIT_SHARE:
            oncoming = x_m * kerb_side < -ONCOMING_FROM_M and rng.random() < 0.6
            colour = warmth(rng.uniform(-20, 70)) * 3 if oncoming else np.array(TAIL)
            radiance = as_rgb(colour * strength * log_uniform(rng, 1.5, 25))
            size_m = rng.uniform(0.14, 0.3), rng.uniform(0.1, 0.18)
            yield from (TownLight(at_m, size_m, radiance) for at_m in pair)


def _windows(site: Site, count: int, rng: Rng) -> Iterator[TownLight]:
    red, green, blue = np.moveaxis(site.plate.rgb[::4, ::4].astype(np.int16), -1, 0)
    leafy = (green > blue + 6) & (green > red - 6)
    walls = (site.regions[::4, ::4] == Region.OTHER) & ~site.level[::4, ::4] & ~leafy
    walls &= (site.depth_m[::4, ::4] > 8) & (site.depth_m[::4, ::4] < 200)
    for x_m, y_m, z_m in _somewhere_on(site, walls, count, rng).tolist():
        if 1 < z_m < HIGHEST_WINDOW_M:
            radiance = as_rgb(warmth(rng.uniform(-50, 160)) * log_uniform(rng, 0.04, 1.5))
            size_m = log_uniform(rng, 0.3, 1.8), log_uniform(rng, 0.3, 1.2)
            yield TownLight((x_m, y_m, z_m), size_m, radiance, is_window=True)


def _street_lamps(site: Site, count: int, rng: Rng) -> Iterator[TownLight]:
    """Street lamps and signals, too far off to light the scene."""
    for _ in range(count):
        y_m = log_uniform(rng, 25, 220)
        at_m = rng.normal(0, 7 + 0.06 * y_m), y_m, rng.uniform(2.5, 9)
        if (pixel := _seen_at(site, at_m)) and site.depth_m[pixel] > math.sqrt(25 * y_m):  # depth is rough
            radiance = as_rgb(np.multiply(by_weight(STREET_COLOURS, rng.random()), log_uniform(rng, 3, 40)))
            yield TownLight(at_m, (0.35, 0.3), radiance)
