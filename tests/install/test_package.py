"""What is shipped. `.ci/installs` goes further, on several Pythons, but needs the network."""

import json
import os
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site пакеты")
    options = ["--no-deps", "--no-index", "--no-compile", "--target", folder]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, wheel], check=True, capture_output=True)
    return folder


def python_in(installed, *arguments, cwd=None):
    environment = os.environ | {"PYTHONPATH": str(installed)}
    command = [sys.executable, *arguments]
    done = subprocess.run(command, env=environment, cwd=cwd or installed, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_the_wheel_renders_away_from_the_checkout(installed, tmp_path):
    assets = python_in(installed, "-c", "from signstage.files import ASSETS; print(ASSETS)", cwd=tmp_path)
    assert Path(assets).is_relative_to(installed)
    (tmp_path / "r.yaml").write_text("frames: 1\nout: set\noutput: {long_side_px: 640}\nrender: {samples: 2}")
    python_in(installed, "-m", "signstage", "render", "r.yaml", "--workers", "1", cwd=tmp_path)
    assert (tmp_path / "set/images/train/000000.jpg").exists()
    assert (tmp_path / "set/labels/train/000000.txt").read_text()


def test_the_wheel_holds_every_asset_and_the_licences(wheel):
    names = set(ZipFile(wheel).namelist())
    assets = {path.relative_to(ROOT).as_posix() for path in (ROOT / "assets").rglob("*") if path.is_file()}
    assert {f"signstage/{name}" for name in assets} <= names
    assert "signstage_blender/blender_manifest.toml" in names
    assert any(name.endswith("dist-info/licenses/LICENSE") for name in names)


@pytest.mark.parametrize("way", ["wheel", "git", "editable"])
def test_an_extra_is_installed_from_where_signstage_came(installed, wheel, way):
    record = next(installed.glob("*.dist-info/direct_url.json"))
    from_git = {"url": "file:///src", "vcs_info": {"vcs": "git", "commit_id": "abc"}}
    origin, wanted = {
        "wheel": ({"url": wheel.as_uri(), "archive_info": {}}, [f"signstage[ray] @ {wheel.as_uri()}"]),
        "git": (from_git, ["signstage[ray] @ git+file:///src@abc"]),
        "editable": ({"url": "file:///my%20src", "dir_info": {"editable": True}}, ["-e", "/my src[ray]"]),
    }[way]
    record.write_text(json.dumps(origin))
    script = "import signstage.errors as e\ntry: e.require_extra('ray', 'absent')\n"
    message = python_in(installed, "-c", script + "except e.InputError as error: print(error)")
    what, command = message.split("; run: ")
    assert what == "absent is not installed"
    assert shlex.split(command) == [sys.executable, "-m", "pip", "install", *wanted]


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14"])
def test_the_lock_file_pins_everything_that_the_project_asks_for(python):
    machine = {"python_version": python, "python_full_version": f"{python}.0"}

    def applying(lines):
        wanted = (Requirement(line) for line in lines if not line.startswith(("#", "signstage")))
        return [item for item in wanted if item.marker is None or item.marker.evaluate(machine)]

    text = (ROOT / "requirements.lock").read_text()
    assert "/" not in text, "the lock file names a host or a path"
    pins = {canonicalize_name(pin.name): next(iter(pin.specifier)) for pin in applying(text.splitlines())}
    for lines in (PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()):
        for wanted in applying(lines):
            pin = pins.get(canonicalize_name(wanted.name))
            assert pin and pin.version in wanted.specifier, f"{wanted} is not locked; run `make lock`"
