"""An exam: real frames, the classes that are judged, and a fingerprint of both."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from pydantic import BaseModel, PositiveInt

from signstage.datasets import Frame, LabelledSet, open_set
from signstage.datasets.classes import match_classes, renamed, select_classes
from signstage.datasets.layout import read_layout
from signstage.datasets.model import count_boxes
from signstage.datasets.splits import by_drive
from signstage.datasets.survey import Look, fingerprint, look_at
from signstage.errors import InputError
from signstage.files import digest
from signstage.pictures import Array

MIN_JUDGED_BOXES = 5
MAX_UNITS = 64  # more drives than this are pooled, whole, so that the statistics stay linear in the frames
ANY_CLASS = "any sign"
_EXAM_NAME = re.compile(r"(^|[-_ .])(exam|test)$", re.IGNORECASE)


class Terms(BaseModel):
    """How an exam's labels are read. They never depend on a result."""

    aliases: dict[str, tuple[str, ...]] = {}
    pack_aliases: dict[str, tuple[str, ...]] = {}
    classes: tuple[str, ...] = ()  # default: all that the exam names
    any_class: bool = False
    frames_per_drive: PositiveInt | None = None

    def match(self, names: Iterable[str]) -> dict[str, str]:
        if self.any_class:
            return dict.fromkeys(names, ANY_CLASS)
        return match_classes(names, self.aliases, self.pack_aliases)


class ExamCard(BaseModel):
    """What a result says about its exam."""

    fingerprint: str
    source: str
    frames: int
    boxes: int
    drives: int
    judged: tuple[str, ...]
    real: bool = True  # false for the stand-in of an experiment that has only renders
    validation: bool = False  # frames that may steer training, which an exam's never do
    long_side_px: int | None = None  # the frames' median


@dataclass(frozen=True)
class Exam:
    card: ExamCard
    names: tuple[str, ...]
    frames: list[Frame]
    looks: list[Look]
    units: Array  # for each frame, the number of its drive or pool of drives
    terms: Terms = field(default_factory=Terms)

    def without(self, positions: Iterable[int]) -> "Exam":
        """Another exam, with another fingerprint."""
        kept = sorted(set(range(len(self.frames))) - set(positions))
        source = f"{self.card.source}, less {len(self.frames) - len(kept)} frames"
        frames, looks = [self.frames[i] for i in kept], [self.looks[i] for i in kept]
        if self.card.validation:
            return make_validation(frames, self.names, source, self.terms, looks)
        return make_exam(frames, self.names, source, self.terms, looks)


def open_exam(paths: Sequence[Path], terms: Terms) -> Exam:
    """Of each set its test split, else its validation split, else all of it. Renders are refused."""
    sets = [open_set(path) for path in paths]
    frames, names = read_terms(sets, [held_out(each) for each in sets], terms)
    if rendered := [frame for frame in frames if frame.rendered]:
        raise InputError(
            f"{rendered[0].image}: {len(rendered)} of the exam's frames are rendered, and scores on renders "
            "are not real ones; give a set of real photographs"
        )
    return make_exam(frames, names, " and ".join(map(_describe, sets)), terms)


def open_validation(paths: Sequence[Path], terms: Terms, by_name: bool = True) -> Exam:
    """Of each set its validation split, else what is not held out."""
    sets = [open_without_exam(path, by_name=by_name) for path in paths]
    frames, names = read_terms(sets, [each.split("val") or each.frames for each in sets], terms)
    if rendered := next((frame for frame in frames if frame.rendered), None):
        raise InputError(f"{rendered.image}: a rendered frame; give a set of real photographs")
    source = " and ".join("/".join(each.root.parts[-2:]) for each in sets)
    return make_validation(frames, names, source, terms)


