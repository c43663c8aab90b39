"""A plate's files on disk, and how they become a `Plate`."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from signstage.errors import InputError
from signstage.files import digest
from signstage.likeness import perceptual_hash
from signstage.memo import Memo
from signstage.pictures import Array, read_rgb
from signstage.plates.plate import Plate, PlateMeta
from signstage.plates.sidecars import SIDECAR_SUFFIXES, decode_depth, decode_meta, decode_regions
from signstage.reading import read_bytes

_HASHES: Memo[str] = Memo()


class PlateRef(NamedTuple):
    """What planning needs to know of a plate, and the digests that pin its files."""

    name: str
    folder: Path  # a library, or the folder of a bare image
    image_file: str  # relative to `folder`
    file_digests: tuple[str, str, str, str]  # image, mask, depth, meta; empty where there is no file
    night: bool = False
    wet: bool = False
    label_names: tuple[str, ...] = ()
    drive: str = ""
    perceptual_hash: str = ""  # empty until the picture has been read
    time_s: float | None = None  # in its video
    bare_meta: PlateMeta | None = None  # for an image outside any library

    @property
    def image(self) -> Path:
        return self.folder / self.image_file

    @property
    def digest(self) -> str:
        return digest(" ".join(self.file_digests))


def describe(name: str, folder: Path, image_file: str, digests: Sequence[str], meta: PlateMeta) -> PlateRef:
    image, mask, depth, of_meta = digests
    label_names = tuple(sorted({label.name for label in meta.labels}))
    about = meta.night, meta.wet, label_names, meta.drive, meta.perceptual_hash, meta.time_s
    return PlateRef(name, folder, image_file, (image, mask, depth, of_meta), *about)


def sidecar_path(library: Path, kind: str, name: str) -> Path:
    return library / kind / f"{name}{SIDECAR_SUFFIXES[kind]}"


def load_meta(ref: PlateRef) -> PlateMeta:
    """The plate's meta alone, in the pixels of its stored image."""
    if not ref.file_digests[3] or ref.bare_meta:
        return ref.bare_meta or PlateMeta()
    path = sidecar_path(ref.folder, "meta", ref.name)
    return decode_meta(path, _read_verified(path, ref.file_digests[3], ref))


def load_plate(ref: PlateRef, long_side_px: int) -> Plate:
    """The plate, shrunk if it is larger than `long_side_px`, with its sidecars to match."""
    image_digest, mask_digest, depth_digest, _ = ref.file_digests
    rgb = read_rgb(ref.image, _read_verified(ref.image, image_digest, ref))
    meta = load_meta(ref)
    known = {
        "source": meta.source or ref.image.name,
        "drive": meta.drive or ref.drive,
        "perceptual_hash": meta.perceptual_hash or _HASHES.of(image_digest, lambda: perceptual_hash(rgb)),
    }
    height, width = rgb.shape[:2]
    regions = depth_m = None
    if mask_digest:
        path = sidecar_path(ref.folder, "masks", ref.name)
        regions = decode_regions(path, _read_verified(path, mask_digest, ref), (width, height))
    if depth_digest:
        path = sidecar_path(ref.folder, "depth", ref.name)
        depth_m = decode_depth(path, _read_verified(path, depth_digest, ref), (width, height))
    plate = Plate(ref.name, rgb, meta.model_copy(update=known), regions, depth_m)
    return shrunk(plate, min(1.0, long_side_px / max(width, height)))


def shrunk(plate: Plate, scale: float, filtering: int = cv2.INTER_AREA) -> Plate:
    """Its mask and depth may come in any size, and leave in that of its picture."""
    height, width = plate.rgb.shape[:2]
    size = max(1, round(width * scale)), max(1, round(height * scale))
    regions, depth_m = (
        None if layer is None else fit(layer, size) for layer in (plate.regions, plate.depth_m)
    )
    rgb = cv2.resize(plate.rgb, size, interpolation=filtering) if scale < 1 else plate.rgb
    return Plate(plate.name, rgb, plate.meta.scaled(size[0] / width, size[1] / height), regions, depth_m)


def mirrored(plate: Plate) -> Plate:
    regions, depth_m = (
        None if layer is None else cv2.flip(layer, 1) for layer in (plate.regions, plate.depth_m)
    )
    return Plate(
        plate.name, cv2.flip(plate.rgb, 1), plate.meta.mirrored(plate.rgb.shape[1]), regions, depth_m
    )


def fit(layer: Array, size_px: tuple[int, ...]) -> Array:
    """Resize a mask or a depth map. Mixing the two sides of an edge would invent a surface between them."""
    if layer.shape[1::-1] == size_px:
        return layer
    return np.asarray(cv2.resize(layer, size_px, interpolation=cv2.INTER_NEAREST_EXACT))


def _read_verified(path: Path, expected: str, ref: PlateRef) -> bytes:
    content = read_bytes(path)
    if digest(content) != expected:
        fix = f"if you meant to change it, run: signstage plates add {ref.folder} --to {ref.folder}"
        raise InputError(
            f"{path}: changed since its plate was listed; {'run again' if ref.bare_meta else fix}"
        )
    return content
