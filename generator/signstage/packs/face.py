"""The front of one sign: its outline, real sizes and colours."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from signstage.optics.colour import luminance, to_linear
from signstage.packs.artwork import Artwork, drawing, level
from signstage.packs.outline import Outline
from signstage.packs.schema import Shape
from signstage.pictures import Array


@dataclass(frozen=True)
class Face:
    """Cheap to make and to pickle: the artwork is drawn, or read from the cache, on first use."""

    artwork: Artwork
    sign_widths_m: tuple[float, ...] | Mapping[Shape, tuple[float, ...]] = field(hash=False)
    is_template: bool = False  # `SignClass.pick_face` fills in its text

    @property
    def key(self) -> str:
        """Names the outline and the colours."""
        return self.artwork.key

    @property
    def outline(self) -> Outline:
        """The plate's, with its holes: x from -0.5 to 0.5, y up from -aspect / 2 to aspect / 2."""
        return drawing(self.artwork).outline

    @property
    def sign_outline(self) -> Outline:
        """What a label encloses, in the frame of `outline`. It is smaller only on a backing board."""
        return drawing(self.artwork).sign_outline

    @property
    def shape(self) -> Shape:
        """That of the sign, on a board or not."""
        return drawing(self.artwork).shape

    @cached_property
    def sign_share(self) -> float:
        """Of the plate's width."""
        left, _, right, _ = self.sign_outline.bounds
        return right - left

    @cached_property
    def aspect(self) -> float:
        """Height over width."""
        return 2 * self.outline.bounds[3]

    @cached_property
    def widths_m(self) -> tuple[float, ...]:
        """The real widths that the plate comes in, with its board."""
        widths_m = self.sign_widths_m
        return tuple(
            width_m / self.sign_share
            for width_m in (widths_m if isinstance(widths_m, tuple) else widths_m[self.shape])
        )

    @cached_property
    def contrast(self) -> float:
        """From its dark print to its light, where black on white is 1."""
        dark, light = np.percentile(luminance(self.pixels(48)), (3, 97))
        return float(light - dark)

    def pixels(self, width_px: int) -> Array:
        """Float32 linear RGB over the outline's bounds, top row first; colours run on past the outline."""
        widths_px = drawing(self.artwork).level_widths_px
        source_px = min((w for w in widths_px if w >= 1.4 * width_px), default=widths_px[0])
        linear = to_linear(level(self.artwork, source_px))
        filtering = cv2.INTER_AREA if source_px >= width_px else cv2.INTER_LINEAR
        return cv2.resize(linear, (width_px, max(1, round(width_px * self.aspect))), interpolation=filtering)
