"""The fonts that artwork may use: the bundled ones and a pack's own.

The machine's fonts are never used, so that a pack looks the same everywhere.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from signstage.errors import InputError
from signstage.files import ASSETS

FONT_SUFFIXES = (".otf", ".ttf")
BUNDLED_FAMILY = "Overpass"
BUNDLED = tuple(sorted((ASSETS / "fonts").glob("*.ttf")))


@dataclass(frozen=True)
class Font:
    family: str
    bold: bool
    italic: bool
    advances_em: dict[str, float]


@cache
def read_font(path: Path) -> Font:
    from fontTools.ttLib import TTFont  # slow to import, and most packs have no text

    try:
        with TTFont(path) as font:
            em, metrics, style = font["head"].unitsPerEm, font["hmtx"], font["OS/2"]
            advances = {chr(code): metrics[glyph][0] / em for code, glyph in font.getBestCmap().items()}
            family = font["name"].getBestFamilyName()
            return Font(family, style.usWeightClass >= 600, bool(style.fsSelection & 1), advances)
    except Exception:  # fontTools has no one error for a damaged table
        raise InputError(f"{path}: not a readable TrueType or OpenType font; replace or remove it") from None


def font_for(style: dict[str, str], own_fonts: tuple[Path, ...]) -> Font | None:
    """The font that text with these CSS properties gets, if there is one."""
    weight = style.get("font-weight", "")
    bold = weight.startswith("bold") or (weight.isdecimal() and int(weight) >= 600)
    italic = style.get("font-style") in ("italic", "oblique")
    fonts = [read_font(path) for path in (*own_fonts, *BUNDLED)]
    for family in style.get("font-family", "").split(","):
        if named := [font for font in fonts if font.family == family.strip(" '\"")]:
            # An editor would embolden or slant a font that lacks the style; resvg does not.
            fitting = [font for font in named if font.italic >= italic and font.bold >= bold]
            return min(fitting, key=lambda font: (font.italic, font.bold), default=None)
    return None
