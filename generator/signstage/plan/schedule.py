"""Each frame's condition, plate and classes. Shares hold in a small set, and never depend on its length."""

import math
from functools import lru_cache

from signstage.plan.draws import by_weight, evenly, stage_rng
from signstage.plan.project import Project
from signstage.plates.library import PlateRef

CONDITION_BLOCK = 1000
CLASS_BLOCK = 32


@lru_cache(maxsize=8)
def _turns(shares: tuple[float, ...], block: int) -> list[tuple[int, int]]:
    """For each frame of a block: its condition, and how many frames that condition had before.

    Each frame goes to the condition that is furthest behind its share, so counts stay within one or two.
    """
    total = sum(shares)
    start = block * CONDITION_BLOCK
    counts = [math.floor(start * share / total) for share in shares]
    turns = []
    for frame in range(start + 1, start + CONDITION_BLOCK + 1):
        behind = max(
            (index for index, share in enumerate(shares) if share),
            key=lambda index: frame * shares[index] / total - counts[index],
        )
        turns.append((behind, counts[behind]))
        counts[behind] += 1
    return turns


def condition_and_plate(project: Project, frame: int) -> tuple[str, PlateRef]:
    """A condition uses each of its plates once before it uses any again."""
    conditions = project.recipe.conditions
    shares = tuple(condition.share for condition in conditions.values())
    index, turn = _turns(shares, frame // CONDITION_BLOCK)[frame % CONDITION_BLOCK]
    name = list(conditions)[index]
    plates = project.plates_for[name]
    # A stride that shares no factor with the count visits them all, and keeps neighbours far apart.
    stride = next(
        n for n in range(round(len(plates) * 0.618), 2 * len(plates) + 1) if math.gcd(n, len(plates)) == 1
    )
    first = int(stage_rng(project.recipe.seed, index, "plate").integers(len(plates)))
    return name, plates[(first + turn * stride) % len(plates)]


def classes_for(project: Project, frame: int) -> list[str]:
    """The signs of all frames form one even sequence of classes, shuffled in small blocks."""
    seed, (fewest, most) = project.recipe.seed, project.recipe.signs.per_frame
    cycle, place = divmod(frame, most - fewest + 1)
    counts = stage_rng(seed, cycle, "sign count").permutation(range(fewest, most + 1)).tolist()
    first = cycle * sum(counts) + sum(counts[:place])
    names = []
    for number in range(first, first + counts[place]):
        block, slot = divmod(number, CLASS_BLOCK)
        shuffled = block * CLASS_BLOCK + int(
            stage_rng(seed, block, "class order").permutation(CLASS_BLOCK)[slot]
        )
        names.append(by_weight(project.weights, evenly(seed, shuffled, "class")))
    return names
