"""An experiment's frames under one class list: for training, for validation and for the exam."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from signstage.datasets import Frame, LabelledSet, open_set
from signstage.datasets.classes import pack_aliases, pack_of, renamed, select_classes
from signstage.datasets.model import count_boxes
from signstage.datasets.splits import split_frames
from signstage.datasets.survey import Look, look_at, spread_out
from signstage.errors import InputError
from signstage.exam.history import History, find_seen, history_of, unseen_exam
from signstage.exam.paper import Exam, Terms, make_exam, make_validation, open_exam
from signstage.training.experiment import Experiment, uses_renders

VAL_SHARE = 0.15
MIN_VAL_FRAMES, MIN_VAL_BOXES = 30, 50
MAX_VAL_FRAMES = 1000
MAX_STAND_IN_FRAMES = 200


@dataclass(frozen=True)
class Material:
    names: tuple[str, ...]
    terms: Terms
    real: list[Frame]
    renders: dict[tuple[Path, ...], list[Frame]]  # by the sets that an arm names
    validation: Exam | None  # real frames, and enough of them
    exam: Exam | None
    looks: dict[Path, Look]
    notes: list[str]

    def looks_of(self, frames: Sequence[Frame]) -> list[Look]:
        return [self.looks[frame.image] for frame in frames]


def gather(experiment: Experiment, earlier: Sequence[History] = ()) -> Material:
    """`earlier` is what the starting weights have seen."""
    opened = cache(open_set)
    groups = {
        arm.renders: list(map(opened, arm.renders)) for arm in experiment.arms.values() if uses_renders(arm)
    }
    rendered_sets = [each for sets in groups.values() for each in sets]
    real_sets, val_sets = list(map(opened, experiment.real)), list(map(opened, experiment.val))
    terms = Terms.model_validate(
        {
            "aliases": experiment.aliases,
            "pack_aliases": pack_aliases(experiment.pack or pack_of(map(opened, experiment.renders))),
            "frames_per_drive": experiment.frames_per_drive,
        }
    )
    matched = terms.match(name for each in (*real_sets, *rendered_sets, *val_sets) for name in each.names)
    names = _class_list(experiment, real_sets, rendered_sets, matched)
    terms.classes = names if experiment.classes else ()

    def frames_of(sets: Sequence[LabelledSet], *splits: str) -> list[Frame]:
        chosen = {frame.image: frame for each in sets for frame in each.frames if frame.split in splits}
        return renamed(chosen.values(), matched, names)

    real = frames_of(real_sets, "train")
    # Whatever made them, frames under `renders` are not real ones.
    renders = {
        key: [replace(f, rendered=True) for f in frames_of(sets, "train")] for key, sets in groups.items()
    }
    offered = [frame for each in val_sets for frame in frames_of([each], "val") or frames_of([each], "train")]
    for key, frames in (("real", real), ("val", offered)):
        if rendered := next((frame for frame in frames if frame.rendered), None):
            raise InputError(
                f"{rendered.image}: a rendered frame in a set under '{key}'; give real photographs there"
            )
    for paths, frames in ((experiment.real, real), *renders.items()):
        if paths and not count_boxes(frames):
            raise InputError(
                f"{paths[0]}: its training split has no box of the classes to train; check its labels"
            )
    # A recipe's `val` lies among its renders, but keeps only their classes, so it is the last resort.
    lenders = real_sets or [each for each in rendered_sets if each.manifest.get("recipe")]
    offered = offered or [frame for frame in frames_of(lenders, "val") if not frame.rendered]

    all_renders = list({frame.image: frame for frames in renders.values() for frame in frames}.values())
    everything = [*real, *all_renders, *offered]
    looks = dict(zip((frame.image for frame in everything), look_at(everything), strict=True))

    def history(frames: Sequence[Frame], validation: Exam | None = None) -> History:
        return history_of(
            frames, [looks[frame.image] for frame in frames], validation.looks if validation else ()
        )

    kept = real
    if not offered and real:
        parts = split_frames(real, {"val": min(VAL_SHARE, MAX_VAL_FRAMES / len(real))})
        kept, offered = ([frame for frame in parts if frame.split == split] for split in ("train", "val"))
    validation, notes = _validation(offered, looks, [history([*kept, *all_renders]), *earlier], names, terms)
    real = kept if validation else real

    exam_paths = experiment.exam or [p for p in experiment.real if opened(p).split("test")]
    exam = None
    if exam_paths:
        seen = [history([*real, *all_renders], validation), *earlier]
        exam = unseen_exam(open_exam(exam_paths, terms), seen, experiment.drop_seen, "drop_seen: true")
        known = terms.match([*names, *exam.names])
        if not any(known[name] in names for name in exam.names):
            raise InputError(
                f"{exam_paths[0]}: shares no class name with the training sets; give aliases or a pack"
            )
    elif not validation and not real:
        stand_ins = spread_out(
            [replace(f, rendered=True) for f in frames_of(rendered_sets, "val")], MAX_STAND_IN_FRAMES
        )
        if count_boxes(stand_ins):
            exam = make_exam(stand_ins, names, "held-out renders", terms, min_boxes=1)
    if unlabelled := sum(len(each.unlabelled) for each in (*real_sets, *rendered_sets)):
        notes.append(
            f"{unlabelled} pictures have no label file, and are left out; an empty file marks background."
        )
    return Material(names, terms, real, renders, validation, exam, looks, notes)


def _class_list(
    experiment: Experiment,
    real: Sequence[LabelledSet],
    rendered: Sequence[LabelledSet],
    matched: dict[str, str],
) -> tuple[str, ...]:
    of_real, of_renders = (
        [matched[name] for each in sets for name in each.names] for sets in (real, rendered)
    )
    if real and rendered and not set(of_real) & set(of_renders):
        raise InputError(
            f"{real[0].root}: its classes ({', '.join(of_real[:3])}, ...) and those of the renders "
            f"({', '.join(of_renders[:3])}, ...) share no name; give 'aliases' or 'pack' in the experiment"
        )
    return select_classes(experiment.classes, matched) or tuple(dict.fromkeys(of_real + of_renders))


def _validation(
    frames: list[Frame],
    looks: dict[Path, Look],
    histories: Sequence[History],
    names: Sequence[str],
    terms: Terms,
) -> tuple[Exam | None, list[str]]:
    own_looks = [looks[frame.image] for frame in frames]
    seen = {position for history in histories for position in find_seen(own_looks, history.as_trained())}
    notes = (
        [f"{len(seen)} validation frames duplicate training frames or plates, and do not count."]
        if seen
        else []
    )
    frames = spread_out(
        [frame for position, frame in enumerate(frames) if position not in seen], MAX_VAL_FRAMES
    )
    boxes = count_boxes(frames).total()
    if len(frames) < MIN_VAL_FRAMES or boxes < MIN_VAL_BOXES:
        return None, [
            *notes,
            f"The last checkpoint is used: choosing one takes {MIN_VAL_FRAMES} real validation frames and "
            f"{MIN_VAL_BOXES} boxes, and there are {len(frames)} and {boxes}.",
        ]
    return make_validation(
        frames, names, "validation", terms, [looks[frame.image] for frame in frames]
    ), notes
