"""What loose pictures show: the class that each belongs to, its real size, repeats, and sheets of signs."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path

from PIL import Image

from signstage.errors import InputError
from signstage.files import digest
from signstage.packs import svg
from signstage.packs.artwork import SIDE_PX, Artwork, artwork_of_file, read_limited, read_rgba
from signstage.packs.cutout import cut_out, only
from signstage.packs.folder import natural_order
from signstage.packs.outline import shape_of
from signstage.packs.schema import Shape
from signstage.packs.templates import is_template

SURVEY_PX = 256
ALIKE_AREA_RATIO = 1.6  # signs on one sheet that differ more in area are not variants of one another
REAL_WIDTHS_M = (0.25, 8.0)
METRES = {"mm": 0.001, "cm": 0.01, "in": 0.0254}
PAPER_WIDTHS_M = (0.279, 0.297, 0.42)  # an editor's default page says nothing of the sign on it

# "-2" and "_2" are not here: 274-30 and 5_19_2 are classes of their own.
_VARIANT = re.compile(
    r"(?<=.)(?: ?\(\d+\)|--g\d+|@\dx|[-_ ]+(?:v\d+|(?:alt|old|older|variant|copy|board) ?\d*))+$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Find:
    """One sign, as the file that it will be in the pack."""

    name: str
    file_name: str
    content: bytes
    shape: Shape
    aspect: float
    width_m: float | None = None  # if the file gives one


@dataclass
class Notes:
    """Things for a person to look over, by topic."""

    by_topic: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def add(self, topic: str, note: str) -> None:
        self.by_topic[topic].append(note)


@dataclass(frozen=True)
class _Picture:
    name: str
    artwork: Artwork
    sign_count: int
    whole: Find


def class_name(path: Path) -> str:
    return _VARIANT.sub("", path.stem).strip()


def survey(named_paths: Iterable[tuple[str, Path]], fonts: tuple[Path, ...], notes: Notes) -> list[Find]:
    alike: dict[str, list[_Picture]] = defaultdict(list)
    for name, path in named_paths:
        try:
            look, picture = _examine(name, path, fonts, notes)
            alike[look].append(picture)
        except InputError as error:
            notes.add("Refused", str(error))
    finds: list[Find] = []
    for pictures in alike.values():
        pictures.sort(key=lambda picture: natural_order(picture.name))
        first, *repeats = pictures
        if first.sign_count > 1:
            finds += _from_sheet(pictures, notes)
            continue
        finds.append(first.whole)
        for repeat in repeats:
            notes.add(
                "Duplicates, left out", f"{repeat.whole.file_name} is the same as {first.whole.file_name}"
            )
    return finds


def _examine(name: str, path: Path, fonts: tuple[Path, ...], notes: Notes) -> tuple[str, _Picture]:
    content = read_limited(path)
    artwork = artwork_of_file(path, content, fonts)
    if is_template(content, path):
        raise InputError(
            f"{path}: is a text template; put it in the pack's signs folder, and list its 'texts'"
        )
    rgba, page_px = read_rgba(artwork, SURVEY_PX)
    cutout = cut_out(rgba)
    if not cutout.plates_px:
        raise InputError(f"{path}: only hairlines are drawn; give the sign a fill")
    plate = cutout.plates_px[0]
    left, top, right, bottom = plate.bounds
    if len(cutout.plates_px) == 1 and cutout.had_caption:
        notes.add("Lettering or specks beside the sign, not drawn", path.name)
    if any(plate.interiors for plate in cutout.plates_px):
        notes.add("See-through holes; if they should be white, fill them", path.name)
    width_m = _page_width_m(content, path) * (right - left) / page_px
    is_real = REAL_WIDTHS_M[0] <= width_m <= REAL_WIDTHS_M[1]
    find = Find(
        name,
        path.name,
        content,
        shape_of(plate),
        (bottom - top) / (right - left),
        width_m if is_real else None,
    )
    return digest(rgba.tobytes()), _Picture(name, artwork, len(cutout.plates_px), find)


def _page_width_m(content: bytes, path: Path) -> float:
    """0 unless the file is in real units."""
    width = svg.parse(content, path).get("width", "") if path.suffix.lower() == ".svg" else ""
    length = re.fullmatch(r"\s*(\d+\.?\d*)\s*(mm|cm|in)\s*", width)
    width_m = float(length[1]) * METRES[length[2]] if length else 0.0
    return 0.0 if round(width_m, 3) in PAPER_WIDTHS_M else width_m


def _from_sheet(copies: list[_Picture], notes: Notes) -> Iterator[Find]:
    """Collections repeat a sheet of n signs under each of their n names, or put variants on one sheet."""
    names, first = list(dict.fromkeys(copy.name for copy in copies)), copies[0]
    files = ", ".join(copy.whole.file_name for copy in copies)
    cutout = cut_out(read_rgba(first.artwork, round(SIDE_PX * min(first.sign_count, 16) ** 0.5))[0])
    plates = cutout.plates_px
    areas = [plate.convex_hull.area for plate in plates]
    are_alike = len({shape_of(plate) for plate in plates}) == 1 and max(areas) < ALIKE_AREA_RATIO * min(areas)
    if len(names) == len(plates):
        notes.add("Several signs in a file, one taken for each name in reading order", files)
    elif len(names) == 1 and are_alike:
        notes.add("Several signs in a file, taken as variants of its class", f"{files} ({len(plates)})")
        names *= len(plates)
    else:
        notes.add("Several signs in a file, left out; save each alone", f"{files} ({len(plates)})")
        return
    for number, (name, plate) in enumerate(zip(names, plates, strict=True), 1):
        left, top, right, bottom = plate.bounds
        image, png = Image.fromarray(only(cutout.rgb, plate)), BytesIO()
        image.crop(image.getbbox()).save(png, "PNG")
        file_name = f"{first.artwork.path.stem}-part{number}.png"
        yield Find(name, file_name, png.getvalue(), shape_of(plate), (bottom - top) / (right - left))
