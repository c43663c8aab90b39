"""One stage of one run: Ultralytics' training loop, with its traps closed."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from ultralytics.data.build import InfiniteDataLoader, seed_worker
from ultralytics.models.yolo.detect import DetectionTrainer

from signstage.errors import SignstageError
from signstage.exam.history import History
from signstage.exam.matching import match
from signstage.exam.paper import Exam
from signstage.exam.scores import best_threshold, mean_average_precision
from signstage.files import PARTIAL_SUFFIX, write_atomically
from signstage.training.arms import Stage
from signstage.training.detector import detector_of
from signstage.training.loading import RoundSampler, StageDataset
from signstage.training.machine import has_bfloat16
from signstage.training.weights import read_checkpoint, running_no_code

VALIDATIONS = 5  # in the last stage, all in its second half


@dataclass(frozen=True)
class Setup:
    """What all stages of a run share."""

    names: tuple[str, ...]
    seed: int
    batch: int
    size_px: int
    exam_size_px: int
    optimizer: str
    rate: float


def arguments(setup: Setup, stage: Stage, device: str) -> dict[str, Any]:
    """Every setting in which a stage differs from Ultralytics' defaults."""
    return {
        "seed": setup.seed,
        "batch": setup.batch,
        "nbs": setup.batch,  # each batch is one step
        "imgsz": setup.size_px,
        "epochs": stage.rounds,
        "patience": 0,  # stopping early would make steps unequal
        "optimizer": setup.optimizer,
        "lr0": setup.rate,
        "momentum": 0.9,
        "warmup_epochs": max(0.5, stage.rounds / 30),
        "warmup_bias_lr": 0.0,  # the default of 0.1 suits SGD alone
        "close_mosaic": stage.rounds // 10,
        "fliplr": 0.0,  # a mirrored "keep left" is a "keep right"
        "flipud": 0.0,
        "amp": "bf16" if has_bfloat16(device) else False,  # plain `True` fetches a model to check itself with
        "plots": False,  # they fetch a font
        "device": device,
    }


@contextmanager
def naming_memory_faults(setup: Setup) -> Iterator[None]:
    """Only CUDA has a class for running out of memory; Apple's GPUs say it in words."""
    try:
        yield
    except RuntimeError as error:
        if "out of memory" not in str(error).lower():
            raise
        raise SignstageError(
            f"out of memory at batch {setup.batch}; lower 'batch' in the experiment, for all arms alike"
        ) from None


class StageTrainer(DetectionTrainer):
    """Resumes from `folder` if it can. Otherwise `start` gives the first weights."""

    last: Path
    best: Path
    best_fitness: float | None

    def __init__(
        self,
        setup: Setup,
        stage: Stage,
        start: Callable[[], Any],
        validation: Exam | None,
        folder: Path,
        device: str,
        loaders: int,
    ) -> None:
        self.setup, self.stage, self.start = setup, stage, start
        self.validation, self.loaders = validation, loaders
        self.log_file = folder / "rounds.json"
        self.resumed_from = folder / "weights" / "last.pt"
        self.log: list[dict[str, Any]] = []
        self.saved: dict[str, Any] | None = None
        threads = torch.get_num_threads()
        overrides = arguments(setup, stage, device) | {"save_dir": str(folder), "data": "-", "model": "-"}
        super().__init__(overrides=overrides)
        torch.set_num_threads(threads)  # Ultralytics sets its own count

    def train(self) -> None:
        with naming_memory_faults(self.setup):
            super().train()

    def run_callbacks(self, event: str) -> None:
        """None of Ultralytics' own, which report to it and to whatever trackers are installed."""
        for callback in self.callbacks.get(event, ()):
            if not callback.__module__.startswith("ultralytics."):
                callback(self)

    def get_dataset(self) -> dict[str, Any]:
        """No data.yaml reaches Ultralytics, which would run its `download` key."""
        names = dict(enumerate(self.setup.names))
        return {"train": "", "val": "", "names": names, "nc": len(names), "channels": 3}

    def setup_model(self) -> dict[str, Any] | None:
        if self.resumed_from.is_file():
            model, self.saved = read_checkpoint(self.resumed_from)
            self.resume = True
            self.log = json.loads(self.log_file.read_text())[: self.saved["epoch"] + 1]
        else:
            model = self.start()
        with running_no_code():  # the model is built again from the description inside the weights
            self.model = self.get_model(model.yaml, model, verbose=False)
        return self.saved

    def get_dataloader(self, dataset_path: str, batch_size: int, rank: int, mode: str) -> Any:
        if mode != "train":
            return self.train_loader  # never read: `validate` scores as the exam does
        if batch_size != self.setup.batch:  # Ultralytics has halved it, for this arm alone
            raise torch.cuda.OutOfMemoryError("out of memory")
        dataset = StageDataset(self.stage, self.setup.names, self.save_dir, self.args)
        loaders = self.loaders if self.device.type == "cuda" else 0
        return InfiniteDataLoader(
            dataset,
            batch_size,
            sampler=RoundSampler(self.stage, batch_size, self.setup.seed, len(self.log)),
            num_workers=loaders,
            prefetch_factor=4 if loaders else None,
            pin_memory=self.device.type == "cuda",
            collate_fn=dataset.collate_fn,
            worker_init_fn=seed_worker,
            generator=torch.Generator().manual_seed(self.setup.seed * 1000 + len(self.log)),
        )

    def validate(self) -> tuple[dict[str, float], float]:
        """Until a round has been validated, and in a stage that never is, the latest round is the best."""
        if not self.loss.isfinite():
            raise SignstageError("the loss is no longer a number; lower 'rate' in the experiment")
        entry = {"steps": (self.epoch + 1) * self.stage.round_steps, "loss": float(sum(self.tloss.values()))}
        fitness = self.epoch - self.epochs
        left, spacing = self.epochs - 1 - self.epoch, max(1, self.epochs // (2 * VALIDATIONS))
        if self.validation and left % spacing == 0 and left < min(VALIDATIONS * spacing, self.epochs / 2):
            detector = detector_of(self.ema.ema, self.setup.exam_size_px, str(self.device), History())
            matches = match(self.validation, detector.detect(self.validation.frames, quiet=True))
            map50, fitness = mean_average_precision(self.validation, matches)
            entry |= {"map50": map50, "map50_95": fitness, "threshold": best_threshold(matches)}
        if self.best_fitness is None or fitness >= self.best_fitness:
            self.best_fitness, entry["best"] = fitness, True
        self.log.append(entry)
        return {}, fitness

    def save_model(self) -> bool:
        """A kill leaves the checkpoints of this round or of the one before, never half of one."""
        last, best = self.last, self.best
        self.last, self.best = last.with_suffix(PARTIAL_SUFFIX), best.with_suffix(PARTIAL_SUFFIX)
        self.best.unlink(missing_ok=True)
        super().save_model()
        write_atomically(self.log_file, json.dumps(self.log))
        if self.best.exists():
            self.best.replace(best)
        self.last.replace(last)
        self.last, self.best = last, best
        return True

    def final_eval(self) -> None:
        """The run writes the chosen weights itself."""
