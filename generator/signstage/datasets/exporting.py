"""`data export`: a set as COCO, as VOC, or as YOLO segments."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from signstage.datasets.model import Frame, LabelledSet
from signstage.datasets.survey import in_threads
from signstage.datasets.writing import (
    copy_picture,
    new_folder,
    unique_stems,
    write_data_yaml,
    write_text,
    write_yolo_frame,
)
from signstage.errors import InputError

Named = list[tuple[Frame, str]]


def export_set(labelled: LabelledSet, to: Path, format_name: str) -> None:
    named = list(zip(labelled.frames, unique_stems(labelled.frames), strict=True))
    with new_folder(to) as folder:
        _WRITERS[format_name](labelled, named, folder)
        if credits := labelled.manifest.get("credits"):
            write_text(folder / "credits.json", json.dumps(credits, indent=1))


def _coco(labelled: LabelledSet, named: Named, folder: Path) -> None:
    ids = {name: index for index, name in enumerate(labelled.names, 1)}
    categories = [{"id": index, "name": name} for name, index in ids.items()]
    files: dict[str, dict[str, Any]] = {}
    copies = in_threads(lambda item: copy_picture(item[0], folder / item[0].split, item[1]), named, "frames")
    for image_id, (file_name, (frame, _)) in enumerate(zip(copies, named, strict=True), 1):
        fresh = {"info": {"version": "1"}, "categories": categories, "images": [], "annotations": []}
        file = files.setdefault(frame.split, fresh)
        width, height = frame.size_px
        file["images"].append({"id": image_id, "file_name": file_name, "width": width, "height": height})
        for box in frame.boxes:
            item = {
                "id": len(file["annotations"]) + 1,
                "image_id": image_id,
                "category_id": ids[box.name],
                "bbox": [round(value, 3) for value in box.box_xywh],
                "area": round(box.width_px * box.height_px, 3),
                "segmentation": [[value for point in box.outline for value in point]] if box.outline else [],
                "iscrowd": 0,
            }
            file["annotations"].append(item)
    for split, file in files.items():
        write_text(folder / "annotations" / f"instances_{split}.json", json.dumps(file))


def _voc(labelled: LabelledSet, named: Named, folder: Path) -> None:
    def write(item: tuple[Frame, str]) -> None:
        frame, stem = item
        root = _element("annotation", filename=copy_picture(frame, folder / "JPEGImages", stem))
        root.append(_element("size", width=frame.size_px[0], height=frame.size_px[1], depth=3))
        for box in frame.boxes:
            x0, y0, x1, y1 = map(round, box.box_xyxy)  # most readers of VOC take whole numbers only
            thing = _element("object", name=box.name, truncated=0, difficult=0)
            x0, y0 = min(x0, frame.size_px[0] - 1), min(y0, frame.size_px[1] - 1)
            thing.append(_element("bndbox", xmin=x0, ymin=y0, xmax=max(x1, x0 + 1), ymax=max(y1, y0 + 1)))
            root.append(thing)
        ElementTree.indent(root)
        write_text(folder / "Annotations" / f"{stem}.xml", ElementTree.tostring(root, "unicode"))

    list(in_threads(write, named, "frames"))
    for split in {frame.split for frame in labelled.frames}:
        stems = "".join(f"{stem}\n" for frame, stem in named if frame.split == split)
        write_text(folder / "ImageSets" / "Main" / f"{split}.txt", stems)


def _element(tag: str, /, **children: object) -> ElementTree.Element:
    element = ElementTree.Element(tag)
    for key, value in children.items():
        ElementTree.SubElement(element, key).text = str(value)
    return element


def _segments(labelled: LabelledSet, named: Named, folder: Path) -> None:
    if not any(box.outline for frame in labelled.frames for box in frame.boxes):
        raise InputError(f"{labelled.root}: has boxes but no outlines; export it as coco or voc")
    indices = {name: index for index, name in enumerate(labelled.names)}
    list(in_threads(lambda item: write_yolo_frame(folder, *item, indices, segments=True), named, "frames"))
    write_data_yaml(folder, labelled.names, (frame.split for frame in labelled.frames))


_WRITERS: dict[str, Callable[[LabelledSet, Named, Path], None]] = {
    "coco": _coco,
    "voc": _voc,
    "yolo-seg": _segments,
}
