"""One pass over a set's pixels, for fingerprints, the search for duplicates, and brightness."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from signstage.datasets.model import Frame
from signstage.files import digest
from signstage.likeness import perceptual_hash
from signstage.pictures import decode
from signstage.progress import track
from signstage.reading import read_bytes

_AT_ONCE = 256
_QUIET_BELOW = 500  # frames: these are done before a progress line would help

Item = TypeVar("Item")
Result = TypeVar("Result")


class Look(NamedTuple):
    digest: str
    likeness: str


def in_threads(work: Callable[[Item], Result], items: Sequence[Item], unit: str) -> Iterator[Result]:
    """`work` on each item, in order, with progress and a bounded queue. Decoders release the GIL."""

    def results() -> Iterator[Result]:
        with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
            for start in range(0, len(items), _AT_ONCE):
                yield from pool.map(work, items[start : start + _AT_ONCE])

    return results() if len(items) < _QUIET_BELOW else track(results(), len(items), unit)


def spread_out(items: Sequence[Item], count: int) -> list[Item]:
    """At most `count` items, evenly spaced."""
    return [items[i] for i in np.linspace(0, len(items) - 1, min(count, len(items))).round().astype(int)]


def horizon_share(frames: Iterable[Frame]) -> float:
    """A guess at the horizon's place down the frame: signs hang above it, and far ones only just."""
    bottoms = [box.box_xyxy[3] / frame.size_px[1] for frame in frames for box in frame.boxes]
    return float(np.clip(np.percentile(bottoms, 85), 0.3, 0.75)) if bottoms else 0.5


def look_at(frames: Sequence[Frame]) -> list[Look]:
    return list(in_threads(_look, frames, "frames checked"))


def fingerprint(frames: Iterable[Frame], looks: Iterable[Look]) -> str:
    """Of the pictures and their boxes; the same wherever the set is moved."""
    rows = [
        [
            look.digest,
            sorted([box.name, *(round(edge, 1) + 0.0 for edge in box.box_xyxy)] for box in frame.boxes),
        ]
        for frame, look in zip(frames, looks, strict=True)
    ]
    return digest(json.dumps(rows))


def _look(frame: Frame) -> Look:
    content = read_bytes(frame.image)
    # A JPEG decodes faster at a quarter of its size, and the hash needs only 64 px.
    mode = cv2.IMREAD_REDUCED_GRAYSCALE_4 if min(frame.size_px) >= 512 else cv2.IMREAD_GRAYSCALE
    return Look(digest(content), perceptual_hash(decode(frame.image, content, mode)))
