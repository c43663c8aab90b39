"""Segmentation masks. A folder's labelmap.txt names its colours; without one they are Cityscapes'."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from signstage.datasets.model import Box
from signstage.datasets.readers.labelmap import Colour, read_labelmap
from signstage.errors import InputError
from signstage.pictures import Array, picture_size, read_rgb

VOID = 255  # a pixel that nobody labelled
LEGEND_FILE = "labelmap.txt"
MIN_REGION_PX = 16
NOT_OBJECTS = frozenset({"background", "_background_"})
_VOID_NAMES = frozenset({"void", "ignore", "ignored", "unlabeled", "unlabelled", "__ignore__"})


@dataclass(frozen=True)
class Legend:
    names: tuple[str, ...]
    colours: tuple[Colour, ...]
    by_index: bool = True  # whether a grey mask's values count the names


_CITYSCAPES = {
    "road": 0x804080, "sidewalk": 0xF423E8, "building": 0x464646, "wall": 0x66669C, "fence": 0xBE9999,
    "pole": 0x999999, "traffic light": 0xFAAA1E, "traffic sign": 0xDCDC00, "vegetation": 0x6B8E23,
    "terrain": 0x98FB98, "sky": 0x4682B4, "person": 0xDC143C, "rider": 0xFF0000, "car": 0x00008E,
    "truck": 0x000046, "bus": 0x003C64, "train": 0x005064, "motorcycle": 0x0000E6, "bicycle": 0x770B20,
}  # fmt: skip
CITYSCAPES = Legend(
    tuple(_CITYSCAPES), tuple((c >> 16, c >> 8 & 255, c & 255) for c in _CITYSCAPES.values()), by_index=False
)


def legend_of(folder: Path) -> Legend:
    """From labelmap.txt in the folder or beside it."""
    file = next((f for f in (folder / LEGEND_FILE, folder.parent / LEGEND_FILE) if f.is_file()), None)
    if file is None:
        return CITYSCAPES
    names = read_labelmap(file)
    return Legend(tuple(names.values()), tuple(names))


def legend_text(names: list[str]) -> str:
    """A labelmap.txt for masks whose grey levels count `names`."""
    return "# label:color_rgb:parts:actions\n" + "".join(
        f"{name}:{i},{i},{i}::\n" for i, name in enumerate(names)
    )


def read_mask(path: Path, legend: Legend) -> Array:
    """The position in `legend.names` of each pixel's class, or VOID."""
    levels = _grey_levels(path)
    if levels is not None and not legend.by_index:
        raise InputError(f"{path}: grey levels name no class; list the classes in order in {LEGEND_FILE}")
    indices = _by_colour(read_rgb(path), legend, path) if levels is None else _by_level(levels, legend, path)
    void = [index for index, name in enumerate(legend.names) if name.lower() in _VOID_NAMES]
    return np.where(np.isin(indices, void), VOID, indices).astype(np.uint8) if void else indices


def regions(mask: Array, names: list[str]) -> tuple[Box, ...]:
    """A box and an outline for each connected region. Neighbours of one class that touch count as one."""
    boxes = []
    for index in np.flatnonzero(np.bincount(mask.ravel(), minlength=VOID)[:VOID]):
        if names[index].lower() in NOT_OBJECTS:
            continue
        contours, nesting = cv2.findContours(
            (mask == index).view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE
        )
        for contour, (*_, parent) in zip(contours, nesting[0], strict=True):
            x, y, width, height = cv2.boundingRect(contour)
            if parent < 0 and width * height >= MIN_REGION_PX:
                points = cv2.approxPolyDP(contour, 0.5, True)[:, 0] + 0.5
                outline = tuple((a, b) for a, b in points.tolist()) if len(points) > 2 else ()
                boxes.append(Box(names[index], (x, y, x + width, y + height), outline))
    return tuple(boxes)


def relabel(mask: Array, old_names: list[str], new_names: list[str]) -> Array:
    """The mask with its values counting `new_names`. A class that they lack becomes VOID."""
    table = np.full(256, VOID, np.uint8)
    table[: len(old_names)] = [new_names.index(name) if name in new_names else VOID for name in old_names]
    return table[mask]


def _grey_levels(path: Path) -> Array | None:
    picture_size(path)
    try:
        with Image.open(path) as image:
            return np.asarray(image) if image.mode in ("L", "I", "I;16") else None
    except (OSError, SyntaxError, ValueError):
        raise InputError(f"{path}: the mask is damaged; replace or remove it") from None


def _by_level(levels: Array, legend: Legend, path: Path) -> Array:
    greys = [colour[0] for colour in legend.colours if len(set(colour)) == 1]
    values = greys if len(greys) == len(legend.names) else list(range(len(legend.names)))
    if (stray := levels[~np.isin(levels, [*values, VOID])]).size:
        raise InputError(f"{path}: the value {stray[0]} names no class; add it to {LEGEND_FILE}")
    table = np.full(256, VOID, np.uint8)
    table[values] = range(len(values))
    return table[levels]


def _by_colour(rgb: Array, legend: Legend, path: Path) -> Array:
    packed = (rgb[..., 0].astype(np.int32) << 16) | (rgb[..., 1].astype(np.int32) << 8) | rgb[..., 2]
    indices = np.full(packed.shape, VOID, np.uint8)
    for index, (red, green, blue) in enumerate(legend.colours):
        indices[packed == (red << 16 | green << 8 | blue)] = index
    if ((indices == VOID) & (packed != 0)).mean() > 0.75 or (
        legend is CITYSCAPES and (indices == VOID).all() and packed.any()
    ):
        raise InputError(
            f"{path}: its colours name no class; list them in {LEGEND_FILE}, as in road:128,64,128"
        )
    return indices
