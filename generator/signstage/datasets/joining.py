"""Label files joined to the pictures that they name."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from signstage.datasets.drives import drive_of
from signstage.datasets.finding import PictureIndex, Request
from signstage.datasets.layout import split_by_folder, split_named
from signstage.datasets.masks import Legend
from signstage.datasets.model import Box, Frame, check_box_count, clipped_box
from signstage.datasets.readers.annotations import Annotations, Entry
from signstage.errors import InputError
from signstage.pictures import picture_size, pictures_under
from signstage.reading import read_text

NOT_ANNOTATED = "nobody annotated them (--background counts them as empty)"
_MASK_FOLDERS = frozenset({"segmentationclass", "segmentationobject", "masks"})


@dataclass
class Source:
    format: str
    root: Path  # of the pictures
    names: list[str]
    frames: list[Frame] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)  # frames, by the reason
    masks: dict[Path, Path] = field(default_factory=dict)  # by picture
    legend: Legend | None = None
    credits: list[Any] = field(default_factory=list)


def photographs(root: Path) -> list[Path]:
    return [path for path in pictures_under(root) if path.parent.name.lower() not in _MASK_FOLDERS]


def frame_of(image: Path, root: Path, said_split: str = "") -> Frame:
    relative = image.relative_to(root)
    split = split_by_folder(relative) or said_split or "train"
    return Frame(image, picture_size(image), split=split, drive=drive_of(relative))


def _split_of_file(file: Annotations) -> str:
    """As in instances_val2017.json and train_anno.json. A VOC file is named after its picture instead."""
    splits = set(map(split_named, re.split(r"[\W_]+", file.path.stem))) - {""}
    return splits.pop() if len(splits) == 1 and file.format != "VOC" else ""


def _listed_splits(root: Path) -> dict[str, str]:
    """VOC's ImageSets, by a picture's stem."""
    folder = next((f for f in (root / "ImageSets/Main", root.parent / "ImageSets/Main") if f.is_dir()), None)
    return {
        Path(line.strip()).name: split
        for file in (sorted(folder.glob("*.txt")) if folder else ())
        if (split := split_named(file.stem))
        for line in read_text(file).splitlines()
    }


def join(files: list[Annotations], root: Path, background: bool) -> Source:
    pictures = photographs(root)
    index = PictureIndex(pictures)
    formats = " and ".join(dict.fromkeys(file.format for file in files))
    source = Source(formats, root, list(dict.fromkeys(name for file in files for name in file.names if name)))
    entries: dict[Path, list[Entry]] = {}
    missing = []
    in_lists = _listed_splits(root)
    for file in files:
        of_file = _split_of_file(file)
        for entry in file.entries:
            entry.split = entry.split or of_file
    listed = [(entry, _request(entry, file, index)) for file in files for entry in file.entries]
    found = index.find_all(request for _, request in listed)
    for entry, request in listed:
        if request in found:
            entries.setdefault(found[request], []).append(entry)
        else:
            missing.append(entry.file_name)
    if not entries:
        lacking = (
            f"none of its {len(missing)} pictures, such as '{missing[0]}', is"
            if missing
            else "it names no picture"
        )
        raise InputError(
            f"{files[0].path}: {lacking} under {root}; give their folder or video with --images, "
            "or see the boxes alone with --list"
        )
    if missing:
        source.left_out[f"their pictures are missing, such as '{missing[0]}'"] = len(missing)
    for image in pictures:
        about = entries.get(image, [])
        if any(entry.has_crowd for entry in about):
            source.left_out["a crowd region has no boxes, and must not count as background"] += 1
        elif background or any(entry.annotated for entry in about):
            # As in a YOLO set, a picture in two splits belongs to the first.
            said = {in_lists.get(image.stem), *(entry.split for entry in about)}
            frame = frame_of(image, root, next((s for s in ("train", "val", "test") if s in said), ""))
            boxes = dict.fromkeys(box for entry in about for box in _fitted(entry, frame))
            check_box_count(len(boxes), image)
            named = next((entry.drive for entry in about if entry.drive), "")
            source.frames.append(replace(frame, boxes=tuple(boxes), drive=named or frame.drive))
        else:
            source.left_out[NOT_ANNOTATED] += 1
    return source


def _request(entry: Entry, file: Annotations, index: PictureIndex) -> Request:
    if file.format == "VOC":  # such a file is renamed with its picture, and the name inside it goes stale
        twin = str(file.path.with_suffix(".jpg")), file.path.parent
        if index.find_all([twin]):
            return twin
    # COCO's instances_val.json is about the pictures in a folder val, whose names may recur in train.
    subset = file.path.stem.removeprefix("instances_")
    if file.format == "COCO" and split_named(subset):
        return f"{subset}/{entry.file_name}", file.path.parent
    return entry.file_name, file.path.parent


def _fitted(entry: Entry, frame: Frame) -> Iterable[Box]:
    """An entry's boxes in the pixels of its picture, which may have been resized since."""
    (width, height), declared = frame.size_px, entry.size_px or frame.size_px
    across, down = width / declared[0], height / declared[1]
    if abs(across / down - 1) > 0.02:
        raise InputError(
            f"{frame.image}: is {width}x{height}, but was labelled as {declared[0]}x{declared[1]}; "
            "use the picture that was labelled, turned the same way"
        )
    for box, place in entry.boxes.items():
        x0, y0, x1, y1 = box.box_xyxy
        outline = tuple((x * across, y * down) for x, y in box.outline)
        yield clipped_box(
            box.name, (x0 * across, y0 * down, x1 * across, y1 * down), frame.size_px, place, outline
        )
