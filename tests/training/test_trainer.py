from dataclasses import replace

import numpy as np
import pytest
import torch

from exam.toy_sets import TINY_MODEL
from signstage.errors import InputError, SignstageError
from signstage.exam.history import History
from signstage.training import loading
from signstage.training.trainer import StageTrainer
from signstage.training.weights import new_model, read_checkpoint, read_weights, write_weights


def trainer_of(run, validation=None):
    return StageTrainer(run.setup, run.stages[0], run.first_model, validation, run.folder, "cpu", 0)


@pytest.fixture
def ready(plan_with):
    def set_up(arm):
        trainer = trainer_of(plan_with(f"arms={arm}").runs[0])
        trainer._setup_train()
        return trainer

    return set_up


def test_no_sign_is_mirrored_and_no_augmentation_slips_in(ready):
    transforms = ready("real").train_loader.dataset.transforms.transforms
    assert [each.p for each in transforms if type(each).__name__ == "RandomFlip"] == [0, 0]
    assert "Albumentations" not in [type(each).__name__ for each in transforms]


def test_the_stated_optimizer_and_rate_hold_from_the_first_step(plan_with):
    trainer, rates = trainer_of(plan_with("arms=real", "steps=4", "rate=0.003").runs[0]), []
    trainer.add_callback(
        "on_train_batch_end", lambda t: rates.append([g["lr"] for g in t.optimizer.param_groups])
    )
    trainer.train()
    assert type(trainer.optimizer) is torch.optim.AdamW
    assert np.max(rates) == pytest.approx(0.003)
    assert len(rates) == trainer.ema.updates == 4


def test_running_out_of_memory_does_not_halve_one_arms_batch(plan_with):
    trainer = trainer_of(plan_with("arms=real").runs[0])
    preprocess = trainer.preprocess_batch

    def with_little_memory(batch):
        if len(batch["img"]) > 4:
            raise RuntimeError("CUDA out of memory")
        return preprocess(batch)

    trainer.preprocess_batch = with_little_memory
    with pytest.raises(SignstageError, match="lower 'batch'"):
        trainer.train()


def test_the_checkpoint_is_the_one_that_validates_best(plan_with, monkeypatch):
    run = plan_with("arms=real", "steps=60", "batch=2").runs[0]
    scores = iter([(0.2, 0.1), (0.9, 0.8), (0.5, 0.4)])
    monkeypatch.setattr("signstage.training.trainer.mean_average_precision", lambda *_: next(scores))
    trainer = trainer_of(run, replace(run.validation, frames=run.validation.frames[:2]))
    trainer.train()
    assert [read_checkpoint(path)[1]["epoch"] for path in (trainer.best, trainer.last)] == [4, 5]


@pytest.mark.parametrize(
    ("arm", "sources"), [("real", set()), ("library", {"library"}), ("weather", {"library", "ours"})]
)
def test_weather_goes_on_its_own_arms(ready, monkeypatch, arm, sources):
    dataset, changed, add_weather = ready(arm).train_loader.dataset, set(), loading.add_weather

    def watched(rgb, boxes_xyxy, source, horizon_share):
        weathered, visible = add_weather(rgb, boxes_xyxy, source, horizon_share)
        changed.update([source] * bool((weathered != rgb).any()))
        return weathered, visible

    monkeypatch.setattr(loading, "add_weather", watched)
    for index in range(40):
        dataset.get_image_and_label(index)
    assert changed == sources


def test_a_sign_that_the_weather_hides_loses_its_label(ready, monkeypatch):
    monkeypatch.setattr(loading, "WEATHER_SHARE", 1)
    monkeypatch.setattr(loading, "add_weather", lambda rgb, *_: (rgb * 0, np.array([False, True])))
    dataset = ready("weather").train_loader.dataset
    for label in (
        dataset.get_image_and_label(0),
        dataset.get_image_and_label(0),
    ):  # read, then from the buffer
        assert not label["img"].any()
        assert label["instances"].bboxes * 64 == pytest.approx(
            np.array([dataset.frames[0].boxes[1].box_xyxy]), abs=0.01
        )


def test_weights_never_run_code(tmp_path, monkeypatch):
    monkeypatch.setattr("ultralytics.nn.tasks.SAFE_LOAD", False)  # as if a program had imported it first

    class Payload:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    torch.save({"model": Payload()}, tmp_path / "weights.pt")
    with pytest.raises(InputError, match="loads safely"):
        read_weights(tmp_path / "weights.pt")
    assert not (tmp_path / "ran").exists()


def test_mosaics_keep_the_stated_share_of_real_frames(ready):
    dataset = ready("mixed").train_loader.dataset
    dataset.buffer[:] = range(55, 115)  # 5 real frames among 55 renders
    mosaic = dataset.transforms.transforms[0].transforms[0]
    assert np.mean([np.less(mosaic.get_indexes(), 60) for _ in range(500)]) == pytest.approx(0.8, abs=0.04)


def test_ultralytics_own_callbacks_never_run(ready):
    trainer, called = ready("real"), []

    def tracker(_):
        called.append("tracker")

    tracker.__module__ = "ultralytics.utils.callbacks.wb"
    trainer.callbacks["on_train_end"] = [tracker, lambda _: called.append("ours")]
    trainer.run_callbacks("on_train_end")
    assert called == ["ours"]


def test_starting_weights_keep_their_classes_under_any_spelling(plan_with, home, tmp_path):
    model = new_model(str(home / "tiny.yaml"), 3)
    model.args, model.names = {"imgsz": 64}, {0: "halt", 1: "other", 2: "blue"}
    model.model[-1].cv3[0][-1].bias.data[:] = torch.tensor([1.0, 2.0, 3.0])
    write_weights(tmp_path / "fleet.pt", model, History())
    changes = "arms=real", f"weights={tmp_path / 'fleet.pt'}", "aliases={stop: blue, rare: halt}"
    trainer = trainer_of(plan_with(*changes).runs[0])
    trainer.setup_model()
    assert trainer.model.model[-1].cv3[0][-1].bias[::2].tolist() == [3, 1]
    write_weights(tmp_path / "fleet.pt", model.eval().fuse(verbose=False), History())
    with pytest.raises(InputError, match="fused"):
        plan_with(*changes)


def test_a_model_with_another_head_is_refused(tmp_path):
    (tmp_path / "pose.yaml").write_text(TINY_MODEL.replace("Detect, [nc]", "Pose, [nc, [1, 2]]"))
    with pytest.raises(InputError, match="its head is Pose"):
        new_model(str(tmp_path / "pose.yaml"), 3)
