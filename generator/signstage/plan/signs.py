"""One sign, before it has a place: its face, and what has happened to it."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from signstage import recipe
from signstage.optics.noise import clouds
from signstage.packs import Face, SignClass
from signstage.packs.wear import Wear, weathered
from signstage.pictures import Array
from signstage.plan.draws import Rng, log_uniform, pick, sometimes
from signstage.plan.meshes import BEND_KINDS, FOLIAGE_KINDS

WHITE_ALBEDO = 0.9
PLAIN_CONTRAST = 0.8  # that of the usual black, red or blue on white
FAINTEST_PRINT = 0.6  # a plainer sign is known by its colour and shape
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@dataclass(frozen=True)
class Ink:
    """No two makers' colours are quite alike, and no two cameras see them alike."""

    density: float = 1.0  # an exponent on the artwork's albedo
    saturation: float = 1.0
    crosstalk: tuple[float, ...] = (0.0,) * 9  # between channels
    haze: float = 0.0  # that the sheeting's surface adds
    spread: float = 0.0  # of dark print over light, in texels

    def printed(self, albedo: Array, white: float) -> Array:
        crosstalk = np.reshape(self.crosstalk, (3, 3))
        mixing = self.saturation * np.eye(3) + (1 - self.saturation) / 3
        mixing += crosstalk - np.diag(crosstalk.sum(1))  # white stays white
        matrix = np.column_stack([mixing * (1 - self.haze), np.full(3, self.haze)])
        albedo = cv2.addWeighted(albedo, 1 - self.spread, cv2.erode(albedo, _CROSS), self.spread, 0)
        return cv2.transform(np.maximum(albedo, 0) ** self.density, matrix * white)


@dataclass(frozen=True)
class Sign:
    kind: SignClass
    face: Face
    label: str | None  # None for a distractor
    sheeting: str
    wear: Wear
    shade: float = 1.0  # the share of daylight that reaches it
    ink: Ink = Ink()
    dents: float = 0.0
    bend: int = 0
    leaves: int | None = None
    turned_away: bool = False

    @property
    def contrast(self) -> float:
        """Of its print, as a share of that of black on white in the open."""
        return self.shade * min(max(self.face.contrast / PLAIN_CONTRAST, FAINTEST_PRINT), 1)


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
        ink=Ink(
            log_uniform(rng, 0.85, 1.5),
            rng.uniform(0.88, 1.08),
            tuple(rng.normal(0, 0.025, 9).tolist()),
            log_uniform(rng, 0.001, 0.03),
            sometimes(rng, 0, 0.5),
        ),
        dents=amount(shares.dents),
        bend=int(rng.integers(1, BEND_KINDS + 1)) if rng.random() < shares.bends else 0,
        leaves=int(rng.integers(FOLIAGE_KINDS)) if rng.random() < shares.leaves else None,
    )


def seen_from_behind(sign: Sign) -> Sign:
    return replace(sign, label=None, turned_away=True, leaves=None)


def paint(sign: Sign, width_px: int) -> Array:
    """The face's albedo, at about the size that it is seen, so that few rays are needed to average it."""
    albedo = sign.ink.printed(weathered(sign.face.pixels(width_px), sign.wear), WHITE_ALBEDO * sign.shade)
    if sign.dents:
        # A dent is too shallow to change the outline. It shows as a slope, lighter above than below.
        hollows = np.maximum(clouds(np.random.default_rng(sign.wear.seed), (48, 48), 7) - 0.6, 0)
        slope = cv2.resize(np.gradient(hollows, axis=0), albedo.shape[1::-1])
        albedo *= np.clip(1 + 2 * sign.dents * slope, 0.5, 1.1)[..., None]
    return np.maximum(albedo, 0)
