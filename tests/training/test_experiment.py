"""One experiment through the real command, killed and resumed, which most tests here share."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import onnx
import pytest
from typer.testing import CliRunner

from exam.toy_sets import snapshot
from signstage.cli import app
from signstage.errors import InputError, SignstageError
from signstage.exam.evaluate import ExamOptions, evaluate
from signstage.exam.results import compare, read_results
from signstage.exam.stress import stress_table
from signstage.pictures import read_rgb
from signstage.steering.sources import find_sources
from signstage.training.conduct import conduct, still_rising
from signstage.training.detector import load_detector
from signstage.training.export import check_export, export_onnx

# The command, with every look-up and connection stopped and reported, and a kill at a given checkpoint.
COMMAND = """
import os, signal, sys

def watch(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect", "socket.gethostbyname"):
        print("NETWORK", arguments, file=sys.stderr)
        raise OSError("no network")
    if event == "os.rename" and str(arguments[1]).endswith(os.path.join("fine-tune", "weights", "last.pt")):
        saves.append(1)
        if len(saves) == int(os.environ["KILL_AT"]):
            os.kill(os.getpid(), signal.SIGKILL)

saves = []
sys.addaudithook(watch)
from signstage.cli import main
main()
"""


def signstage(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.fixture(scope="module")
def done(home, tmp_path_factory):
    out, before = tmp_path_factory.mktemp("out"), snapshot(home)
    arguments = [
        "train",
        home / "experiment.yaml",
        "--set",
        f"out={out}",
        "--set",
        "steps=160",
        "--device",
        "cpu",
    ]
    inherited = {
        key: value for key, value in os.environ.items() if not key.startswith(("YOLO_", "ULTRALYTICS_"))
    }
    command = [sys.executable, "-c", COMMAND, *map(str, arguments)]
    killed = subprocess.run(command, env=inherited | {"KILL_AT": "3"}, capture_output=True, text=True)
    finished_early = (out / "real/seed-0/weights.pt").stat().st_mtime_ns
    return SimpleNamespace(
        out=out,
        killed=killed,
        output=signstage(*arguments),
        kept_finished_run=(out / "real/seed-0/weights.pt").stat().st_mtime_ns == finished_early,
        files_unchanged=snapshot(home) == before,
        weights=out / "pretrain/seed-0/weights.pt",
        scores={each.arm: each for each in read_results(out / "results.json").scores},
    )


def test_a_killed_experiment_resumes(done):
    assert done.killed.returncode == -9
    assert done.kept_finished_run
    assert "fine-tune: resuming at step 20" in done.output
    assert "starting" not in done.output
    rounds = json.loads((done.out / "pretrain/seed-0/fine-tune/rounds.json").read_text())
    assert [entry["steps"] for entry in rounds] == list(range(10, 81, 10))


def test_the_exam_and_the_time_are_shown_before_training(done):
    assert "Judged, with 5 boxes or more: rare, <b>x, stop." in done.killed.stdout
    assert "Time on cpu: about" in done.killed.stdout


def test_the_users_files_are_not_changed_or_run(done):
    assert done.files_unchanged
    assert not (Path(os.environ["SIGNSTAGE_CACHE"]) / "ran").exists()


def test_nothing_calls_out(done):
    assert "NETWORK" not in done.killed.stderr


def test_a_class_with_no_real_box_survives_the_fine_tune(done):
    rare = {arm: score.classes["rare"] for arm, score in done.scores.items()}
    assert rare["pretrain"].real_boxes == 0
    assert rare["pretrain"].ap50 > 0.9
    assert rare["real"].ap50 < 0.3
    assert done.scores["pretrain"].operating_point.recall > 0.75
    assert all(score.classes["stop"].ap50 > 0.8 for score in done.scores.values())


def test_a_run_records_its_settings_and_refuses_others(done, plan_with):
    record = json.loads((done.out / "pretrain/seed-0/run.json").read_text())
    assert record["settings"]["steps"] == {"pretrain": 80, "fine-tune": 80}
    assert record["versions"]["torch"]
    assert len({pool["fingerprint"] for stage in record["settings"]["data"] for pool in stage["pools"]}) == 3
    assert len(plan_with(f"out={done.out}", "steps=160", "seeds=2").runs) == 4
    with pytest.raises(InputError, match="'rate' has changed"):
        plan_with(f"out={done.out}", "steps=160", "rate=0.02")


def test_a_real_only_arm_that_is_still_learning_is_called_undertrained(plan_with):
    plan = plan_with("arms=real")
    (file := plan.runs[0].folder / "train/rounds.json").parent.mkdir(parents=True)
    for last, warned in ((0.41, False), (0.5, True)):
        file.write_text(json.dumps([{}, {"map50": 0.4}, {"map50": last}]))
        assert bool(still_rising(plan)) == warned


def test_moved_weights_still_know_what_they_have_seen(done, home, tmp_path):
    moved = Path(shutil.copy(done.weights, tmp_path / "mine.pt"))
    results, _ = evaluate(moved, [home / "exam"], ExamOptions(size_px=64, device="cpu"))
    assert results.scores[0].map50 == done.scores["pretrain"].map50
    assert load_detector(moved).size_px == 1280
    assert str(home.parent).encode() not in moved.read_bytes()
    with pytest.raises(InputError, match="duplicates a validation frame"):
        evaluate(moved, [home / "real"], ExamOptions(size_px=64))


def test_each_run_leaves_validation_scores_for_the_next_recipe(done, home):
    [stored] = find_sources([done.out]).results
    again, _ = evaluate(done.weights, [home / "real"], ExamOptions(size_px=64, device="cpu", split="val"))
    assert (stored.scores[0].arm, stored.exam.frames) == ("pretrain", 30)
    assert again.scores[0].map50_95 == stored.scores[0].map50_95


def test_an_export_whose_boxes_would_be_misread_is_refused(done, tmp_path):
    export_onnx(done.weights, tmp_path / "a.onnx", 64, None)
    graph = onnx.load(tmp_path / "a.onnx")
    next(each for each in graph.metadata_props if each.key == "head").value = "RTDETRDecoder"
    onnx.save(graph, tmp_path / "a.onnx")
    with pytest.raises(InputError, match="COCO predictions"):
        load_detector(tmp_path / "a.onnx")


def test_compare_reads_an_experiment(done):
    assert compare([done.out]).differences["pretrain"]["no real box"].verdict == "too few seeds"


def test_the_export_has_the_cameras_shape_and_the_checkpoints_score(done, home, tmp_path):
    wide, square = tmp_path / "wide.onnx", tmp_path / "square.onnx"
    signstage("export", done.weights, "--to", wide, "--camera", "1920x1080")
    assert [each.dim_value for each in onnx.load(wide).graph.input[0].type.tensor_type.shape.dim] == [
        1,
        3,
        736,
        1280,
    ]
    assert export_onnx(done.weights, square, 64, None).size_px == (64, 64)
    [score] = evaluate(square, [home / "exam"], ExamOptions())[0].scores
    assert score.map50_95 == pytest.approx(done.scores["pretrain"].map50_95, abs=0.001)
    other = replace(load_detector(done.out / "real/seed-0/weights.pt", 64, "cpu"), fixed_px=(64, 64))
    with pytest.raises(SignstageError, match="differs from the checkpoint"):
        check_export(other, load_detector(square), read_rgb(next(home.glob("exam/images/*/*"))))


def test_the_stress_table_is_marked_synthetic(done, home, monkeypatch):
    monkeypatch.setattr("signstage.exam.stress.can_analyse", lambda: False)  # these frames show no road
    weights = [done.out / "real/seed-0/weights.pt", done.weights]
    stored, parts = stress_table(home / "exam", weights, ["night"], 12, ExamOptions(size_px=64))
    rows = json.loads(stored)["rows"]
    assert [row["generator"] for row in rows] == ["", *["independent"] * 3, *["ours"] * 3]
    assert list(rows[0]["map50"]) == ["real", "pretrain"]
    assert rows[0]["map50"]["pretrain"] > rows[3]["map50"]["pretrain"]
    assert parts[1].notes[0].startswith("Synthetic")


def test_scores_on_renders_are_called_not_real(home, tmp_path):
    changes = ["real=", "exam=", "steps=2", f"out={tmp_path}"]
    output = signstage("train", home / "experiment.yaml", *(f"--set={change}" for change in changes))
    assert "scores on renders, not real ones" in output.rpartition("Result")[2]


def test_runs_go_one_to_a_device_and_start_from_the_users_weights(done, plan_with):
    plan = plan_with("arms=real", "seeds=2", "steps=2", "rate=0.0001", f"weights={done.weights}")
    scores = conduct(plan, ["cpu", "cpu"]).scores
    assert [score.seed for score in scores] == [0, 1]
    assert all(score.classes["rare"].ap50 > 0.8 for score in scores)
    assert plan.runs[0].history.seen["a plate"]
