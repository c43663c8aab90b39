"""A labelled set in memory, whatever format it came from."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from signstage.errors import InputError
from signstage.pictures import BoxXyxy

MAX_BOXES = 5_000  # in one picture

Outline = tuple[tuple[float, float], ...]


@dataclass(frozen=True, slots=True)
class Box:
    """One labelled object, in pixels of the upright picture."""

    name: str
    box_xyxy: BoxXyxy
    outline: Outline = ()

    @property
    def width_px(self) -> float:
        return self.box_xyxy[2] - self.box_xyxy[0]

    @property
    def height_px(self) -> float:
        return self.box_xyxy[3] - self.box_xyxy[1]

    @property
    def box_xywh(self) -> list[float]:
        return [*self.box_xyxy[:2], self.width_px, self.height_px]


@dataclass(frozen=True, slots=True)
class Frame:
    """A picture that somebody annotated. With no boxes it is background."""

    image: Path
    size_px: tuple[int, int]  # width, height
    boxes: tuple[Box, ...] = ()
    split: str = "train"  # train, val or test
    drive: str = ""
    condition: str = ""
    rendered: bool = False
    plate_hash: str = ""  # of the filmed frame under a render


@dataclass(frozen=True)
class LabelledSet:
    root: Path
    names: tuple[str, ...]
    frames: tuple[Frame, ...]
    unlabelled: tuple[Path, ...] = ()  # pictures that nobody annotated: neither objects nor background
    manifest: dict[str, Any] = field(default_factory=dict)

    def split(self, name: str) -> list[Frame]:
        return [frame for frame in self.frames if frame.split == name]


def count_boxes(frames: Iterable[Frame]) -> Counter[str]:
    return Counter(box.name for frame in frames for box in frame.boxes)


def clipped_box(
    name: str, box_xyxy: BoxXyxy, size_px: tuple[int, int], place: str, outline: Outline = ()
) -> Box:
    """A box cut to its picture. `place` is where it was written, for the error."""
    x0, y0, x1, y1 = box_xyxy
    if not math.isfinite(x0 + y0 + x1 + y1):
        raise InputError(f"{place}: a box's coordinates must be finite numbers; correct or remove it")
    width, height = size_px
    x0, y0, x1, y1 = max(x0, 0.0), max(y0, 0.0), min(x1, width), min(y1, height)
    if x1 <= x0 or y1 <= y0:
        raise InputError(
            f"{place}: the '{name}' box has no area inside its {width}x{height} picture; correct or remove it"
        )
    return Box(name, (x0, y0, x1, y1), outline)


def check_box_count(count: int, place: object) -> None:
    if count > MAX_BOXES:
        raise InputError(f"{place}: over {MAX_BOXES:,} boxes in one picture; is this the right file?")


def bounds(outline: Outline) -> BoxXyxy:
    xs, ys = zip(*outline, strict=True)
    return min(xs), min(ys), max(xs), max(ys)
