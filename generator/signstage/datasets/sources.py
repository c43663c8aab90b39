"""Any source of labels, joined to its pictures."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import cv2

from signstage.datasets.drives import drive_of
from signstage.datasets.finding import PictureIndex, Request
from signstage.datasets.layout import is_set, label_file, read_layout, split_by_folder, split_named
from signstage.datasets.masks import Legend, legend_of
from signstage.datasets.model import Box, Frame, check_box_count, clipped_box
from signstage.datasets.readers import LABEL_SUFFIXES, read_annotations
from signstage.datasets.readers.annotations import Annotations, Entry, NoBoxesError
from signstage.datasets.yolo import open_set
from signstage.errors import InputError
from signstage.pictures import picture_size, pictures_under, write_picture
from signstage.reading import read_text

NOT_ANNOTATED = "nobody annotated them (--background counts them as empty)"
_LABEL_FOLDERS = frozenset({"annotations", "labels", "xml", "xmls"})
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


def read_source(path: Path, images: Path | None, background: bool, scratch: Path) -> Source:
    """`scratch` takes the frames of a video. With `background`, pictures without labels count as empty."""
    for given in filter(None, (path, images)):
        if not given.exists():
            raise InputError(f"{given}: no such file or folder; check the path")
    path, images = path.resolve(), images and images.resolve()
    if images is None and holds_yolo(path):
        found = open_set(path, unlabelled_is_background=background)
        left_out = Counter({NOT_ANNOTATED: len(found.unlabelled)})
        credits = found.manifest.get("credits", [])
        return Source("YOLO", found.root, list(found.names), list(found.frames), left_out, credits=credits)
    files = read_label_files(path)
    if not files:
        return _masks(path, images)
    folder = path if path.is_dir() else path.parent
    root = images or (folder.parent if folder.name.lower() in _LABEL_FOLDERS else folder)
    if root.is_file():
        root = _extract_frames(root, files, scratch)
    return _join(files, root, background)


def holds_yolo(path: Path) -> bool:
    """labelImg leaves a classes.txt beside VOC files too."""
    return is_set(path) and (
        path.is_file() or any(map(label_file, read_layout(path).splits)) or not read_label_files(path)
    )


def read_label_files(path: Path) -> list[Annotations]:
    if not path.is_dir():
        return [read_annotations(path)]
    found = []
    for file in sorted(path.rglob("*")):
        hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
        other_text = file.suffix.lower() == ".txt" and not file.stem.lower().startswith("gt")
        if file.suffix.lower() in LABEL_SUFFIXES and not (hidden or other_text) and file.is_file():
            try:
                found.append(read_annotations(file))
            except NoBoxesError:
                continue
    return found


def _photographs(root: Path) -> list[Path]:
    return [path for path in pictures_under(root) if path.parent.name.lower() not in _MASK_FOLDERS]


def _frame(image: Path, root: Path, said_split: str = "") -> Frame:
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


def _join(files: list[Annotations], root: Path, background: bool) -> Source:
    pictures = _photographs(root)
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
            frame = _frame(image, root, next((s for s in ("train", "val", "test") if s in said), ""))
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


def _extract_frames(video: Path, files: list[Annotations], folder: Path) -> Path:
    wanted = {e.video_frame for file in files for e in file.entries if e.video_frame is not None}
    capture = cv2.VideoCapture(str(video)) if wanted and len(files) == 1 else None
    if capture is None or not capture.isOpened():
        raise InputError(f"{video}: --images takes a folder, or the video of one CVAT file")
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # CVAT shows a phone's video upright
    for number in range(max(wanted) + 1):
        if not capture.grab():
            break
        if number in wanted:
            rgb = cv2.cvtColor(capture.retrieve()[1], cv2.COLOR_BGR2RGB)
            write_picture(folder / f"frame_{number:06d}.jpg", rgb)
    capture.release()
    return folder


def _masks(folder: Path, images: Path | None) -> Source:
    inner = next((f for f in (folder / "SegmentationClass", folder / "masks") if f.is_dir()), None)
    if inner is None and images is None:
        raise InputError(
            f"{folder}: holds no label file that signstage reads; for a folder of masks, "
            "give the pictures' folder with --images"
        )
    folder, root = inner or folder, images or folder
    legend = legend_of(folder)
    source = Source("masks", root, list(legend.names), legend=legend)
    # Cityscapes keeps id masks beside its colour masks; they find no picture by their names.
    masks = [path for path in pictures_under(folder) if path.suffix.lower() == ".png"]
    pictures = sorted(set(_photographs(root)) - set(masks))
    found = PictureIndex(pictures).find_all((str(mask.relative_to(folder)), mask.parent) for mask in masks)
    source.masks = {image: folder / name for (name, _), image in found.items()}
    if not source.masks:
        raise InputError(
            f"{folder}: no PNG mask here is named like a picture under {root}; check both folders"
        )
    source.frames = [_frame(image, root) for image in source.masks]
    source.left_out["they have no mask"] = len(pictures) - len(source.masks)
    return source
