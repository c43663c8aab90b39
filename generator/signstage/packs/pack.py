"""A pack in memory."""

from dataclasses import dataclass, field

import numpy as np

from signstage.packs import templates
from signstage.packs.face import Face
from signstage.packs.models import Model
from signstage.packs.schema import LOOKALIKES, TURNED_SHARE, Lookalike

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
    texts: templates.Texts = field(default=(), repr=False, hash=False)
    frequency: float = 1.0
    turned_share: float = TURNED_SHARE

    def pick_face(self, rng: np.random.Generator) -> Face:
        """One of the variants, with its text made up if it is a template."""
        weights = np.cumsum([BOARD_WEIGHT if face.artwork.on_board else 1 for face in self.variants])
        face = self.variants[np.searchsorted(weights, rng.random() * weights[-1])]
        return self.worded(face, int(rng.integers(templates.WORDINGS))) if face.is_template else face

    def worded(self, face: Face, wording: int = 0) -> Face:
        if not face.is_template:
            return face
        return Face(templates.worded(face.artwork, self.texts, wording), face.sign_widths_m)


@dataclass(frozen=True)
class Pack:
    name: str
    licence: str
    credit: str
    digest: str  # of everything that can change a frame
    classes: dict[str, SignClass] = field(hash=False)  # in natural name order
    distractors: tuple[SignClass, ...]
    supplementary: tuple[SignClass, ...]  # distractors that hang under a sign
    mounts: dict[str, Model] = field(default_factory=dict, hash=False)  # beyond pole, arm and gantry
    props: tuple[Model, ...] = ()
    lookalikes: tuple[Lookalike, ...] = LOOKALIKES
