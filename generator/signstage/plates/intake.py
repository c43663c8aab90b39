"""The way of one frame into a library: is it new, is it a driver's view, and what does it show?"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from signstage.documents import Settings
from signstage.likeness import perceptual_hash
from signstage.pictures import Array
from signstage.plates import analysis
from signstage.plates.calibration import USUAL_FOV_DEG, Calibration, from_field_of_view
from signstage.plates.conditions import fault_in_pixels
from signstage.plates.plate import Plate, PlateMeta
from signstage.plates.sidecars import decode_depth, decode_meta, decode_regions
from signstage.plates.variety import COPY_BITS, same_view, thumbnail
from signstage.reading import read_bytes


class Options(Settings):
    """What the user says of the footage. What is left out keeps the value of an earlier run."""

    calibration: Calibration | None = None
    camera_height_m: float | None = None
    licence: str | None = None
    credit: str | None = None
    drive: str | None = None
    every_s: float = 1.0
    keep_all: bool = False
    analyse: bool = True
    segmentation_model: str | None = None
    depth_model: str | None = None


class SetAside(Exception):
    """The frame is readable but no plate; the message says why in a few words."""


@dataclass
class Seen:
    """The views that a library has already."""

    hashes: Array = field(default_factory=lambda: np.zeros((64, 32), np.uint8))
    count: int = 0
    last: tuple[str, Array] | None = None  # a drive, and the thumbnail of its newest plate

    def add(self, hash_: str) -> None:
        if hash_:
            if self.count == len(self.hashes):
                self.hashes = np.vstack([self.hashes, self.hashes])
            self.hashes[self.count] = np.frombuffer(bytes.fromhex(hash_), np.uint8)
            self.count += 1

    def has(self, hash_: str, drive: str, grey: Array) -> bool:
        if self.last and self.last[0] == drive and same_view(self.last[1], grey):
            return True
        query = np.frombuffer(bytes.fromhex(hash_), np.uint8)[None]
        near = self.count and cv2.BFMatcher(cv2.NORM_HAMMING).match(query, self.hashes[: self.count])
        return bool(near and near[0].distance <= COPY_BITS)


def with_sidecars(
    name: str, rgb: Array, known: dict[str, Any], sidecars: dict[str, Path], options: Options, place: Path
) -> tuple[Plate, dict[str, bytes]]:
    """A frame with all that the user has said of it, and the bytes of the user's sidecars."""
    size_px = width, height = rgb.shape[1], rgb.shape[0]
    given = {kind: read_bytes(path) for kind, path in sidecars.items()}
    said = decode_meta(sidecars["meta"], given["meta"]) if "meta" in given else PlateMeta()
    regions = decode_regions(sidecars["masks"], given["masks"], size_px) if "masks" in given else None
    depth_m = decode_depth(sidecars["depth"], given["depth"], size_px) if "depth" in given else None
    values = {"format": 1, **known}
    values |= options.model_dump(include={"camera_height_m", "licence", "credit", "drive"}, exclude_none=True)
    if said.focal_px is None:
        values |= (options.calibration or from_field_of_view(USUAL_FOV_DEG)).for_picture(width, height, place)
    values |= {key: getattr(said, key) for key in said.model_fields_set}
    meta = PlateMeta.model_validate(values | {"perceptual_hash": perceptual_hash(rgb)})
    return Plate(name, rgb, meta, regions, depth_m), given


def admit(plate: Plate, options: Options, seen: Seen | None, captions: Array | None = None) -> Plate:
    """The analysed plate, or SetAside. With no `seen`, the user has chosen this frame: it is not judged."""
    judged = None if options.keep_all else seen
    grey = thumbnail(plate.rgb)
    if judged and (fault := fault_in_pixels(plate.rgb)):
        raise SetAside(fault)
    if judged and not plate.meta.labels and judged.has(plate.meta.perceptual_hash, plate.meta.drive, grey):
        raise SetAside("near-duplicate")
    if options.analyse and analysis.lacks_estimates(plate):
        glance = analysis.glance_at(plate.rgb)
        if judged and (fault := glance.fault):
            raise SetAside(fault)
        models = analysis.Models(options.segmentation_model, options.depth_model)
        plate = analysis.analyse(plate, glance, models, captions)
    if seen:
        seen.add(plate.meta.perceptual_hash)
        seen.last = plate.meta.drive, grey
    return plate
