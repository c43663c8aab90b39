"""`labelmap.txt`: a name and a colour on each line, as CVAT writes it or as a spreadsheet saves it."""

import re
from pathlib import Path

from signstage.datasets.readers.tables import cells_of, headings_of
from signstage.errors import InputError
from signstage.reading import MAX_SETTINGS_BYTES, read_text

MAX_CLASSES = 255
_LEVEL = r" *(\d[\d.]*(?:[eE]\+?\d+)?) *"
_CVAT_LINE = re.compile(rf"(.+?):{_LEVEL}[,;\t]{_LEVEL}[,;\t]{_LEVEL}(?::.*|[,;\t]*)")
_HEADINGS = {"name", "label", "class", "classname"}, {"r", "red"}, {"g", "green"}, {"b", "blue"}

Colour = tuple[int, int, int]


def read_labelmap(path: Path) -> dict[Colour, str]:
    """In the file's order, which grey masks count."""
    names: dict[Colour, str] = {}
    columns: list[int] = []
    title: InputError | None = None  # a title is set apart from the rows; else it is a row that went wrong
    for number, line in enumerate(read_text(path, MAX_SETTINGS_BYTES).splitlines(), 1):
        line = line.strip()[:1000]
        cells = max((cells_of(line, delimiter) for delimiter in ",;\t"), key=len)
        heading = [] if names else _columns(cells)
        if heading or not line.strip(',;\t"') or re.match(r'"?(# |sep=)', line):
            columns, title = heading or columns, None
            continue
        fault = InputError(
            f"{path}:{number}: write a name and its colour, as in road:128,64,128, not '{line[:60]}'"
        )
        entry = _entry(line, cells, columns)
        if entry is None and not names:
            title = title or fault
        elif entry is None or title:
            raise title or fault
        elif entry[0] in names or len(names) == MAX_CLASSES:
            raise InputError(
                f"{path}:{number}: each class needs its own colour, and there may be {MAX_CLASSES} at most"
            )
        else:
            names[entry[0]] = entry[1]
    if not names:
        raise title or InputError(f"{path}: names no class; write a line such as road:128,64,128 for each")
    return names


def _columns(cells: list[str]) -> list[int]:
    """Where the name, red, green and blue stand, if this is a header."""
    headings = headings_of(cells)
    found = [at for words in _HEADINGS for at in [i for i, word in enumerate(headings) if word in words][:1]]
    return found if len(found) == len(_HEADINGS) else []


def _entry(line: str, cells: list[str], columns: list[int]) -> tuple[Colour, str] | None:
    if found := _CVAT_LINE.fullmatch(line.replace('"', "") if line.startswith('"') else line):
        cells = [*found.groups()]
    elif columns:
        cells = [cells[column] for column in columns if column < len(cells)]
    try:
        red, green, blue = levels = [float(cell.replace(",", ".")) for cell in cells[1:]]
    except ValueError:
        return None
    if not (cells[0].strip() and all(level.is_integer() and 0 <= level <= 255 for level in levels)):
        return None
    return (int(red), int(green), int(blue)), cells[0].strip()
