"""A pack's folder read into a `Pack`."""

import re
from pathlib import Path

from signstage.documents import read_document
from signstage.errors import InputError, suggestion
from signstage.files import ASSETS, digest
from signstage.packs.artwork import artwork_of_file
from signstage.packs.face import Face
from signstage.packs.pack import Pack, SignClass
from signstage.packs.schema import FALLBACK, PackFile, SignSettings

BUILT_IN = ASSETS / "packs"


def natural_order(name: str) -> list[str | int]:
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", name))]


def load_pack(name_or_folder: str | Path) -> Pack:
    """A built-in pack by its name, or any pack by its folder."""
    built_in = {path.name: path for path in BUILT_IN.glob("*")}
    folder = built_in.get(str(name_or_folder), Path(name_or_folder))
    if not folder.is_dir():
        raise InputError(f"{name_or_folder}: no such pack; {suggestion(str(name_or_folder), built_in)}")
    file = read_document(folder / "pack.yaml").as_model(PackFile)

    def signs(subfolder: str, settings: dict[str, SignSettings]) -> dict[str, SignClass]:
        found = {}
        for entry in (folder / subfolder).glob("*"):
            if entry.name == "supplementary":
                continue
            name = entry.name if entry.is_dir() else entry.stem
            own = settings.get(name, SignSettings())
            widths = own.widths_m or FALLBACK.widths_m | file.defaults.widths_m
            paths = sorted(entry.glob("*")) if entry.is_dir() else [entry]
            faces = tuple(
                Face(artwork_of_file(p, p.read_bytes(), (), p.stem.endswith("-board")), widths) for p in paths
            )
            fitting = {
                key: getattr(own, key) or getattr(file.defaults, key) or getattr(FALLBACK, key)
                for key in ("lower_edge_m", "mounts", "sheeting")
            }
            found[name] = SignClass(name, faces, aliases=own.aliases, mirror=own.mirror, **fitting)
        return {name: found[name] for name in sorted(found, key=natural_order)}

    classes = signs("signs", file.classes)
    distractors = tuple(signs("distractors", file.distractors).values())
    supplementary = tuple(signs("distractors/supplementary", file.distractors).values())
    keys = [face.key for sign in (*classes.values(), *distractors, *supplementary) for face in sign.variants]
    content = digest(file.model_dump_json() + "".join([*classes, *keys]))
    return Pack(
        file.name or folder.name, file.licence, file.credit, content, classes, distractors, supplementary
    )
