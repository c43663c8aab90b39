"""What each kind of arm trains on. Every arm gets the same number of steps."""

import math
from dataclasses import dataclass
from typing import Literal

from signstage.datasets import Frame
from signstage.datasets.model import count_boxes
from signstage.exam.scores import MANY_BOXES
from signstage.training.experiment import Arm, Experiment
from signstage.training.material import Material

ROUNDS = 30  # a checkpoint is saved after each
MIN_DEFAULT_STEPS = 5000
REAL_PASSES, RENDER_PASSES = 100, 30  # by default
MAX_REHEARSAL_SHARE = 1 / 3

Weather = Literal["library", "ours"]


@dataclass(frozen=True)
class Pool:
    """Frames that fill this share of the batches."""

    frames: list[Frame]
    share: float


@dataclass(frozen=True)
class Stage:
    name: str
    pools: tuple[Pool, ...]
    rounds: int
    round_steps: int
    weather: tuple[Weather, ...] = ()

    @property
    def steps(self) -> int:
        return self.rounds * self.round_steps


def schedule(experiment: Experiment, material: Material) -> tuple[int, int]:
    """The rounds of every arm, and the steps in each."""
    renders = max(map(len, material.renders.values()), default=0)
    frames = REAL_PASSES * len(material.real) if material.real else RENDER_PASSES * renders
    steps = experiment.steps or max(MIN_DEFAULT_STEPS, frames // experiment.batch)
    rounds = min(ROUNDS, max(2, steps // 10))
    return rounds, math.ceil(steps / rounds)


def stages(arm: Arm, material: Material, rounds: int, round_steps: int) -> tuple[Stage, ...]:
    real, renders = material.real, material.renders.get(arm.renders, [])
    if arm.kind == "pretrain":
        first = min(max(round(rounds * arm.pretrain_share), 1), rounds - 1)
        return (
            Stage("pretrain", (Pool(renders, 1),), first, round_steps),
            Stage("fine-tune", _rehearsing(real, renders), rounds - first, round_steps),
        )
    pools = (Pool(renders if arm.kind == "renders" else real, 1),)
    if arm.kind == "mixed":
        share = len(renders) / (len(renders) + arm.real_repeats * len(real))
        return (Stage("train", (Pool(real, 1 - share), Pool(renders, share)), rounds, round_steps),)
    weather: dict[str, tuple[Weather, ...]] = {"library": ("library",), "weather": ("library", "ours")}
    return (Stage("train", pools, rounds, round_steps, weather.get(arm.kind, ())),)


def _rehearsing(real: list[Frame], renders: list[Frame]) -> tuple[Pool, ...]:
    """The real frames, and renders of the classes that they have few boxes of, which would be forgotten."""
    counts = count_boxes(real)
    scarce = [frame for frame in renders if any(counts[box.name] < MANY_BOXES for box in frame.boxes)]
    if not scarce:
        return (Pool(real, 1),)
    share = min(MAX_REHEARSAL_SHARE, max(len(scarce) / (len(scarce) + len(real)), MAX_REHEARSAL_SHARE / 4))
    return Pool(real, 1 - share), Pool(scarce, share)
