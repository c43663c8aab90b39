"""Where things are in a pack's folder, and in the packs that it extends."""

import os
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from signstage.documents import Document, read_document
from signstage.errors import InputError, suggestion
from signstage.files import ASSETS
from signstage.packs.artwork import ARTWORK_SUFFIXES
from signstage.packs.fonts import FONT_SUFFIXES
from signstage.packs.schema import PackFile

PACK_FILE = "pack.yaml"
SIGNS, DISTRACTORS, SUPPLEMENTARY = "signs", "distractors", "distractors/supplementary"
MOUNTS, PROPS, FONTS = "mounts", "props", "fonts"
BUILT_IN = ASSETS / "packs"
BOARD_SUFFIX = "-board"
MAX_EXTENDS = 16


@dataclass(frozen=True)
class Layer:
    """One pack's own folder and file."""

    folder: Path
    document: Document
    file: PackFile


def natural_order(name: str) -> list[str | int]:
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", name))]


def as_typed(file_name: str) -> str:
    """macOS stores an accent apart from its letter; a keyboard does not."""
    return unicodedata.normalize("NFC", file_name)


def entries(folder: Path) -> list[Path]:
    """In natural order, less hidden files and what file browsers leave behind."""
    litter = ("thumbs.db", "desktop.ini", "__macosx")
    found = [path for path in folder.glob("*") if path.name[0] != "." and path.name.lower() not in litter]
    return sorted(found, key=lambda path: (natural_order(path.stem), path.name))


def files_in(folder: Path, suffixes: Iterable[str]) -> list[Path]:
    return [path for path in entries(folder) if path.suffix.lower() in suffixes and not path.is_dir()]


def find_pack(name_or_folder: str | Path, beside: Path = Path()) -> Path:
    """A bare name is a built-in pack before it is a folder; `./de` is the folder."""
    built_in = {path.name: path for path in entries(BUILT_IN) if path.is_dir()}
    folder = beside / os.path.expanduser(name_or_folder)  # noqa: PTH111 (this one leaves an unknown ~name)
    if str(name_or_folder).lower() in built_in and (isinstance(name_or_folder, str) or not folder.exists()):
        return built_in[str(name_or_folder).lower()]
    folder = folder.parent if folder.name == PACK_FILE else folder
    if not folder.is_dir():
        raise InputError(
            f"no pack '{name_or_folder}'; give its folder, or {suggestion(folder.name, built_in)}"
        )
    if not (folder / PACK_FILE).exists() and not (folder / SIGNS).is_dir():
        raise InputError(f"{folder}: not a pack; make one with: signstage pack import {folder} --to PACK")
    return folder.resolve()


def read_layers(folder: Path) -> list[Layer]:
    """The packs that this one extends, the most basic first, and then itself."""
    layers: list[Layer] = []
    while True:
        path = folder / PACK_FILE
        if not path.exists() and (misnamed := next(folder.glob("[Pp]ack.y*ml*"), None)):
            raise InputError(f"{misnamed}: rename it to {PACK_FILE}")
        document = read_document(path) if path.exists() else Document(path)
        layers.insert(0, Layer(folder, document, document.as_model(PackFile)))
        if (base := layers[0].file.extends) is None:
            return layers
        try:
            folder = find_pack(base, beside=folder)
        except InputError as error:
            raise document.error(("extends",), str(error)) from None
        if folder in [layer.folder for layer in layers] or len(layers) > MAX_EXTENDS:
            raise document.error(
                ("extends",), f"the packs extend in a circle, or over {MAX_EXTENDS} deep; cut it"
            )


def own_fonts(layers: list[Layer]) -> tuple[Path, ...]:
    return tuple(font for layer in reversed(layers) for font in files_in(layer.folder / FONTS, FONT_SUFFIXES))


def pictures_by_name(pack_folder: Path, kind: str) -> dict[str, list[Path]]:
    """NAME.svg and the pictures in NAME/ are all variants of NAME."""
    pictures: dict[str, list[Path]] = {}
    for entry in entries(pack_folder / kind):
        if entry.is_dir() and entry != pack_folder / SUPPLEMENTARY:
            pictures.setdefault(as_typed(entry.name), []).extend(files_in(entry, ARTWORK_SUFFIXES))
        elif entry.suffix.lower() in ARTWORK_SUFFIXES:
            pictures.setdefault(as_typed(entry.stem), []).append(entry)
    return pictures


def is_on_board(picture: Path, variants: list[Path]) -> bool:
    """Beside a plain variant only: `guide-board.svg` alone is a class, not a sign on a backing board."""
    on_board = [variant.stem.lower().endswith(BOARD_SUFFIX) for variant in variants]
    return on_board[variants.index(picture)] and not all(on_board)


def relative(path: Path, start: Path) -> str:
    """As `extends` spells a folder. The dot keeps it apart from a built-in name."""
    steps = Path(os.path.relpath(path, start.resolve())).as_posix()
    return steps if "/" in steps or steps == ".." else f"./{steps}"