def open_without_exam(path: Path, exams: Iterable[Path] = (), by_name: bool = True) -> LabelledSet:
    """A set less its test split, which is never opened.

    One of `exams` loses whichever part an exam takes of it. `by_name` refuses a set that is named as one.
    """
    layout = read_layout(path.expanduser().absolute())
    root, splits = layout.root.resolve(), set(layout.splits.values())
    known = any(root == (each.parent if each.is_file() else each).resolve() for each in exams)
    named = by_name and splits == {"train"} and _EXAM_NAME.search(root.name)
    unread = next((split for split in ("test", "val") if split in splits), "train") if known else "test"
    if named or splits == {unread}:
        why = "has only a test split"
        if splits != {"test"}:
            why = (
                "is under 'keep_away' or 'exam'"
                if known
                else "is named as an exam (if it is none, rename it)"
            )
        raise InputError(
            f"{path}: {why}, and an exam must never steer training; give training or validation frames"
        )
    return open_set(path, unread=(unread,))


def held_out(labelled: LabelledSet) -> list[Frame]:
    return labelled.split("test") or labelled.split("val") or list(labelled.frames)


def read_terms(
    sets: Sequence[LabelledSet], parts: Sequence[Sequence[Frame]], terms: Terms
) -> tuple[list[Frame], tuple[str, ...]]:
    """The frames under their matched class names. Among several sets, a set's name is a condition."""
    matched = terms.match(name for each in sets for name in each.names)
    names = tuple(dict.fromkeys(matched.values()))
    if terms.classes and not terms.any_class:
        wanted = terms.match([*matched, *terms.classes])
        known = [name for name in terms.classes if wanted[name] in names]
        names = select_classes(known or terms.classes, matched | {name: wanted[name] for name in known})
    frames: dict[Path, Frame] = {}
    for each, part in zip(sets, parts, strict=True):
        for frame in renamed(part, matched, names):
            own = each.root.name
            named = (
                replace(frame, condition=frame.condition or own, drive=frame.drive or own)
                if len(sets) > 1
                else frame
            )
            frames.setdefault(frame.image, named)
    return list(frames.values()), names


def make_exam(
    frames: list[Frame],
    names: Sequence[str],
    source: str,
    terms: Terms,
    looks: list[Look] | None = None,
    min_boxes: int = MIN_JUDGED_BOXES,
) -> Exam:
    counts = count_boxes(frames)
    judged = tuple(name for name in names if counts[name] >= min_boxes)
    if not judged:
        raise InputError(
            f"{source}: no class has the {min_boxes} boxes that it takes to judge it; add frames"
        )
    looks = look_at(frames) if looks is None else looks
    drives = _drive_numbers(frames, terms.frames_per_drive)
    drive_count = int(drives.max()) + 1
    units = drives * min(drive_count, MAX_UNITS) // drive_count
    about = [
        fingerprint(frames, looks),
        sorted(names),
        sorted(judged),
        units.tolist(),
        [f.condition for f in frames],
    ]
    card = ExamCard(
        fingerprint=digest(json.dumps(about))[:12],
        source=source,
        frames=len(frames),
        boxes=counts.total(),
        drives=drive_count,
        judged=judged,
        real=not any(frame.rendered for frame in frames),
        long_side_px=int(np.median([max(frame.size_px) for frame in frames])),
    )
    return Exam(card, tuple(names), frames, looks, units, terms)


def make_validation(
    frames: list[Frame], names: Sequence[str], source: str, terms: Terms, looks: list[Look] | None = None
) -> Exam:
    """Every class with a box counts: these frames choose and steer, and prove nothing."""
    exam = make_exam(frames, names, source, terms, looks, min_boxes=1)
    return replace(exam, card=exam.card.model_copy(update={"validation": True}))


def _drive_numbers(frames: list[Frame], frames_per_drive: int | None) -> Array:
    blocks = {
        frame.image: (name, position // (frames_per_drive or len(drive)))
        for name, drive in by_drive(frames).items()
        for position, frame in enumerate(drive)
    }
    numbers: dict[tuple[str, int], int] = {}
    return np.array([numbers.setdefault(blocks[frame.image], len(numbers)) for frame in frames])


def _describe(labelled: LabelledSet) -> str:
    frames = held_out(labelled)
    text = "/".join(labelled.root.parts[-2:])
    if len(frames) < len(labelled.frames):
        text += f" (its {frames[0].split} split, {len(frames)} of {len(labelled.frames)} frames)"
    if labelled.unlabelled:
        text += f" (less {len(labelled.unlabelled)} pictures that have no label file)"
    return text
