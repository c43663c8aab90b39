"""`signstage plates add`: footage goes into a library, once, however often the command is run or killed.

The index has a line for each source file, found by its content, so a file that was moved is not read
again and a memory card's reused file name loses nothing.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from signstage.documents import Document
from signstage.errors import InputError
from signstage.files import digest, write_inside
from signstage.pictures import PICTURE_SUFFIXES, Array, encode, read_rgb
from signstage.plates import shelf
from signstage.plates.backbone import ModelError
from signstage.plates.captions import caption_mask, inkiness
from signstage.plates.footage import Footage, in_library
from signstage.plates.index import INDEX_FILE, Index, Record, is_plate_name, timeline_path
from signstage.plates.intake import Options, Seen, SetAside, admit, with_sidecars
from signstage.plates.library import PlateRef, sidecar_path
from signstage.plates.listing import listed_plates
from signstage.plates.sidecars import SIDECAR_SUFFIXES
from signstage.plates.video import Timeline, is_video, varied_frames
from signstage.progress import say, track
from signstage.reading import read_bytes

MAX_NAME_BYTES = 230  # a plate's name is longer, and must fit a file system's 255


@dataclass
class Outcome:
    plates: dict[str, PlateRef] = field(default_factory=dict)  # those of this footage, new or not
    added: int = 0
    set_aside: Counter[str] = field(default_factory=Counter)
    unreadable: list[str] = field(default_factory=list)
    library_size: int = 0

    def summary(self) -> str:
        parts = [f"added {self.added} plates"]
        if there := max(0, len(self.plates) - self.added):
            parts.append(f"{there} were there already")
        if self.set_aside:
            parts.append(
                f"set aside {', '.join(f'{count} ({why})' for why, count in self.set_aside.most_common())}"
            )
        if self.unreadable:
            parts.append(f"skipped {len(self.unreadable)} unreadable files")
        return "; ".join(parts)


def add_footage(
    footage: Sequence[Footage], library: Path, options: Options, *, cached: bool = False
) -> Outcome:
    """Add what is new. An unreadable file is named and skipped.

    A `cached` library stands in for its footage: a fault in a file is then an error, and plates of files
    that have since gone are not held against new ones.
    """
    with shelf.open_for_adding(library.resolve()) as index:
        run = _Run(index, options, cached)
        footage = [in_library(index.folder, item.path) if run.is_own(item) else item for item in footage]
        waiting = [item for item in footage if not run.take_if_done(item)]
        stills = [item for item in waiting if not is_video(item.path)]
        videos = [item for item in waiting if is_video(item.path)]  # each shows its own progress
        for item in chain(track(stills, len(stills), "images"), videos):
            try:
                run.add(item)
            except ModelError:
                raise
            except InputError as error:
                if cached:
                    raise
                say(f"skipped {error}")
                run.outcome.unreadable.append(str(error))
        run.forget_deleted(footage)
        run.outcome.library_size = len(index.plates)
    if not cached:
        listed_plates(index.folder)  # so that the first render need not wait for it
    return run.outcome


class _Run:
    def __init__(self, index: Index, options: Options, cached: bool) -> None:
        self.index, self.cached, self.outcome, self.seen = index, cached, Outcome(), Seen()
        self.options = options.model_dump(mode="json", exclude_unset=True)
        self.by_stamp = {stamp: record for record in index.sources.values() for stamp in record["stamps"]}
        self.names = {name.casefold() for name in index.plates}
        self.kept_edits: dict[str, dict[str, Path]] = {}
        self.images = index.folder / "images"
        for ref in () if cached else index.plates.values():
            self.seen.add(ref.perceptual_hash)

    def take_if_done(self, item: Footage) -> bool:
        """Without reading the file, if its path, size and time are those of an earlier run."""
        if self.is_own(item):
            return self._is_listed(item)
        record = self.by_stamp.get(_stamp(item.path))
        return record is not None and self._take(item, record)

    def add(self, item: Footage) -> None:
        _check_name(item)
        if self.is_own(item):
            self._relist(item)
            return
        stamp, key = _stamp(item.path), _file_digest(item.path)
        old = self.index.sources.get(key, {"stamps": [], "options": {}, "plates": {}})
        record = old
        if "about" not in old or not self._take(item, old):
            options = old["options"] | self.options
            read = self._add_video if is_video(item.path) else self._add_still
            refs = read(
                item, key, Document(self.index.folder / INDEX_FILE, options).as_model(Options), old["plates"]
            )
            self.outcome.plates |= {ref.name: ref for ref in refs}
            written = old["plates"] | {ref.name: self._as_written(ref) for ref in refs}
            record = {"options": options, "about": _about(item), "plates": written}
        self.index.record_source(key, record | {"stamps": sorted({*old["stamps"], stamp})})

    def _take(self, item: Footage, record: Record) -> bool:
        """Count a source's plates as this run's, unless something new has been said of it."""
        if record["options"] | self.options != record["options"] or _about(item) not in ("", record["about"]):
            return False
        for ref in filter(None, map(self.index.plates.get, record["plates"])):
            self.outcome.plates[ref.name] = ref
            if self.cached:
                self.seen.add(ref.perceptual_hash)
        return True

    def _add_still(self, item: Footage, key: str, options: Options, earlier: Record) -> list[PlateRef]:
        content = read_bytes(item.path)
        rgb = read_rgb(item.path, content)
        suffix, image = shelf.as_stored(content, rgb)
        name = next(iter(earlier), None) or self._free_name(item.name.rpartition("/")[2], key, suffix, image)
        ref = self._add_frame(item, name, rgb, (suffix, image), {}, options, earlier)
        return [ref] if ref else []

    def _add_video(self, item: Footage, key: str, options: Options, earlier: Record) -> list[PlateRef]:
        spool, timeline, least_ink = self.index.folder / shelf.SPOOL_FOLDER, Timeline(), None
        times_s: list[float] = []
        for time_s, rgb in track(
            varied_frames(item.path, options.every_s, timeline), None, f"frames chosen from {item.path.name}"
        ):
            write_inside(
                self.index.folder, spool / f"{len(times_s)}.jpg", encode(rgb, ".jpg", shelf.JPEG_QUALITY)
            )
            times_s.append(round(time_s, 3))
            ink = inkiness(rgb)
            least_ink = (
                ink if least_ink is None or least_ink.shape != ink.shape else np.minimum(least_ink, ink)
            )
        if timeline.damaged:
            say(f"{item.path}: partly damaged or cut short; using the frames that can be decoded")
        captions = caption_mask(least_ink) if least_ink is not None and len(times_s) > 1 else None
        moments = {"format": 1, "times_s": timeline.times_s, "hashes": timeline.hashes}
        write_inside(self.index.folder, timeline_path(self.index.folder, key), json.dumps(moments))
        refs = []
        for number, time_s in track(enumerate(times_s), len(times_s), "frames"):
            name, path = f"{item.name}-{key[:8]}-{round(time_s * 1000):08d}", spool / f"{number}.jpg"
            ref = None if name in earlier else self.index.plates.get(name)  # from a run that was killed
            if ref is None:
                image = path.read_bytes()
                known = {"time_s": time_s}
                ref = self._add_frame(
                    item, name, read_rgb(path, image), (".jpg", image), known, options, earlier, captions
                )
            refs += [ref] if ref else []
            path.unlink()
        return refs

    def _add_frame(
        self,
        item: Footage,
        name: str,
        rgb: Array,
        file: tuple[str, bytes],
        known: dict[str, Any],
        options: Options,
        earlier: Record,
        captions: Array | None = None,
    ) -> PlateRef | None:
        known = known | {"source": item.path.name, "drive": item.drive, "labels": item.labels or ()}
        self.kept_edits[name] = self._edited(name, earlier)
        sidecars = item.sidecars | self.kept_edits[name]
        plate, given = with_sidecars(name, rgb, known, sidecars, options, item.path)
        try:
            chosen = bool(sidecars) or name in self.index.plates
            plate = admit(plate, options, None if chosen else self.seen, captions)
        except SetAside as reason:
            self.outcome.set_aside[str(reason)] += 1
            return None
        self.outcome.added += 1
        self.names.add(name.casefold())
        return shelf.store(self.index, plate, f"images/{name}{file[0]}", file[1], given)

    def _free_name(self, stem: str, key: str, suffix: str, image: bytes) -> str:
        """The file's own stem, unless another picture has it."""
        path = self.images / f"{stem}{suffix}"
        if path.exists() and path.read_bytes() == image:  # from a run that was killed
            return stem
        taken = stem.casefold() in self.names or any(
            (self.images / f"{stem}{s}").exists() for s in PICTURE_SUFFIXES
        )
        return f"{stem}-{key[:8]}" if taken else stem

    def _edited(self, name: str, earlier: Record) -> dict[str, Path]:
        """The sidecars that the user has changed since this program wrote them."""
        paths = {kind: sidecar_path(self.index.folder, kind, name) for kind in SIDECAR_SUFFIXES}
        return {
            kind: path
            for (kind, path), written in zip(paths.items(), earlier.get(name, ()), strict=False)
            if path.exists() and digest(read_bytes(path)) != written
        }

    def _as_written(self, ref: PlateRef) -> list[str]:
        """The digests of a plate's sidecars, less those that hold the user's edits."""
        edited = self.kept_edits.pop(ref.name, ())
        return [
            "" if kind in edited else found
            for kind, found in zip(SIDECAR_SUFFIXES, ref.file_digests[1:], strict=True)
        ]

    def is_own(self, item: Footage) -> bool:
        return item.path.is_relative_to(self.images) and not is_video(item.path)

    def _is_listed(self, item: Footage) -> bool:
        ref = self.index.plates.get(item.name)
        paths = item.path, *map(item.sidecars.get, SIDECAR_SUFFIXES)
        complete = len(item.sidecars) == len(SIDECAR_SUFFIXES)
        return bool(
            ref
            and complete
            and tuple(path and digest(read_bytes(path)) for path in paths) == ref.file_digests
        )

    def _relist(self, item: Footage) -> None:
        """Take in an image that is in the library already, with its sidecars as they now are."""
        options, known = Options.model_validate(self.options), {"source": item.path.name, "drive": item.drive}
        name = item.name
        plate, given = with_sidecars(name, read_rgb(item.path), known, item.sidecars, options, item.path)
        image_file = f"images/{name}{item.path.suffix}"
        self.outcome.plates[name] = shelf.store(
            self.index, admit(plate, options, None), image_file, None, given
        )
        self.outcome.added += 1

    def forget_deleted(self, footage: Sequence[Footage]) -> None:
        """When a library is added to itself, plates whose images were deleted leave its index."""
        if any(map(self.is_own, footage)):
            for ref in [ref for ref in self.index.plates.values() if not ref.image.exists()]:
                self.index.record_removal(ref.name)


def _check_name(item: Footage) -> None:
    if any("\ud800" <= letter <= "\udfff" for letter in item.drive + item.path.name):
        raise InputError(f"{item.path}: the name is not valid Unicode; rename it")
    if not is_plate_name(item.name):
        raise InputError(f"{item.path}: the name would read as a path; rename it")
    if len(item.path.name.encode()) > MAX_NAME_BYTES:
        raise InputError(f"{item.path}: the name is longer than {MAX_NAME_BYTES} bytes; shorten it")


def _stamp(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return ""
    return digest(f"{path!r} {status.st_size} {status.st_mtime_ns}")


def _about(item: Footage) -> str:
    """Of what a source's folder says about it; empty if that is nothing."""
    said = [label.model_dump_json() for label in item.labels or ()]
    said += [f"{kind} {digest(read_bytes(path))}" for kind, path in item.sidecars.items()]
    return digest("\n".join(said)) if said or item.labels is not None else ""


def _file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check this file") from None
