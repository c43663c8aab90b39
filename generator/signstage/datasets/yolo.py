"""The usual YOLO layouts: Ultralytics, Roboflow, Darknet, labelImg, and signstage's own sets."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from signstage.datasets.drives import drive_of
from signstage.datasets.model import Box, Frame, LabelledSet, Outline, bounds, clipped_box
from signstage.datasets.text import read_json, read_text
from signstage.documents import Document, read_document
from signstage.errors import InputError
from signstage.manifest import FORMAT
from signstage.manifest import KIND as RENDERED_KIND
from signstage.pictures import is_picture, picture_size

SPLITS = {"train": "train", "val": "val", "valid": "val", "validation": "val", "test": "test"}
_NAME_FILES = ("classes.txt", "*.names", "labels/classes.txt", "labels/*/classes.txt", "images/classes.txt")
_EDGE_TOLERANCE = 0.05  # labelling tools let a box hang a little over the edge


def is_set(path: Path) -> bool:
    """Whether `open_set` would find class names here."""
    if path.is_dir():
        return bool(_data_files(path)) or _name_file(path) is not None
    return path.suffix.lower() in (".yaml", ".yml")


def open_set(path: Path | str, *, unlabelled_is_background: bool = False) -> LabelledSet:
    """Read a YOLO set from its folder or its data.yaml. Nothing in it is written or run.

    A picture with no label file goes to `unlabelled`; an empty label file means background.
    A picture listed under two splits belongs to the first of train, val and test.
    """
    root, names, pictures = _layout(Path(os.path.abspath(Path(path).expanduser())))  # noqa: PTH100
    manifest = _manifest(root)
    has_records = (root / "frames").is_dir()
    real_val = bool((manifest.get("recipe") or {}).get("val"))
    frames, unlabelled = [], []
    for image, split in pictures.items():
        label = _label_file(image)
        if label is None and not unlabelled_is_background:
            unlabelled.append(image)
            continue
        rendered = manifest.get("kind") == RENDERED_KIND
        borrowed = rendered and real_val and split == "val"  # a recipe's `val`: real frames beside renders
        record = _record(root / "frames" / f"{image.stem}.json") if has_records and not borrowed else {}
        size_px = picture_size(image)
        boxes = read_labels(label, names, size_px) if label else ()
        relative = image.relative_to(root) if image.is_relative_to(root) else Path(image.name)
        frame = Frame(
            image,
            size_px,
            _with_outlines(boxes, record.get("signs")),
            split,
            drive=str(
                record["drive"] if "drive" in record else record.get("plate_drive") or drive_of(relative)
            ),
            condition=str(record.get("condition") or ""),
            rendered=(rendered and not borrowed) or "plate_hash" in record,
            plate_hash=str(record.get("plate_hash") or ""),
        )
        frames.append(frame)
    if not frames:
        found = f"{len(unlabelled)} pictures but no label files" if unlabelled else "no pictures"
        raise InputError(f"{root}: {found}; a YOLO set has images/NAME.jpg and labels/NAME.txt")
    return LabelledSet(root, tuple(dict.fromkeys(names)), tuple(frames), tuple(unlabelled), manifest)


def read_labels(path: Path, names: Sequence[str], size_px: tuple[int, int]) -> tuple[Box, ...]:
    """Rows of `class x y width height` or `class x1 y1 x2 y2 x3 y3 ...`, as shares of the picture."""
    width, height = size_px
    boxes = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not (line := line.partition("#")[0].strip()):
            continue
        place = f"{path}:{number}"
        index, *values = _numbers(line, place)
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


def pictures_under(folder: Path) -> Iterator[Path]:
    """Every picture below a folder, in order, passing over hidden folders and following links once."""
    seen = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        here = Path(parent)
        if here.resolve() in seen:
            folders.clear()
            continue
        seen.add(here.resolve())
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield from filter(is_picture, (here / name for name in sorted(files)))


def split_by_folder(relative_path: Path) -> str:
    folders = (part.lower().rstrip("0123456789") for part in relative_path.parts[:-1])  # as in val2017
    return next((SPLITS[folder] for folder in folders if folder in SPLITS), "train")


def _numbers(line: str, place: str) -> list[float]:
    fields = line.replace(";", " ").split()
    # Commas inside five or more fields are decimal commas; otherwise they separate the fields.
    fields = (
        [f.strip(",").replace(",", ".") for f in fields] if len(fields) >= 5 else re.split(r"[\s,;]+", line)
    )
    try:
        return [float(field) for field in fields if field] or [float(line)]
    except ValueError:
        raise InputError(
            f"{place}: expected numbers, as in '3 0.5 0.4 0.02 0.03', not '{line[:60]}'"
        ) from None


def _layout(path: Path) -> tuple[Path, list[str], dict[Path, str]]:
    """The set's folder, its names by index, and the split of each picture."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder; check the path")
    if not is_set(path):
        raise InputError(
            f"{path}: not a YOLO set (no data.yaml or classes.txt); convert it with `signstage data import`"
        )
    files = _data_files(path) if path.is_dir() else [path]
    if len(files) > 1:
        raise InputError(
            f"{path}: holds {files[0].name} and {files[1].name}; give the path of the one to use"
        )
    if files:
        document = read_document(files[0])
        return files[0].parent, _names(document), _listed_pictures(document)
    name_file = _name_file(path)
    assert name_file is not None
    return path, _names_in(name_file), _pictures_by_folder(path)


