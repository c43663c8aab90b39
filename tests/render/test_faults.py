"""A long run survives its machine."""

import errno
import json
import operator
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import psutil
import pytest

from signstage.errors import SignstageError
from signstage.manifest import read_manifest
from signstage.plan.project import open_project
from signstage.recipe import read_recipe
from signstage.run.blender import Blender, BlenderError
from signstage.run.child import MEMORY_LIMIT_BYTES
from signstage.run.compositor import Compositor, CompositorError, Compositors
from signstage.run.folder import SetFolder
from signstage.run.render import render_set

RECIPE = "output: {long_side_px: 256}\nsigns: {per_frame: 2, width_px: [10, 30], distractors: 0}\n"
RECIPE += "render: {samples: 2}\n"


def contents(root):
    return {path.relative_to(root): path.read_bytes() for path in root.glob("*/**/*") if path.is_file()}


def start(recipe, out, *options):
    command = [sys.executable, "-m", "signstage", "render", recipe, "--out", out, "--device", "cpu", *options]
    # A shell's background jobs ignore Ctrl-C, and would pass that on.
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return psutil.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, preexec_fn=heeding
    )


def wait_for_an_image(run, out):
    count = len(list(out.glob("images/*/*.jpg")))
    while run.poll() is None and len(list(out.glob("images/*/*.jpg"))) == count:
        time.sleep(0.02)


def assert_gone(processes):
    alive = psutil.wait_procs(processes, timeout=20)[1]
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []


@pytest.fixture(scope="module")
def recipe(tmp_path_factory, thorough):
    path = tmp_path_factory.mktemp("faults") / "recipe.yaml"
    path.write_text(RECIPE + f"frames: {600 if thorough else 60}\n")
    return path


@pytest.fixture(scope="module")
def uninterrupted(recipe):
    assert start(recipe, recipe.parent / "whole").wait() == 0
    return contents(recipe.parent / "whole")


@pytest.fixture
def few_frames(recipe, tmp_path):
    return open_project(read_recipe(recipe, ["frames=3", f"out={tmp_path}"])[0])


