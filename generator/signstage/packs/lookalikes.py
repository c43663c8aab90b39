"""Things by the road that are not traffic signs, but set off a detector that has never seen them."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.random import Generator

from signstage.packs.artwork import generated_artwork
from signstage.packs.face import Face
from signstage.packs.schema import LOOKALIKES, Lookalike

POOL_SIZE = 600  # of each kind: more than a set can learn by heart, and few enough to cache
SIDE_PX = 160

RED, BLUE, YELLOW, WHITE, BLACK = "#c8161d", "#0f4fa0", "#f7c600", "#f4f4f0", "#17181a"
GREEN, ORANGE, BROWN = "#0b7a45", "#ec7410", "#5c3a21"
LIGHT = WHITE, WHITE, YELLOW, "#e9dcc0", "#bfe0f2"
DARK = RED, RED, BLUE, BLUE, GREEN, BLACK, ORANGE, "#6d1f70", "#118a9c"
SYLLABLES = "al ba ber ca del do en fa gra ha in jo ka len lo ma mar ne or pa ri ro sa sen ta ton ul va wi zo"

Sketch = tuple[str, float, tuple[float, ...]]
"""SVG elements on a page 100 wide, the page's height, and real widths in metres."""


def lookalike(rng: Generator, kinds: Sequence[Lookalike] = LOOKALIKES) -> Face:
    """Pass a pack's `lookalikes`: where guide boards are a class, a direction board is no look-alike."""
    return _pooled(kinds[rng.integers(len(kinds))], int(rng.integers(POOL_SIZE)))


@lru_cache(maxsize=len(LOOKALIKES) * POOL_SIZE)
def _pooled(kind: Lookalike, number: int) -> Face:
    elements, height, widths_m = _SKETCHERS[kind](np.random.default_rng((LOOKALIKES.index(kind), number)))
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 {height}" font-family="Overpass" '
        f'text-anchor="middle" stroke-linejoin="round">{elements}</svg>'
    )
    return Face(generated_artwork(svg.encode(), Path(f"{kind}.svg"), side_px=SIDE_PX), widths_m)


def _colours(rng: Generator) -> tuple[str, str, str]:
    """A field, and two inks that show on it."""
    fields, inks = (LIGHT, DARK) if rng.random() < 0.45 else (DARK, LIGHT)
    return rng.choice(fields), rng.choice(inks), rng.choice(inks)


def _name(rng: Generator, most_syllables: int = 3) -> str:
    name = "".join(rng.choice(SYLLABLES.split(), rng.integers(2, most_syllables + 1)))
    return name.upper() if rng.random() < 0.5 else name.title()


def _text(words: str, x: float, y: float, size: float, room: float, ink: str, bold: bool = True) -> str:
    """Centred on (x, y), and no wider than `room`."""
    return (
        f'<text x="{x}" y="{y + 0.35 * size}" font-size="{size}" font-weight="{700 if bold else 400}" '
        f'textLength="{min(room, 0.6 * size * len(words))}" lengthAdjust="spacingAndGlyphs" '
        f'fill="{ink}">{words}</text>'
    )


def _polygon(points: np.ndarray, look: str) -> str:
    return f'<polygon points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in points)}" {look}/>'


def _emblem(rng: Generator, x: float, y: float, radius: float, ink: str) -> str:
    """An initial, a star, a flower or waves. Never digits, an arrow or a bar, which would make a sign."""
    kind, count = rng.integers(4), int(rng.integers(4, 9))
    if kind == 0:
        return _text(rng.choice(list("ACDFGKMNRSVWZ")), x, y, 2.2 * radius, 2 * radius, ink)
    turns = np.linspace(0, 2 * np.pi, 2 * count, endpoint=False) + rng.random()
    rays = radius * np.c_[np.sin(turns), np.cos(turns)]
    if kind == 1:
        return _polygon(rays * np.tile((1, rng.uniform(0.35, 0.7)), count)[:, None] + (x, y), f'fill="{ink}"')
    if kind == 2:
        petals = 0.66 * rays[::2] + (x, y)
        return "".join(
            f'<circle cx="{a}" cy="{b}" r="{1.7 * radius / count}" fill="{ink}"/>' for a, b in petals
        )
    swell = rng.uniform(0.3, 0.8) * radius
    return "".join(
        f'<path d="M{x - radius} {y + row * radius} q{radius / 2} {-swell} {radius} 0 t{radius} 0" '
        f'fill="none" stroke="{ink}" stroke-width="{radius / 4}"/>'
        for row in (-0.5, 0, 0.5)
    )


