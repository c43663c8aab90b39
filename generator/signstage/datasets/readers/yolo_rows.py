"""One picture's YOLO label file."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from signstage.datasets.model import Box, Outline, bounds, check_box_count, clipped_box
from signstage.errors import InputError
from signstage.reading import read_text

MAX_BYTES = 20_000_000
_EDGE_TOLERANCE = 0.05  # labelling tools let a box hang a little over the edge


def read_labels(
    path: Path, names: Sequence[str], size_px: tuple[int, int], keypoint_values: int = 0
) -> tuple[Box, ...]:
    """Rows of `class x y width height` or `class x1 y1 x2 y2 x3 y3 ...`, as shares of the picture.

    In a pose set each box is followed by `keypoint_values` more, which would pass for a polygon.
    """
    width, height = size_px
    boxes: list[Box] = []
    for number, line in enumerate(read_text(path, MAX_BYTES).splitlines(), 1):
        if not (line := line.partition("#")[0].strip()):
            continue
        place = f"{path}:{number}"
        check_box_count(len(boxes) + 1, place)
        index, *values = _numbers(line, place)
        if len(values) == 4 + keypoint_values:
            values = values[:4]
        if not (index.is_integer() and 0 <= index < len(names)):
            raise InputError(
                f"{place}: class {index:g} is not among the set's {len(names)} names; add its name"
            )
        if len(values) != 4 and (len(values) < 6 or len(values) % 2):
            raise InputError(
                f"{place}: {len(values) + 1} values; write 'class x y width height', or a polygon"
            )
        if not all(-_EDGE_TOLERANCE <= value <= 1 + _EDGE_TOLERANCE for value in values):
            raise InputError(
                f"{place}: coordinates must lie between 0 and 1; divide pixels by the picture's size"
            )
        outline: Outline = ()
        if len(values) == 4:
            x, y, w, h = values
            box_xyxy = (x - w / 2) * width, (y - h / 2) * height, (x + w / 2) * width, (y + h / 2) * height
        else:
            outline = tuple((x * width, y * height) for x, y in zip(values[::2], values[1::2], strict=True))
            box_xyxy = bounds(outline)
        boxes.append(clipped_box(names[int(index)], box_xyxy, size_px, place, outline))
    return tuple(dict.fromkeys(boxes))


def _numbers(line: str, place: str) -> list[float]:
    fields = line.replace(";", " ").split()
    # Commas inside five or more fields are decimal commas; otherwise they separate the fields.
    fields = (
        [f.strip(",").replace(",", ".") for f in fields] if len(fields) >= 5 else re.split(r"[\s,;]+", line)
    )
    if "_" not in line:  # to Python, the class name 1_2 is twelve
        with suppress(ValueError):
            return [float(field) for field in fields if field] or [float(line)]
    raise InputError(f"{place}: expected numbers, as in '3 0.5 0.4 0.02 0.03', not '{line[:60]}'")
