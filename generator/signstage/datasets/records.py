"""`frames/NAME.json`: what YOLO has no place for, beside the frames that signstage rendered or imported."""

import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from signstage.datasets.model import Box, Frame, Outline
from signstage.datasets.readers.yolo_rows import MAX_BYTES
from signstage.documents import Document
from signstage.likeness import HASH_PATTERN
from signstage.pictures import BoxXyxy
from signstage.reading import read_json

_SAME_PX = 0.5


class _Part(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)


class _Sign(_Part):
    box_xyxy: BoxXyxy = (0, 0, 0, 0)
    outline: Outline | None = None


class Record(_Part):
    drive: str | None = None
    plate_drive: str | None = None
    plate_hash: str | None = Field(None, pattern=f"^$|{HASH_PATTERN}")  # only a render has the key
    condition: str | None = None
    signs: list[_Sign] | None = None

    def outlined(self, boxes: tuple[Box, ...]) -> tuple[Box, ...]:
        """The label file is the truth; the record lends an outline to each box that it still matches."""
        by_column = defaultdict(list)
        for sign in self.signs or ():
            for column in {round(sign.box_xyxy[0] + step) for step in (-1, 0, 1)} if sign.outline else ():
                by_column[column].append(sign)

        def outlined(box: Box) -> Box:
            for sign in by_column.get(round(box.box_xyxy[0]), ()):
                if all(abs(a - b) < _SAME_PX for a, b in zip(sign.box_xyxy, box.box_xyxy, strict=True)):
                    return replace(box, outline=sign.outline or ())
            return box

        return tuple(map(outlined, boxes))


def record_path(root: Path, stem: str) -> Path:
    return root / "frames" / f"{stem}.json"


def read_record(path: Path) -> Record:
    data = read_json(path, MAX_BYTES) if path.is_file() else None
    return Document(path, data if isinstance(data, dict) else {}).as_model(Record)


def record_text(frame: Frame) -> str:
    signs = [
        {"class": b.name, "box_xyxy": b.box_xyxy, "outline": b.outline} for b in frame.boxes if b.outline
    ]
    record = {"drive": frame.drive, "condition": frame.condition, "signs": signs}
    return json.dumps(record | ({"plate_hash": frame.plate_hash} if frame.rendered else {}))
