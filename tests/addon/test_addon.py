import os
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from packs.drawings import TRIANGLE, disc
from signstage.packs import load_pack
from signstage.packs.addon_zip import build_zip
from signstage.pictures import write_picture

COMMAND = Path(sys.executable).with_name("signstage")
PACK_FILE = "# My signs\nclasses:\n  old: {widths_m: 1}  # measured\nname: mine\n"
BLENDER = shutil.which("blender")


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return build_zip(tmp_path_factory.mktemp("dist"))


def test_the_zip_has_the_version_of_the_package_and_is_the_same_each_time(archive, tmp_path):
    manifest = tomllib.loads(ZipFile(archive).read("blender_manifest.toml").decode())
    assert manifest["version"] == version("signstage")
    assert build_zip(tmp_path).read_bytes() == archive.read_bytes()


@pytest.mark.skipif(not BLENDER, reason="needs a blender executable on the PATH")
def test_blender_validates_the_zip(archive):
    ended = subprocess.run(
        [BLENDER, "--command", "extension", "validate", archive], capture_output=True, text=True
    )
    assert ended.returncode == 0 and "Success" in ended.stdout, ended.stdout + ended.stderr


def launcher():
    """The most real Blender at hand: one with a window, a stock one without, or the wheel."""
    if BLENDER and shutil.which("xvfb-run"):
        return ["xvfb-run", "--auto-servernum", BLENDER, "--factory-startup", "--python"], ["--"]
    return (
        ([BLENDER, "--background", "--factory-startup", "--python"], ["--"])
        if BLENDER
        else ([sys.executable], [])
    )


def test_an_artist_installs_it_and_extends_a_pack(archive, tmp_path):
    files = {"pack/pack.yaml": PACK_FILE, "pack/signs/old.svg": disc(), "new.svg": TRIANGLE, "bad.svg": ""}
    (tmp_path / "pack/signs").mkdir(parents=True)
    for name, content in (files | {"recipe.yaml": "frames: 1\nout: set\npack: set-pack"}).items():
        (tmp_path / name).write_text(content)
    write_picture(tmp_path / "paint.png", np.full((4, 4, 3), (255, 0, 255), np.uint8))
    shutil.copytree(tmp_path / "pack", tmp_path / "set-pack")
    subprocess.run([COMMAND, "render", tmp_path / "recipe.yaml", "--workers", "1"], check=True)

    start, separator = launcher()
    ended = subprocess.run(
        [*start, Path(__file__).with_name("artist.py"), *separator, archive, COMMAND, tmp_path],
        env=os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path / "blender")},
        capture_output=True,
        text=True,
        timeout=600,
    )
    output = ended.stdout + ended.stderr
    assert "the artist is done" in output and "Traceback" not in output, output

    saved = PACK_FILE.replace("1}  # measured\n", "[0.42, 0.6]}  # measured\n  new: {mounts: {stout: 1.0}}\n")
    assert (tmp_path / "pack/pack.yaml").read_text() == saved
    assert np.allclose(load_pack(tmp_path / "pack").mounts["stout"].mesh().colours, (1, 0, 1), atol=0.02)
