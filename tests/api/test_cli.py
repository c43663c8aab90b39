"""What all commands share: statuses, errors, last lines, JSON and completion."""

import errno
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from exam.toy_sets import toy_set
from signstage import starter
from signstage.cli import main
from signstage.files import ASSETS
from signstage.pictures import draw_boxes


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """The status, standard output and standard error of a command line, in a folder of odd files."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)  # Typer replaces it
    Path("empty").mkdir()
    Path("notes.txt").write_text("mine")
    Path("r.yaml").write_text("frames: 1")
    toy_set(Path("мой набор"), 0, {"train": 8})
    shutil.copy(min(ASSETS.glob("packs/de/signs/*.svg")), "знак 1.svg")

    def run(line):
        monkeypatch.setattr(sys, "argv", ["signstage", *shlex.split(line)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    "line",
    [
        "init notes.txt",
        "init notes.txt/inside",
        "init --pack dee",
        "init --plates absent",
        "init --real empty",
        "render absent.yaml",
        "render r.yaml --shard 3",
        "render r.yaml --set frames",
        "render r.yaml --out notes.txt",
        "render r.yaml --sheet sheet",
        "preview empty",
        "preview r.yaml --out a.gif",
        "plates add absent --to library",
        "plates add empty --to library",
        "plates probe absent",
        "plates show empty",
        "pack import absent --to pack",
        "pack import 'знак 1.svg' --to notes.txt/pack",
        "pack check empty",
        "pack sheet de --class absent",
        "pack set absent stop widths_m=1",
        "pack describe absent",
        "data import notes.txt --to set",
        "data import 'мой набор'",
        "data export empty --to coco",
        "data report absent",
        "data report 'мой набор' --page empty",
        "eval absent.json 'мой набор'",
        "compare notes.txt",
    ],
)
def test_a_mistake_gets_one_line_and_status_2(run, line):
    status, output, errors = run(line)
    assert (status, output) == (2, "")
    assert errors.splitlines()[-1].startswith("error: ")
    assert Path("notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("error", "status"),
    [(OSError(errno.ENOSPC, "No space"), 1), (MemoryError(), 1), (KeyboardInterrupt(), 130)],
)
def test_other_endings_have_their_own_status(run, monkeypatch, error, status):
    def fail(*_):
        raise error

    monkeypatch.setattr(starter, "start_project", fail)
    assert run("init")[0] == status


def test_the_next_command_can_be_pasted(run):
    line = "signstage data import 'мой набор' --pack de --to 'мои данные'"
    for _ in range(3):  # import, report, init
        status, output, _ = run(line.removeprefix("signstage "))
        assert status == 0
        line = output.splitlines()[-1].partition(". Next: ")[2]
    assert line == "signstage preview recipe.yaml"
    assert "keep_away: [мои данные]" in Path("recipe.yaml").read_text("utf-8")


def test_a_folder_named_like_a_built_in_pack_is_not_taken_for_it(run):
    assert run("pack import 'знак 1.svg' --to ru")[1].endswith("signstage pack check ./ru\n")


def test_with_json_standard_output_is_one_object(run, tmp_path):
    def facts(line, status=0):
        ended, output, _ = run(f"{line} --json")
        assert ended == status
        return json.loads(output)

    assert facts("init") == {
        "format": 1,
        "recipe": str(tmp_path / "recipe.yaml"),
        "experiment": str(tmp_path / "experiment.yaml"),
        "notes": [],
    }
    assert facts("pack import 'знак 1.svg' --to pack")["classes"] == ["знак 1"]
    assert facts("pack check pack")["faults"] == []
    Path("pack/signs/broken.svg").write_text("<svg")
    assert "broken.svg" in facts("pack check pack", status=2)["faults"][0]
    assert facts("data import 'мой набор' --val 0 --test 0 --to set")["splits"]["train"]["boxes"] == 16
    assert "broken" in [each["state"] for each in facts("doctor --blender absent", status=1)["findings"]]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ren", "render"),
        ("render r.yaml --device op", "optix"),
        ("render r.yaml --set signs.tr", "signs.traffic="),
        ("init --pack r", "ru"),
    ],
)
def test_the_shell_completes(typed, offered):
    asked = {
        "_SIGNSTAGE_COMPLETE": "complete_bash",
        "COMP_WORDS": f"signstage {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    done = subprocess.run(
        [sys.executable, "-m", "signstage"], env=os.environ | asked, capture_output=True, text=True
    )
    assert done.stdout.split() == [offered]


def test_a_previews_captions_tell_cyrillic_names_apart_even_at_the_top_edge():
    grey = np.full((90, 160, 3), 90, np.uint8)
    first, second = (draw_boxes(grey, [(name, (20, 0, 50, 30))]) for name in ("стоп", "мост"))
    assert not np.array_equal(first, second)
