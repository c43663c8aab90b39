"""The names that `signstage` exports."""

import itertools
import json
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import psutil
import pytest

import signstage
from exam.toy_sets import toy_set
from signstage.datasets import open_set
from signstage.exam.results import read_results
from signstage.pictures import read_rgb

SMALL = {
    "frames": 2,
    "signs": {"per_frame": 2, "width_px": [12, 30]},
    "render": {"samples": 1},
    "output": {"long_side_px": 320},
}


def blenders():
    return {
        child for child in psutil.Process().children() if "signstage_blender" in " ".join(child.cmdline())
    }


def test_every_name_is_there_and_documented():
    from signstage.weather import apply_weather

    assert signstage.apply_weather is apply_weather
    assert [name for name in signstage.__all__ if not callable(getattr(signstage, name))] == []
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    assert [name for name in signstage.__all__ if f"`{name}" not in page] == []
    assert not hasattr(signstage, "rendr")


def test_importing_it_and_its_command_loads_nothing_heavy():
    code = "import sys, signstage.cli; signstage.render; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"numpy", "cv2", "pydantic", "yaml", "torch"} & set(loaded.split()) == set()


def test_a_built_recipe_changes_only_what_it_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("r.yaml").write_text("signs: {traffic: left}\ncamera: as_filmed\nclasses: [205]")
    base = signstage.load_recipe("r.yaml", ["seed=4"])
    recipe = signstage.build_recipe(
        base, signs={"per_frame": 2}, camera={"gain": 3}, classes=[206], plates="кадры", pack=Path("a/b")
    )
    assert (recipe.seed, recipe.signs.traffic, recipe.signs.per_frame) == (4, "left", (2, 2))
    assert (recipe.camera.gain, recipe.camera.blur_px) == ((3, 3), (0, 0))
    assert recipe.classes == {"206": 1}
    assert (recipe.plates, recipe.pack) == ((tmp_path / "кадры",), str(tmp_path / "a/b"))
    assert signstage.build_recipe(base) == base


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: signstage.build_recipe(frame=3), "did you mean 'frames'"),
        (lambda: signstage.build_recipe(signs={"width_px": [9, 5]}), "signs.width_px: a range"),
        (lambda: signstage.load_recipe("absent.yaml"), "absent.yaml"),
        (lambda: signstage.iter_frames(signstage.Recipe(pack="dee")), "did you mean 'de'"),
        (lambda: signstage.iter_frames(signstage.Recipe(), device="cdua"), "did you mean 'cuda'"),
        (lambda: signstage.render(signstage.Recipe(), workers=0), "workers"),
        (lambda: signstage.render(signstage.Recipe(), shard=(2, 2)), "shard"),
        (lambda: signstage.render("absent.yaml"), "absent.yaml"),
        (lambda: signstage.score("a.json", []), "exam"),
    ],
)
def test_a_mistake_is_an_input_error_at_the_call_and_leaves_no_blender(mistake, message):
    before = blenders()
    with pytest.raises(signstage.InputError, match=message):
        mistake()
    assert blenders() == before


def test_frames_in_memory_are_those_of_the_rendered_set(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    recipe = signstage.Recipe(**SMALL, out="мой набор")
    in_memory = list(signstage.iter_frames(recipe, np.array([1, 0]), device="cpu", workers=3))
    assert list(tmp_path.iterdir()) == []
    root = signstage.render(recipe, device="cpu", workers=1)
    assert root == tmp_path / "мой набор"
    on_disk = open_set(root)
    by_number = {int(frame.image.stem): frame for frame in on_disk.frames}
    assert [frame.number for frame in in_memory] == [1, 0]
    assert sum(len(frame.boxes_xyxy) for frame in in_memory) > 0
    for frame in in_memory:
        stored = by_number[frame.number]
        assert np.array_equal(frame.rgb, read_rgb(stored.image))
        assert (frame.class_names, frame.condition) == (on_disk.names, stored.condition)
        assert [frame.class_names[index] for index in frame.class_ids] == [box.name for box in stored.boxes]
        assert np.allclose(frame.boxes_xyxy.ravel(), np.ravel([b.box_xyxy for b in stored.boxes]), atol=0.01)
    assert signstage.load_recipe(root).signs == recipe.signs


@pytest.mark.parametrize("how", ["closed", "dropped", "failed"])
def test_blender_stops_with_the_iterator(how):
    before, threads = blenders(), cv2.getNumThreads()
    numbers = [0, -1] if how == "failed" else itertools.count()
    frames = signstage.iter_frames(signstage.build_recipe(**SMALL), numbers, workers=1)
    assert blenders() == before
    next(frames)
    assert len(blenders() - before) == 1
    if how == "closed":
        frames.close()
    elif how == "dropped":
        del frames
    else:
        with pytest.raises(signstage.InputError, match="-1 is not a frame's number"):
            next(frames)
    assert (blenders(), cv2.getNumThreads()) == (before, threads)


def test_predictions_are_scored_and_stored(tmp_path):
    toy_set(tmp_path / "экзамен", 0, {"train": 8})
    found = [
        {"file_name": frame.image.name, "category_name": box.name, "bbox": box.box_xywh, "score": 0.9}
        for frame in open_set(tmp_path / "экзамен").frames
        for box in frame.boxes
        if box.name == "stop"
    ]
    (tmp_path / "found.json").write_text(json.dumps(found))
    paths = str(tmp_path / "found.json"), str(tmp_path / "экзамен")
    scores = signstage.score(*paths, json_file=tmp_path / "scores.json")
    assert (scores.map50, scores.classes["stop"].ap50) == pytest.approx((0.5, 1))
    assert any("training data is not known" in note for note in scores.notes)
    assert read_results(tmp_path / "scores.json").scores[0].map50 == scores.map50
    assert signstage.score(*paths, classes="stop").map50 == pytest.approx(1)
