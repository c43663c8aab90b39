"""The manual's commands and Python examples, run as written, in the order that a reader meets them.

Only the sizes change: `frames=N` becomes two frames, and the files that `init` writes are made small.
"""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import yaml
from typer.testing import CliRunner

from exam.toy_sets import TINY_MODEL
from manual import belongings
from manual.reading import TOP, blocks, commands
from signstage.cli import app
from signstage.datasets import open_set
from signstage.exam.results import OVERALL, read_results

SMALL = {
    "recipe.yaml": {
        "frames": 4,
        "signs": {"per_frame": 2, "width_px": [12, 30], "distractors": 0},
        "render": {"samples": 1},
        "output": {"long_side_px": 320},
    },
    "experiment.yaml": {
        "model": "tiny.yaml",
        "pretrained": False,
        "steps": 2,
        "batch": 2,
        "size_px": 64,
        "exam_size_px": 64,
    },
}


def scaled_down(text):
    return re.sub(r"\bframes=\d+", "frames=2", text).replace("frames_per_drive=10", "frames_per_drive=1")


def make_small():
    Path("tiny.yaml").write_text(TINY_MODEL)
    for name, changes in SMALL.items():
        if (path := Path(name)).exists():
            path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text("utf-8")) | changes))


@pytest.fixture
def follow(monkeypatch):
    """Follows a page from a folder, and returns what each command printed."""

    def run(name, folder, **variables):
        monkeypatch.chdir(folder)
        printed = []
        for language, text in blocks(TOP / "docs" / name):
            if language == "python":
                exec(compile(scaled_down(text), name, "exec"), variables)
            for words in commands(scaled_down(text), ("signstage", "cd")) if language == "sh" else ():
                if words[0] == "cd":
                    monkeypatch.chdir(words[1])
                else:
                    result = CliRunner().invoke(app, words[1:], catch_exceptions=False)
                    print("$", *words, f"\n{result.output}")
                    assert result.exit_code == 0
                    printed.append(result.stdout)
                if words[0] == "cd" or words[1] == "init":
                    make_small()
        return printed

    return run


@pytest.fixture
def home(tmp_path):
    (folder := tmp_path / "мои дороги").mkdir()
    return folder


def say_what_is_next(printed):
    return all(". Next: " in output.splitlines()[-1] for output in printed)


def test_the_quick_start(follow, home):
    assert say_what_is_next(follow("quickstart.md", home))
    promised = re.findall(r"`([\w/.-]+(?:\.\w+|/))`", (TOP / "docs/quickstart.md").read_text("utf-8"))
    assert len(promised) >= 6
    assert [name for name in promised if not (home / "first-set" / name).exists()] == []
    follow("rendering.md", home / "first-set")
    assert len(open_set(home / "first-set/out/trial").frames) == 2


def test_the_engineer_gets_a_verdict_and_the_other_pages_work_on_that_project(follow, home):
    belongings.dashcam(home / "dashcam.mp4")
    belongings.labelled_frames(home / "labelled")
    belongings.published_labels(home)
    assert say_what_is_next(follow("engineers.md", home))
    assert open_set(home / "out/renders").names == ("206", "205")
    records = [json.loads(path.read_text()) for path in home.glob("out/renders/frames/*.json")]
    assert {record["plate"][:7] for record in records} == {"dashcam"}
    results = read_results(home / "out/experiment/results.json")
    assert (results.exam.real, results.exam.drives, len(results.scores)) == (True, 6, 6)
    assert results.differences["pretrain"][OVERALL].verdict in ("better", "worse", "no clear difference")

    report, scores = map(json.loads, follow("cli.md", home))
    assert Path(report["page"]).is_file()
    assert scores["exam"]["fingerprint"] == results.exam.fingerprint
    follow("python.md", home)
    assert {frame.condition for frame in open_set(home / "out/fog").frames} == {"fog"}
    assert read_results(home / "scores/new.json").exam.fingerprint == results.exam.fingerprint
    rgb = np.full((90, 160, 3), 120, np.uint8)
    follow("weather.md", home, rgb=rgb, boxes=np.array([[10, 60, 30, 80]]), mask=rgb[..., 0], index=0)
    follow("datasets.md", home)
    assert open_set(home / "data/night-exam").frames[0].condition == "night"
    assert say_what_is_next(follow("plates.md", home))


def test_the_artist_gets_labelled_frames_of_their_own_signs(follow, home):
    belongings.signs(home)
    assert say_what_is_next(follow("artists.md", home))
    rendered = open_set(home / "out/renders")
    assert {box.name for frame in rendered.frames for box in frame.boxes} == {"stop", "уступи дорогу"}
    assert (home / "out/my-pack-sheet.png").is_file()
    assert (home / "frame7.blend").is_file()
    follow("packs.md", home)
    assert open_set(home / "out/ducks").names == ("crossing-ducks",)
