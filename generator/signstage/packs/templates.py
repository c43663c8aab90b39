"""Signs whose text is made up: an SVG with {fields} in its text, and lists of what may fill them."""

import re
import xml.etree.ElementTree as ET
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import numpy as np

from signstage.errors import InputError, suggestion
from signstage.packs import fonts, svg
from signstage.packs.artwork import Artwork, generated_artwork

WORDINGS = 300  # of each template: more than a set can learn by heart, and few enough to cache
SIDE_PX = 256
MAX_NESTING = 8
MAX_LETTERS = 200

FIELD = re.compile(r"\{(\w+)\}")
_NUMBERS = re.compile(r"(\d{1,9})\.\.(\d{1,9})")

Texts = tuple[tuple[str, tuple[str, ...]], ...]
"""Each field's name, in lower case, and its choices."""


def is_template(content: bytes, path: Path) -> bool:
    if path.suffix.lower() != ".svg" or b"{" not in content:
        return False
    texts = svg.parse(content, path).iter(f"{svg.NAMESPACE}text")
    return any(FIELD.search("".join(text.itertext())) for text in texts)


@lru_cache(maxsize=4096)
def worded(template: Artwork, texts: Texts, wording: int) -> Artwork:
    """One of the template's `WORDINGS`. Text that is wider than its `data-max-width` is squeezed."""
    rng, choices, path = np.random.default_rng((int(template.key, 16), wording)), dict(texts), template.path
    root = svg.parse(path.read_bytes(), path)
    for element, style in svg.styled(root, {}):
        if element.tag != f"{svg.NAMESPACE}text":
            continue
        try:
            for part in element.iter():
                part.text, part.tail = (
                    _filled(words or "", choices, rng) for words in (part.text, part.tail)
                )
        except ValueError as error:
            raise InputError(f"{path}: {error}") from None
        if room := element.get("data-max-width"):
            _squeeze(element, style, room, template)
    return generated_artwork(ET.tostring(root), path, template.fonts, template.on_board, side_px=SIDE_PX)


def text_fault(choice: str, texts: Texts, own_fonts: tuple[Path, ...]) -> str | None:
    """What is wrong with one entry of `texts`, whichever template takes it."""
    known = [*map(fonts.read_font, (*own_fonts, *fonts.BUNDLED))]
    for letter in "".join(choice.split()):
        if not any(letter in font.advances_em for font in known):
            return f"no font has '{letter}'; put one that does in the pack's fonts folder"
    try:
        for seed in range(8 if FIELD.search(choice) else 1):
            _filled(choice, dict(texts), np.random.default_rng(seed))
    except ValueError as error:
        return str(error)
    return None


def _filled(
    words: str, choices: Mapping[str, tuple[str, ...]], rng: np.random.Generator, depth: int = 0
) -> str:
    def fill(field: re.Match[str]) -> str:
        if not (options := choices.get(field[1].lower())):
            fix = suggestion(field[1], choices) if choices else "list its choices there"
            raise ValueError(f"{field[0]} is not under 'texts' in pack.yaml; {fix}")
        choice = options[rng.integers(len(options))]
        if numbers := _NUMBERS.fullmatch(choice):
            low, high = sorted(map(int, numbers.groups()))
            return str(rng.integers(low, high + 1))
        choice = _filled(choice, choices, rng, depth + 1)
        if not 0 < len(choice) <= MAX_LETTERS:
            raise ValueError(f"{field[0]} must give from 1 to {MAX_LETTERS} letters; change its choices")
        return choice.upper() if field[1].isupper() else choice

    if depth > MAX_NESTING:
        raise ValueError(f"fields are nested more than {MAX_NESTING} deep; does one of 'texts' name itself?")
    return FIELD.sub(fill, words)


def _squeeze(text: ET.Element, style: svg.Style, room: str, template: Artwork) -> None:
    font = fonts.font_for(style, template.fonts)
    try:
        size, most = float(style.get("font-size", "").removesuffix("px")), float(room)
    except ValueError:
        font = None
    if font is None:
        raise InputError(
            f"{template.path}: data-max-width takes a number, on text that has a font-size in px and a "
            f"font-family such as {fonts.BUNDLED_FAMILY}; set those on the text or its group"
        )
    if size * sum(font.advances_em.get(letter, 0) for letter in "".join(text.itertext()).strip()) > most:
        text.attrib |= {"textLength": room, "lengthAdjust": "spacingAndGlyphs"}
