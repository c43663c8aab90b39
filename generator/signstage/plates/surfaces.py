"""From the scene head's coarse cells to a label for every pixel, with edges where the picture has them."""

import cv2
import numpy as np
from scipy.ndimage import binary_fill_holes, median_filter
from scipy.special import softmax

from signstage.pictures import Array
from signstage.plates.heads import SCENE_SPLIT, Surface, run_head, unfold

GUIDE_SIDE_PX = 640
GUIDE_CONTRAST = 0.06  # weaker edges than this do not move a boundary
SKY_CONTRAST_LEVELS = 25
SMALLEST_ROAD = 0.05  # of the largest piece
MIN_BONNET_SPAN = 0.45  # of the frame's width


def read_scene(patches: Array) -> tuple[Array, Array]:
    """Each cell's probability of each Surface, and how many patches below the horizon each patch lies."""
    answers = run_head("scene", patches)
    return softmax(unfold(answers[..., :-1], SCENE_SPLIT), axis=2), answers[..., -1]


def label_pixels(rgb: Array, chances: Array) -> Array:
    """uint8 values of Surface, the size of `rgb`."""
    height, width = rgb.shape[:2]
    scale = GUIDE_SIDE_PX / max(width, height)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    small = cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)
    cell_px = max(1, round(size[0] / chances.shape[1]))
    guide = np.sqrt(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY).astype(np.float32) / 255)
    layers = [_guided(cv2.resize(layer, size), guide, cell_px) for layer in cv2.split(chances)]
    bonnet = _bonnet(layers[Surface.BONNET], layers[Surface.VEHICLE])
    sky = layers[Surface.SKY]
    layers[Surface.SKY] = layers[Surface.BONNET] = np.full_like(sky, -1)
    labels = np.asarray(np.argmax(layers, axis=0), np.uint8)
    labels[binary_fill_holes(labels == Surface.VEHICLE)] = Surface.VEHICLE  # a number plate, or a window
    labels[bonnet] = Surface.BONNET
    _tidy_ground(labels, layers[Surface.ROAD] - layers[Surface.VERGE], cell_px)
    labels = cv2.medianBlur(cv2.resize(labels, (width, height), interpolation=cv2.INTER_NEAREST_EXACT), 5)
    labels[_skyline(rgb, small, sky, cell_px) & (labels != Surface.BONNET)] = Surface.SKY
    return np.asarray(labels)


def _tidy_ground(labels: Array, towards_road: Array, cell_px: int) -> None:
    """A kerb is a long, smooth line, and a speck of road in a verge is verge."""
    ground = (labels == Surface.ROAD) | (labels == Surface.VERGE)
    smooth = cv2.GaussianBlur(towards_road, None, sigmaX=1.5 * cell_px, sigmaY=0.7 * cell_px)
    road = ground & (smooth > 0)
    _, parts, stats, _ = cv2.connectedComponentsWithStats(np.asarray(road, np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA]
    road &= (areas >= SMALLEST_ROAD * areas[1:].max(initial=0))[parts]
    labels[ground] = np.where(road, Surface.ROAD, Surface.VERGE)[ground]


def _guided(layer: Array, guide: Array, radius_px: int) -> Array:
    """He, Sun and Tang's guided filter."""

    def mean(values: Array) -> Array:
        return np.asarray(cv2.blur(values, (2 * radius_px + 1,) * 2))

    level, share = mean(guide), mean(layer)
    slope = (mean(guide * layer) - level * share) / (mean(guide * guide) - level**2 + GUIDE_CONTRAST**2)
    return 0.5 * (mean(slope) * guide + mean(share - slope * level) + layer)


def _skyline(rgb: Array, small: Array, chance: Array, cell_px: int) -> Array:
    """Near the skyline a pixel goes with the side whose colour it has, or fog would leave a halo there."""
    size, reach = rgb.shape[1::-1], (6 * cell_px + 1,) * 2

    def colour_nearby(weight: Array) -> Array:
        total = cv2.blur(small * weight[..., None], reach)
        return np.asarray(total / np.maximum(cv2.blur(weight, reach), 1e-6)[..., None])

    chance = chance.clip(0, 1)
    sky, land = colour_nearby(chance**4 + 1e-5), colour_nearby((1 - chance) ** 4 + 1e-5)
    apart = sky - land
    contrast = (apart**2).sum(axis=2, keepdims=True) + SKY_CONTRAST_LEVELS**2
    slope = apart / contrast  # a pixel scores about +0.4 at the sky's colour and -0.6 at the land's
    offset = -(slope * (land + 0.6 * apart)).sum(axis=2)
    leaning = np.einsum("...c,...c", cv2.resize(slope, size), rgb) + cv2.resize(offset, size)
    # Where both sides have one colour, as at night, only the head's broad opinion is worth having.
    distinct = 1 - SKY_CONTRAST_LEVELS**2 / contrast[..., 0]
    chance = distinct * chance + (1 - distinct) * cv2.blur(chance, reach)
    prior = np.log((chance + 0.01) / (1.01 - chance))
    prior = cv2.resize(prior, size)
    # A sunlit wall has the sky's colour and a dark cloud the land's, so each piece needs the head's backing.
    coloured = _backed(prior + 6 * leaning.clip(-0.6, 0.4) > 0, prior > 1)
    return ~_backed(~coloured, prior < 0.5)


def _backed(mask: Array, seeds: Array) -> Array:
    """The connected pieces of a mask that hold a seed."""
    count, parts = cv2.connectedComponents(np.asarray(mask, np.uint8))
    return np.asarray((np.bincount(parts[seeds & mask], minlength=count) > 0)[parts])


def _bonnet(bonnet: Array, vehicle: Array) -> Array:
    """The bonnet rises from the bottom of the frame, over much of its width."""
    height, width = bonnet.shape
    gain = np.cumsum((bonnet + np.minimum(vehicle, bonnet) - 0.4)[::-1], axis=0)
    rise_px = median_filter(np.where(gain.max(axis=0) > 0, gain.argmax(axis=0) + 1, 0), width // 12 | 1)
    columns = np.flatnonzero(rise_px)
    if len(columns) < max(3, MIN_BONNET_SPAN * width):
        return np.zeros((height, width), bool)
    # Its edge is an arch. A dent is a reflection that was taken for road; a bump is a phone, and stays.
    arch_px = np.polynomial.Polynomial.fit(columns, rise_px[columns], 2)(np.arange(width))
    rise_px = np.maximum(rise_px, np.minimum(arch_px, np.median(rise_px[columns])) - 0.01 * height)
    return np.asarray(np.arange(height)[:, None] >= height - rise_px)
