"""What years outdoors do to a sign's print. Dents, bends and leaves are geometry, and are not here.

Patterns are drawn on fixed grids over the face and then resized, so they are the same at any size.
Mixing is done on the square root of linear light, which is near enough to what the eye calls even.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from signstage.pictures import Array

CANVAS_PX = 128
MOST_STICKERS = 5
BLEACHED = np.array((0.92, 0.88, 0.84), np.float32)
GRIMES = np.array(((0.36, 0.32, 0.25), (0.3, 0.35, 0.22), (0.27, 0.27, 0.27)), np.float32)  # mud, algae, soot
PAPERS = ((235, 235, 230), (235, 235, 230), (30, 30, 32), (235, 205, 50), (200, 45, 45), (50, 130, 75))
SPRAYS = ((25, 25, 28), (25, 25, 28), (200, 200, 205), (40, 60, 150), (170, 50, 140), (40, 130, 70))


@dataclass(frozen=True)
class Wear:
    """Amounts from 0, as new, to 1, the worst at which the class can still be told."""

    fading: float = 0.0
    dirt: float = 0.0
    stickers: float = 0.0
    graffiti: float = 0.0
    dappled_shade: float = 0.0
    seed: int = 0

    @property
    def light_left(self) -> float:
        """Roughly, of a white face's, on average."""
        return (1 - 0.4 * self.dirt) * (1 - 0.4 * self.dappled_shade)


def weathered(linear_rgb: Array, wear: Wear) -> Array:
    """A worn copy of a face's float32 pixels."""
    effects = (
        (_fade, wear.fading),
        (_stick, wear.stickers),
        (_spray, wear.graffiti),
        (_soil, wear.dirt),
        (_dapple, wear.dappled_shade),
    )
    if not any(amount for _, amount in effects):
        return linear_rgb.copy()
    tones = np.sqrt(linear_rgb, dtype=np.float32)
    for index, (effect, amount) in enumerate(effects):
        if amount:
            tones = effect(tones, float(amount), np.random.default_rng((wear.seed, index)))
    return tones * tones


def _noise(rng: np.random.Generator, columns: int, rows: int) -> Array:
    """Smooth, from about 0 to 1, on half the canvas."""
    cells = rng.random((rows, columns), np.float32)
    return cv2.resize(cells, (CANVAS_PX // 2,) * 2, interpolation=cv2.INTER_CUBIC)


def _fitted(pattern: Array, tones: Array) -> Array:
    rows, columns = tones.shape[:2]
    filtering = cv2.INTER_AREA if columns < pattern.shape[1] else cv2.INTER_LINEAR
    return cv2.resize(pattern, (columns, rows), interpolation=filtering)


def _mix(tones: Array, colour: Array, share: Array) -> Array:
    return tones * cv2.merge([1 - share] * 3) + cv2.merge([share * channel for channel in colour])


def _under(tones: Array, premultiplied_rgba: Array) -> Array:
    layer = _fitted(premultiplied_rgba, tones) * np.float32(1 / 255)
    return tones * cv2.merge([1 - layer[..., 3]] * 3) + cv2.cvtColor(layer, cv2.COLOR_RGBA2RGB)


def _fade(tones: Array, amount: float, rng: np.random.Generator) -> Array:
    """Sunlight breaks red dye long before blue, and hardly touches black print."""
    red, green, blue = cv2.split(tones)
    other = np.maximum(green, blue)
    chroma = np.maximum(red, other) - np.minimum(red, np.minimum(green, blue))
    frailty = 0.08 + 0.2 * chroma + 0.55 * np.maximum(red - other, 0)
    share = frailty * _fitted(amount * (0.8 + 0.25 * _noise(rng, 3, 3)), tones)
    return _mix(tones, BLEACHED, np.minimum(share, 0.7))


def _soil(tones: Array, amount: float, rng: np.random.Generator) -> Array:
    """A film with blotches and rain streaks, thickest at the bottom."""
    down = np.linspace(0.55, 1, CANVAS_PX // 2, dtype=np.float32)[:, None]
    film = down * (0.08 + 0.32 * _noise(rng, 4, 4) + 0.22 * _noise(rng, 26, 3) + 0.12 * _noise(rng, 24, 24))
    return _mix(tones, GRIMES[rng.integers(len(GRIMES))], _fitted(amount * film.clip(0, 0.7), tones))


def _stick(tones: Array, amount: float, rng: np.random.Generator) -> Array:
    """Stickers keep off the middle, where one could turn a 30 into an 80."""
    canvas = np.zeros((CANVAS_PX, CANVAS_PX, 4), np.uint8)
    for _ in range(int(np.ceil(amount * MOST_STICKERS))):
        bearing, reach, width, height, tilt, paper, ink = rng.random(7)
        bearing = np.pi * (0.5 + 1.5 * (bearing - 0.5))  # mostly low, within a hand's reach
        reach = 0.3 + 0.12 * reach
        centre = CANVAS_PX * (0.5 + reach * np.cos(bearing)), CANVAS_PX * (0.5 + reach * np.sin(bearing))
        width, height = CANVAS_PX * (0.08 + 0.1 * width), CANVAS_PX * (0.06 + 0.07 * height)
        for shrink, choice in ((1, paper), (0.5, ink)):
            corners = cv2.boxPoints((centre, (width * shrink**0.5, height * shrink), 60 * tilt - 30))
            colour = (*PAPERS[int(choice * len(PAPERS))], 255)
            cv2.fillConvexPoly(canvas, (corners * 16).astype(np.int32), colour, cv2.LINE_8, 4)
    return _under(tones, canvas)


def _spray(tones: Array, amount: float, rng: np.random.Generator) -> Array:
    """A tag: one looping stroke, thinner than any symbol."""
    knots = rng.normal(size=(14, 2)) * (0.06, 0.075) + np.c_[np.linspace(-0.24, 0.24, 14), np.zeros(14)]
    turn = rng.normal() * 0.3
    knots = knots @ ((np.cos(turn), np.sin(turn)), (-np.sin(turn), np.cos(turn))) * (0.55 + 0.45 * amount)
    stroke = cv2.resize(
        knots + rng.uniform((0.38, 0.5), (0.62, 0.75)), (2, 56), interpolation=cv2.INTER_CUBIC
    )
    canvas = np.zeros((CANVAS_PX, CANVAS_PX, 4), np.uint8)
    colour = [0.85 * value for value in (*SPRAYS[rng.integers(len(SPRAYS))], 255)]
    drawn = (stroke[: round(56 * (0.4 + 0.6 * amount))] * CANVAS_PX * 16).astype(np.int32)
    cv2.polylines(canvas, [drawn], False, colour, 2, cv2.LINE_8, 4)
    return _under(tones, canvas)


def _dapple(tones: Array, amount: float, rng: np.random.Generator) -> Array:
    """Leaves' shadows, soft-edged, which leave a third of the light at amount 1."""
    cells = int(rng.integers(3, 8))
    canopy = 0.7 * _noise(rng, cells, cells) + 0.3 * _noise(rng, 2 * cells, 2 * cells)
    shade = ((canopy - rng.uniform(0.38, 0.55)) * 7 + 0.5).clip(0, 1)
    return tones * cv2.merge([_fitted(1 - 0.42 * amount * shade, tones)] * 3)
