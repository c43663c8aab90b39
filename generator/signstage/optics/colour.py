"""The sRGB transfer curve, and luminance."""

import cv2
import numpy as np

from signstage.pictures import Array
from signstage_blender.shot import Rgb

LUMINANCE_WEIGHTS = np.array([0.2126, 0.7152, 0.0722], np.float32)


def decode_srgb(encoded: Array) -> Array:
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def encode_srgb(linear: Array) -> Array:
    linear = np.clip(linear, 0, 1)
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


LINEAR_OF_SRGB = decode_srgb(np.arange(256) / 255).astype(np.float32)


def to_linear(rgb: Array) -> Array:
    """8-bit sRGB to float32 linear light."""
    return cv2.LUT(rgb, LINEAR_OF_SRGB)


def luminance(linear: Array) -> Array:
    return linear @ LUMINANCE_WEIGHTS


def warmth(mired: float) -> Array:
    """Channel gains of unit luminance for a shift in colour temperature, by Wien's approximation."""
    wavelengths_um = np.array([0.61, 0.55, 0.46])
    gains = np.exp(-0.014388 * mired / wavelengths_um)
    return gains / luminance(gains)


def as_rgb(values: Array) -> Rgb:
    red, green, blue = (float(value) for value in values)
    return red, green, blue


def channels(single: Array) -> Array:
    """One channel as three. OpenCV's arithmetic is several times faster than numpy's broadcasting."""
    return cv2.cvtColor(single.astype(np.float32, copy=False), cv2.COLOR_GRAY2RGB)


def tinted(single: Array, colour: Rgb | Array) -> Array:
    """A one-channel picture times a colour."""
    return cv2.transform(single.astype(np.float32, copy=False), np.array(colour, np.float32).reshape(3, 1))
