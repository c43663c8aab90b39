"""A library's plates by name. A large index is read once, and its plates kept as columns in the cache."""

import gc
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from itertools import repeat
from pathlib import Path

from signstage.files import cache_folder, digest, write_atomically
from signstage.plates.index import INDEX_FILE, read_index
from signstage.plates.library import PlateRef

SMALL_INDEX_BYTES = 1_000_000


@contextmanager
def _uncollected() -> Iterator[None]:
    """Looking for cycles among so many new objects would take twice as long as making them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_uncollected()
def listed_plates(library: Path) -> list[PlateRef]:
    status = (library / INDEX_FILE).stat()
    if status.st_size < SMALL_INDEX_BYTES:
        return _from_index(library)
    # The stamp is taken first, so a line that is added meanwhile makes the copy stale.
    stamp = [version("signstage"), status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    copy = cache_folder("listings") / f"{digest(repr(library))}.json"
    with suppress(OSError, ValueError):
        kept_stamp, names, images, digests, night, wet, labels, *rest = json.loads(copy.read_bytes())
        if kept_stamp == stamp:
            files = names, repeat(library), images, zip(*digests, strict=True)
            return list(map(PlateRef._make, zip(*files, night, wet, map(tuple, labels), *rest, strict=False)))
    plates = _from_index(library)
    if plates:
        names, _, images, digests, *rest = zip(*plates, strict=True)
        write_atomically(copy, json.dumps([stamp, names, images, list(zip(*digests, strict=True)), *rest]))
    return plates


def _from_index(library: Path) -> list[PlateRef]:
    plates = read_index(library).plates
    return [plates[name] for name in sorted(plates)]
