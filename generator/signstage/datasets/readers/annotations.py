"""What a label file says, before its pictures are found."""

import cmath
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from signstage.datasets.model import Box, bounds, check_box_count
from signstage.errors import InputError
from signstage.pictures import BoxXyxy


class NoBoxesError(InputError):
    """The file is not a label file at all, so it can be passed over in a folder."""


@dataclass
class Entry:
    """One picture. `annotated` is false where the file lists it but shows no work on it."""

    file_name: str
    size_px: tuple[int, int] | None = None
    boxes: dict[Box, str] = field(default_factory=dict)  # each with the place where it was written
    annotated: bool = False
    has_crowd: bool = False
    drive: str = ""
    split: str = ""  # if the label file says
    video_frame: int | None = None

    def add(self, box: Box, place: str) -> None:
        if not box.name:
            raise InputError(f"{place}: a box has no class; name it")
        self.boxes.setdefault(box, place)
        self.annotated = True
        check_box_count(len(self.boxes), place)


@dataclass
class Annotations:
    format: str
    path: Path
    names: list[str]
    entries: list[Entry]


def number(value: Any, what: str, place: str) -> float:
    """A finite number, with a decimal point or comma."""
    try:
        result = float(str(value).replace(",", ".").replace("_", "?"))  # to Python, the name 2_1 is 21
    except ValueError:
        result = math.nan
    if not math.isfinite(result):
        found = "is missing" if value in (None, "") else f"should be a number, not '{str(value)[:40]}'"
        raise InputError(f"{place}: {what} {found}; correct it")
    return result


def turned_box(name: str, box_xyxy: BoxXyxy, turn_deg: float) -> Box:
    """CVAT writes a turned box, in every format, as it was before its clockwise turn about its middle."""
    if not turn_deg:
        return Box(name, box_xyxy)
    x0, y0, x1, y1 = box_xyxy
    middle, turn = complex(x0 + x1, y0 + y1) / 2, cmath.rect(1, math.radians(turn_deg))
    corners = (middle + (complex(*xy) - middle) * turn for xy in ((x0, y0), (x1, y0), (x1, y1), (x0, y1)))
    outline = tuple((corner.real, corner.imag) for corner in corners)
    return Box(name, bounds(outline), outline)


def declared_size(width: Any, height: Any, place: str) -> tuple[int, int] | None:
    """Tools write nothing, or 0, for a size that they did not read."""
    size = round(number(width or 0, "width", place)), round(number(height or 0, "height", place))
    return size if min(size) > 0 else None
