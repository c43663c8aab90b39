"""One model's score on one exam."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from signstage.exam.history import History
from signstage.exam.matching import Matches, size_px
from signstage.exam.paper import Exam
from signstage.exam.precision import average_precision, without_each_unit
from signstage.pictures import Array, BoxXyxy

MANY_BOXES = 50
DEFAULT_THRESHOLD = 0.25
WORST_SHOWN = 10
SIZES_PX = {"under 24 px": (0, 24), "24 to 48 px": (24, 48), "48 px or more": (48, np.inf)}


class Stored(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Measure(Stored):
    """AP at IoU 0.5, or its mean over classes."""

    ap50: float
    boxes: int
    units: int  # the drives that hold those boxes
    without_unit: list[float]


class ClassScore(Measure):
    ap50_95: float
    real_boxes: int | None = None  # in training


class OperatingPoint(Stored):
    threshold: float
    chosen: Literal["on validation", "by the user", "by default"]
    precision: float
    recall: float
    f1: float
    false_alarms_a_frame: float


class Mistake(Stored):
    frame: int
    picture: str
    name: str
    box_xyxy: BoxXyxy
    score: float | None = None
    other: str | None = None  # what a missed sign was taken for, or what lies under a false alarm


class Score(Stored):
    name: str
    model: str = ""  # a digest of the weights or predictions
    arm: str = ""
    seed: int | None = None
    method: str = ""
    size_px: int | None = None  # that it was run at
    map50: float
    map50_95: float
    classes: dict[str, ClassScore]
    sizes: dict[str, Measure]
    conditions: dict[str, Measure]
    operating_point: OperatingPoint
    confusions: list[tuple[str, str, int]]  # labelled, taken for, times
    misses: list[Mistake]
    false_alarms: list[Mistake]
    notes: list[str] = Field(default_factory=list)


def score(exam: Exam, matches: Matches, name: str, history: History, threshold: float | None = None) -> Score:
    truth, found = matches.truth, matches.found
    classes, real_boxes = {}, history.real_boxes_under(exam.names, exam.terms)
    for sign, own_truth, own_found in _by_class(exam, truth, found):
        classes[sign] = ClassScore(
            **dict(_measure(exam, own_truth, own_found)),
            ap50_95=_ap50_95(own_truth, own_found),
            real_boxes=None if real_boxes is None else real_boxes.get(sign, 0),
        )
    # As in COCO, a hit counts with the size of its labelled box, and a false alarm with its own.
    truth_px = size_px(truth)
    found_px = np.where(found["truth"] >= 0, truth_px[found["truth"]], size_px(found))
    sizes = {
        label: ((low <= truth_px) & (truth_px < high), (low <= found_px) & (found_px < high))
        for label, (low, high) in SIZES_PX.items()
    }
    labels, numbers = np.unique([frame.condition for frame in exam.frames], return_inverse=True)
    conditions = {
        str(label): (numbers[truth["frame"]] == number, numbers[found["frame"]] == number)
        for number, label in enumerate(labels)
        if label
    }
    point = _operating_point(exam, matches, history.threshold, threshold)
    confusions, misses, false_alarms = _mistakes(exam, truth, found[found["score"] >= point.threshold])
    return Score(
        name=name,
        arm=history.arm,
        seed=history.seed,
        method=history.method,
        map50=float(np.mean([each.ap50 for each in classes.values()])),
        map50_95=float(np.mean([each.ap50_95 for each in classes.values()])),
        classes=classes,
        sizes=_slices(exam, matches, sizes),
        conditions=_slices(exam, matches, conditions),
        operating_point=point,
        confusions=confusions,
        misses=misses,
        false_alarms=false_alarms,
    )


def mean_average_precision(exam: Exam, matches: Matches) -> tuple[float, float]:
    """At IoU 0.5, and over 0.5 to 0.95."""
    rows = [
        (average_precision(found["hits"][:, 0], len(truth)), _ap50_95(truth, found))
        for _, truth, found in _by_class(exam, matches.truth, matches.found)
    ]
    at_half, overall = np.mean(rows, axis=0)
    return float(at_half), float(overall)


def best_threshold(matches: Matches) -> float | None:
    """The middle of the gap between scores in which F1 is highest, or None if nothing was found.

    Its upper edge is as good on these frames, and on others loses every sign that scores a little less.
    """
    hits, scores = matches.found["hits"][:, 0], matches.found["score"]
    if not hits.any():
        return None
    f1 = 2 * np.cumsum(hits) / (np.arange(1, len(hits) + 1) + len(matches.truth))
    f1[:-1][scores[:-1] == scores[1:]] = 0  # a threshold cannot part equal scores
    return float(scores[f1.argmax() :][:2].mean())


def mean_of(measures: Sequence[Measure]) -> Measure:
    return Measure(
        ap50=float(np.mean([each.ap50 for each in measures])),
        boxes=sum(each.boxes for each in measures),
        units=max(each.units for each in measures),
        without_unit=np.mean([each.without_unit for each in measures], axis=0).round(6).tolist(),
    )


def by_real_boxes(classes: Mapping[str, ClassScore]) -> dict[str, list[str]]:
    """The classes that had no, few and many real boxes in training."""
    groups = {
        "no real box": (0, 1),
        f"1 to {MANY_BOXES - 1} real boxes": (1, MANY_BOXES),
        f"{MANY_BOXES} or more real boxes": (MANY_BOXES, np.inf),
    }
    members = {
        label: [
            name
            for name, each in classes.items()
            if each.real_boxes is not None and low <= each.real_boxes < high
        ]
        for label, (low, high) in groups.items()
    }
    return {label: names for label, names in members.items() if names}


def _by_class(exam: Exam, truth: Array, found: Array) -> Iterable[tuple[str, Array, Array]]:
    """The judged classes that have a box in `truth`."""
    for name in exam.card.judged:
        label = exam.names.index(name)
        if len(own := truth[truth["label"] == label]):
            yield name, own, found[found["label"] == label]


def _ap50_95(truth: Array, found: Array) -> float:
    return float(np.mean([average_precision(hits, len(truth)) for hits in found["hits"].T]))


def _measure(exam: Exam, truth: Array, found: Array) -> Measure:
    counts = np.bincount(exam.units[truth["frame"]], minlength=exam.units.max() + 1)
    hits = found["hits"][:, 0]
    return Measure(
        ap50=average_precision(hits, len(truth)),
        boxes=len(truth),
        units=int(np.count_nonzero(counts)),
        without_unit=without_each_unit(hits, exam.units[found["frame"]], counts).round(6).tolist(),
    )


def _slices(
    exam: Exam, matches: Matches, selections: Mapping[str, tuple[Array, Array]]
) -> dict[str, Measure]:
    slices = {}
    for label, (in_truth, in_found) in selections.items():
        parts = list(_by_class(exam, matches.truth[in_truth], matches.found[in_found]))
        if parts:
            slices[label] = mean_of([_measure(exam, truth, found) for _, truth, found in parts])
    return slices


def _operating_point(
    exam: Exam, matches: Matches, validated: float | None, given: float | None
) -> OperatingPoint:
    threshold = next(value for value in (given, validated, DEFAULT_THRESHOLD) if value is not None)
    hits = matches.found["hits"][matches.found["score"] >= threshold, 0]
    return OperatingPoint(
        threshold=threshold,
        chosen="by the user" if given is not None else "by default" if validated is None else "on validation",
        precision=hits.sum() / max(len(hits), 1),
        recall=hits.sum() / len(matches.truth),
        f1=2 * hits.sum() / (len(hits) + len(matches.truth)),
        false_alarms_a_frame=(~hits).sum() / len(exam.frames),
    )


def _mistakes(
    exam: Exam, truth: Array, claimed: Array
) -> tuple[list[tuple[str, str, int]], list[Mistake], list[Mistake]]:
    """The commonest confusions, the largest signs that were missed, and the surest false alarms."""
    wrong = claimed[claimed["truth"] < 0]
    missed = np.setdiff1d(np.arange(len(truth)), claimed["truth"])
    on_missed = wrong[np.isin(wrong["over"], missed)][::-1]  # so that the strongest is written last
    taken_for = {
        int(row): exam.names[label] for row, label in zip(on_missed["over"], on_missed["label"], strict=True)
    }
    pairs = Counter((exam.names[truth["label"][row]], other) for row, other in taken_for.items())

    def mistake(box: Array, other: str | None, score: float | None = None) -> Mistake:
        frame, name = int(box["frame"]), exam.names[box["label"]]
        x0, y0, x1, y1 = box["box_xyxy"].round(1).tolist()
        picture = exam.frames[frame].image.name
        return Mistake(
            frame=frame, picture=picture, name=name, box_xyxy=(x0, y0, x1, y1), score=score, other=other
        )

    largest = missed[np.argsort(-size_px(truth[missed]), kind="stable")[:WORST_SHOWN]]
    return (
        [(*pair, count) for pair, count in pairs.most_common(WORST_SHOWN)],
        [mistake(truth[row], taken_for.get(row)) for row in largest],
        [
            mistake(
                box,
                exam.names[truth["label"][box["over"]]] if box["over"] >= 0 else None,
                float(box["score"]),
            )
            for box in wrong[:WORST_SHOWN]
        ],
    )
