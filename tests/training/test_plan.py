import shutil
import threading
from collections import Counter
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace

import pytest

from exam.toy_sets import toy_set
from signstage.errors import InputError
from signstage.exam.history import History
from signstage.training import machine, weights
from signstage.training.conduct import check_out
from signstage.training.experiment import KINDS, read_experiment
from signstage.training.loading import RoundSampler


def frames_of(run):
    return [frame for stage in run.stages for pool in stage.pools for frame in pool.frames]


def test_defaults(home, tmp_path):
    (tmp_path / "e.yaml").write_text(f'real: "{home}/real"\nrenders: "{home}/renders"')
    found = read_experiment(tmp_path / "e.yaml")
    assert (list(found.arms), found.seeds) == (["real", "pretrain"], (0, 1, 2))
    assert (found.size_px, found.exam_size_px, found.optimizer, found.rate) == (640, 1280, "AdamW", 0.001)
    assert read_experiment(tmp_path / "e.yaml", ["model=yolo26n.pt"]).optimizer == "MuSGD"
    shipped = Path(__file__).parents[2] / "recipes/experiment.yaml"
    assert list(read_experiment(shipped, [f"renders={home}/renders"]).arms) == ["renders"]


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("arms: [real, pretrian]", "did you mean 'pretrain'"),
        ("arms: [mixed]", "trains on renders"),
        ("arms: {../up: real}", "names a folder"),
        ("optimizer: auto", "optimizer"),
        ("seeds: 0", "how many"),
        ("renders: nowhere", "signstage render"),
    ],
)
def test_a_wrong_experiment_names_its_line(home, tmp_path, line, fault):
    (tmp_path / "e.yaml").write_text(f'real: "{home}/real"\n{line}')
    with pytest.raises(InputError, match=f"e.yaml:2: .*{fault}"):
        read_experiment(tmp_path / "e.yaml")


def test_all_arms_get_equal_steps_and_one_class_list(plan_with):
    runs = plan_with(f"arms=[{', '.join(KINDS)}]", "steps=1000").runs
    assert len(runs) == 6
    assert {sum(stage.steps for stage in run.stages) for run in runs} == {1020}
    assert {run.setup for run in runs} == {runs[0].setup}
    assert runs[0].setup.names == ("stop", "<b>x", "rare")


def test_mixing_repeats_real_frames(plan_with):
    [stage] = plan_with("arms=mixed", "steps=3000").runs[0].stages
    draws = Counter(RoundSampler(stage, 60, seed=0))
    real, rendered = ([draws[index] for index in half] for half in (range(60), range(60, 120)))
    assert sum(real) / sum(rendered) == pytest.approx(4, rel=0.1)
    assert max(real) - min(real) <= 1


def test_a_short_real_only_arm_is_called_undertrained(plan_with):
    assert any("undertrained" in note for note in plan_with().notes)
    assert not any("undertrained" in note for note in plan_with("steps=").notes)


def test_checkpoints_are_never_chosen_on_renders_or_on_a_few_frames(plan_with, home, tmp_path):
    assert plan_with("real=", "arms=renders").material.validation is None
    few = toy_set(tmp_path / "few", 4, {"train": 8})
    plan = plan_with(f"val={few}")
    assert plan.material.validation is None
    assert any("last checkpoint" in note for note in plan.notes)
    with pytest.raises(InputError, match="rendered frame"):
        plan_with(f"val={home}/renders")
    assert (
        plan_with(f"val={home}/real/../real", "real=", "arms=renders").material.validation.card.frames == 30
    )


def test_validation_is_split_off_by_drive(plan_with, tmp_path):
    plan = plan_with(f"real={toy_set(tmp_path / 'one', 4, {'train': 240}, drives=12)}", "arms=real")
    trained, validated = (
        {f.drive for f in frames} for frames in (frames_of(plan.runs[0]), plan.material.validation.frames)
    )
    assert (len(trained), len(validated), trained & validated) == (10, 2, set())


def test_an_exam_that_was_trained_or_validated_on_is_refused_before_training(plan_with, home, tmp_path):
    leaky = shutil.copytree(home / "exam", tmp_path / "leaky")
    shutil.copy(next(home.glob("real/images/train/*.jpg")), next(leaky.glob("images/train/*")))
    with pytest.raises(InputError, match="duplicates a training frame"):
        plan_with(f"exam={leaky}")
    with pytest.raises(InputError, match="duplicates a validation frame"):
        plan_with(f"exam={home}/real")


def test_sets_that_share_no_class_name_need_aliases(plan_with, tmp_path):
    other = toy_set(tmp_path / "other", 4, {"train": 8})
    (other / "data.yaml").write_text("train: images\nnames: [halt, blue]")
    with pytest.raises(InputError, match="share no name"):
        plan_with(f"real={other}")
    assert plan_with(f"real={other}", "aliases={stop: halt, <b>x: blue}").material.names == (
        "stop",
        "<b>x",
        "rare",
    )


def test_pretrained_weights_are_fetched_or_their_absence_is_said(plan_with, home, tmp_path, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setattr(weights, "PRETRAINED_URL", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("SIGNSTAGE_CACHE", str(tmp_path / "cache"))
    try:
        assert any("random weights" in note for note in plan_with("model=yolov8n").notes)
        model = weights.new_model(str(home / "tiny.yaml"), 3)
        model.args = {"imgsz": 64}
        weights.write_weights(tmp_path / "yolov8n.pt", model, History())
        assert plan_with("model=yolov8n").runs[0].start.name == "yolov8n.pt"
    finally:
        server.shutdown()


def test_loaders_fit_the_container(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "CGROUP_LIMITS", [tmp_path / "memory.max"])
    monkeypatch.setattr(machine.cv2, "getNumberOfCPUs", lambda: 64)
    monkeypatch.setattr(machine.psutil, "virtual_memory", lambda: SimpleNamespace(total=500e9))
    counts = []
    for limit, shared_bytes in (("max", 1e11), ("8000000000", 1e11), ("max", 64e6)):
        (tmp_path / "memory.max").write_text(limit)
        monkeypatch.setattr(
            machine.shutil, "disk_usage", lambda _, free=shared_bytes: SimpleNamespace(free=free)
        )
        counts.append(machine.loader_count(16, 640, trainings=1))
    assert counts[:2] == [8, 2]
    assert counts[2] == 0 or not Path("/dev/shm").is_dir()


def test_an_absent_gpu_is_an_error():
    with pytest.raises(InputError, match="not here"):
        machine.pick_devices("99")


def test_a_folder_that_holds_something_else_is_refused(home):
    with pytest.raises(InputError, match="not an experiment"):
        check_out(home / "real")
