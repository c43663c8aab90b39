"""`signstage render` and `render.py`, as users run them."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
import yaml

from signstage.datasets import open_set
from signstage.plan.project import BUILT_IN_PLATES
from signstage.run.crew import Crew

ENTRY = Path(__file__).parents[2] / "render.py"
SMALL = "frames: 6\noutput: {long_side_px: 320}\nsigns: {per_frame: [1, 3], width_px: [12, 40]}\n"
SMALL += "render: {samples: 2}\n"
needs_blender = pytest.mark.skipif(not shutil.which("blender"), reason="no `blender` executable on the PATH")


def contents(root, pattern):
    return {path.relative_to(root): path.read_bytes() for path in root.glob(pattern) if path.is_file()}


def in_blender(*arguments):
    return subprocess.run(
        ["blender", "-b", "-P", ENTRY, "--", *arguments], capture_output=True, text=True, timeout=600
    )


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    path = tmp_path_factory.mktemp("знаки and spaces") / "small.yaml"
    path.write_text(SMALL + "out: set\n")
    return path


@pytest.fixture(scope="module")
def rendered(recipe, signstage):
    done = signstage(
        "render", recipe, "--workers", 1, "--device", "cpu", "--sheet", recipe.parent / "sheet.png"
    )
    assert done.returncode == 0, done.stderr
    assert "on the CPU" in done.stderr
    assert "6/6 frames" in done.stderr
    assert "\x1b" not in done.stderr
    return recipe.parent / "set"


def test_a_set_holds_what_the_manual_says(rendered):
    data = yaml.safe_load((rendered / "data.yaml").read_text())
    assert set(data) == {"train", "val", "names"}
    assert all(isinstance(name, str) for name in data["names"].values())
    assert json.loads((rendered / "manifest.json").read_text())["credits"]
    frames = open_set(rendered).frames
    assert (len(frames), {frame.split for frame in frames}) == (6, {"train", "val"})
    for frame in frames:
        record = json.loads((rendered / "frames" / f"{frame.image.stem}.json").read_text())
        assert [sign["class"] for sign in record["signs"]] == [box.name for box in frame.boxes]
        for sign, box in zip(record["signs"], frame.boxes, strict=True):
            assert sign["box_xyxy"] == pytest.approx(box.box_xyxy, abs=0.01)
            assert sign["distance_m"] > 2
            assert len(sign["outline"]) >= 3
        assert record["plate_hash"]
        assert record["shot"]["bodies"]
    assert cv2.imread(str(rendered.parent / "sheet.png")).shape[1] == 1920


def test_workers_shards_and_extending_make_the_same_set(recipe, rendered, signstage, tmp_path):
    common = "render", recipe, "--out", tmp_path, "--device", "cpu"
    assert signstage(*common, "--set", "frames=3", "--workers", 2, "--shard", "1/2").returncode == 0
    assert signstage(*common, "--workers", 3, "--shard", "0/2").returncode == 0
    assert "2/2 frames" in signstage(*common).stderr
    assert contents(tmp_path, "*/**/*") == contents(rendered, "*/**/*")


@needs_blender
def test_a_stock_blender_gives_the_same_labels(recipe, rendered, tmp_path):
    done = in_blender(recipe, "--out", tmp_path, "--workers", "1")
    assert done.returncode == 0, done.stderr
    assert contents(tmp_path, "labels/**/*") == contents(rendered, "labels/**/*")
    for path in contents(rendered, "images/**/*"):
        theirs, ours = (cv2.imread(str(root / path)).astype(int) for root in (tmp_path, rendered))
        assert np.abs(theirs - ours).mean() < 1


@needs_blender
def test_a_stock_blender_exits_non_zero_on_failure(tmp_path):
    done = in_blender(tmp_path / "absent.yaml")
    assert done.returncode == 2
    assert "absent.yaml" in done.stderr


def test_yolo_trains_on_a_set_that_has_been_moved(rendered, tmp_path, monkeypatch):
    moved = shutil.copytree(rendered, tmp_path / "else where")
    monkeypatch.setenv("YOLO_OFFLINE", "1")
    monkeypatch.setenv("YOLO_VERBOSE", "true")
    monkeypatch.setenv("YOLO_CONFIG_DIR", str(tmp_path))
    (tmp_path / "Ultralytics").mkdir()
    (tmp_path / "Ultralytics/Arial.ttf").touch()  # or it would try to fetch one
    settings = "model=yolov8n.yaml epochs=1 imgsz=64 workers=0 plots=False amp=False device=cpu".split()  # noqa: SIM905
    command = [
        Path(sys.executable).with_name("yolo"),
        "train",
        f"data={moved / 'data.yaml'}",
        f"project={tmp_path}",
        *settings,
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert (
        f"{len(open_set(rendered).split('train'))} images, 0 backgrounds, 0 corrupt"
        in done.stdout + done.stderr
    )
    assert list(tmp_path.rglob("last.pt"))


def test_a_changed_recipe_is_never_mixed_into_a_set(recipe, rendered, signstage):
    before = contents(rendered, "**/*")
    done = signstage("render", recipe, "--set", "seed=1", "--set", "frames=9")
    assert (done.returncode, "different 'seed'" in done.stderr) == (2, True)
    done = signstage(
        "render", recipe, "--set", f"plates={BUILT_IN_PLATES / 'images'}", "--set", "analyse_plates=no"
    )
    assert (done.returncode, "different plates" in done.stderr) == (2, True)
    assert contents(rendered, "**/*") == before


def test_a_set_that_does_not_list_some_camera_effect_extends_without_it(recipe, signstage, tmp_path):
    common = "render", recipe, "--out", tmp_path, "--set"
    assert signstage(*common, "frames=1", "--set", "camera.shake_deg_s=0").returncode == 0
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    del manifest["recipe"]["camera"]["shake_deg_s"]
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    assert "different 'camera'" in signstage(*common, "camera.shake_deg_s=9").stderr
    assert signstage("render", tmp_path, "--set", "frames=2").returncode == 0
    assert len(contents(tmp_path, "images/**/*")) == 2


def test_a_folder_that_holds_something_else_is_left_alone(recipe, signstage, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    done = signstage("render", recipe, "--out", tmp_path)
    assert (done.returncode, "holds other files" in done.stderr) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "conditions:\n  fog:\n    visiblity_m: 80",
            "r.yaml:3: unknown key 'visiblity_m'; did you mean 'visibility_m'?",
        ),
        (
            "frames: 3\nclasses:\n  - 205\n  - 274-3",
            "r.yaml:4: pack 'de' has no class '274-3'; did you mean '274-",
        ),
        ("seed: 1\nplates: [nowhere]", "r.yaml:2: "),
        ("analyse_plates: no\nplates:\n  - broken.jpg", "r.yaml:3: "),
        ("frames: many", "r.yaml:1: frames: should be a valid integer, not 'many'"),
        ("signs: {width_px: [90, 20]}", "r.yaml:1: signs.width_px: a range is [low, high]; write [20, 90]"),
        ("seed: 1\npack: dee", "r.yaml:2: "),
        ("camera: gopro", "r.yaml:1: camera: unknown camera 'gopro'"),
        ("seed: 1\nval: nowhere", "r.yaml:2: "),
    ],
)
def test_bad_input_gets_one_line_before_blender_starts(signstage, tmp_path, text, message):
    (tmp_path / "r.yaml").write_text(text)
    (tmp_path / "broken.jpg").write_text("not a picture")
    done = signstage("render", "r.yaml", "--blender", "/no/blender", cwd=tmp_path)
    assert done.returncode == 2
    assert done.stderr.startswith(f"error: {message}")
    assert done.stderr.count("\n") == 1
    assert not (tmp_path / "out").exists()


def test_an_absent_gpu_is_an_error(recipe, signstage, tmp_path):
    done = signstage(
        "render",
        recipe,
        "--out",
        tmp_path / "set",
        "--device",
        "hip" if sys.platform == "darwin" else "metal",
    )
    assert (done.returncode, "Blender finds no" in done.stderr) == (2, True)
    assert not (tmp_path / "set").exists()


def test_a_real_val_set_is_copied_under_this_sets_class_numbers(recipe, signstage, tmp_path):
    real = tmp_path / "real"
    for folder in ("images", "labels"):
        (real / folder).mkdir(parents=True)
    cv2.imwrite(str(real / "images/a.jpg"), np.random.default_rng(0).integers(0, 255, (90, 160, 3), np.uint8))
    (real / "labels/a.txt").write_text("1 0.5 0.5 0.1 0.2\n0 0.2 0.2 0.1 0.1\n")
    (real / "data.yaml").write_text("train: images\nnames: [car, Stop]")
    changes = "--set", f"val={real}", "--set", "classes=[205, 206]", "--set", "frames=2"
    assert signstage("render", recipe, "--out", tmp_path / "set", *changes).returncode == 0
    [frame] = open_set(tmp_path / "set").split("val")
    assert [(box.name, box.box_xyxy) for box in frame.boxes] == [("206", pytest.approx((72, 36, 88, 54)))]
    (real / "labels/a.txt").write_text("1 0.4 0.5 0.1 0.2\n")
    assert "different 'val'" in signstage("render", recipe, "--out", tmp_path / "set", *changes).stderr
    (real / "data.yaml").write_text("train: images\nnames: [car, bus]")
    assert "none of the classes" in signstage("render", recipe, "--out", tmp_path / "new", *changes).stderr


def test_a_recipe_with_no_signs_puts_weather_on_frames_with_masks(signstage, tmp_path):
    real, mask = tmp_path / "real", np.zeros((180, 320), np.uint8)
    mask[150:] = 1
    for folder in ("images", "labels", "masks"):
        (real / folder).mkdir(parents=True)
    cv2.imwrite(str(real / "images/a.png"), np.full((180, 320, 3), (90, 120, 130), np.uint8))
    cv2.imwrite(str(real / "masks/a.png"), mask)
    (real / "masks/labelmap.txt").write_text("field:0,0,0::\ntrack:1,1,1::\n")
    (real / "labels/a.txt").write_text("0 0.2 0.8 0.1 0.2\n1 0.5 0.49 0.012 0.022\n")
    (real / "data.yaml").write_text("train: images\nnames: [near, far]")
    (tmp_path / "r.yaml").write_text(
        "frames: 1\nplates: real\nanalyse_plates: no\nsigns: {per_frame: 0}\n"
        "conditions: {fog: {visibility_m: 30}}"
    )
    done = signstage("render", tmp_path / "r.yaml")
    assert done.returncode == 0, done.stderr
    assert [box.name for box in open_set(tmp_path / "out/r").frames[0].boxes] == ["near"]
    written = cv2.imread(str(tmp_path / "out/r/masks/000000.png"), cv2.IMREAD_GRAYSCALE)
    assert written[[170, 130, 80], 160].tolist() == [1, 0, 255]


def test_preview_draws_a_frame_of_a_set_and_saves_its_scene(rendered, signstage, tmp_path):
    done = signstage(
        "preview", rendered, "--frame", 1, "--out", tmp_path / "a.png", "--blend", tmp_path / "a.blend"
    )
    assert done.returncode == 0, done.stderr
    written, drawn = (
        cv2.imread(str(rendered / "images/val/000001.jpg")),
        cv2.imread(str(tmp_path / "a.png")),
    )
    assert np.median(cv2.absdiff(written, drawn)) <= 3
    opening = "import bpy, os, sys; bpy.ops.wm.open_mainfile(filepath=sys.argv[1]); "
    opening += "os._exit(sum(bool(i.packed_file) for i in bpy.data.images))"
    assert (
        subprocess.run([sys.executable, "-c", opening, tmp_path / "a.blend"], capture_output=True).returncode
        >= 2
    )


def test_doctor_renders_a_frame_or_says_what_to_fix(signstage):
    assert "ok     a frame" in signstage("doctor").stdout
    done = signstage("doctor", "--blender", "/no/blender")
    assert (done.returncode, "--blender" in done.stdout) == (1, True)


def test_auto_says_which_device_it_took():
    with Crew(workers=1) as crew:
        assert any(
            kind in crew.ready().description
            for kind in ("the CPU", "OPTIX", "CUDA", "HIP", "ONEAPI", "METAL")
        )
