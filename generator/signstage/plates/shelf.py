"""A library that is open for writing: its lock, its plates' names and their files."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

from filelock import FileLock
from PIL import ExifTags, Image

from signstage.errors import InputError
from signstage.files import PARTIAL_SUFFIX, check_inside, digest, write_inside
from signstage.pictures import Array, encode
from signstage.plates.footage import is_library
from signstage.plates.index import INDEX_FILE, Index, has_index, read_index, start_index
from signstage.plates.library import PlateRef, describe, sidecar_path
from signstage.plates.plate import Plate
from signstage.plates.sidecars import SIDECAR_SUFFIXES, encode_depth
from signstage.progress import say

LOCK_FILE = ".lock"
SPOOL_FOLDER = ".spool"  # a video's chosen frames wait here, not in memory
JPEG_QUALITY = 95


@contextmanager
def open_for_adding(library: Path) -> Iterator[Index]:
    if library.exists() and not (library.is_dir() and (is_library(library) or _is_empty(library))):
        raise InputError(
            f"{library}: holds something that is not a plate library; choose a new or empty folder"
        )
    for name in (LOCK_FILE, INDEX_FILE, *SIDECAR_SUFFIXES):
        check_inside(library, library / name)
    library.mkdir(parents=True, exist_ok=True)
    lock = FileLock(library / LOCK_FILE)
    try:
        lock.acquire(blocking=False)
    except TimeoutError:
        say(f"waiting for another run that is adding to {library}")
        lock.acquire()
    try:
        if not has_index(library):
            start_index(library)
        yield read_index(library)
    finally:
        shutil.rmtree(library / SPOOL_FOLDER, ignore_errors=True)
        lock.release()


def _is_empty(folder: Path) -> bool:
    return all(
        path.name in (LOCK_FILE, ".DS_Store") or path.suffix == PARTIAL_SUFFIX for path in folder.iterdir()
    )


def as_stored(content: bytes, rgb: Array) -> tuple[str, bytes]:
    """A still's suffix and bytes in a library: untouched, if every tool reads them as these pixels."""
    with Image.open(BytesIO(content)) as image:
        suffix = ".jpg" if image.format in ("JPEG", "MPO") else ".png"
        upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1  # by XMP too
        plain = image.format in ("JPEG", "PNG") and image.mode == "RGB" and upright
    return suffix, content if plain else encode(rgb, suffix, JPEG_QUALITY)


def store(
    index: Index, plate: Plate, image_file: str, image: bytes | None, given: dict[str, bytes]
) -> PlateRef:
    """Write a plate, then list it. `given` holds the user's sidecars; `image` is None if it is in place."""
    files = dict(given)
    if plate.regions is not None and "masks" not in given:
        files["masks"] = encode(plate.regions, ".png")
    if plate.depth_m is not None and "depth" not in given:
        files["depth"] = encode_depth(plate.depth_m)
    files["meta"] = plate.meta.model_dump_json(exclude_unset=True, indent=1).encode()
    for kind, content in files.items():
        write_inside(index.folder, sidecar_path(index.folder, kind, plate.name), content)
    if image is None:
        image = (index.folder / image_file).read_bytes()
    else:
        write_inside(index.folder, index.folder / image_file, image)
    digests = [digest(files[kind]) if kind in files else "" for kind in SIDECAR_SUFFIXES]
    ref = describe(plate.name, index.folder, image_file, [digest(image), *digests], plate.meta)
    index.record_plate(ref)
    return ref