def _data_files(folder: Path) -> list[Path]:
    files = sorted(p for p in folder.glob("*.[yY]*[lL]") if p.suffix.lower() in (".yaml", ".yml"))
    usual = [file for file in files if file.stem.lower() == "data"]
    return usual or [file for file in files if re.search(rb"(?m)^\W*names\W*:", file.read_bytes())]


def _name_file(folder: Path) -> Path | None:
    return next((file for pattern in _NAME_FILES for file in sorted(folder.glob(pattern))), None)


def _names_in(file: Path) -> list[str]:
    names = [line.strip() for line in read_text(file).rstrip().splitlines()]
    if "" in names:  # tools differ on whether it takes a number, and every later class would shift
        raise InputError(
            f"{file}:{names.index('') + 1}: an empty line among the class names; remove or name it"
        )
    return names


def _names(document: Document) -> list[str]:
    names = (document.data or {}).get("names")
    if isinstance(names, dict):
        by_index = {int(key): name for key, name in names.items() if key.isdecimal() and len(key) < 9}
        if sorted(by_index) != list(range(len(names))):
            raise document.error(("names",), f"names must be numbered 0 to {len(names) - 1}, with no gap")
        names = [by_index[index] for index in range(len(names))]
    if not (
        isinstance(names, list) and names and all(isinstance(name, str) and name.strip() for name in names)
    ):
        raise document.error(
            ("names",), "classes are matched by name; list them all, as in names: [stop, yield]"
        )
    return [name.strip() for name in names]


def _pictures_by_folder(root: Path) -> dict[Path, str]:
    start = root / "images" if (root / "images").is_dir() else root
    return {image: split_by_folder(image.relative_to(root)) for image in pictures_under(start)}


def _listed_pictures(document: Document) -> dict[Path, str]:
    pictures: dict[Path, str] = {}
    if not any(document.data.get(key) for key in SPLITS):
        return _pictures_by_folder(document.path.parent)
    for key, split in SPLITS.items():
        entries = document.data.get(key) or []
        for entry in entries if isinstance(entries, list) else [entries]:
            source = _locate(str(entry), document)
            if source is None and split == "train":
                raise document.error(
                    (key,), f"{key}: '{entry}' does not exist; give a path from this file's folder"
                )
            # Exports name a val or test folder whether or not they have one.
            for image in _pictures_in(source) if source else ():
                pictures.setdefault(image, split)
    return pictures


def _locate(entry: str, document: Document) -> Path | None:
    here = document.path.parent
    entry = entry.replace("\\", "/")
    base = here / Path(str(document.data.get("path") or "").replace("\\", "/")).expanduser()
    # Roboflow writes ../train/images for ./train/images, and `path` is often that of another machine.
    candidates = [base / entry, here / entry, here / entry.removeprefix("../")]
    if entry.startswith("../") and re.search(r"(?m)^roboflow:", read_text(document.path)):
        candidates.reverse()
    return next((Path(os.path.normpath(path)) for path in candidates if path.exists()), None)


def _pictures_in(source: Path) -> Iterator[Path]:
    if source.is_dir():
        yield from pictures_under(source)
        return
    for number, line in enumerate(read_text(source).splitlines(), 1):
        if entry := line.strip().replace("\\", "/"):
            candidates = (
                source.parent / entry,
                source.parent / entry.removeprefix("data/"),
            )  # Darknet's prefix
            if (image := next((path for path in candidates if path.is_file()), None)) is None:
                raise InputError(f"{source}:{number}: '{entry}' does not exist; correct or remove the line")
            yield Path(os.path.normpath(image))


def _label_file(image: Path) -> Path | None:
    stem = str(image).removesuffix(image.suffix)
    before, found, after = stem.rpartition(f"{os.sep}images{os.sep}")
    stems = [f"{before}{os.sep}labels{os.sep}{after}", stem] if found else [stem]
    candidates = (Path(stem + suffix) for stem in stems for suffix in (".txt", ".TXT"))
    return next((path for path in candidates if path.is_file()), None)


def _manifest(root: Path) -> dict[str, Any]:
    manifest = _record(root / "manifest.json")
    if not str(manifest.get("kind")).startswith("signstage"):
        return {}
    if manifest.get("format") not in range(1, FORMAT + 1):
        raise InputError(f"{root / 'manifest.json'}: format {manifest.get('format')} needs a newer signstage")
    return manifest


def _record(path: Path) -> dict[str, Any]:
    record = read_json(path) if path.is_file() else {}
    return record if isinstance(record, dict) else {}


def _with_outlines(boxes: tuple[Box, ...], signs: Any) -> tuple[Box, ...]:
    """The label file is the truth; a frame's record lends an outline to each box that it still matches."""
    signs = [sign for sign in signs or () if isinstance(sign, dict) and sign.get("outline")]

    def outlined(box: Box) -> Box:
        for sign in signs:
            gaps_px = (abs(a - b) for a, b in zip(sign.get("box_xyxy", ()), box.box_xyxy, strict=False))
            if sign.get("class") == box.name and max(gaps_px, default=1) < 0.5:
                return Box(box.name, box.box_xyxy, tuple((x, y) for x, y in sign["outline"]))
        return box

    return tuple(map(outlined, boxes)) if signs else boxes
