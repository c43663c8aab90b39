"""`signstage train`: carry out an experiment's runs, one on each device, and compare the arms."""

import json
import multiprocessing
import os
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from signstage.datasets.pages import Part
from signstage.errors import InputError, SignstageError
from signstage.exam.results import EXPERIMENT_FILE, Results
from signstage.exam.scores import Score
from signstage.files import write_atomically
from signstage.training.machine import loader_count, use_cores
from signstage.training.plan import Plan
from signstage.training.run import Run, carry_out

KIND = "signstage-experiment"
_STILL_RISING = 0.03  # of validation mAP50, over the last validations

_own_device: list[str] = []  # of this worker process


def check_out(out: Path) -> None:
    marker = out / EXPERIMENT_FILE
    is_ours = marker.is_file() and KIND.encode() in marker.read_bytes()
    if out.exists() and not is_ours and not (out.is_dir() and not any(out.iterdir())):
        raise InputError(f"{out}: holds something that is not an experiment; choose another 'out'")


def conduct(plan: Plan, devices: list[str]) -> Results | None:
    """None if there is no exam to score on."""
    with _claimed(plan):
        scores = _carry_out_all(plan.runs, devices)
    if plan.material.exam is None:
        return None
    order = sorted(plan.experiment.arms, key=lambda name: plan.experiment.arms[name].kind != "real")
    ordered = sorted(filter(None, scores), key=lambda score: order.index(score.arm))
    results = Results(exam=plan.material.exam.card, scores=ordered, notes=plan.notes + still_rising(plan))
    return results.compared() if results.exam.real else results


def validation_scores(plan: Plan) -> Part:
    """All that an experiment with no exam can say."""
    rows = [
        [run.history.arm, str(run.setup.seed), f"{chosen['map50']:.3f}"]
        for run in plan.runs
        if "map50" in (chosen := run.chosen_round(run.stages[-1]))
    ]
    flattered = ["The checkpoints were chosen on these frames, which flatters them."] if rows else []
    return Part("Validation", [*flattered, *still_rising(plan)], ["arm", "seed", "mAP50"], rows)


def still_rising(plan: Plan) -> list[str]:
    """A warning if the real-only arm was still learning when its steps ran out."""
    curves = [
        [entry["map50"] for entry in run.rounds_of(run.stages[-1]) if "map50" in entry]
        for run in plan.runs
        if plan.experiment.arms[run.history.arm].kind == "real"
    ]
    gains = [curve[-1] - curve[0] for curve in curves if curve]
    if gains and (gain := sum(gains) / len(gains)) > _STILL_RISING:
        return [
            f"The real-only arm is undertrained: its validation mAP50 still rose by {gain:.3f} near the end, "
            "and that flatters renders. Raise 'steps'."
        ]
    return []


@contextmanager
def _claimed(plan: Plan) -> Iterator[None]:
    check_out(plan.out)
    marker = json.dumps(
        {"format": 1, "kind": KIND, "experiment": plan.experiment.model_dump(mode="json")}, indent=1
    )
    if not (plan.out / EXPERIMENT_FILE).exists():
        write_atomically(plan.out / EXPERIMENT_FILE, marker)
    try:
        lock = FileLock(plan.out / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"{plan.out}: another `signstage train` is working here; wait for it, or stop it"
        ) from None
    with lock:
        write_atomically(plan.out / EXPERIMENT_FILE, marker)
        yield


def _carry_out_all(runs: list[Run], devices: list[str]) -> list[Score | None]:
    """Runs go side by side, never across GPUs: Ultralytics' multi-GPU training drops callbacks."""
    devices = devices[: len(runs)]
    loaders = loader_count(runs[0].setup.batch, runs[0].setup.size_px, len(devices))
    if len(devices) == 1:
        return [carry_out(run, devices[0], loaders) for run in runs]
    context = multiprocessing.get_context("spawn")
    free = context.SimpleQueue()
    for device in devices:
        free.put(device)
    with ProcessPoolExecutor(len(devices), context, _take_device, (free, len(devices))) as pool:
        futures = [pool.submit(_carry_out_here, run, loaders) for run in runs]
        try:
            for future in as_completed(futures):
                future.result()
        except BaseException as error:
            for child in multiprocessing.active_children():
                child.terminate()
            if isinstance(error, BrokenExecutor):
                raise SignstageError(
                    "a training was killed, perhaps for memory; run this again to resume"
                ) from None
            raise
        return [future.result() for future in futures]


def _take_device(free: Any, device_count: int) -> None:
    _own_device.append(free.get())
    use_cores(1 / device_count)
    # A spawned process would spawn its loaders too, each with a copy of every label.
    multiprocessing.set_start_method(multiprocessing.get_all_start_methods()[0], force=True)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """An orphan would go on writing into a folder that a resumed experiment is using."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _carry_out_here(run: Run, loaders: int) -> Score | None:
    return carry_out(run, _own_device[0], loaders)
