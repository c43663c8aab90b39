"""Detections paired with labelled boxes by COCO's rules, once, so that any slice can be summed from them."""

from dataclasses import dataclass

import numpy as np
from pycocotools import mask as coco_masks

from signstage.exam.detections import Detections
from signstage.exam.paper import Exam
from signstage.pictures import Array

IOU_THRESHOLDS = np.linspace(0.5, 0.95, 10)
MAX_DETECTIONS = 100  # of one class in one frame

_BOX = [("frame", np.int32), ("label", np.int32), ("box_xyxy", float, 4)]
_TRUTH = np.dtype(_BOX)
_FOUND = np.dtype(
    [
        *_BOX,
        ("score", float),
        ("hits", bool, len(IOU_THRESHOLDS)),
        ("truth", np.int32),  # the row that it found at IoU 0.5, or -1
        ("over", np.int32),  # the row that it lies on, whatever the class, or -1
    ]
)


@dataclass(frozen=True)
class Matches:
    truth: Array
    found: Array  # by falling score


def match(exam: Exam, detections: Detections) -> Matches:
    labels = {name: position for position, name in enumerate(exam.names)}
    rows = [(i, labels[box.name], box.box_xyxy) for i, frame in enumerate(exam.frames) for box in frame.boxes]
    truth = np.array(rows, _TRUTH)
    by_frame = [_strongest(rows) for rows in detections.in_terms_of(exam).by_frame]
    table = np.concatenate(by_frame)
    found = np.zeros(len(table), _FOUND)
    found["frame"] = np.repeat(np.arange(len(by_frame)), [len(rows) for rows in by_frame])
    found["box_xyxy"], found["score"], found["label"] = table[:, :4], table[:, 4], table[:, 5]
    found["truth"] = found["over"] = -1
    edges = np.arange(len(by_frame) + 1)
    truth_starts, found_starts = (
        np.searchsorted(truth["frame"], edges),
        np.searchsorted(found["frame"], edges),
    )
    for t0, t1, f0, f1 in zip(truth_starts, truth_starts[1:], found_starts, found_starts[1:], strict=False):
        if t0 < t1 and f0 < f1:
            _match_frame(truth[t0:t1], found[f0:f1], t0)
    return Matches(truth, found[np.argsort(-found["score"], kind="stable")])


def size_px(boxes: Array) -> Array:
    """The side of a square of the same area."""
    return np.sqrt(np.abs(np.prod(_xywh(boxes)[:, 2:], axis=1)))


def _strongest(rows: Array) -> Array:
    rows = rows[np.argsort(-rows[:, 4], kind="stable")]
    if len(rows) <= MAX_DETECTIONS:
        return rows
    ranks = np.empty(len(rows), int)
    order = np.argsort(rows[:, 5], kind="stable")
    ranks[order] = np.arange(len(rows)) - np.searchsorted(rows[order, 5], rows[order, 5])
    return rows[ranks < MAX_DETECTIONS]


def _xywh(boxes: Array) -> Array:
    corners = boxes["box_xyxy"]
    return np.concatenate([corners[:, :2], corners[:, 2:] - corners[:, :2]], axis=1)


def _match_frame(truth: Array, found: Array, first_row: int) -> None:
    """Each detection, strongest first, takes the free box of its class that it overlaps most."""
    overlaps = coco_masks.iou(_xywh(found), _xywh(truth), [0] * len(truth))
    found["over"] = np.where(
        overlaps.max(axis=1) >= IOU_THRESHOLDS[0], first_row + overlaps.argmax(axis=1), -1
    )
    overlaps = overlaps * (found["label"][:, None] == truth["label"])
    free = np.ones((len(IOU_THRESHOLDS), len(truth)), bool)
    for row in np.flatnonzero(overlaps.max(axis=1) >= IOU_THRESHOLDS[0]):
        open_to_it = overlaps[row] * free
        best = len(truth) - 1 - open_to_it[:, ::-1].argmax(axis=1)  # of equals, pycocotools takes the last
        hits = open_to_it.max(axis=1) >= IOU_THRESHOLDS
        free[hits, best[hits]] = False
        found["hits"][row] = hits
        if hits[0]:
            found["truth"][row] = first_row + best[0]
