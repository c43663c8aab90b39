"""A library's index: one line of JSON for each plate, and for each source that has been read.

Lines are only appended, after the files that they name are complete, so a killed run loses at most
the plate that it was working on. A later line about a plate or a source replaces an earlier one.
"""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, FiniteFloat

from signstage.errors import InputError
from signstage.files import write_atomically
from signstage.likeness import HASH_PATTERN
from signstage.plates.library import PlateRef

INDEX_FILE = "index.jsonl"
FORMAT = 1


Record = dict[str, Any]


class _PlateLine(BaseModel):
    plate: str
    image: str
    digests: tuple[str, str, str, str]
    night: bool
    wet: bool
    labels: tuple[str, ...]
    drive: str
    hash: Annotated[str, Field(pattern=f"^$|{HASH_PATTERN}")]
    time_s: FiniteFloat | None


class _SourceLine(BaseModel):
    source: Annotated[str, Field(pattern="^[0-9a-f]+$")]
    options: Record
    about: str
    stamps: list[str]
    plates: dict[str, list[str]]  # the digests of each one's sidecars, as they were written


@dataclass
class Index:
    folder: Path
    plates: dict[str, PlateRef] = field(default_factory=dict)
    sources: dict[str, Record] = field(default_factory=dict)

    def record_plate(self, ref: PlateRef) -> None:
        about = {"night": ref.night, "wet": ref.wet, "labels": ref.label_names, "drive": ref.drive}
        files = {"plate": ref.name, "image": ref.image_file, "digests": ref.file_digests}
        self._append(files | about | {"hash": ref.perceptual_hash, "time_s": ref.time_s})

    def record_removal(self, name: str) -> None:
        self._append({"removed": name})

    def record_source(self, key: str, about: Record) -> None:
        self._append(about | {"source": key})

    def _append(self, record: Record) -> None:
        self.take(record)
        # The line break comes first, so that a line torn by a kill spoils no other.
        with (self.folder / INDEX_FILE).open("a", encoding="utf-8") as file:
            file.write("\n" + json.dumps(record))

    def take(self, record: Record) -> None:
        """Raises ValueError or TypeError for a line that signstage did not write."""
        if "plate" in record:
            line = _PlateLine.model_validate(record)
            name, image = line.plate, line.image
            if not (
                is_plate_name(name) and is_plate_name(image) and image.rpartition(".")[0] == f"images/{name}"
            ):
                raise ValueError(name)
            about = line.night, line.wet, line.labels, line.drive, line.hash, line.time_s
            self.plates[name] = PlateRef(name, self.folder, image, line.digests, *about)
        elif "removed" in record:
            self.plates.pop(record["removed"], None)
        elif all(map(is_plate_name, _SourceLine.model_validate(record).plates)):
            self.sources[record["source"]] = record
        else:
            raise ValueError(record["source"])


def is_plate_name(name: str) -> bool:
    """Files are written under this name, so it must stay inside the library."""
    parts = name.replace("\\", "/").split("/")
    return bool(parts[0]) and ".." not in parts and "\0" not in name and not os.path.splitdrive(name)[0]


def has_index(folder: Path) -> bool:
    return (folder / INDEX_FILE).is_file()


def timeline_path(folder: Path, video_key: str) -> Path:
    return folder / "timelines" / f"{video_key}.json"


def start_index(folder: Path) -> None:
    write_atomically(folder / INDEX_FILE, json.dumps({"format": FORMAT}))


def read_index(folder: Path) -> Index:
    path, index = folder / INDEX_FILE, Index(folder)
    damaged = f"delete it, then run: signstage plates add {folder} --to {folder}"
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        records = ((number, record) for number, line in enumerate(file, 1) if (record := _parse(line)))
        if next(records, (0, None))[1] != {"format": FORMAT}:
            raise InputError(f"{path}:1: not an index of format {FORMAT}; update signstage, or {damaged}")
        for number, record in records:
            try:
                index.take(record)
            except (TypeError, ValueError):
                raise InputError(f"{path}:{number}: the index is damaged; {damaged}") from None
    return index


def _parse(line: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None  # torn by a kill
