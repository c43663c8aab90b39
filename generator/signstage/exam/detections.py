"""A detector's boxes on a list of frames, and COCO predictions read into them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from signstage.datasets import Frame
from signstage.datasets.finding import PictureIndex
from signstage.datasets.readers.annotations import number
from signstage.datasets.readers.coco import by_id, category_names, id_of, read_bbox, records
from signstage.errors import InputError
from signstage.exam.paper import Exam
from signstage.pictures import Array
from signstage.progress import say
from signstage.reading import read_json

NMS_IOU = 0.7


@dataclass(frozen=True)
class Detections:
    names: tuple[str, ...]
    by_frame: list[Array]  # rows of x0, y0, x1, y1, score, position in `names`
    size_px: int | None = None  # the long side that the frames were brought to

    def in_terms_of(self, exam: Exam) -> "Detections":
        """Under the exam's class names. Classes that the exam does not label are dropped."""
        matched = exam.terms.match([*exam.names, *self.names])
        positions = {matched[name]: position for position, name in enumerate(exam.names)}
        table = np.array([positions.get(matched[name], -1) for name in self.names])
        if not (table >= 0).any():
            raise InputError(
                f"the detector's classes ({', '.join(self.names[:3])}, ...) and the exam's "
                f"({', '.join(exam.names[:3])}, ...) share no name; give --aliases, --pack or --any-class"
            )
        merges = max(Counter(table[table >= 0]).values()) > 1

        def convert(rows: Array) -> Array:
            rows = np.column_stack([rows[:, :5], table[rows[:, 5].astype(int)]])
            rows = rows[rows[:, 5] >= 0]
            if merges and len(rows):  # or one sign, found under two merged names, would be a false alarm
                boxes_xywh = np.column_stack([rows[:, :2], rows[:, 2:4] - rows[:, :2]])
                rows = rows[
                    list(cv2.dnn.NMSBoxesBatched(boxes_xywh, rows[:, 4], rows[:, 5].astype(int), 0, NMS_IOU))
                ]
            return rows

        return Detections(exam.names, [convert(rows) for rows in self.by_frame])

    def unknown_to_detector(self, exam: Exam) -> list[str]:
        matched = exam.terms.match([*exam.names, *self.names])
        known = {matched[name] for name in self.names}
        return [name for name in exam.card.judged if matched[name] not in known]


def read_predictions(path: Path, frames: Sequence[Frame], ids: Path | None) -> Detections:
    """COCO results. `ids` is the COCO file whose image and category ids they use, if they give no names."""
    data = read_json(path)
    items = records(data if isinstance(data, dict) else {"annotations": data}, "annotations", path)
    tables = read_json(ids) if ids else data if isinstance(data, dict) else {}
    names = category_names(tables, ids or path) if ids or "categories" in tables else {}
    images = by_id(tables, "images", "file_name", ids or path) if ids or "images" in tables else {}
    positions = _frame_positions(items, images, frames, path)
    classes = {name: position for position, name in enumerate(dict.fromkeys(names.values()))}
    rows: list[list[tuple[float, ...]]] = [[] for _ in frames]
    for index, (item, position) in enumerate(zip(items, positions, strict=True)):
        place = f"{path}: prediction {index}"
        name = item.get("category_name") or names.get(id_of(item.get("category_id")))
        if name is None:
            raise InputError(
                f"{place}: category_id {item.get('category_id')} has no name, "
                "and classes are never matched by "
                "position; give the COCO file that defines it with --ids, or add a category_name"
            )
        score = number(item.get("score"), "score", place)
        if not 0 <= score <= 1:
            raise InputError(f"{place}: the score {score:g} should lie between 0 and 1; scale it")
        box_xyxy, known = read_bbox(item, place), classes.setdefault(str(name).strip(), len(classes))
        if position is not None:
            rows[position].append((*box_xyxy, score, known))
    if not any(rows):
        raise InputError(
            f"{path}: no prediction is for a frame of this exam; make image_id the picture's name, "
            "or give --ids"
        )
    if strays := positions.count(None):
        say(f"{strays} of the {len(items)} predictions are for other pictures than these {len(frames)}.")
    return Detections(tuple(classes), [np.array(each, float).reshape(-1, 6) for each in rows])


def _frame_positions(
    items: list[dict[str, Any]], images: dict[str, Any], frames: Sequence[Frame], path: Path
) -> list[int | None]:
    """Each prediction's frame: by its file_name, the table of images, or an id that is a name."""
    positions = {frame.image: position for position, frame in enumerate(frames)}
    names: list[str] = []
    for item in items:
        if item.get("image_id") in (None, "") and not item.get("file_name"):
            raise InputError(f"{path}: prediction {len(names)} names no picture; give it an image_id")
        # 7 is never taken for 00007.jpg: it may as well be a position in some table.
        key = id_of(item.get("image_id"))
        names.append(str(item.get("file_name") or (images[key]["file_name"] if key in images else key)))
    listed = [str(image["file_name"]) for image in images.values()]
    found = PictureIndex(positions).find_all((name, None) for name in names + listed)
    return [positions[found[name, None]] if (name, None) in found else None for name in names]
