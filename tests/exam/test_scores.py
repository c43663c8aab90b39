import contextlib
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from exam.toy_sets import detections_of, paper_exam
from signstage.exam.history import History
from signstage.exam.matching import match
from signstage.exam.precision import average_precision, without_each_unit
from signstage.exam.scores import SIZES_PX, best_threshold, score

NAMES = ("a", "b", "c", "absent")
BOX, ELSEWHERE = (10, 10, 40, 40), (500, 500, 530, 530)


def random_case(seed, frame_count=30):
    """Crowded boxes, near misses, wrong classes, tied scores, and a frame with over 100 detections."""
    rng = np.random.default_rng(seed)

    def box():
        corner, side = rng.integers(0, 120, 2), rng.uniform(10, 70)
        return np.array([*corner, *(corner + side)])

    truth = [[(NAMES[rng.integers(3)], box()) for _ in range(rng.integers(5))] for _ in range(frame_count)]
    found = [
        [
            (*(edges + rng.normal(0, 0.07 * (edges[2] - edges[0]), 4)), round(rng.random(), 2), label)
            for name, edges in boxes
            for label in (NAMES.index(name), NAMES.index(name), rng.integers(4))
            if rng.random() < 0.6
        ]
        + [(*box(), round(rng.random() * 0.6, 2), rng.integers(4)) for _ in range(2 if index else 500)]
        for index, boxes in enumerate(truth)
    ]
    return paper_exam(truth, NAMES, conditions=["day", "night"] * (frame_count // 2)), found


def pycocotools_precision(exam, found, frames=None):
    """By IoU threshold, recall, class and size."""
    coco = COCO()
    boxes = [(index, box) for index, frame in enumerate(exam.frames) for box in frame.boxes]
    coco.dataset = {
        "info": {},
        "images": [{"id": index} for index in range(len(exam.frames))],
        "categories": [{"id": index} for index in range(len(exam.names))],
        "annotations": [
            {"id": n, "image_id": index, "category_id": exam.names.index(box.name), "bbox": box.box_xywh}
            | {"area": box.width_px * box.height_px, "iscrowd": 0}
            for n, (index, box) in enumerate(boxes, 1)
        ],
    }
    results = [
        {
            "image_id": index,
            "category_id": int(label),
            "bbox": [x0, y0, x1 - x0, y1 - y0],
            "score": confidence,
        }
        for index, rows in enumerate(found)
        for x0, y0, x1, y1, confidence, label in rows
    ]
    with contextlib.redirect_stdout(io.StringIO()):
        coco.createIndex()
        scorer = COCOeval(coco, coco.loadRes(results), "bbox")
        scorer.params.areaRng = [[0, 1e10], *([low**2, high**2] for low, high in SIZES_PX.values())]
        scorer.params.imgIds = frames or scorer.params.imgIds
        scorer.evaluate()
        scorer.accumulate()
    return np.ma.masked_less(scorer.eval["precision"][..., -1], 0)


def scored(exam, found, history=None, names=NAMES):
    return score(exam, match(exam, detections_of(found, names)), "model", history or History())


@pytest.mark.parametrize("seed", range(6))
def test_scores_equal_pycocotools(seed):
    exam, found = random_case(seed)
    ours, theirs = scored(exam, found), pycocotools_precision(exam, found)
    assert ours.map50 == pytest.approx(theirs[0, :, :, 0].mean(), abs=1e-9)
    assert ours.map50_95 == pytest.approx(theirs[..., 0].mean(), abs=1e-9)
    for name, each in ours.classes.items():
        assert each.ap50 == pytest.approx(theirs[0, :, NAMES.index(name), 0].mean(), abs=1e-9)
    for position, label in enumerate(SIZES_PX, 1):
        assert ours.sizes[label].ap50 == pytest.approx(theirs[0, :, :, position].mean(), abs=1e-9)
    night = pycocotools_precision(exam, found, list(range(1, 30, 2)))
    assert ours.conditions["night"].ap50 == pytest.approx(night[0, :, :, 0].mean(), abs=1e-9)


@given(
    st.lists(st.tuples(st.booleans(), st.integers(0, 3)), max_size=40),
    st.lists(st.integers(1, 3), min_size=4, max_size=4),
)
def test_leaving_a_drive_out_equals_scoring_without_it(rows, missed):
    hits, units = np.array([row[0] for row in rows], bool), np.array([row[1] for row in rows], int)
    counts = np.bincount(units[hits], minlength=4) + missed
    expected = [average_precision(hits[units != unit], counts.sum() - counts[unit]) for unit in range(4)]
    assert without_each_unit(hits, units, counts) == pytest.approx(expected)


def test_absent_and_thin_classes_are_not_judged_and_unknown_ones_score_nothing():
    exam = paper_exam([[("a", BOX), ("c", ELSEWHERE)]] * 5 + [[("b", BOX)]], NAMES, min_boxes=5)
    result = scored(exam, [[(*BOX, 0.9, 1)]] * 6, names=("b", "A"))  # by name, in another order and case
    assert exam.card.judged == ("a", "c")
    assert {name: each.ap50 for name, each in result.classes.items()} == {"a": 1, "c": 0}
    assert result.map50 == 0.5


def test_operating_point_confusions_and_worst_mistakes():
    exam = paper_exam([[("a", BOX)], [("a", BOX)], [("b", (10, 10, 90, 90))], []], NAMES)
    found = [[(*BOX, 0.9, 0)], [(*BOX, 0.8, 1)], [(10, 10, 90, 90, 0.3, 1)], [(*ELSEWHERE, 0.95, 0)]]
    result = scored(exam, found, History(threshold=0.5, real_boxes={"a": 60}))
    point = result.operating_point
    assert (point.chosen, point.precision, point.recall, point.false_alarms_a_frame) == (
        "on validation",
        1 / 3,
        1 / 3,
        0.5,
    )
    assert result.confusions == [("a", "b", 1)]
    assert [(each.frame, each.other) for each in result.misses] == [(2, None), (1, "b")]
    assert [(each.frame, each.other) for each in result.false_alarms] == [(3, None), (1, "a")]
    assert [each.real_boxes for each in result.classes.values()] == [60, 0]
    assert best_threshold(match(exam, detections_of(found, NAMES))) == 0.3


def test_the_threshold_keeps_clear_of_the_weakest_sign():
    found = detections_of([[(*BOX, 0.8, 0), (*ELSEWHERE, 0.2, 0)]], NAMES)
    assert best_threshold(match(paper_exam([[("a", BOX)]], NAMES), found)) == 0.5


def test_one_sign_under_two_merged_names_is_no_false_alarm():
    exam = paper_exam([[("limit", BOX)]], ["limit"])
    exam.terms.aliases = {"limit": ("30", "50")}
    result = scored(exam, [[(*BOX, 0.9, 0), (*BOX, 0.8, 1)]], names=("30", "50"))
    assert result.operating_point.precision == 1


def test_real_boxes_are_counted_under_the_exams_spelling():
    exam = paper_exam([[("Keep Left", BOX)]], ["Keep Left"])
    result = scored(exam, [[(*BOX, 0.9, 0)]], History(real_boxes={"keep_left": 70}), names=("keep_left",))
    assert result.classes["Keep Left"].real_boxes == 70
