import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from packs.drawings import disc
from signstage.errors import InputError
from signstage.packs import load_pack


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    subprocess.run([sys.executable, Path(__file__).with_name("model_files.py"), folder], capture_output=True)
    return folder


@pytest.mark.parametrize("file", ["post.blend", "post.glb"])
def test_a_mount_keeps_its_size_attachment_and_colours_and_runs_no_script(models, make_pack, file):
    files = {"signs/a.svg": disc(), "pack.yaml": "classes: {a: {mounts: post}}"}
    pack = load_pack(make_pack(files | {f"mounts/{file}": (models / file).read_bytes()}))
    mesh = pack.mounts["post"].mesh()
    assert pack.classes["a"].mounts == {"post": 1}
    assert pack.mounts["post"].attach_m == pytest.approx((0.2, -0.06, 2.2))
    assert np.ptp(mesh.vertices, axis=0) == pytest.approx((1, 0.15, 3), abs=1e-3)
    x, y, _ = mesh.vertices.T
    on_panel = y < -0.09
    assert np.allclose(mesh.colours[~on_panel], (0.8, 0.1, 0.05), atol=0.02)
    assert np.allclose(mesh.colours[on_panel & (np.abs(x + 0.25) < 0.2)], (0, 1, 0), atol=0.02)
    assert np.allclose(mesh.colours[on_panel & (np.abs(x - 0.25) < 0.2)], (0, 0, 1), atol=0.02)
    assert on_panel.sum() > 1000 and mesh.triangles.max() == len(mesh.vertices) - 1
    assert not (models / "script-ran").exists()


def test_only_a_mount_needs_a_place_for_the_sign(models, make_pack):
    model = (models / "pointless.blend").read_bytes()
    assert load_pack(make_pack({"signs/a.svg": disc(), "props/bin.blend": model})).props[0].attach_m is None
    with pytest.raises(InputError, match=r"bin\.blend: no object is named 'sign'"):
        load_pack(make_pack({"mounts/bin.blend": model}))


@pytest.mark.parametrize(
    ("file", "cause"), [("huge.blend", "300 m across"), ("linked.blend", "rust.png.*Pack")]
)
def test_a_model_that_would_come_out_wrong_is_refused(models, make_pack, file, cause):
    with pytest.raises(InputError, match=f"{file}: .*{cause}"):
        load_pack(make_pack({"signs/a.svg": disc(), f"mounts/{file}": (models / file).read_bytes()}))


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("a.blend", "junk", "cannot open it"),
        ("a.glb", "junk", "not a glTF"),
        ("a.gltf", '{"buffers": [{"uri": "../signs/a.svg"}]}', "not in its folder"),
        ("pole.glb", "", "built-in mount"),
    ],
)
def test_a_bad_model_file_is_named(make_pack, file, content, cause):
    with pytest.raises(InputError, match=f"{file}: .*{cause}"):
        load_pack(make_pack({"signs/a.svg": disc(), f"mounts/{file}": content}))
