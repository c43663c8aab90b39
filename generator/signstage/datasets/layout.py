"""Where a YOLO set keeps its names, pictures and labels: Ultralytics, Roboflow, Darknet and labelImg."""

import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from signstage.documents import Document, read_document
from signstage.errors import InputError
from signstage.pictures import PICTURE_SUFFIXES, pictures_under
from signstage.reading import MAX_SETTINGS_BYTES, read_bytes, read_text

SPLITS = {"train": "train", "val": "val", "valid": "val", "validation": "val", "test": "test"}
_NAME_FILES = ("classes.txt", "*.names", "labels/classes.txt", "labels/*/classes.txt", "images/classes.txt")
# Ultralytics reads these others too. A labelled one is refused by name, rather than lost in silence.
_SUFFIXES = PICTURE_SUFFIXES | {".avif", ".dng", ".heic", ".heif", ".jp2", ".mpo"}


@dataclass(frozen=True)
class Layout:
    root: Path
    names: list[str]  # by index
    splits: dict[Path, str]  # by picture
    keypoint_values: int = 0


def is_set(path: Path) -> bool:
    """Whether `open_set` would find class names here."""
    if path.is_dir():
        return bool(_data_files(path)) or _name_file(path) is not None
    return path.suffix.lower() in (".yaml", ".yml")


def split_named(word: str) -> str:
    """The split that a folder or a subset is called after, as in val2017; empty if none."""
    return SPLITS.get(word.lower().rstrip("0123456789"), "")


def split_by_folder(relative_path: Path) -> str:
    return next(filter(None, map(split_named, relative_path.parts[:-1])), "")


def read_layout(path: Path) -> Layout:
    """From a set's folder or its data.yaml."""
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
        return Layout(
            files[0].parent, _names(document), _listed_pictures(document), _keypoint_values(document)
        )
    name_file = _name_file(path)
    assert name_file is not None
    return Layout(path, _names_in(name_file), _pictures_by_folder(path))


def _data_files(folder: Path) -> list[Path]:
    files = sorted(p for p in folder.glob("*.[yY]*[lL]") if p.suffix.lower() in (".yaml", ".yml"))
    usual = [file for file in files if file.stem.lower() == "data"]
    small = (file for file in files if file.is_file() and file.stat().st_size <= MAX_SETTINGS_BYTES)
    return usual or [file for file in small if re.search(rb"(?m)^[^\w\n]*names\W*:", read_bytes(file))]


def _name_file(folder: Path) -> Path | None:
    return next((file for pattern in _NAME_FILES for file in sorted(folder.glob(pattern))), None)


def _names_in(file: Path) -> list[str]:
    names = [_plain(line) for line in read_text(file, MAX_SETTINGS_BYTES).rstrip().splitlines()]
    if not names:
        raise InputError(f"{file}: is empty; list the class names, one on each line")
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
    if (count := str(document.data.get("nc"))).isdecimal() and count.lstrip("0") != str(len(names)):
        raise document.error(
            ("nc",), f"nc is {count}, but there are {len(names)} names; look for a missing one, or correct nc"
        )
    return [*map(_plain, names)]


def _plain(name: str) -> str:
    return name.replace("\N{NO-BREAK SPACE}", " ").strip()


def _keypoint_values(document: Document) -> int:
    shape = document.data.get("kpt_shape") or ["0"]
    if not (isinstance(shape, list) and all(re.fullmatch("[0-9]{1,4}", str(side)) for side in shape[:2])):
        raise document.error(("kpt_shape",), "kpt_shape is [keypoints, values of each], as in [4, 3]")
    return math.prod(map(int, shape[:2]))


def _pictures_by_folder(root: Path) -> dict[Path, str]:
    start = root / "images" if (root / "images").is_dir() else root
    return {
        image: split_by_folder(image.relative_to(root)) or "train"
        for image in pictures_under(start, _SUFFIXES)
    }


def _listed_pictures(document: Document) -> dict[Path, str]:
    root = document.path.parent
    if not any(document.data.get(key) for key in SPLITS):
        return _pictures_by_folder(root)
    pictures: dict[Path, str] = {}
    absent = {}
    for key, split in SPLITS.items():
        entries = document.data.get(key) or []
        for entry in dict.fromkeys(map(str, entries if isinstance(entries, list) else [entries])):
            if (source := _locate(entry, document)) is None:
                fix = "give a path from this file's folder"
                absent[split] = document.error((key,), f"{key}: '{entry}' does not exist; {fix}")
                continue
            # Ultralytics wants a `train`, so a set with only held-out frames names their folder there too.
            held_out = split != "train" and split == split_named(source.name)
            if held_out and source == _locate(str(document.data.get("train")), document):
                pictures |= dict.fromkeys(_pictures_in(source), split)
            else:
                pictures |= {image: split for image in _pictures_in(source) if image not in pictures}
    # Exports name a val or test folder whether or not they have one. If there is one, its path is mistyped.
    unlisted = (
        {s for image, s in _pictures_by_folder(root).items() if image not in pictures} if absent else ()
    )
    for split, error in absent.items():
        if split == "train" or split in unlisted:
            raise error
    return pictures


def _locate(entry: str, document: Document) -> Path | None:
    here = document.path.parent
    entry = entry.replace("\\", "/")
    base = here / os.path.expanduser(str(document.data.get("path") or "").replace("\\", "/"))  # noqa: PTH111
    # Roboflow writes ../train/images for ./train/images, and `path` is often that of another machine.
    candidates = [base / entry, here / entry, here / entry.removeprefix("../")]
    if entry.startswith("../") and "roboflow" in document.data:
        candidates.reverse()
    return next((Path(os.path.normpath(path)) for path in candidates if os.path.exists(path)), None)  # noqa: PTH110


def _pictures_in(source: Path) -> Iterator[Path]:
    if source.is_dir():
        yield from pictures_under(source, _SUFFIXES)
        return
    for number, line in enumerate(read_text(source).splitlines(), 1):
        if entry := line.strip().replace("\\", "/"):
            candidates = source.parent / entry, source.parent / entry.removeprefix("data/")  # as in Darknet
            if (image := next(filter(os.path.isfile, candidates), None)) is None:
                raise InputError(f"{source}:{number}: '{entry}' does not exist; correct or remove the line")
            yield Path(os.path.normpath(image))


def label_file(image: Path) -> Path | None:
    """As Ultralytics finds it, under the last `images` of its path, or else beside the picture."""
    stem = str(image).removesuffix(image.suffix)
    before, found, after = stem.rpartition(f"{os.sep}images{os.sep}")
    stems = [f"{before}{os.sep}labels{os.sep}{after}", stem] if found else [stem]
    candidates = (Path(stem + suffix) for stem in stems for suffix in (".txt", ".TXT"))
    return next((path for path in candidates if path.is_file()), None)