def _billboard(rng: Generator) -> Sketch:
    height, (field, ink, accent) = rng.choice((40.0, 55.0, 70.0, 140.0)), _colours(rng)
    blobs = "".join(
        f'<ellipse cx="{rng.uniform(0, 100)}" cy="{rng.uniform(0, height)}" rx="{rng.uniform(6, 40)}" '
        f'ry="{rng.uniform(6, 30)}" fill="{rng.choice(DARK + LIGHT)}" opacity="{rng.uniform(0.2, 0.8)}"/>'
        for _ in range(rng.integers(2, 9))
    )
    x = rng.choice((34, 66))
    lines = _text(_name(rng), x, 0.28 * height, rng.uniform(11, 19), 58, ink) + "".join(
        _text(f"{_name(rng)} {_name(rng)}", x, (0.55 + 0.15 * row) * height, 6, 58, accent, bold=False)
        for row in range(rng.integers(1, 4))
    )
    emblem = _emblem(rng, 82 if x < 50 else 18, rng.uniform(0.4, 0.6) * height, 13, accent)
    page = f'<rect width="100" height="{height}" '
    frame = f'{page}fill="none" stroke="{rng.choice(("#999", "#333", WHITE))}" stroke-width="3"/>'
    widths_m = (0.6, 0.85, 1.2) if height > 100 else (1.8, 2.6, 3.6)
    return f'{page}fill="{field}"/>{blobs}{emblem}{lines}{frame}', height, widths_m


def _shop_sign(rng: Generator) -> Sketch:
    height, (field, ink, accent) = rng.choice((24.0, 36.0, 60.0, 100.0, 125.0)), _colours(rng)
    plate = (
        f'<rect x="1.5" y="1.5" width="97" height="{height - 3}" rx="{rng.choice((0, 4, 14))}" '
        f'fill="{field}" stroke="{rng.choice((field, accent))}" stroke-width="3"/>'
    )
    if height < 50:
        return (
            plate + _emblem(rng, 14, height / 2, 8, accent) + _text(_name(rng), 60, height / 2, 16, 66, ink),
            height,
            (1.0, 1.6),
        )
    emblem = _emblem(rng, 50, 0.36 * height, 0.22 * height, accent)
    return plate + emblem + _text(_name(rng), 50, 0.78 * height, 19, 84, ink), height, (0.5, 0.7, 1.0)


def _logo(rng: Generator) -> Sketch:
    """A sign's shape and colours, but with a name across it, and never a red rim round a pale field."""
    field, ink, accent = _colours(rng)
    rim = rng.choice([colour for colour in (field, ink, accent) if colour not in (RED, ORANGE)] or [BLACK])
    look = f'fill="{field}" stroke="{rim}" stroke-width="{rng.uniform(2, 9)}"'
    sides = int(rng.choice((0, 0, 0, 3, 3, 4)))
    if sides:
        turns = np.arange(sides) * 2 * np.pi / sides + np.pi * rng.integers(2)
        plate = _polygon(50 + 45 * np.c_[np.sin(turns), np.cos(turns)], look)
    else:
        plate = f'<ellipse cx="50" cy="50" rx="45" ry="{rng.choice((45, 45, 45, 32))}" {look}/>'
    scale = {3: 0.55, 4: 0.72}.get(sides, 1)
    emblem = _emblem(rng, 50, 50 - 11 * scale, 16 * scale, accent)
    return (
        plate + emblem + _text(_name(rng, 2), 50, 50 + 16 * scale, 18 * scale, 58 * scale, ink),
        100,
        (0.5, 0.7, 1.1),
    )


def _direction_board(rng: Generator) -> Sketch:
    schemes = (YELLOW, BLACK), (YELLOW, BLACK), (BLUE, WHITE), (WHITE, BLACK), (GREEN, WHITE), (BROWN, WHITE)
    (field, ink), rows = schemes[rng.integers(len(schemes))], int(rng.integers(1, 5))
    height, is_finger = 10.0 + 17 * rows, rows < 3 and rng.random() < 0.6
    shoulder = 86 if is_finger else 98.5
    corners = np.array(
        ((1.5, 1.5), (shoulder, 1.5), (98.5, height / 2), (shoulder, height - 1.5), (1.5, height - 1.5))
    )
    if rng.random() < 0.5:
        corners[:, 0] = 100 - corners[:, 0]
    elements = _polygon(corners, f'fill="{field}" stroke="{field}" stroke-width="3"')
    elements += _polygon(corners, f'fill="none" stroke="{ink}" stroke-width="1"')
    for y in 13.5 + 17 * np.arange(rows):
        words = _name(rng, 4).title() + (f" {rng.integers(2, 60)}" if rng.random() < 0.6 else "")
        elements += _text(words, 50 if is_finger else 58, y, 11, 70, ink)
        if not is_finger:
            elements += (
                f'<path d="M0 6V-5M-4 -1L0 -5L4 -1" fill="none" stroke="{ink}" stroke-width="2.2" '
                f'transform="translate(12 {y}) rotate({rng.choice((-90, 0, 0, 45, 90))})"/>'
            )
    return elements, height, (1.25, 1.75, 2.25)


