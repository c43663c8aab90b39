"""Whether two arms differ, given that other seeds and other drives would have given other scores.

Seeds and drives are crossed sources of noise. The jackknife turns each run's score into one value
for each drive. The variance of the difference is then the part from seeds, plus the part from
drives, less their interaction, which both contain. A difference is claimed only if it passes a
t-test on that variance and a paired permutation test over drives.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import scipy  # its stats take a second to import, and load when first used

from signstage.exam.scores import Measure, Stored
from signstage.pictures import Array

ALPHA = 0.05
MIN_SEEDS = 3
MIN_DRIVES = 6  # with five, the permutation test cannot go below 1/16
_PERMUTATIONS = 4999


class Difference(Stored):
    """The other arm's mean less the baseline's."""

    gap: float
    verdict: Literal["better", "worse", "no clear difference", "too few drives", "too few seeds"]
    interval: tuple[float, float] | None = None  # 95%
    seed_error: float | None = None
    drive_error: float | None = None
    p_over_drives: float | None = None
    p: float | None = None


def difference(baseline: Sequence[Measure], other: Sequence[Measure]) -> Difference:
    """Each side has one measure for each seed."""
    gap = float(np.mean([each.ap50 for each in other]) - np.mean([each.ap50 for each in baseline]))
    drives = baseline[0].units
    if drives < MIN_DRIVES:
        return Difference(gap=gap, verdict="too few drives")
    sides = _by_seed_and_drive(baseline), _by_seed_and_drive(other)
    gaps = sides[1].mean(axis=0) - sides[0].mean(axis=0)
    p_over_drives = permutation_p(gaps)
    if min(len(baseline), len(other)) < MIN_SEEDS:
        return Difference(gap=gap, verdict="too few seeds", p_over_drives=p_over_drives)

    by_side = np.array([side.mean(axis=1).var(ddof=1) / len(side) for side in sides])
    from_seeds = by_side.sum()
    from_drives = max(gaps.var(ddof=1) / len(gaps) - sum(map(_interaction, sides)), 0.0)
    error = max(np.sqrt(from_seeds + from_drives), 1e-9)
    # Satterthwaite's degrees of freedom. The smaller side bounds those of the seeds.
    seed_freedom = 2 * (min(len(baseline), len(other)) - 1)
    freedom = error**4 / max(from_seeds**2 / seed_freedom + from_drives**2 / (drives - 1), 1e-40)
    p = max(2 * float(scipy.stats.t.sf(abs(gap) / error, freedom)), p_over_drives)
    reach = float(scipy.stats.t.ppf(1 - ALPHA / 2, freedom) * error)
    return Difference(
        gap=gap,
        verdict="no clear difference" if p > ALPHA else "better" if gap > 0 else "worse",
        interval=(gap - reach, gap + reach),
        seed_error=float(np.sqrt(from_seeds)),
        drive_error=float(np.sqrt(from_drives)),
        p_over_drives=p_over_drives,
        p=p,
    )


def as_a_family(differences: Sequence[Difference]) -> list[Difference]:
    """Holm's correction: trying several arms or slices must not raise the chance of a false claim."""
    tested = sorted((each.p, index) for index, each in enumerate(differences) if each.p is not None)
    result, adjusted = list(differences), 0.0
    for rank, (p, index) in enumerate(tested):
        adjusted = min(max(adjusted, p * (len(tested) - rank)), 1.0)
        verdict = result[index].verdict if adjusted <= ALPHA else "no clear difference"
        result[index] = result[index].model_copy(update={"p": adjusted, "verdict": verdict})
    return result


def _by_seed_and_drive(measures: Sequence[Measure]) -> Array:
    """Jackknife pseudo-values, shifted so that each run's mean is its score."""
    without = np.array([each.without_unit for each in measures])
    influence = (without.shape[1] - 1) * (without.mean(axis=1, keepdims=True) - without)
    return np.array([each.ap50 for each in measures])[:, None] + influence


def _interaction(side: Array) -> float:
    seeds, drives = side.shape
    residuals = side - side.mean(axis=0) - side.mean(axis=1, keepdims=True) + side.mean()
    return float((residuals**2).sum() / ((seeds - 1) * (drives - 1)) / side.size)


def permutation_p(gaps: Array) -> float:
    """The arms change places in any of the drives. Exact up to twelve drives."""
    rng = np.random.default_rng(0)
    if 2 ** len(gaps) <= _PERMUTATIONS:
        swapped = np.arange(2 ** len(gaps))[:, None] >> np.arange(len(gaps)) & 1
    else:
        swapped = np.vstack([np.zeros(len(gaps), int), rng.integers(0, 2, (_PERMUTATIONS, len(gaps)))])
    return float((np.abs((1 - 2 * swapped) @ gaps) >= abs(gaps.sum()) - 1e-12).mean())
