"""One sign, before it has a place: its face, and what has happened to it."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from signstage import recipe
from signstage.optics.noise import clouds
from signstage.packs import Face, SignClass
from signstage.packs.wear import Wear, weathered
from signstage.pictures import Array
from signstage.plan.draws import Rng, log_uniform, pick
from signstage.plan.meshes import BEND_KINDS, FOLIAGE_KINDS

WHITE_ALBEDO = 0.9


@dataclass(frozen=True)
class Sign:
    kind: SignClass
    face: Face
    label: str | None  # None for a distractor
    sheeting: str
    wear: Wear
    shade: float = 1.0  # the share of daylight that reaches it
    print_gains: tuple[float, float] = (1.0, 0.0)  # saturation, and the haze that the sheeting's surface adds
    dents: float = 0.0
    bend: int = 0
    leaves: int | None = None
    turned_away: bool = False


def make_sign(
    kind: SignClass, label: str | None, shares: recipe.Wear, deepest_shade: float, rng: Rng
) -> Sign:
    def amount(share: float) -> float:
        """Most wear is slight."""
        how_much, present = rng.random() ** 1.5, rng.random() < share
        return how_much if present else 0.0

    shaded = deepest_shade < 0.5
    wear = Wear(
        fading=amount(shares.fading),
        dirt=amount(shares.dirt),
        stickers=amount(shares.stickers),
        graffiti=amount(shares.graffiti),
        dappled_shade=amount(shares.dappled_shade * shaded),
        seed=int(rng.integers(2**31)),
    )
    return Sign(
        kind,
        kind.pick_face(rng),
        label,
        pick(rng, kind.sheeting),
        wear,
        shade=log_uniform(rng, deepest_shade, 0.8) if rng.random() < shares.shade * shaded else 1.0,
        print_gains=(rng.uniform(0.88, 1.08), log_uniform(rng, 0.002, 0.04)),
        dents=amount(shares.dents),
        bend=int(rng.integers(1, BEND_KINDS + 1)) if rng.random() < shares.bends else 0,
        leaves=int(rng.integers(FOLIAGE_KINDS)) if rng.random() < shares.leaves else None,
    )


def seen_from_behind(sign: Sign) -> Sign:
    return replace(sign, label=None, turned_away=True, leaves=None)


def paint(sign: Sign, width_px: int) -> Array:
    """The face's albedo, at about the size that it is seen, so that few rays are needed to average it."""
    albedo = weathered(sign.face.pixels(width_px), sign.wear)
    saturation, haze = sign.print_gains
    mixing = (saturation * np.eye(3) + (1 - saturation) / 3) * (1 - haze)
    albedo = cv2.transform(albedo, np.column_stack([mixing, np.full(3, haze)]) * WHITE_ALBEDO * sign.shade)
    if sign.dents:
        # A dent is too shallow to change the outline. It shows as a slope, lighter above than below.
        hollows = np.maximum(clouds(np.random.default_rng(sign.wear.seed), (48, 48), 7) - 0.6, 0)
        slope = cv2.resize(np.gradient(hollows, axis=0), albedo.shape[1::-1])
        albedo *= np.clip(1 + 2 * sign.dents * slope, 0.5, 1.1)[..., None]
    return np.maximum(albedo, 0)
