"""Boxes as rows: GTSDB's gt.txt, which has no header, and RTSD's CSV files, which have."""

import csv
import re
from itertools import product
from pathlib import Path

from signstage.datasets.model import Box
from signstage.datasets.readers.annotations import Annotations, Entry, NoBoxesError, number
from signstage.errors import InputError
from signstage.pictures import PICTURE_SUFFIXES
from signstage.reading import read_text

# GTSDB's class numbers, as StVO sign numbers.
GTSDB_CLASSES = (  # noqa: SIM905
    "274-20 274-30 274-50 274-60 274-70 274-80 278-80 274-100 274-120 276 277 301 306 205 206 250 253 "
    "267 101 103-10 103-20 105-10 112 114 121-10 123 131 133-10 136-10 138-10 101-51 142-10 282 209 "
    "209-10 209-30 214 214-10 222 222-10 215 280 281 "
).split()
_RTSD_COLUMNS = {
    name.replace("_", ""): name for name in ("filename", "x_from", "y_from", "width", "height", "sign_class")
}
_LINES_SEARCHED = 30  # for the first row, under any title

Row = tuple[str, list[str]]


def read_table(path: Path) -> Annotations:
    lines = read_text(path).splitlines()
    for start, delimiter in product(range(min(len(lines), _LINES_SEARCHED)), ";,\t| "):
        cells = cells_of(lines[start][:2000], delimiter)
        if set(_RTSD_COLUMNS) <= set(headings_of(cells)):
            return _rtsd(path, cells, _rows(lines, start + 1, delimiter, path))
        if len(lacking := set(_RTSD_COLUMNS) - set(headings_of(cells))) == 1 and "xfrom" in headings_of(
            cells
        ):
            raise InputError(
                f"{path}:{start + 1}: RTSD's column '{_RTSD_COLUMNS[lacking.pop()]}' is missing; add it"
            )
        no_class = len(cells) == 5 and delimiter == ";" and lines[start].endswith(";")
        if (len(cells) == 6 or no_class) and _names_picture(cells[0]):
            if delimiter != " " and any(len(cells_of(line, delimiter)) == 6 for line in lines[:start]):
                break  # the header of some other table, whose columns may mean other things
            return _gtsdb(path, _rows(lines, start, delimiter, path))
    raise NoBoxesError(
        f"{path}: holds no boxes; expected GTSDB rows (00001.ppm;left;top;right;bottom;class) "
        "or RTSD's columns filename, x_from, y_from, width, height and sign_class"
    )


def _gtsdb(path: Path, rows: list[Row]) -> Annotations:
    entries: dict[str, Entry] = {}
    for place, cells in rows:
        if len(cells) != 6:
            raise InputError(f"{place}: {_counted(cells)}; write name;left;top;right;bottom;class")
        what = ("left", "top", "right", "bottom", "class")
        left, top, right, bottom, index = (
            _pixels(*pair, place) for pair in zip(cells[1:], what, strict=True)
        )
        if not (index.is_integer() and 0 <= index < len(GTSDB_CLASSES)):
            raise InputError(f"{place}: GTSDB's classes are 0 to {len(GTSDB_CLASSES) - 1}, not {index:g}")
        # Right and bottom name the last pixel inside.
        box = Box(GTSDB_CLASSES[int(index)], (left, top, right + 1, bottom + 1))
        entries.setdefault(cells[0], Entry(cells[0])).add(box, place)
    return Annotations("GTSDB", path, list(GTSDB_CLASSES), list(entries.values()))


def _rtsd(path: Path, header: list[str], rows: list[Row]) -> Annotations:
    headings = headings_of(header)
    columns = [headings.index(heading) for heading in _RTSD_COLUMNS]
    entries: dict[str, Entry] = {}
    for place, cells in rows:
        if cells == header:  # files joined end to end
            continue
        if not max(columns) < len(cells) <= len(header):
            raise InputError(
                f"{place}: {_counted(cells)} under {len(header)} headings; correct or remove the row"
            )
        file_name, name = cells[columns[0]], cells[columns[5]]
        if not file_name:
            raise InputError(f"{place}: the row names no picture; correct or remove it")
        x, y, width, height = (_pixels(cells[column], header[column], place) for column in columns[1:5])
        entries.setdefault(file_name, Entry(file_name)).add(Box(name, (x, y, x + width, y + height)), place)
    names = sorted({box.name for entry in entries.values() for box in entry.boxes})
    return Annotations("RTSD", path, names, list(entries.values()))


def _counted(cells: list[str]) -> str:
    return f"{len(cells)} values ({';'.join(cells)[:60]})"


def _pixels(cell: str, what: str, place: str) -> float:
    if re.fullmatch(r"[1-9][.,]\d{3}", cell):
        raise InputError(f"{place}: {what} '{cell}' may have a thousands separator; write it without one")
    return number(cell, what, place)


def _rows(lines: list[str], start: int, delimiter: str, path: Path) -> list[Row]:
    numbered = ((f"{path}:{n}", cells_of(line, delimiter)) for n, line in enumerate(lines[start:], start + 1))
    return [(place, cells) for place, cells in numbered if cells and not cells[0].startswith("#")]


def cells_of(line: str, delimiter: str) -> list[str]:
    try:
        cells = [
            cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        ]
    except csv.Error:
        return [line]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def headings_of(cells: list[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]


def _names_picture(cell: str) -> bool:
    return cell.lower().endswith(tuple(PICTURE_SUFFIXES))
