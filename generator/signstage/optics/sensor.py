"""The camera, which takes filmed and rendered pixels alike: linear light in, 8-bit sRGB out."""

import io
import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import cv2
import numpy as np
from PIL import Image

from signstage.optics.blur import gaussian, shaken
from signstage.optics.colour import LUMINANCE_WEIGHTS, channels, encode_srgb
from signstage.optics.grids import Rect, resampled
from signstage.optics.noise import clouds, grain
from signstage.optics.warp import Warp
from signstage.pictures import Array
from signstage_blender.shot import BLACK, WHITE, Rgb

FULL_WELL_ELECTRONS = 10_000
READ_NOISE_ELECTRONS = 2.5
HIGHLIGHT = 0.8  # light above this blooms
_GLOW_STEP_PX = 8
_BAND_PIXELS = 20_000  # so few stay in the processor's cache from one step to the next
_FRINGE_STEP_PX = 0.1


@dataclass(frozen=True)
class Glare:
    """A lamp or the sun, as the lens spreads it: peak / (1 + (r / radius)^2)."""

    centre_px: tuple[float, float]
    radius_px: float
    peak: Rgb

    def light_at(self, x_px: Array | float, y_px: Array | float) -> Array:
        radius2 = ((x_px - self.centre_px[0]) ** 2 + (y_px - self.centre_px[1]) ** 2) / self.radius_px**2
        return np.multiply.outer(1 / (1 + radius2), self.peak)


@dataclass(frozen=True)
class Look:
    """One frame's camera. The defaults change nothing."""

    seed: int = 0
    channel_gains: Rgb = WHITE  # exposure and white balance
    saturation: float = 1.0
    contrast: float = 1.0
    gamma: float = 1.0  # on top of sRGB's curve, which 2.2 undoes
    black: Rgb = BLACK  # as written, from 0 to 1
    gain: float = 0.0
    blur_px: float = 0.0
    windscreen_blur_px: float = 0.0
    sharpening: float = 0.0
    vignetting: float = 0.0
    bloom: float = 0.0
    halo: float = 0.0  # the share of highlights that fog spreads, more widely than the lens does
    glares: tuple[Glare, ...] = ()
    chromatic_aberration_px: float = 0.0
    exposure_travel_m: float = 0.0
    shake_px: tuple[float, float] = (0.0, 0.0)
    bayer: bool = False
    video_quality: int | None = None
    jpeg_quality: int = 95


def photograph(linear: Array, look: Look, warp: Warp) -> Array:
    """`linear` is used up."""
    rng = np.random.default_rng(look.seed)
    if look.windscreen_blur_px:
        linear = _through_wet_glass(linear, look.windscreen_blur_px, rng)
    if look.bloom or look.halo or look.glares:
        cv2.add(linear, _glow(linear, look), dst=linear)
    rgb = _expose(gaussian(shaken(linear, look.shake_px), look.blur_px), look, rng)
    if warp.moves_pixels:
        rgb = resampled(rgb, warp.source_of, Rect(0, 0, rgb.shape[1], rgb.shape[0]))
    if look.chromatic_aberration_px:
        rgb = _fringed(rgb, look.chromatic_aberration_px)
    if look.bayer:
        rgb = _demosaiced(rgb)
    if look.sharpening:
        cv2.addWeighted(
            rgb, 1 + look.sharpening, cv2.GaussianBlur(rgb, (5, 5), 0), -look.sharpening, 0, dst=rgb
        )
    return rgb if look.video_quality is None else _as_video(rgb, look.video_quality)


def _through_wet_glass(linear: Array, blur_px: float, rng: np.random.Generator) -> Array:
    wet = np.clip(0.5 + 0.5 * clouds(rng, (linear.shape[1], linear.shape[0]), 7), 0, 1)
    return cv2.blendLinear(gaussian(linear, blur_px), linear, wet, 1 - wet)


