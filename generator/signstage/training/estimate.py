"""How long an experiment will take, from a few timed steps and frames of its first model."""

import math
import timeit
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

import torch
from ultralytics.models.yolo.detect import DetectionTrainer

from signstage.exam.history import History
from signstage.pictures import read_rgb
from signstage.training.detector import detector_of
from signstage.training.machine import has_bfloat16, loader_count
from signstage.training.run import Run
from signstage.training.trainer import VALIDATIONS, naming_memory_faults

_AUGMENT_S_A_MEGAPIXEL = 0.04  # mosaic, warp and colour, on one core
_WITH_LOSS = 1.2  # times the forward and backward passes


def estimate_s(runs: Sequence[Run], devices: Sequence[str]) -> float:
    left = [run for run in runs if not run.weights.is_file()]
    if not left:
        return 0.0
    with naming_memory_faults(left[0].setup):
        step_s, scoring_s = _costs_s(left[0], devices)
    torch.cuda.empty_cache()  # the runs are in other processes, which cannot use what this one holds
    run_s = sum(run.steps_left() for run in left) / len(left) * step_s + scoring_s
    return run_s * math.ceil(len(left) / len(devices))


def _costs_s(first: Run, devices: Sequence[str]) -> tuple[float, float]:
    """Of one step, and of all of a run's scoring."""
    device = devices[0]
    setup, model = first.setup, first.first_model()
    detector = detector_of(model, setup.exam_size_px, device, History())
    model = model.to(device).train().requires_grad_()
    batch = min(setup.batch, 4) if device == "cpu" else setup.batch  # a GPU's time is not linear in it
    pictures = torch.rand(batch, 3, setup.size_px, setup.size_px, device=device)
    sample = first.stages[0].pools[0].frames[0].image
    exam_sample = first.exam.frames[0].image if first.exam else sample

    def step() -> None:
        with torch.autocast("cuda", torch.bfloat16) if has_bfloat16(device) else nullcontext():
            total = _total(model(pictures))
        total.backward()
        total.item()  # waits for a GPU

    computing_s = _timed_s(step) * setup.batch / batch * _WITH_LOSS
    if setup.optimizer == "MuSGD":  # on a CPU without bfloat16, its step outweighs all the rest
        computing_s += _timed_s(DetectionTrainer.build_optimizer(None, model, "MuSGD", 0.0).step)
    loading_s = setup.batch * (
        _timed_s(lambda: read_rgb(sample)) + _AUGMENT_S_A_MEGAPIXEL * setup.size_px**2 / 1e6
    )
    loaders = loader_count(setup.batch, setup.size_px, len(devices)) if device.startswith("cuda") else 0
    step_s = max(computing_s, loading_s / loaders) if loaders else computing_s + loading_s
    frames = sum(
        times * len(each.frames)
        for times, each in ((1, first.exam), (VALIDATIONS + 1, first.validation))
        if each
    )
    return step_s, frames * _timed_s(lambda: detector.detect_in(read_rgb(exam_sample)))


def _timed_s(work: Callable[[], object]) -> float:
    """The better of two runs after a first one, which warms up."""
    return min(timeit.repeat(work, number=1, repeat=3)[1:])


def _total(outputs: Any) -> Any:
    if isinstance(outputs, torch.Tensor):
        return outputs.mean()
    return sum(map(_total, outputs.values() if isinstance(outputs, dict) else outputs))
