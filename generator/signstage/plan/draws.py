"""Random and low-discrepancy choices that any frame can make alone."""

import math
import zlib
from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

Rng = np.random.Generator
Choice = TypeVar("Choice")

GOLDEN = (math.sqrt(5) - 1) / 2


def stage_rng(seed: int, frame: int, stage: str) -> Rng:
    """A stage's own generator, so that a change to its draws leaves the other stages alone."""
    return np.random.default_rng([seed, frame, zlib.crc32(stage.encode())])


def evenly(seed: int, index: int, stage: str, step: float = GOLDEN) -> float:
    """A number from 0 to 1. Any run of indices covers that range evenly."""
    return (stage_rng(seed, 0, stage).random() + index * step) % 1


def by_weight(weights: Mapping[Choice, float], position: float) -> Choice:
    """The choice at `position`, from 0 to 1, when each takes up as much room as its weight."""
    ends = np.cumsum(list(weights.values()))
    return list(weights)[int(np.searchsorted(ends, position * ends[-1], side="right"))]


def pick(rng: Rng, choices: Sequence[Choice]) -> Choice:
    return choices[rng.integers(len(choices))]


def log_uniform(rng: Rng, low: float, high: float) -> float:
    """Even in ratio, or plainly even for a range that starts at 0."""
    return math.exp(rng.uniform(math.log(low), math.log(high))) if low > 0 else rng.uniform(low, high)


def sometimes(rng: Rng, low: float, high: float) -> float:
    """Even over the range, except that one which includes 0 gives 0 half of the time."""
    value, absent = rng.uniform(low, high), rng.random() < 0.5
    return 0.0 if absent and low <= 0 <= high else value
