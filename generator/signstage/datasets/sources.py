"""Any source of labels, joined to its pictures."""

import shutil
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2

from signstage.datasets.drives import drive_of
from signstage.datasets.finding import PictureIndex, Request
from signstage.datasets.masks import Legend, legend_of
from signstage.datasets.model import Box, Frame, clipped_box
from signstage.datasets.readers import LABEL_SUFFIXES, read_annotations
from signstage.datasets.readers.annotations import Annotations, Entry, NoBoxesError
from signstage.datasets.yolo import is_set, open_set, pictures_under, split_by_folder
from signstage.errors import InputError
from signstage.pictures import picture_size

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


def read_source(path: Path, images: Path | None, background: bool, scratch: Path) -> Source:
    """`scratch` takes the frames of a video. With `background`, pictures without labels count as empty."""
    for given in filter(None, (path, images)):
        if not given.exists():
            raise InputError(f"{given}: no such file or folder; check the path")
    path, images = path.resolve(), images and images.resolve()
    if images is None and is_set(path):
        found = open_set(path, unlabelled_is_background=background)
        left_out = Counter({NOT_ANNOTATED: len(found.unlabelled)})
        return Source("YOLO", found.root, list(found.names), list(found.frames), left_out)
    files = read_label_files(path)
    if not files:
        return _masks(path, images)
    folder = path if path.is_dir() else path.parent
    root = images or (folder.parent if folder.name.lower() in _LABEL_FOLDERS else folder)
    if root.is_file():
        root = _extract_frames(root, files, scratch)
    return _join(files, root, background)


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


def _frame(image: Path, root: Path) -> Frame:
    relative = image.relative_to(root)
    return Frame(image, picture_size(image), split=split_by_folder(relative), drive=drive_of(relative))


def _join(files: list[Annotations], root: Path, background: bool) -> Source:
    pictures = _photographs(root)
    index = PictureIndex(pictures)
    formats = " and ".join(dict.fromkeys(file.format for file in files))
    source = Source(formats, root, list(dict.fromkeys(name for file in files for name in file.names if name)))
    entries: dict[Path, list[Entry]] = {}
    missing = []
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
            frame = _frame(image, root)
            boxes = dict.fromkeys(box for entry in about for box in _fitted(entry, frame))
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
    wanted = {e.video_frame: e.file_name for file in files for e in file.entries if e.video_frame is not None}
    capture = cv2.VideoCapture(str(video)) if wanted and len(files) == 1 else None
    if capture is None or not capture.isOpened():
        raise InputError(f"{video}: --images takes a folder, or the video of one file of CVAT tracks")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for number in range(max(wanted) + 1):
        if not capture.grab():
            break
        if number in wanted:
            cv2.imwrite(str((folder / wanted[number]).with_suffix(".jpg")), capture.retrieve()[1])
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
