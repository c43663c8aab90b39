"""Opening a YOLO set, be it a user's or one of signstage's own."""

import os
from pathlib import Path

from signstage.datasets.drives import drive_of
from signstage.datasets.layout import label_file, read_layout
from signstage.datasets.model import Frame, LabelledSet
from signstage.datasets.readers.yolo_rows import read_labels
from signstage.datasets.records import Record, read_record, record_path
from signstage.errors import InputError
from signstage.manifest import IMPORTED, RENDERED, read_manifest
from signstage.pictures import picture_size


def open_set(
    path: Path | str, *, unlabelled_is_background: bool = False, unread: tuple[str, ...] = ()
) -> LabelledSet:
    """Read a YOLO set from its folder or its data.yaml. Nothing in it is written or run.

    A picture with no label file goes to `unlabelled`; an empty label file means background.
    A picture listed under two splits belongs to the first of train, val and test.
    Of the splits in `unread`, no picture or label is opened.
    """
    layout = read_layout(Path(os.path.abspath(Path(path).expanduser())))  # noqa: PTH100
    root = layout.root
    manifest = read_manifest(root, (RENDERED, IMPORTED)) or {}
    rendered, has_records = manifest.get("kind") == RENDERED, (root / "frames").is_dir()
    frames, unlabelled = [], []
    for image, split in layout.splits.items():
        if split in unread:
            continue
        label = label_file(image)
        if label is None and not unlabelled_is_background:
            unlabelled.append(image)
            continue
        # A recipe's `val` puts real frames beside the renders.
        borrowed = rendered and split == "val" and bool(manifest["recipe"].get("val"))
        record = read_record(record_path(root, image.stem)) if has_records and not borrowed else Record()
        size_px = picture_size(image)
        boxes = read_labels(label, layout.names, size_px, layout.keypoint_values) if label else ()
        relative = image.relative_to(root) if image.is_relative_to(root) else Path(image.name)
        frame = Frame(
            image,
            size_px,
            record.outlined(boxes),
            split,
            drive=record.plate_drive or drive_of(relative) if record.drive is None else record.drive,
            condition=record.condition or "",
            rendered=(rendered and not borrowed) or record.plate_hash is not None,
            plate_hash=record.plate_hash or "",
        )
        frames.append(frame)
    if not frames:
        found = f"{len(unlabelled)} pictures but no label files" if unlabelled else "no pictures"
        raise InputError(f"{root}: {found}; a YOLO set has images/NAME.jpg and labels/NAME.txt")
    return LabelledSet(root, tuple(dict.fromkeys(layout.names)), tuple(frames), tuple(unlabelled), manifest)
