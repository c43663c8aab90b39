import json
import shutil

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from exam.toy_sets import toy_set
from signstage.cli import app
from signstage.datasets import open_set
from signstage.datasets.exporting import export_set
from signstage.datasets.importing import ImportOptions, import_set
from signstage.errors import InputError
from signstage.exam.corruptions import CORRUPTIONS, corrupt
from signstage.exam.evaluate import ExamOptions, evaluate
from signstage.exam.paper import Terms, open_exam
from signstage.exam.segmentation import evaluate_masks
from signstage.likeness import perceptual_hash
from signstage.pictures import read_rgb, write_picture


@pytest.fixture
def exam(tmp_path):
    return toy_set(tmp_path / "exam", 0, {"train": 16})


def perfect(path, *sets):
    items = [
        {"image_id": frame.image.stem, "category_name": box.name, "bbox": box.box_xywh, "score": 0.8}
        for each in sets
        for frame in open_set(each).frames
        for box in frame.boxes
    ]
    path.write_text(json.dumps(items))
    return path


def test_predictions_give_a_table_json_and_a_page(tmp_path, exam):
    night = toy_set(tmp_path / "night", 1, {"train": 16})
    arguments = ["eval", perfect(tmp_path / "p.json", exam), exam, night, "--json", tmp_path / "s.json"]
    result = CliRunner().invoke(app, list(map(str, arguments)))
    [stored] = json.loads((tmp_path / "s.json").read_text())["scores"]
    assert {name: each["ap50"] for name, each in stored["conditions"].items()} == {"exam": 1, "night": 0}
    assert "not checked against" in result.output
    assert "s.html. Next: signstage compare" in result.output.splitlines()[-1]
    page = (tmp_path / "s.html").read_text()
    assert page.count("data:image/jpeg") == 10
    assert "&lt;b&gt;x" in page
    assert "<b>" not in page


def test_coco_ids_are_read_from_their_file_and_never_guessed(tmp_path, exam):
    export_set(open_set(exam), tmp_path / "coco", "coco")
    ids = tmp_path / "coco/annotations/instances_train.json"
    (tmp_path / "p.json").write_text(
        json.dumps([each | {"score": 1} for each in json.loads(ids.read_text())["annotations"]])
    )
    assert evaluate(tmp_path / "p.json", [exam], ExamOptions(ids=ids))[0].scores[0].map50_95 == 1
    with pytest.raises(InputError, match="never matched by position"):
        evaluate(tmp_path / "p.json", [exam], ExamOptions())


def test_the_threshold_comes_from_other_frames(tmp_path, exam):
    val = toy_set(tmp_path / "val", 1, {"train": 4})
    predictions = perfect(tmp_path / "p.json", exam, val)
    point = evaluate(predictions, [exam], ExamOptions(val=val))[0].scores[0].operating_point
    assert (point.threshold, point.chosen) == (0.8, "on validation")
    with pytest.raises(InputError, match="duplicates a frame of --val"):
        evaluate(predictions, [exam], ExamOptions(val=exam))


def test_a_fingerprint_follows_the_content_and_not_the_place(tmp_path, exam):
    def of(path, **terms):
        return open_exam([path], Terms(**terms)).card.fingerprint

    moved = shutil.copytree(exam, tmp_path / "elsewhere")
    assert of(moved) == of(exam)
    label = next(moved.glob("labels/train/*.txt"))
    label.write_text(label.read_text().splitlines()[0])
    assert len({of(exam), of(moved), of(exam, classes=["stop"]), of(exam, frames_per_drive=1)}) == 4


def test_renders_are_refused(tmp_path):
    with pytest.raises(InputError, match="rendered"):
        open_exam([toy_set(tmp_path, 0, {"train": 4, "val": 8}, rendered=True)], Terms())


@pytest.mark.parametrize("kind", ["a training frame", "a plate"])
def test_a_frame_that_the_model_has_seen_is_refused(tmp_path, exam, kind):
    trained = toy_set(tmp_path / "trained", 1, {"train": 4}, rendered=kind == "a plate")
    copy = cv2.resize(read_rgb(open_set(exam).frames[3].image), (128, 128)) // 10 * 9  # larger and darker
    if kind == "a plate":
        next(trained.glob("frames/*")).write_text(json.dumps({"plate_hash": perceptual_hash(copy)}))
    else:
        write_picture(next(trained.glob("images/train/*")), copy)
    predictions = perfect(tmp_path / "p.json", exam)
    with pytest.raises(InputError, match=f"duplicates {kind}"):
        evaluate(predictions, [exam], ExamOptions(trained_on=[trained]))
    assert (
        evaluate(predictions, [exam], ExamOptions(trained_on=[trained], drop_seen=True))[0].exam.frames == 15
    )


def test_masks_are_scored_by_name_and_unlabelled_pixels_do_not_count(tmp_path):
    road, sky = (128, 64, 128), (70, 130, 180)
    truth, predicted = np.zeros((100, 40, 3), np.uint8), np.zeros((100, 40), np.uint8)
    truth[:40], truth[50:] = sky, road  # rows 40 to 49 are unlabelled
    predicted[30:] = 1
    for index in range(5):
        write_picture(tmp_path / f"truth/{index}.png", truth)
        write_picture(tmp_path / f"photos/{index}.jpg", truth)
        write_picture(tmp_path / f"found/{index}.png", predicted)
    (tmp_path / "found/labelmap.txt").write_text("Sky:0,0,255::\nRoad:255,0,0::\n")
    options = ImportOptions(images=tmp_path / "photos", val_share=0, test_share=0, condition="dusk")
    import_set(tmp_path / "truth", tmp_path / "exam", options)
    stored = json.loads(evaluate_masks(tmp_path / "found", [tmp_path / "exam"], ExamOptions())[0])
    assert stored["iou"]["dusk"] == pytest.approx({"sky": 30 / 40, "road": 50 / 60})


@pytest.mark.parametrize("kind", CORRUPTIONS)
def test_independent_stresses_rise_and_repeat(kind):
    rgb = cv2.resize(np.random.default_rng(0).integers(0, 256, (20, 40, 3), np.uint8), (640, 320))
    changes = [np.abs(corrupt(rgb, kind, level, 0).astype(int) - rgb).mean() for level in (1, 2, 3)]
    assert 0 < changes[0] < changes[1] < changes[2]
    assert (corrupt(rgb, kind, 2, 5) == corrupt(rgb, kind, 2, 5)).all()


def test_the_validation_split_is_scored_apart_and_marked(tmp_path):
    real = toy_set(tmp_path / "real", 0, {"train": 2, "val": 3, "test": 8})
    arguments = ["eval", perfect(tmp_path / "p.json", real), real, "--json", tmp_path / "s.json"]
    for extra, frames, marked in (([], 8, False), (["--split", "val", "--trained-on", real], 3, True)):
        result = CliRunner().invoke(app, list(map(str, arguments + extra)), catch_exceptions=False)
        card = json.loads((tmp_path / "s.json").read_text())["exam"]
        assert (card["frames"], card["validation"], "flattered" in result.output) == (frames, marked, marked)


def test_a_threshold_is_never_chosen_on_a_test_split(tmp_path):
    real = toy_set(tmp_path / "real", 0, {"train": 4, "test": 8})
    results, _ = evaluate(perfect(tmp_path / "p.json", real), [real], ExamOptions(val=real))
    assert results.exam.frames == 8
