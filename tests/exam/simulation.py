"""Simulated detectors with drive and seed noise, scored by the real scorer."""

import numpy as np

from signstage.exam.precision import average_precision, without_each_unit
from signstage.exam.scores import Measure
from signstage.exam.significance import difference

SEEDS = 3
BOXES_A_DRIVE = 25
# Standard deviations of a detector's skill: by seed, by drive for one arm, and by both together.
NOISES = {
    "seeds and drives alike": {"drives": 20, "seed": 0.10, "drive": 0.25, "both": 0.2},
    "mostly seeds": {"drives": 20, "seed": 0.30, "drive": 0.05, "both": 0.1},
    "mostly drives": {"drives": 20, "seed": 0.02, "drive": 0.50, "both": 0.1},
    "ten drives": {"drives": 10, "seed": 0.10, "drive": 0.25, "both": 0.2},
    "sixty drives": {"drives": 60, "seed": 0.10, "drive": 0.25, "both": 0.2},
}


def simulated_pair(rng, noise, lead):
    """Two arms' measures on one new exam. The second is better by `lead` in skill."""
    drives = noise["drives"]
    counts = 1 + rng.poisson(BOXES_A_DRIVE * rng.gamma(4, 1 / 4, drives))
    units = np.repeat(np.arange(drives), counts)
    difficulty = rng.normal(0, 0.5, drives)[units] + rng.normal(0, 0.8, len(units))

    def run(skill):
        skill = skill + rng.normal(0, noise["seed"]) + rng.normal(0, noise["both"], drives)
        scores = np.concatenate(
            [skill[units] - difficulty + rng.normal(0, 0.4, len(units)), rng.normal(0, 1, len(units))]
        )
        order = np.argsort(-scores)
        hits = order < len(units)
        without = without_each_unit(hits, np.tile(units, 2)[order], counts)
        return Measure(
            ap50=average_precision(hits, len(units)),
            boxes=len(units),
            units=drives,
            without_unit=without.tolist(),
        )

    skills = [1 + extra + rng.normal(0, noise["drive"], drives) for extra in (0, lead)]
    return [[run(skill) for _ in range(SEEDS)] for skill in skills]


def trials(noise, lead, count, seed):
    rng = np.random.default_rng(seed)
    return [difference(*simulated_pair(rng, noise, lead)) for _ in range(count)]


def calibrate(noise, count):
    """The share of false claims; the share of true gaps found; and that gap in standard errors."""
    null = trials(noise, 0, count, seed=0)
    lead = 0.6
    for seed in (1, 2, 3):  # skill is not AP, so aim at four standard errors
        gaps = [each.gap for each in trials(noise, lead, count // 2, seed)]
        lead *= 4 * np.std(gaps) / np.mean(gaps)
    real = trials(noise, lead, count, seed=4)
    gaps = [each.gap for each in real]
    return (
        np.mean([each.verdict != "no clear difference" for each in null]),
        np.mean([each.verdict == "better" for each in real]),
        np.mean(gaps) / np.std(gaps),
    )
