"""What a label file says, before its pictures are found."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from signstage.datasets.model import Box
from signstage.errors import InputError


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
    video_frame: int | None = None

    def add(self, box: Box, place: str) -> None:
        if not box.name:
            raise InputError(f"{place}: a box has no class; name it")
        self.boxes.setdefault(box, place)
        self.annotated = True


@dataclass
class Annotations:
    format: str
    path: Path
    names: list[str]
    entries: list[Entry]


def number(value: Any, what: str, place: str) -> float:
    """A finite number, with a decimal point or comma."""
    try:
        result = float(str(value).replace(",", "."))
    except ValueError:
        result = math.nan
    if not math.isfinite(result):
        found = "is missing" if value in (None, "") else f"should be a number, not '{str(value)[:40]}'"
        raise InputError(f"{place}: {what} {found}; correct it")
    return result


def declared_size(width: Any, height: Any, place: str) -> tuple[int, int] | None:
    """Tools write nothing, or 0, for a size that they did not read."""
    size = round(number(width or 0, "width", place)), round(number(height or 0, "height", place))
    return size if min(size) > 0 else None
