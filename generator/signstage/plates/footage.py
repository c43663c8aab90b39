"""What a path holds: videos, bare images, labelled sets and libraries, at any depth."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from signstage.datasets import is_set, open_set
from signstage.datasets.drives import drive_of, filming_order
from signstage.errors import InputError
from signstage.pictures import is_picture
from signstage.plates.index import has_index
from signstage.plates.library import sidecar_path
from signstage.plates.plate import FilmedLabel
from signstage.plates.sidecars import SIDECAR_SUFFIXES
from signstage.plates.video import is_video


@dataclass(frozen=True)
class Footage:
    """One image or video, with what its folder says about it."""

    path: Path
    drive: str
    name: str
    labels: tuple[FilmedLabel, ...] | None = None  # None if nobody has labelled it
    sidecars: dict[str, Path] = field(default_factory=dict)


def is_library(folder: Path) -> bool:
    """With an index, or made by hand."""
    laid_out = (folder / "images").is_dir() and any((folder / kind).is_dir() for kind in SIDECAR_SUFFIXES)
    return has_index(folder) or (laid_out and not is_set(folder))


def find_footage(source: Path, skip: Path | None = None) -> list[Footage]:
    """Everything usable under `source`, in filming order. `skip` is a folder inside it to pass over."""
    if not source.exists():
        raise InputError(f"{source}: no such file or folder; check the path")
    if source.is_dir():
        found = list(_in_folder(source, source, skip, set()))
    elif is_set(source):
        found = list(_in_set(source))
    else:
        found = [_bare(source, source.parent)] if is_picture(source) or is_video(source) else []
    if not found:
        raise InputError(f"{source}: no footage here; name images, videos, a labelled set or a plate library")
    return found


def _in_folder(folder: Path, root: Path, skip: Path | None, visited: set[Path]) -> Iterator[Footage]:
    real = folder.resolve()
    if real in visited or (real == skip and folder != root):
        return
    visited.add(real)
    if is_library(folder):
        yield from _in_library(folder)
    elif is_set(folder):
        yield from _in_set(folder)
    else:
        with os.scandir(folder) as entries:
            listed = [
                (Path(entry), entry.is_dir()) for entry in entries if not entry.name.startswith((".", "@"))
            ]
        for path, is_folder in sorted(listed, key=lambda entry: (filming_order(entry[0]), entry[0].name)):
            if is_folder:
                yield from _in_folder(path, root, skip, visited)
            elif is_picture(path) or is_video(path):
                yield _bare(path, root)


def _bare(path: Path, root: Path) -> Footage:
    relative = path.relative_to(root)
    # A video's drive is the one that frames cut from it would be given.
    drive = drive_of(relative.with_stem(f"{path.stem}_0") if is_video(path) else relative)
    return Footage(path, drive or root.name, path.stem)


def _in_library(library: Path) -> Iterator[Footage]:
    for path in sorted(filter(is_picture, (library / "images").rglob("*"))):
        yield in_library(library, path)


def in_library(library: Path, image: Path) -> Footage:
    relative = image.relative_to(library / "images")
    name = relative.with_suffix("").as_posix()
    paths = {kind: sidecar_path(library, kind, name) for kind in SIDECAR_SUFFIXES}
    sidecars = {kind: path for kind, path in paths.items() if path.exists()}
    return Footage(image, drive_of(relative) or library.name, name, sidecars=sidecars)


def _in_set(path: Path) -> Iterator[Footage]:
    """Validation and test frames judge the detector, and renders are not footage."""
    labelled = open_set(path)
    for frame in labelled.split("train"):
        if not frame.rendered:
            labels = tuple(FilmedLabel(name=box.name, box_xyxy=box.box_xyxy) for box in frame.boxes)
            yield Footage(frame.image, frame.drive or labelled.root.name, frame.image.stem, labels)
