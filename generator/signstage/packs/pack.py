"""A pack in memory."""

from dataclasses import dataclass, field

import numpy as np

from signstage.packs.face import Face

BOARD_WEIGHT = 0.5  # against 1 for a variant with no backing board


@dataclass(frozen=True)
class SignClass:
    """A class, or a distractor."""

    name: str
    variants: tuple[Face, ...]
    lower_edge_m: tuple[float, float]
    mounts: dict[str, float] = field(hash=False)
    sheeting: tuple[str, ...]
    aliases: tuple[str, ...] = ()
    mirror: str | None = None

    def pick_face(self, rng: np.random.Generator) -> Face:
        weights = np.cumsum([BOARD_WEIGHT if face.artwork.on_board else 1 for face in self.variants])
        return self.variants[np.searchsorted(weights, rng.random() * weights[-1])]


@dataclass(frozen=True)
class Pack:
    name: str
    licence: str
    credit: str
    digest: str  # of everything that can change a frame
    classes: dict[str, SignClass] = field(hash=False)  # in natural name order
    distractors: tuple[SignClass, ...]
    supplementary: tuple[SignClass, ...]  # distractors that hang under a sign
