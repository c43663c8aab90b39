"""Sign faces to paste: those of the built-in packs, and made-up boards, name plates and warnings."""

import string
from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from signstage.files import ASSETS
from signstage.packs.svg import rasterise
from signstage.pictures import Array

SIDE_PX = 192
FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
WHITE, BLACK, RED = (240, 240, 240), (20, 20, 20), (200, 25, 35)
GREEN, BLUE, BROWN = (0, 110, 75), (15, 75, 165), (100, 60, 30)
YELLOW, ORANGE, LIME = (250, 195, 20), (245, 115, 20), (195, 235, 30)
BOARD_COLOURS = [(GREEN, WHITE)] * 4 + [(WHITE, BLACK)] * 4 + [(BLUE, WHITE)] * 2
BOARD_COLOURS += [
    (YELLOW, BLACK),
    (WHITE, RED),
    (RED, WHITE),
    (BROWN, WHITE),
    (BLACK, WHITE),
    (ORANGE, BLACK),
]
WORDS = ["ONE WAY", "EXIT", "NO", "PARKING", "SPEED", "LIMIT", "ONLY", "NORTH", "LANE", "←", "↑", "→", "↗"]


def any_face(rng: np.random.Generator) -> Array:
    """RGBA, cropped to the sign."""
    kind = rng.random()
    if kind < 0.5:
        pack = _pack_files()[rng.integers(len(_pack_files()))]
        return _drawn(pack[rng.integers(len(pack))])
    return _warning(rng) if kind < 0.58 else _board(rng)


@cache
def _pack_files() -> list[list[Path]]:
    return [files for pack in sorted((ASSETS / "packs").iterdir()) if (files := sorted(pack.rglob("*.svg")))]


@cache
def _drawn(path: Path) -> Array:
    rgba = np.asarray(rasterise(path.read_bytes(), path, SIDE_PX))
    x, y, width, height = cv2.boundingRect(np.ascontiguousarray(rgba[..., 3]))
    return rgba[y : y + height, x : x + width]


def _board(rng: np.random.Generator) -> Array:
    paper, ink = BOARD_COLOURS[rng.integers(len(BOARD_COLOURS))]
    aspect = rng.choice([0.25, 0.33, 0.5, 0.7, 1.0, 1.25, 1.5])
    width, height = SIDE_PX, round(SIDE_PX * aspect)
    image = Image.new("RGBA", (width, height), (*paper, 0))
    pen = ImageDraw.Draw(image)
    pen.rounded_rectangle((0, 0, width, height), 8, paper)
    pen.rounded_rectangle((3, 3, width - 4, height - 4), 7, outline=ink, width=int(rng.integers(1, 5)))
    _write(image, (10, 6, width - 10, height - 6), 1 if aspect < 0.4 else int(rng.integers(2, 5)), ink, rng)
    return np.asarray(image)


def _warning(rng: np.random.Generator) -> Array:
    paper = [YELLOW, YELLOW, ORANGE, LIME][rng.integers(4)]
    image, half = Image.new("RGBA", (SIDE_PX, SIDE_PX), (*paper, 0)), SIDE_PX // 2
    pen = ImageDraw.Draw(image)
    pen.regular_polygon((half, half, half), 4, 45, paper)
    pen.regular_polygon((half, half, half - 6), 4, 45, outline=BLACK, width=3)
    _write(image, (52, 48, SIDE_PX - 52, SIDE_PX - 48), int(rng.integers(1, 4)), BLACK, rng)
    return np.asarray(image)


def _write(
    image: Image.Image, box: tuple[int, ...], lines: int, ink: tuple[int, ...], rng: np.random.Generator
) -> None:
    left, top, right, bottom = box
    line_px = (bottom - top) // lines
    font = ImageFont.truetype(FONTS / rng.choice(["DejaVuSans.ttf", "DejaVuSans-Bold.ttf"]), line_px)
    for line in range(lines):
        name = "".join(rng.choice(list(string.ascii_lowercase), rng.integers(3, 10))).title()
        text = rng.choice([name, name.upper(), f"{name} St", str(rng.integers(1, 99)), *rng.choice(WORDS, 2)])
        strip = Image.new("L", (round(font.getlength(text)) + 2, round(line_px * 1.2)))
        ImageDraw.Draw(strip).text((1, 0), text, 255, font)
        strip = strip.resize((min(strip.width, right - left), line_px))
        image.paste((*ink, 255), ((left + right - strip.width) // 2, top + line * line_px), strip)
