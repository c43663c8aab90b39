"""Weather on a picture in memory, with no Blender: for data loaders and stress tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from signstage.composite.filmed import filmed_light, in_weather
from signstage.composite.visibility import hidden_pixels, still_visible
from signstage.composite.wet_road import soak
from signstage.datasets.masks import VOID
from signstage.documents import Document
from signstage.errors import InputError
from signstage.optics.sensor import photograph
from signstage.pictures import Array, BoxXyxy
from signstage.plan.camera import plan_camera
from signstage.plan.draws import stage_rng
from signstage.plan.roadside import find_roadside
from signstage.plan.site import survey
from signstage.plan.weather import plan_weather
from signstage.plates.plate import FilmedLabel, Plate, PlateMeta
from signstage.recipe import CameraSettings, Condition

IGNORE = VOID
_DARK_SENSOR = CameraSettings(gain=(1, 4), bloom=(0.1, 0.25))


@dataclass(frozen=True)
class Weathered:
    rgb: Array
    kept: Array  # one bool for each box
    mask: Array | None  # with `ignore` where nothing can be seen any more


def apply_weather(
    rgb: Array,
    condition: Condition | Mapping[str, Any],
    *,
    seed: int = 0,
    boxes_xyxy: Sequence[BoxXyxy] | Array | None = None,
    mask: Array | None = None,
    ignore: int = IGNORE,
    depth_m: Array | None = None,
    regions: Array | None = None,
    meta: PlateMeta | None = None,
) -> Weathered:
    """Put one of a recipe's conditions on an 8-bit RGB driver's view. No pixel moves, so boxes stay put.

    `depth_m`, `regions` and `meta` are as in a plate library. Without them the picture is taken for a
    level street by day, with the horizon across its middle.
    """
    if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or min(rgb.shape[:2]) < 16:
        raise InputError(
            f"rgb is {rgb.dtype} of shape {rgb.shape}; give uint8 rows x columns x 3, from 16 px a side"
        )
    for name, layer in (("mask", mask), ("depth_m", depth_m), ("regions", regions)):
        if layer is not None and layer.shape != rgb.shape[:2]:
            raise InputError(f"{name} has shape {layer.shape}; give one value a pixel, {rgb.shape[:2]}")
    if not isinstance(condition, Condition):
        condition = Document(Path("condition"), dict(condition)).as_model(Condition)
    boxes = [] if boxes_xyxy is None else [tuple(box) for box in np.reshape(boxes_xyxy, (-1, 4)).tolist()]
    labels = tuple(FilmedLabel(name="object", box_xyxy=box) for box in boxes)
    meta = (meta or PlateMeta()).model_copy(update={"labels": labels})
    depth_m = None if depth_m is None else np.nan_to_num(depth_m.astype(np.float32), posinf=np.inf)
    site = survey(Plate("", np.ascontiguousarray(rgb), meta, regions, depth_m))

    weather = plan_weather(
        condition, find_roadside(site, 1, stage_rng(seed, 0, "road")), 1, stage_rng(seed, 0, "weather")
    )
    sensor = _DARK_SENSOR if weather.gain_factor > 1 else CameraSettings()
    look, warp = plan_camera(sensor, site, weather, stage_rng(seed, 0, "camera"))
    linear = filmed_light(site.plate.rgb, site, weather)
    linear = in_weather(linear, site, weather, soak(linear, site, weather))
    if mask is not None:
        mask = np.where(hidden_pixels(site, weather, site.frame), ignore, mask).astype(mask.dtype)
    return Weathered(
        photograph(linear, look, warp), np.array(still_visible(site, weather, boxes), bool), mask
    )
