"""IoU of a user's predicted masks, by class and condition."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np

from signstage.datasets import Frame, LabelledSet, open_set
from signstage.datasets.finding import PictureIndex
from signstage.datasets.masks import LEGEND_FILE, NOT_OBJECTS, VOID, legend_of, read_mask, relabel
from signstage.datasets.pages import Part
from signstage.datasets.survey import in_threads
from signstage.errors import InputError
from signstage.exam.evaluate import UNKNOWN_TRAINING, ExamOptions, with_user_training
from signstage.exam.history import History, unseen_exam
from signstage.exam.paper import ExamCard, held_out, open_exam
from signstage.exam.report import exam_part
from signstage.files import digest
from signstage.pictures import Array, pictures_under

ALL_FRAMES = "all frames"


def evaluate_masks(folder: Path, exam_paths: Sequence[Path], options: ExamOptions) -> tuple[str, list[Part]]:
    """The results as JSON, and as parts of a report. Pixels that nobody labelled count for nothing."""
    if options.split == "val":
        raise InputError(f"{folder}: masks are scored on the exam alone; leave out --split")
    terms = options.terms(History())
    history = with_user_training(History(), options.trained_on, terms)
    exam = unseen_exam(open_exam(exam_paths, terms), [history], options.drop_seen, "--drop-seen")
    owners = {frame.image: each for each in map(open_set, exam_paths) for frame in held_out(each)}
    legend = legend_of(folder)
    index = PictureIndex(path for path in pictures_under(folder) if path.suffix.lower() == ".png")
    masks = index.find_all((str(frame.image), None) for frame in exam.frames)
    names = [name for name in exam.names if name.lower() not in NOT_OBJECTS]
    matched = terms.match([*names, *legend.names])
    if not {matched[name] for name in legend.names} & set(names):
        raise InputError(
            f"{folder}: its classes and the exam's share no name; give a {LEGEND_FILE}, or --aliases"
        )

    def overlap(frame: Frame) -> tuple[Array, str]:
        if (path := masks.get((str(frame.image), None))) is None:
            raise InputError(
                f"{folder}: no mask for {frame.image.name}; give one PNG for each frame of the exam"
            )
        truth = _true_mask(frame, owners[frame.image], names, terms.match)
        predicted = relabel(read_mask(path, legend), [matched[name] for name in legend.names], names)
        if predicted.shape != truth.shape:
            raise InputError(
                f"{path}: not the size of {frame.image.name}; resize it, with nearest neighbours"
            )
        labelled = truth != VOID
        both = truth[labelled & (truth == predicted)]
        counts = [
            np.bincount(each, minlength=256)[: len(names)]
            for each in (both, truth[labelled], predicted[labelled])
        ]
        return np.array(counts), digest(truth.tobytes())

    totals: dict[str, Array] = defaultdict(lambda: np.zeros((3, len(names)), np.int64))
    overlaps = list(in_threads(overlap, exam.frames, "frames"))
    for frame, (counts, _) in zip(exam.frames, overlaps, strict=True):
        for condition in dict.fromkeys(filter(None, (ALL_FRAMES, frame.condition))):
            totals[condition] += counts
    fingerprint = digest(exam.card.fingerprint + "".join(of_mask for _, of_mask in overlaps))[:12]
    card = exam.card.model_copy(update={"fingerprint": fingerprint})
    iou = {
        condition: {
            name: both[i] / (true[i] + claimed[i] - both[i]) for i, name in enumerate(names) if true[i]
        }
        for condition, (both, true, claimed) in totals.items()
    }
    return _report(card, iou, [] if history.seen else [UNKNOWN_TRAINING])


def _true_mask(
    frame: Frame, owner: LabelledSet, names: list[str], match: Callable[[Iterable[str]], dict[str, str]]
) -> Array:
    """Values count `names`; one more stands for every other labelled pixel."""
    path = owner.root / "masks" / f"{frame.image.stem}.png"
    if path.is_file():
        legend = legend_of(path.parent)
        matched = match([*names, *legend.names])
        own = [matched[name] if matched[name] in names else "" for name in legend.names]
        return relabel(read_mask(path, legend), own, [*names, ""])
    mask = np.full(frame.size_px[::-1], len(names), np.uint8)
    for box in frame.boxes:
        if not box.outline:
            raise InputError(
                f"{frame.image}: has neither a mask nor outlines; import its masks with `data import`"
            )
        points = np.round((np.array(box.outline) - 0.5) * 16).astype(np.int32)
        cv2.fillPoly(mask, [points], names.index(box.name), shift=4)
    return mask


def _report(card: ExamCard, iou: dict[str, dict[str, float]], notes: list[str]) -> tuple[str, list[Part]]:
    judged = {key: [value for name, value in own.items() if name in card.judged] for key, own in iou.items()}
    means = {key: float(np.mean(values)) for key, values in judged.items() if values}
    rows = [
        [name, *(f"{own[name]:.3f}" if name in own else "-" for own in iou.values())]
        for name in iou[ALL_FRAMES]
    ]
    rows.append(["mean of the judged", *(f"{means[key]:.3f}" if key in means else "-" for key in iou)])
    stored = {
        "kind": "signstage-report",
        "format": 1,
        "exam": card.model_dump(),
        "mean_iou": means,
        "iou": iou,
    }
    table = Part("IoU by class and condition", header=["class", *iou], rows=rows)
    return json.dumps(stored, indent=1), [exam_part(card), Part("Read with care", notes), table]
