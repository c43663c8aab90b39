"""One frame in, a plate that knows its scene out. Whatever the user supplied wins over an estimate."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt

from signstage.pictures import Array, BoxXyxy
from signstage.plates import backbone, conditions, depth, other_models
from signstage.plates.captions import caption_mask, inkiness
from signstage.plates.filmed_signs import find_signs
from signstage.plates.heads import Surface
from signstage.plates.horizon import expected_row, find_horizon
from signstage.plates.library import fit
from signstage.plates.plate import Plate, Region
from signstage.plates.rays import below_horizon, lens_of
from signstage.plates.surfaces import label_pixels, read_scene

SIDECAR_SIDE_PX = 1408  # no finer than a frame is rendered by default
ESTIMATED_KEYS = frozenset({"horizon_row", "camera_height_m", "night", "wet", "filmed_signs"})

# Indexed by Surface.
_REGIONS = np.array(
    [Region.OTHER, Region.ROAD, Region.SKY, Region.VEHICLE, Region.OTHER, Region.OVERLAY], np.uint8
)


@dataclass(frozen=True)
class Models:
    """Hugging Face names or folders, in place of the built-in estimates."""

    segmentation: str | None = None
    depth: str | None = None


@dataclass(frozen=True)
class Glance:
    """What one forward pass says of a frame."""

    patches: Array
    whole: Array
    chances: Array
    horizon_share: float

    @property
    def fault(self) -> str | None:
        return conditions.fault_in_scene(self.patches, self.whole, self.chances, self.horizon_share)


def glance_at(rgb: Array) -> Glance:
    patches, whole = backbone.frame_features(rgb)
    chances, below_patches = read_scene(patches)
    return Glance(patches, whole, chances, expected_row(below_patches))


def lacks_estimates(plate: Plate) -> bool:
    return plate.regions is None or plate.depth_m is None or not plate.meta.model_fields_set >= ESTIMATED_KEYS


def analyse(plate: Plate, glance: Glance, models: Models, captions: Array | None = None) -> Plate:
    """Fill in what `plate` lacks; its meta must have a focal length. The maps may be smaller than the image.

    `captions` masks the burnt-in text that was found in the video as a whole.
    """
    meta, size_px = plate.meta, plate.rgb.shape[1::-1]
    assert meta.focal_px is not None
    scale = min(1.0, SIDECAR_SIDE_PX / max(size_px))
    rgb = cv2.resize(plate.rgb, None, None, scale, scale, cv2.INTER_AREA)
    map_px = rgb.shape[1::-1]
    given = None if plate.regions is None else fit(plate.regions, map_px)
    surfaces = _surfaces(rgb, glance, models, given)
    found: dict[str, Any] = {}

    def settle(key: str, estimate: Any) -> Any:
        found[key] = getattr(meta, key) if key in meta.model_fields_set else estimate()
        return found[key]

    lens = lens_of(size_px, meta.focal_px, meta.lens)
    row = settle("horizon_row", lambda: find_horizon(rgb, surfaces, glance.horizon_share, lens, size_px))
    below = below_horizon(surfaces.shape, size_px, lens, row)
    height_m = settle("camera_height_m", lambda: depth.camera_height_m(surfaces, below))
    settle("night", lambda: conditions.is_night(glance.whole))
    settle("wet", lambda: conditions.is_wet(glance.patches, glance.whole, glance.chances))

    overlay = (surfaces == Surface.BONNET) | fit(
        np.asarray(caption_mask(inkiness(rgb)), np.uint8), map_px
    ).view(bool)
    if captions is not None:
        overlay |= fit(np.asarray(captions, np.uint8), map_px).view(bool)
    finds = {} if "filmed_signs" in meta.model_fields_set else _unlabelled_signs(plate, glance, overlay)
    signs = settle("filmed_signs", lambda: tuple(finds))
    settle("doubtful_signs", lambda: tuple(box for box, sure in finds.items() if not sure))
    in_signs = _filled(signs, scale, surfaces.shape)
    surfaces[_sky_behind(in_signs, surfaces == Surface.SKY)] = Surface.SKY
    regions = np.where(overlay, Region.OVERLAY, np.where(in_signs, Region.FILMED_SIGN, _REGIONS[surfaces]))

    depth_m = plate.depth_m
    if depth_m is None:
        depth_m = depth.plane_depth_m(surfaces, below, height_m)
        if models.depth:
            depth_m = depth.scaled_to_road(other_models.nearness(models.depth, rgb), surfaces, depth_m)
    regions = np.asarray(regions, np.uint8) if plate.regions is None else plate.regions
    return Plate(plate.name, plate.rgb, meta.model_copy(update=found), regions, depth_m)


def _surfaces(rgb: Array, glance: Glance, models: Models, given: Array | None) -> Array:
    surfaces = label_pixels(rgb, glance.chances)
    if models.segmentation:
        surfaces = np.where(
            surfaces == Surface.BONNET, surfaces, other_models.segment(models.segmentation, rgb)
        )
    if given is not None:  # a mask does not tell a verge from a wall, so that much stays estimated
        level = (surfaces == Surface.ROAD) | (surfaces == Surface.VERGE)
        surfaces = np.where(level, np.asarray(Surface.VERGE, np.uint8), np.asarray(Surface.UPRIGHT, np.uint8))
        for surface in (Surface.ROAD, Surface.SKY, Surface.VEHICLE, Surface.BONNET):
            surfaces[given == _REGIONS[surface]] = surface
    return surfaces


def _unlabelled_signs(plate: Plate, glance: Glance, overlay: Array) -> dict[BoxXyxy, bool]:
    if (
        plate.regions is not None
        and (marked := np.asarray(plate.regions == Region.FILMED_SIGN, np.uint8)).any()
    ):
        stats = cv2.connectedComponentsWithStats(fit(marked, plate.rgb.shape[1::-1]))[2][1:].tolist()
        return {(x, y, x + w, y + h): True for x, y, w, h, _ in stats}
    labelled = [label.box_xyxy for label in plate.meta.labels]
    # Number plates and painted arrows look like signs.
    possible = glance.chances[..., [Surface.VEHICLE, Surface.ROAD]].sum(axis=2) < 0.85
    allowed = fit(np.asarray(possible, np.uint8), overlay.shape[::-1]) & ~overlay
    return find_signs(plate.rgb, glance.patches, allowed, labelled)


def _filled(boxes: tuple[BoxXyxy, ...], scale: float, shape: tuple[int, ...]) -> Array:
    inside = np.zeros(shape, bool)
    for x0, y0, x1, y1 in np.round(np.reshape(boxes, (-1, 4)) * scale).clip(0).astype(int):
        inside[y0:y1, x0:x1] = True
    return inside


def _sky_behind(in_signs: Array, sky: Array) -> Array:
    """A filmed sign will be covered or removed, so its depth is that of what lies behind it."""
    behind = np.zeros_like(sky)
    for x, y, width, height, _ in cv2.connectedComponentsWithStats(in_signs.view(np.uint8))[2][1:]:
        round_it = np.s_[max(y - 2, 0) : y + height + 2, max(x - 2, 0) : x + width + 2]
        nearest = distance_transform_edt(in_signs[round_it], return_distances=False, return_indices=True)
        behind[round_it] |= sky[round_it][tuple(nearest)]
    return np.asarray(behind & in_signs)