def test_after_kills_at_random_moments_the_set_equals_an_uninterrupted_one(
    recipe, uninterrupted, tmp_path, thorough
):
    rng, kills = random.Random(0), 0
    ends = [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]
    while kills < (50 if thorough else 6):
        run = start(recipe, tmp_path, "--workers", str(2 + kills // 2 % 2))  # three have compositors too
        wait_for_an_image(run, tmp_path)
        time.sleep(rng.uniform(0, 0.15))
        with suppress(psutil.NoSuchProcess):
            rng.choice(run.children()).kill()
        time.sleep(rng.uniform(0, 0.3))
        children = run.children()
        run.send_signal(ends[kills // 2 % 3])
        assert "Traceback" not in run.communicate(timeout=60)[1]
        assert run.returncode != 0
        assert_gone(children)
        for path in contents(tmp_path):
            if path.suffix == ".jpg":
                label = Path("labels", *path.parts[1:]).with_suffix(".txt")
                assert (tmp_path / label).read_bytes() == uninterrupted[label]
        kills += 2
    run = start(recipe, tmp_path, "--workers", "2")
    wait_for_an_image(run, tmp_path)
    run.children()[0].kill()
    assert run.wait() == 0
    assert contents(tmp_path) == uninterrupted


def compositors(run):
    return [child for child in run.children() if "signstage.run.compositor" in " ".join(child.cmdline())]


def test_a_compositor_that_is_killed_is_replaced(recipe, uninterrupted, tmp_path):
    run = start(recipe, tmp_path, "--workers", "3", "--set", "frames=20")
    wait_for_an_image(run, tmp_path)
    compositors(run)[0].kill()
    assert run.wait() == 0
    assert len(list(tmp_path.glob("images/*/*.jpg"))) == 20
    assert contents(tmp_path).items() <= uninterrupted.items()


def test_compositors_leave_with_a_killed_parent_and_log_no_failure(recipe, tmp_path):
    run = start(recipe, tmp_path, "--workers", "3")
    while len(children := compositors(run)) < 3:
        wait_for_an_image(run, tmp_path)
        assert run.poll() is None
    run.kill()
    assert_gone(children)
    assert "Traceback" not in run.communicate(timeout=60)[1]
    assert not list(tmp_path.glob("failed/*"))


def test_a_compositor_logs_blenders_own_report(few_frames, tmp_path, monkeypatch):
    def faulty(blender, job, patience_s):
        raise BlenderError("Blender failed") from RuntimeError("line 7 of its traceback")

    monkeypatch.setattr(Blender, "trace", faulty)
    with pytest.raises(SignstageError, match="3 frames failed"):
        render_set(few_frames, device="cpu", workers=3)
    assert ["line 7 of its" in path.read_text() for path in tmp_path.glob("failed/*")] == [True] * 3


def test_a_set_names_every_blender_that_has_joined_it(few_frames):
    folder = SetFolder(few_frames.recipe.out, few_frames)
    for version in ("4.2.1", "4.5.3 LTS", "4.2.1"):
        folder.prepare(version)
    assert read_manifest(folder.root)["versions"]["blender"] == "4.2.1, 4.5.3 LTS"


def test_two_runs_into_one_folder_make_one_set(recipe, uninterrupted, tmp_path):
    runs = [start(recipe, tmp_path, "--workers", "1") for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert contents(tmp_path) == uninterrupted


@pytest.mark.parametrize("fault", ["hangs", "grows"])
def test_a_worker_that_hangs_or_grows_is_replaced(few_frames, uninterrupted, monkeypatch, fault):
    pids, trace = [], Blender.trace

    def faulty(blender, job, patience_s):
        pids.append(blender.pid)
        if len(pids) == 2 and fault == "hangs":
            os.kill(blender.pid, signal.SIGSTOP)
            patience_s = 0.5
        return trace(blender, job, patience_s)

    monkeypatch.setattr(Blender, "trace", faulty)
    monkeypatch.setattr(
        Blender,
        "memory_bytes",
        lambda _: 2 * MEMORY_LIMIT_BYTES if fault == "grows" and len(pids) == 2 else 1,
    )
    assert contents(render_set(few_frames, device="cpu", workers=1)).items() <= uninterrupted.items()
    assert len(set(pids)) == 2


@pytest.mark.parametrize("fault", ["hangs", "grows"])
def test_a_compositor_that_hangs_or_grows_is_replaced(monkeypatch, fault):
    with closing(Compositors()) as pool:
        make = partial(pool.make, operator.is_not, 0, None)
        assert make()
        (first,) = compositors(psutil.Process())
        if fault == "hangs":
            first.suspend()
            with monkeypatch.context() as hurried, pytest.raises(CompositorError, match="hanging"):
                hurried.setattr("signstage.run.compositor.PATIENCE_S", 0.2)
                make()
        else:
            monkeypatch.setattr(Compositor, "memory_bytes", lambda _: 2 * MEMORY_LIMIT_BYTES)
            assert make()
        assert not first.is_running()
        assert make()


def test_a_frame_that_keeps_failing_is_logged_and_the_rest_are_made(few_frames, tmp_path, monkeypatch):
    seeds, trace = [], Blender.trace

    def faulty(blender, job, patience_s):
        seeds.append(job.shot.sampling_seed)
        if job.shot.sampling_seed == seeds[0]:
            raise BlenderError("System is out of GPU memory")
        return trace(blender, job, patience_s)

    monkeypatch.setattr(Blender, "trace", faulty)
    with pytest.raises(SignstageError, match="1 frames failed"):
        render_set(few_frames, device="cpu", workers=1)
    logged = json.loads((tmp_path / "failed/000000.json").read_text())
    assert "out of GPU memory" in logged["error"]
    assert logged["shot"]["sampling_seed"] == seeds[0]
    assert sorted(path.stem for path in tmp_path.glob("images/*/*")) == ["000001", "000002"]


def test_a_full_disk_leaves_no_half_written_file_and_no_blender(few_frames, tmp_path, monkeypatch):
    write_bytes, before = Path.write_bytes, set(psutil.Process().children())

    def filling(path, content):
        if "images" in path.parts and list(tmp_path.glob("images/*/*.jpg")):
            write_bytes(path, content[:100])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", filling)
    with pytest.raises(OSError, match="No space"):
        render_set(few_frames, device="cpu", workers=1)
    assert [path.name for path in tmp_path.glob("images/*/*")] == ["000000.jpg"]
    assert set(psutil.Process().children()) == before


def test_a_ray_cluster_that_loses_a_node_makes_the_same_set(recipe, uninterrupted, tmp_path):
    pytest.importorskip("ray")
    isolated = ["unshare", "--net", "--map-root-user"]
    if not (shutil.which("unshare") and shutil.which("ip")) or subprocess.run([*isolated, "true"]).returncode:
        pytest.skip("Ray is tested with only loopback, which needs `unshare --net` and `ip`")
    script = Path(__file__).with_name("lose_a_ray_node.py")
    done = subprocess.run(
        [*isolated, sys.executable, script, recipe, tmp_path], capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, done.stderr
    assert "with 2 CPUs" in done.stderr
    made = {path: content for path, content in contents(tmp_path).items() if path.suffix != ".partial"}
    assert made == uninterrupted
