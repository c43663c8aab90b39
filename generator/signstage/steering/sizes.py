"""The range of sign widths. It only widens: shrinking rendered signs to their real size lost accuracy."""

from itertools import islice

import numpy as np

from signstage.exam.scores import SIZES_PX
from signstage.pictures import picture_size, pictures_under
from signstage.plan.project import BUILT_IN_PLATES
from signstage.recipe import Recipe
from signstage.steering.change import Advice, Change
from signstage.steering.evidence import Evidence

FAILING = 1.15  # of `trouble`
MIN_BOXES = 20
MAX_STEP = 1.5  # times, for each end in one round
NARROWEST_PX = 8
WIDEST_SHARE = 0.25  # of the frame's long side
SMALL_SHARE, LARGE_SHARE = 1 / 3, 1 / 2  # of the draws, for a band that fails
_PLATES_MEASURED = 20


def steer_sizes(recipe: Recipe, evidence: Evidence, given: dict[str, object]) -> Advice:
    """`given` is the recipe's `signs` as it was written."""
    if evidence.long_side_px is None:
        return Advice()
    # A detector sees every frame at one size, so widths are compared as shares of the long side.
    side_px = _rendered_side_px(recipe, evidence.long_side_px)
    scale = side_px / evidence.long_side_px
    widths_px = [box.width_px * side_px / max(f.size_px) for f in evidence.frames for box in f.boxes]
    low, high = old_low, old_high = recipe.signs.width_px
    floor_px, ceiling_px = (
        max(NARROWEST_PX, low / MAX_STEP),
        min(side_px * WIDEST_SHARE, high * MAX_STEP, 2000),
    )
    reasons = []

    def widen(to_low: float, to_high: float, reason: str) -> None:
        nonlocal low, high
        wider = min(low, round(max(to_low, floor_px))), max(high, round(min(to_high, ceiling_px)))
        if wider != (low, high):
            low, high = wider
            reasons.append(reason)

    if len(widths_px) >= MIN_BOXES:
        least, small, large, most = np.percentile(widths_px, (1, 10, 95, 99))
        widen(small, high, f"a tenth of the real signs are under {small:.0f} px wide in a render's pixels")
        widen(low, large, f"a twentieth of the real signs are over {large:.0f} px wide in a render's pixels")
        floor_px, ceiling_px = max(floor_px, least), min(ceiling_px, most)

    figures = evidence.figures(lambda score: score.sizes, lambda band: band if band in SIZES_PX else None)
    for band, figure in figures.items():
        if figure.trouble < FAILING:
            continue
        start_px, end_px = np.multiply(SIZES_PX[band], scale)
        reason = f"real signs of {band} fail, with {figure}"
        # Widths are drawn evenly in ratio, so a band's share of the draws is its share of the log range.
        if start_px == 0:
            widen(high * (end_px / high) ** (1 / (1 - SMALL_SHARE)), high, reason)
        elif np.isinf(end_px):
            widen(low, low * (start_px / low) ** (1 / (1 - LARGE_SHARE)), reason)
        else:
            widen(start_px, end_px, reason)

    if not reasons:
        failing = [band for band, figure in figures.items() if figure.trouble >= FAILING]
        return Advice(notes=[f"Signs of {band} fail, but width_px reaches far enough." for band in failing])
    why = f"width_px was [{old_low:g}, {old_high:g}]: {'; '.join(reasons)}."
    return Advice([Change("signs", given | {"width_px": [low, high]}, why)])


def _rendered_side_px(recipe: Recipe, real_side_px: float) -> float:
    """Plates shrink to the output's size, and never grow. A video is taken to be from the real camera."""
    folders = [
        source / "images" if (source / "images").is_dir() else source
        for source in recipe.plates or [BUILT_IN_PLATES]
        if source.is_dir()
    ]
    sides_px: list[float] = [
        max(picture_size(picture))
        for folder in folders
        for picture in islice(pictures_under(folder), _PLATES_MEASURED)
    ]
    return min(float(np.median(sides_px) if sides_px else real_side_px), recipe.output.long_side_px)
