"""One arm with one seed: its stages, its weights and its score. Every step can be resumed."""

import json
import shutil
import time
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from signstage.exam.evaluate import score_detections
from signstage.exam.history import History
from signstage.exam.paper import Exam
from signstage.exam.results import VALIDATION_FILE, Results, read_results
from signstage.exam.scores import Score
from signstage.files import digest, write_atomically
from signstage.progress import LINE_INTERVAL_S, say
from signstage.training.arms import Stage
from signstage.training.detector import detector_of
from signstage.training.trainer import Setup, StageTrainer, arguments
from signstage.training.weights import new_model, read_checkpoint, read_weights, write_weights

_PACKAGES = ("signstage", "ultralytics-opencv-headless", "torch", "torchvision", "albumentations", "numpy")


@dataclass(frozen=True)
class Run:
    folder: Path
    settings: dict[str, Any]  # all that decides its weights
    setup: Setup
    stages: tuple[Stage, ...]
    architecture: str
    start: Path | None  # default: random weights
    validation: Exam | None
    exam: Exam | None
    history: History

    @property
    def weights(self) -> Path:
        return self.folder / "weights.pt"

    @property
    def record(self) -> Path:
        return self.folder / "run.json"

    def rounds_of(self, stage: Stage) -> list[dict[str, Any]]:
        file = self.folder / stage.name / "rounds.json"
        return json.loads(file.read_text()) if file.is_file() else []

    def chosen_round(self, stage: Stage) -> dict[str, Any]:
        return next((entry for entry in reversed(self.rounds_of(stage)) if entry.get("best")), {})

    def steps_left(self) -> int:
        return sum(stage.steps - len(self.rounds_of(stage)) * stage.round_steps for stage in self.stages)

    def first_model(self) -> Any:
        if self.start:
            # Ultralytics keeps a class's output only where the two names are spelt alike.
            model = read_weights(self.start)[0]
            matched = self.history.terms.match([*self.setup.names, *map(str, model.names.values())])
            model.names = {index: matched[str(name)] for index, name in model.names.items()}
            return model
        torch.manual_seed(self.setup.seed)
        return new_model(self.architecture, len(self.setup.names))


def carry_out(run: Run, device: str, loaders: int) -> Score | None:
    if not run.weights.is_file():
        _train(run, device, loaders)
    if run.validation:
        _score(run, run.validation, run.folder / VALIDATION_FILE, device)
    return _score(run, run.exam, run.folder / "score.json", device) if run.exam else None


def _score(run: Run, exam: Exam, file: Path, device: str) -> Score:
    earlier = read_results(file) if file.is_file() else None
    wanted = exam.card.fingerprint, digest(run.weights.read_bytes())
    if earlier is None or (earlier.exam.fingerprint, earlier.scores[0].model) != wanted:
        model, history = read_weights(run.weights)
        detections = detector_of(model, run.setup.exam_size_px, device, history).detect(exam.frames)
        score = score_detections(exam, detections, run.weights, history)
        write_atomically(file, Results(exam=exam.card, scores=[score]).model_dump_json())
    return read_results(file).scores[0]


def _train(run: Run, device: str, loaders: int) -> None:
    record = {
        "format": 1,
        "settings": run.settings,
        "versions": {name: version(name) for name in _PACKAGES},
        "ultralytics": {stage.name: arguments(run.setup, stage, device) for stage in run.stages},
    }
    write_atomically(run.record, json.dumps(record, indent=1))
    start = run.first_model
    for stage in run.stages:
        folder, is_last = run.folder / stage.name, stage is run.stages[-1]
        result = run.weights if is_last else folder / "weights.pt"
        if not result.is_file():
            if not _reached_the_end(folder, stage):
                trainer = StageTrainer(
                    run.setup, stage, start, run.validation if is_last else None, folder, device, loaders
                )
                _report_progress(trainer, f"{run.history.arm}, seed {run.setup.seed}, {stage.name}")
                trainer.train()
            history = run.history.model_copy(update={"threshold": run.chosen_round(stage).get("threshold")})
            if not is_last:  # these weights are no seed of the arm, and have seen no real box
                history = history.model_copy(update={"method": "", "arm": "", "real_boxes": None})
            write_weights(result, read_weights(folder / "weights" / "best.pt")[0], history)
        shutil.rmtree(folder / "weights", ignore_errors=True)
        start = partial(_model_in, result)


def _model_in(path: Path) -> Any:
    return read_weights(path)[0]


def _reached_the_end(folder: Path, stage: Stage) -> bool:
    last = folder / "weights" / "last.pt"
    return last.is_file() and read_checkpoint(last)[1]["epoch"] + 1 >= stage.rounds


def _report_progress(trainer: StageTrainer, title: str) -> None:
    """Plain lines, since several runs may share the terminal."""
    stage, steps, started_s = trainer.stage, 0, time.monotonic()
    said_s = started_s

    def on_start(_: Any) -> None:
        nonlocal started_s
        started_s = time.monotonic()
        say(
            f"{title}: "
            + (f"resuming at step {len(trainer.log) * stage.round_steps}" if trainer.log else "starting")
        )

    def on_step(_: Any) -> None:
        nonlocal steps, said_s
        steps += 1
        done = trainer.start_epoch * stage.round_steps + steps
        if time.monotonic() - said_s >= 3 * LINE_INTERVAL_S or done == stage.steps:
            said_s = time.monotonic()
            rate = steps / (said_s - started_s)
            left = timedelta(seconds=round((stage.steps - done) / rate))
            say(
                f"{title}: {done}/{stage.steps} steps, {rate:.2f}/s, {left} left, "
                f"loss {sum(trainer.tloss.values()):.2f}"
            )

    trainer.add_callback("on_train_start", on_start)
    trainer.add_callback("on_train_batch_end", on_step)