def _glow(linear: Array, look: Look) -> Array:
    """Light that strays far from where it belongs. It is smooth, so it is worked out on few pixels."""
    height, width = linear.shape[:2]
    size = max(width // _GLOW_STEP_PX, 1), max(height // _GLOW_STEP_PX, 1)
    halved = cv2.resize(linear, (size[0] * 4, size[1] * 4), interpolation=cv2.INTER_NEAREST)
    highlights = (
        cv2.resize(cv2.max(halved, (HIGHLIGHT,) * 4, dst=halved), size, interpolation=cv2.INTER_AREA)
        - HIGHLIGHT
    )
    glow = look.bloom * gaussian(highlights, size[0] / 160)
    if look.halo:
        glow += look.halo * gaussian(highlights, size[0] / 35)
    xs, ys = (
        (np.arange(size[0]) + 0.5) * width / size[0],
        (np.arange(size[1])[:, None] + 0.5) * height / size[1],
    )
    for glare in look.glares:
        glow += glare.light_at(xs, ys)
    return cv2.resize(glow, (width, height))


@lru_cache(maxsize=4)
def _radius2(height: int, width: int) -> Array:
    xs, ys = np.linspace(-width, width, width), np.linspace(-height, height, height)[:, None]
    return channels((xs**2 + ys**2) / (width**2 + height**2))


def tone_curve(linear: Array, look: Look) -> Array:
    """Levels from 0 to 1: the camera's response, bent into an S whose slope at the middle is its contrast."""
    tone = encode_srgb(linear) ** look.gamma
    return tone**look.contrast / (tone**look.contrast + (1 - tone) ** look.contrast)


def noise_levels(gain: float) -> float:
    """The deviation of the noise, of 255. It is about the same in shadows and highlights."""
    return 255 * math.sqrt(gain / FULL_WELL_ELECTRONS) / 2


def _expose(linear: Array, look: Look, rng: np.random.Generator) -> Array:
    """Shot and read noise have variance L / N + (read / N)^2, for N electrons at white.

    The square root of L + read^2 / N therefore has the same deviation, 1 / (2 sqrt N), at every level.
    That root also fits in 8 bits, which makes the tone curve a table.
    """
    per_electron = look.gain / FULL_WELL_ELECTRONS
    floor = READ_NOISE_ELECTRONS**2 * per_electron
    mixing = look.saturation * np.eye(3) + (1 - look.saturation) * LUMINANCE_WEIGHTS
    matrix = np.column_stack([mixing * look.channel_gains, np.full(3, floor)]) / (1 + floor)
    height, width = linear.shape[:2]
    noise = grain(rng, height, width) if look.gain else None
    codes, rows = np.empty(linear.shape, np.uint8), max(_BAND_PIXELS // width, 1)
    for band in (slice(top, top + rows) for top in range(0, height, rows)):
        light = linear[band]
        if look.vignetting:
            light = cv2.addWeighted(
                light, 1, cv2.multiply(light, _radius2(height, width)[band]), -look.vignetting, 0
            )
        root = cv2.transform(light, matrix)
        cv2.sqrt(cv2.threshold(root, 0, 0, cv2.THRESH_TOZERO, dst=root)[1], dst=root)
        added = root if noise is None else noise[band]
        cv2.addWeighted(root, 255, added, noise_levels(look.gain), 0, dst=codes[band], dtype=cv2.CV_8U)
    curve = tone_curve((np.arange(256) / 255) ** 2 * (1 + floor) - floor, look)
    lifted = curve[:, None, None] + (1 - curve[:, None, None]) * look.black
    return cv2.LUT(codes, np.rint(255 * lifted).astype(np.uint8), dst=codes)


def _fringed(rgb: Array, shift_px: float) -> Array:
    """Red is magnified a little more than green, and blue a little less."""
    growth = shift_px / math.hypot(*rgb.shape[:2])
    red, green, blue = cv2.split(rgb)
    return cv2.merge([_magnified(red, 1 + growth), green, _magnified(blue, 1 - growth)], dst=rgb)


def _magnified(plane: Array, zoom: float) -> Array:
    """About its middle. So slight a zoom only shifts each band of rows, which is cheaper than a warp."""
    for _ in range(2):
        height, width = plane.shape
        bands = min(math.ceil(abs(zoom - 1) * height / _FRINGE_STEP_PX) + 1, height)
        moved, middle = np.empty_like(plane), (height - 1) / 2
        for top, end in pairwise(np.linspace(0, height, bands + 1).astype(int).tolist()):
            source_row = middle + ((top + end - 1) / 2 - middle) / zoom
            moved[top:end] = cv2.getRectSubPix(plane, (width, end - top), ((width - 1) / 2, source_row))
        plane = cv2.transpose(moved)
    return plane


def _demosaiced(rgb: Array) -> Array:
    """Each pixel records one colour, and takes the other two from its neighbours."""
    mosaic = cv2.extractChannel(rgb, 1)
    mosaic[::2, ::2], mosaic[1::2, 1::2] = rgb[::2, ::2, 0], rgb[1::2, 1::2, 2]
    return cv2.cvtColor(mosaic, cv2.COLOR_BayerRGGB2RGB, dst=rgb)


def _as_video(rgb: Array, quality: int) -> Array:
    """Lossy WebP is one VP8 key frame, with a video codec's prediction and deblocking."""
    stream = io.BytesIO()
    Image.fromarray(rgb).save(stream, "WEBP", quality=quality, method=0)
    return cv2.imdecode(np.frombuffer(stream.getbuffer(), np.uint8), cv2.IMREAD_COLOR_RGB)
