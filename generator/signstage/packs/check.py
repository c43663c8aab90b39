"""A whole pack, examined: faults that stop a render, and doubts that a person should look at."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import shapely

from signstage.errors import InputError
from signstage.packs import folder
from signstage.packs.artwork import ARTWORK_SUFFIXES
from signstage.packs.face import Face
from signstage.packs.fonts import FONT_SUFFIXES
from signstage.packs.load import inspect_pack
from signstage.packs.models import MODEL_SUFFIXES
from signstage.packs.pack import Pack, SignClass
from signstage.packs.schema import BUILT_IN_MOUNTS
from signstage.pictures import picture_size
from signstage.progress import track

SMALLEST_BITMAP_PX = 128
TALLEST_M = 6.0
_SUFFIXES = {
    folder.SIGNS: ARTWORK_SUFFIXES,
    folder.DISTRACTORS: ARTWORK_SUFFIXES,
    folder.MOUNTS: (*MODEL_SUFFIXES, ".blend1", ".bin", *ARTWORK_SUFFIXES),
    folder.PROPS: (*MODEL_SUFFIXES, ".blend1", ".bin", *ARTWORK_SUFFIXES),
    folder.FONTS: (*FONT_SUFFIXES, ".txt", ".md", ""),
}


@dataclass(frozen=True)
class Checked:
    folder: Path
    pack: Pack
    faults: list[str]
    doubts: list[str]


def check_pack(name_or_folder: str, blender: Path | None = None) -> Checked:
    """Draws every picture, so the first render after it finds them all in the cache."""
    pack_folder = folder.find_pack(name_or_folder)
    pack, faults = inspect_pack(pack_folder, blender)
    signs = [*pack.classes.values(), *pack.distractors, *pack.supplementary]
    faces = [(sign, face) for sign in signs for face in sign.variants]
    doubts = [*_strays(pack_folder), *_twins(pack)]
    for sign, face in track(faces, len(faces), "pictures"):
        try:
            doubts += _doubts(sign.worded(face))
        except InputError as error:
            faults.append(str(error))
    if not pack.licence:
        doubts.append(
            f"{pack_folder / folder.PACK_FILE}: no licence; add 'licence:' and 'credit:' for the artwork"
        )
    return Checked(pack_folder, pack, faults, doubts)


def description(name_or_folder: str, blender: Path | None = None) -> dict[str, Any]:
    """The pack with every default filled in, as plain data for other programs."""
    pack_folder = folder.find_pack(name_or_folder)
    pack, faults = inspect_pack(pack_folder, blender)
    about = {"format": 1, "folder": str(pack_folder), "name": pack.name, "licence": pack.licence}
    classes = [*map(_class_description, pack.classes.values())]
    return about | {
        "credit": pack.credit,
        "mounts": [*BUILT_IN_MOUNTS, *pack.mounts],
        "classes": classes,
        "faults": faults,
    }


def _class_description(sign: SignClass) -> dict[str, Any]:
    face = sign.worded(min(sign.variants, key=lambda variant: variant.artwork.on_board))
    fitting = {"lower_edge_m": sign.lower_edge_m, "mounts": sign.mounts, "sheeting": sign.sheeting}
    pictures = [str(variant.artwork.path) for variant in sign.variants]
    about = {"name": sign.name, "shape": face.shape, "widths_m": face.widths_m, "pictures": pictures}
    return about | fitting | {"aliases": sign.aliases, "mirror": sign.mirror}


def _doubts(face: Face) -> Iterator[str]:
    path, pieces = face.artwork.path, shapely.get_parts(face.outline)
    if len(pieces) > 1:
        yield f"{path}: {len(pieces)} plates get one label; if they are several signs, save each alone"
    if any(piece.interiors for piece in pieces):
        yield f"{path}: has see-through holes; if they should be white, fill them"
    if path.suffix.lower() != ".svg" and max(picture_size(path)) < SMALLEST_BITMAP_PX:
        yield f"{path}: under {SMALLEST_BITMAP_PX} px, so near signs will be soft; export it larger"
    if (height_m := max(face.widths_m) * face.aspect) > TALLEST_M:
        yield f"{path}: would be {height_m:.1f} m tall; give it smaller widths_m"


def _twins(pack: Pack) -> Iterator[str]:
    owners: dict[str, str] = {}
    for sign in pack.classes.values():
        for face in sign.variants:
            if (owner := owners.setdefault(face.key, sign.name)) != sign.name:
                yield f"{face.artwork.path}: the same picture as class '{owner}'; keep one, with an alias"


def _strays(pack_folder: Path) -> Iterator[str]:
    for entry in folder.entries(pack_folder):
        if entry.suffix.lower() in ARTWORK_SUFFIXES:
            yield f"{entry}: not used; move it into {folder.SIGNS}/ to make it a class"
        elif entry.is_dir() and entry.name not in _SUFFIXES:
            yield f"{entry}: not used; a pack's folders are {', '.join(_SUFFIXES)}"
    for kind, suffixes in _SUFFIXES.items():
        for path in sorted((pack_folder / kind).rglob("[!.]*")):
            if path.is_file() and path.suffix.lower() not in suffixes and path in folder.entries(path.parent):
                yield f"{path}: not used; save it as {' or '.join(suffixes[:2])}"
            elif kind == folder.SIGNS and path.is_dir() and path.parent.parent == pack_folder / kind:
                yield f"{path}: not used; put a class's variants straight in its folder"
