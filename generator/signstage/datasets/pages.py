"""A report's parts, shown in the terminal or as one self-contained HTML page."""

import base64
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any

import cv2
from rich import box as borders
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from signstage.errors import InputError
from signstage.files import write_atomically
from signstage.pictures import Array, BoxXyxy, draw_boxes, encode

THUMBNAIL_PX = 200


@dataclass
class Part:
    """A heading over any of: sentences, a table, a plot, and captioned pictures."""

    title: str
    notes: Sequence[str] = ()
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    plot_png: bytes = b""
    pictures: list[tuple[str, Array]] = field(default_factory=list)


def print_parts(parts: Iterable[Part]) -> None:
    """The sentences and tables. Off a terminal nothing is wrapped, so that logs can be searched."""
    console = Console(highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 10_000
    for part in parts:
        if not (part.notes or part.rows):
            continue
        console.print(_inert(part.title), style="bold")
        for note in part.notes:
            console.print(_inert(note))
        if part.rows:
            table = RichTable(box=borders.SIMPLE_HEAD, show_edge=False)
            for index, heading in enumerate(part.header):
                table.add_column(_inert(heading), justify="right" if index else "left", overflow="fold")
            for row in part.rows:
                table.add_row(*map(_inert, row))
            console.print(table)
        console.print()


def write_page(path: Path, title: str, parts: Iterable[Part]) -> None:
    import jinja2

    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    templates.filters["base64"] = lambda content: base64.b64encode(content).decode()
    templates.filters["jpeg"] = lambda rgb: encode(rgb, ".jpg", 85)
    write_report(path, templates.get_template("page.html.j2").render(title=title, parts=parts))


def check_report_path(path: Path) -> None:
    """A report replaces only an earlier report, which names signstage in its first lines."""
    if path.exists():
        with path.open("rb") as file:
            head = file.read(300)
        if head and b'"signstage-report"' not in head:
            raise InputError(f"{path}: holds something that is not a signstage report; choose another name")


def write_report(path: Path, text: str) -> None:
    check_report_path(path)
    write_atomically(path, text.encode(errors="replace"))


@contextmanager
def plot(part: Part, columns: int = 1, height_in: float = 3.2) -> Iterator[Sequence[Any]]:
    """Axes side by side; what is drawn on them becomes the part's plot."""
    import warnings

    import matplotlib
    from matplotlib.figure import Figure

    style = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False, "font.size": 9}
    with matplotlib.rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.simplefilter("ignore", UserWarning)  # a name in a script that the font lacks
        figure = Figure((10, height_in), dpi=130, layout="constrained")
        yield figure.subplots(1, columns, squeeze=False)[0]
        buffer = BytesIO()
        figure.savefig(buffer, format="png")
    part.plot_png = buffer.getvalue()


def close_up(rgb: Array, box_xyxy: BoxXyxy, colour: str) -> Array:
    """A square round a box, enlarged, with the box drawn."""
    x0, y0, x1, y1 = box_xyxy
    scale = THUMBNAIL_PX / max(2.5 * (x1 - x0), 2.5 * (y1 - y0), 48)
    dx, dy = THUMBNAIL_PX / 2 - scale * (x0 + x1) / 2, THUMBNAIL_PX / 2 - scale * (y0 + y1) / 2
    matrix = cv2.getRotationMatrix2D((0, 0), 0, scale)
    matrix[:, 2] = dx + (scale - 1) / 2, dy + (scale - 1) / 2
    crop = cv2.warpAffine(rgb, matrix, (THUMBNAIL_PX, THUMBNAIL_PX), flags=cv2.INTER_CUBIC)
    return draw_boxes(
        crop, [("", (x0 * scale + dx, y0 * scale + dy, x1 * scale + dx, y1 * scale + dy))], colour
    )


def _inert(text: str) -> Text:
    """A name from a user's file can neither style nor steer the terminal."""
    shown = "".join(character if character.isprintable() else "?" for character in text)
    encoding = sys.stdout.encoding or "utf-8"
    return Text(shown.encode(encoding, "replace").decode(encoding))
