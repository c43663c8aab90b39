"""What a source of labels is: a YOLO set, label files with pictures or a video, or masks."""

from collections import Counter
from pathlib import Path

import cv2

from signstage.datasets.finding import PictureIndex
from signstage.datasets.joining import NOT_ANNOTATED, Source, frame_of, join, photographs
from signstage.datasets.layout import is_set, label_file, read_layout
from signstage.datasets.masks import legend_of
from signstage.datasets.readers import LABEL_SUFFIXES, read_annotations
from signstage.datasets.readers.annotations import Annotations, NoBoxesError
from signstage.datasets.yolo import open_set
from signstage.errors import InputError
from signstage.pictures import pictures_under, write_picture

_LABEL_FOLDERS = frozenset({"annotations", "labels", "xml", "xmls"})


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
    return join(files, root, background)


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
    pictures = sorted(set(photographs(root)) - set(masks))
    found = PictureIndex(pictures).find_all((str(mask.relative_to(folder)), mask.parent) for mask in masks)
    source.masks = {image: folder / name for (name, _), image in found.items()}
    if not source.masks:
        raise InputError(
            f"{folder}: no PNG mask here is named like a picture under {root}; check both folders"
        )
    source.frames = [frame_of(image, root) for image in source.masks]
    source.left_out["they have no mask"] = len(pictures) - len(source.masks)
    return source
