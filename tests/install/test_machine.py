"""What an operator's machine can get wrong."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from signstage.plan.project import open_project
from signstage.recipe import Recipe
from signstage.run import system
from signstage.run.blender import Blender, BlenderError
from signstage.run.folder import SetFolder
from signstage.run.render import render_set

posix = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins for Blender are shell scripts")
LOADER = "blender: error while loading shared libraries: {}: cannot open shared object file: No such file"


def launcher(folder, script):
    path = folder / "blender"
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize(
    ("manager", "command"),
    [
        ("apt-get", "apt-get install libxi6 libxxf86vm1"),
        ("dnf", "dnf install 'libXi.so.6()(64bit)' 'libXxf86vm.so.1()(64bit)'"),
    ],
)
def test_all_missing_libraries_are_named_in_one_command(monkeypatch, manager, command):
    monkeypatch.setattr(system, "missing_libraries", lambda: ["libXi.so.6"])
    monkeypatch.setattr(shutil, "which", lambda name: name == manager)
    assert system.remedy(LOADER.format("libXxf86vm.so.1")).endswith(command)


@posix
@pytest.mark.parametrize(
    ("script", "message"),
    [
        (f"echo '{LOADER.format('libSM.so.6')}' >&2; exit 127", "Blender lacks .*libSM.so.6"),
        (f"echo '{LOADER.format('libodd.so.9')}' >&2; exit 127", "Blender lacks libodd.so.9"),
        ("echo \"No module named 'numpy'\" >&2; echo Quitting >&2; exit 1", "this Blender has no numpy"),
        ("kill -KILL $$", "lack of memory"),
        ("echo Oops >&2; exit 3", r"Oops \(exit status 3\)"),
    ],
)
def test_a_blender_that_dies_is_explained(tmp_path, script, message):
    with pytest.raises(BlenderError, match=message):
        Blender(launcher(tmp_path, script)).greet()


@posix
def test_a_launchers_blender_is_measured_and_ignores_a_studios_colours(tmp_path, monkeypatch):
    monkeypatch.setenv("OCIO", "studio.ocio")
    script = f'[ -z "$OCIO" ] || exit 1\nfor last; do :; done\n"{sys.executable}" -c "$last"\nexit'
    blender = Blender(launcher(tmp_path, script))
    try:
        blender.greet()
        assert blender.memory_bytes() > 50_000_000
    finally:
        blender.close()


@pytest.mark.parametrize("address", ["127.0.0.1:6379", "head"])
def test_a_wrong_ray_address_is_refused_at_once(tmp_path, address):
    pytest.importorskip("ray")
    isolated = ["unshare", "--net", "--map-root-user"]
    if not shutil.which("unshare") or subprocess.run([*isolated, "true"]).returncode:
        pytest.skip("Ray is tested with no network, which needs `unshare --net`")
    (tmp_path / "r.yaml").write_text("frames: 1\nout: set")
    command = [Path(sys.executable).with_name("signstage"), "render", tmp_path / "r.yaml", "--ray", address]
    done = subprocess.run([*isolated, *command], capture_output=True, text=True, timeout=120)
    assert (done.returncode, "no Ray cluster answers" in done.stderr) == (2, True), done.stderr


def test_a_shard_that_is_stopped_leaves_val_apart_and_one_that_ends_says_what_is_left(
    tmp_path, monkeypatch, capsys
):
    keys = {"frames": 4, "out": tmp_path, "output": {"long_side_px": 320}, "render": {"samples": 1}}
    project = open_project(Recipe(**keys, signs={"per_frame": 1, "width_px": [12, 30]}))
    monkeypatch.setattr(SetFolder, "finish", lambda *_: None)  # as when a job's time runs out
    render_set(project, device="cpu", workers=1, shard=(1, 2))
    assert "val: images/val" in (tmp_path / "data.yaml").read_text()
    assert "lacks 2 of its 4 frames" in capsys.readouterr().err


@pytest.mark.skipif(not shutil.which("blender"), reason="needs a blender executable on the PATH")
def test_a_forgotten_separator_is_named():
    entry = Path(__file__).parents[2] / "render.py"
    done = subprocess.run(["blender", "-b", "-P", entry, "recipe.yaml"], capture_output=True, text=True)
    assert (done.returncode, "put -- before the recipe" in done.stderr) == (2, True)
