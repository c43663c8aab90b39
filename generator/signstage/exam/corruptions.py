"""Bad weather from generators that no arm trains on.

Fog, blur and the shot noise of night follow the recipes of ImageNet-C (Hendrycks and Dietterich
2019); rain and dust are in the same manner. None knows depth, and none shares code with the
renderer or with Albumentations. Levels run from 1 to 3.
"""

from collections.abc import Callable

import cv2
import numpy as np

from signstage.pictures import Array

Corruption = Callable[[Array, int, np.random.Generator], Array]
_REFERENCE_PX = 1280  # lengths are given for a frame this wide


def corrupt(rgb: Array, kind: str, level: int, seed: int) -> Array:
    result = CORRUPTIONS[kind](rgb.astype(np.float32) / 255, level - 1, np.random.default_rng(seed))
    return (result.clip(0, 1) * 255).round().astype(np.uint8)


def _clouds(image: Array, rng: np.random.Generator) -> Array:
    """Fractal noise from 0 to 1: each octave has half the size and half the strength."""
    field = np.zeros(image.shape[:2], np.float32)
    for octave in range(1, 7):
        grid = rng.random((2**octave + 1, 2**octave + 1), np.float32)
        field += cv2.resize(grid, image.shape[1::-1], interpolation=cv2.INTER_CUBIC) / 2**octave
    return ((field - field.min()) / np.ptp(field))[..., None]


def _fog(image: Array, step: int, rng: np.random.Generator) -> Array:
    amount, brightest = (0.75, 1.5, 3.0)[step], image.max()
    return (image + amount * _clouds(image, rng)) * brightest / (brightest + amount)


def _dust(image: Array, step: int, rng: np.random.Generator) -> Array:
    cover = (0.4, 0.6, 0.8)[step] + 0.15 * (2 * _clouds(image, rng) - 1)
    return image * (1 - cover) + cover * np.array([0.76, 0.62, 0.42], np.float32)


def _rain(image: Array, step: int, rng: np.random.Generator) -> Array:
    scale = max(image.shape) / _REFERENCE_PX
    length = 2 * max(1, round(10 * scale)) + 1
    slant = round(rng.uniform(-0.3, 0.3) * length / 2)
    streak = np.zeros((length, length), np.float32)
    cv2.line(streak, (length // 2 - slant, 0), (length // 2 + slant, length - 1), 0.45)
    drops = (rng.random(image.shape[:2]) < (0.002, 0.006, 0.015)[step] / scale).astype(np.float32)
    cover = cv2.GaussianBlur(cv2.filter2D(drops, -1, streak), (0, 0), 0.6).clip(0, 0.8)[..., None]
    dull = cv2.GaussianBlur(image, (0, 0), (0.6, 1.0, 1.5)[step] * scale) * (0.9, 0.8, 0.7)[step]
    return dull * (1 - cover) + 0.85 * cover


def _night(image: Array, step: int, rng: np.random.Generator) -> Array:
    gain, photons = ((0.5, 400), (0.28, 250), (0.14, 200))[step]
    return rng.poisson(image**1.3 * gain * photons) / photons


def _blur(image: Array, step: int, _: np.random.Generator) -> Array:
    radius_px = (2, 4, 7)[step] * max(image.shape) / _REFERENCE_PX
    offsets = np.arange(-int(radius_px) - 1, int(radius_px) + 2)
    disc = (radius_px + 0.5 - np.hypot(offsets, offsets[:, None])).clip(0, 1)
    return cv2.filter2D(image, -1, disc / disc.sum())


CORRUPTIONS: dict[str, Corruption] = {
    "fog": _fog,
    "rain": _rain,
    "night": _night,
    "dust": _dust,
    "blur": _blur,
}