def _mirror(rng: Generator) -> Sketch:
    """A convex traffic mirror, with the street bent in it."""
    is_round = rng.random() < 0.55
    height, inset = (100.0 if is_round else 76.0), rng.uniform(5, 11)

    def pane(margin: float, look: str) -> str:
        size = f'width="{100 - 2 * margin}" height="{height - 2 * margin}"'
        return f'<rect x="{margin}" y="{margin}" {size} rx="{50 if is_round else 7}" {look}/>'

    rim, stripe = ((WHITE, RED), (WHITE, RED), (ORANGE, ORANGE), (BLACK, BLACK))[rng.integers(4)]
    horizon, vanishing = rng.uniform(0.35, 0.55) * height, rng.uniform(25, 75)
    street = "".join(
        f'<ellipse cx="{rng.uniform(0, 100)}" cy="{horizon}" '
        f'rx="{rng.uniform(5, 16)}" ry="{rng.uniform(5, 22)}" '
        f'fill="{rng.choice(("#33452a", "#4b5a35", "#8a7a68", "#6b4a3c", "#a8a59c"))}"/>'
        for _ in range(9)
    )
    kerbs = f"M-20 {height}Q20 {horizon + 8} {vanishing} {horizon}Q80 {horizon + 8} 120 {height}z"
    road = f'<path d="{kerbs}" fill="#6a6b6e"/>'
    elements = (
        pane(0, f'fill="{rim}"')
        + pane(
            inset / 2,
            f'fill="none" stroke="{stripe}" stroke-width="{inset}" stroke-dasharray="{rng.uniform(12, 24)}"',
        )
        + f'<clipPath id="glass">{pane(inset, "")}</clipPath><g clip-path="url(#glass)">'
        + pane(0, f'fill="{rng.choice(("#9db8d8", "#c5cad0", "#7c8792"))}"')
        + f'<rect y="{horizon}" width="100" height="100" fill="#4a5238"/>{street}{road}</g>'
    )
    return elements, height, (0.6, 0.8, 1.0)


def _signal(rng: Generator) -> Sketch:
    """A traffic light's head: one lit disc in a dark housing, sometimes on a backboard."""
    lamps = ("#ff3b24", "#ffb21c", "#2cf0b4") if rng.random() < 0.8 else ("#ff3b24", "#2cf0b4")
    margin, lit = rng.choice((0, 0, 22)), rng.integers(len(lamps))
    pitch = 100 - 2 * margin
    height, housing = (
        pitch * len(lamps) + 2 * margin,
        rng.choice((BLACK, BLACK, "#23352a", "#77797a", "#c99a10")),
    )
    elements = f'<rect width="100" height="{height}" rx="10" fill="{rng.choice((WHITE, BLACK, YELLOW))}"/>'
    elements += f'<rect x="6" y="6" width="88" height="{height - 12}" rx="6" fill="{BLACK}"/>'
    size = f'width="{pitch}" height="{height - 2 * margin}"'
    elements += f'<rect x="{margin}" y="{margin}" {size} rx="8" fill="{housing}"/>'
    for index, colour in enumerate(lamps):
        lens = f'<circle cx="50" cy="{margin + (index + 0.5) * pitch}" '
        elements += f'{lens}r="{0.42 * pitch}" fill="#0b0b0c"/>'
        elements += f'{lens}r="{0.36 * pitch}" fill="{colour}" opacity="{1 if index == lit else 0.12}"/>'
        if index == lit:  # its middle burns out
            elements += f'{lens}r="{rng.uniform(0.1, 0.28) * pitch}" fill="#fff" opacity="{rng.random()}"/>'
    return elements, float(height), (30 / pitch, 38 / pitch)


_SKETCHERS: dict[Lookalike, Callable[[Generator], Sketch]] = {
    "billboard": _billboard,
    "shop-sign": _shop_sign,
    "logo": _logo,
    "direction-board": _direction_board,
    "mirror": _mirror,
    "signal": _signal,
}
