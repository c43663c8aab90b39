"""SVG to pixels: drawn as its author saw it, or refused. resvg itself drops what it cannot draw."""

import re
import xml.etree.ElementTree as ET
from base64 import b64decode
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote_to_bytes

from PIL import Image

from signstage.errors import InputError
from signstage.packs import fonts
from signstage.packs.painter import paint
from signstage.packs.svg_tree import NAMESPACE, Style, parse, styled
from signstage.pictures import MAX_PIXELS

MAX_PAGE_PX = 4096
TO_PATHS = "convert the text to paths (Inkscape: Path > Object to Path)"
UNDRAWABLE = {
    "animate": "an animation", "animateMotion": "an animation", "animateTransform": "an animation",
    "set": "an animation", "script": "a script", "meshgradient": "a mesh gradient", "hatch": "a hatch fill",
    "foreignObject": "embedded HTML",
}  # fmt: skip
UNDRAWABLE_CSS = re.compile(
    r"\b(?:var|calc|color|color-mix|hwb|(?:ok)?l(?:ab|ch)|inset|circle|ellipse|polygon|path)\("
    r"|\b(?:translate|rotate|scale|skew)[XY]?\([^)]{0,200}(?:px|deg|rad|turn|%)"
    r"|@(?:import|media|keyframes)|non-scaling-stroke|transform-box"
)
GENERIC_FAMILIES = ("font", "serif", "sans_serif", "cursive", "fantasy", "monospace")


def rasterise(content: bytes, path: Path, side_px: int, own_fonts: tuple[Path, ...] = ()) -> Image.Image:
    """The page in straight RGBA, at a size at which the drawing on it is about `side_px` across."""
    root = parse(content, path)
    elements = list(styled(root, {}))
    for element, _ in elements:
        _check_element(element, path)
    _check_pictures(root, path)
    written = _written(elements)
    text, font_files = ET.tostring(root, encoding="unicode"), [*map(str, (*own_fonts, *fonts.BUNDLED))]

    def draw(page_px: int, stand_in: str = "no such font") -> Image.Image:
        options: dict = {f"{generic}_family": stand_in for generic in GENERIC_FAMILIES}
        options |= {"font_files": font_files if written else None, "skip_system_fonts": True}
        try:
            png = paint(text, options | {"width": page_px, "height": page_px, "dpi": 96})
        except ValueError as error:
            raise InputError(
                f"{path}: cannot be drawn ({error}); export it as plain SVG, or as a PNG"
            ) from None
        return Image.open(BytesIO(png)).convert("RGBA")

    page_px, page = side_px, draw(side_px)
    if box := page.getbbox():
        drawn_px = ((box[2] - box[0]) * (box[3] - box[1])) ** 0.5
        if drawn_px < 0.7 * side_px:
            page_px = min(round(side_px**2 / drawn_px), MAX_PAGE_PX)
            page = draw(page_px)
    doubtful = [(words, style) for words, style in written if not fonts.font_for(style, own_fonts)]
    has_sheet = any(element.tag == f"{NAMESPACE}style" for element, _ in elements)
    # Only resvg knows what the style sheets choose and which text shows, so it draws again with a stand-in.
    if (
        written
        and (doubtful or has_sheet)
        and draw(page_px, fonts.BUNDLED_FAMILY).tobytes() != page.tobytes()
    ):
        raise _font_missing(path, doubtful or written)
    _check_letters(written, path, own_fonts)
    return page


def _written(elements: list[tuple[ET.Element, Style]]) -> list[tuple[str, Style]]:
    runs = [
        ((element.text or "") + "".join(child.tail or "" for child in element), style)
        for element, style in elements
        if element.tag.removeprefix(NAMESPACE) in ("text", "tspan", "textPath")
    ]
    return [(words.strip(), style) for words, style in runs if words.strip()]


def _font_missing(path: Path, written: list[tuple[str, Style]]) -> InputError:
    words, style = written[0]
    family = style.get("font-family", "").split(",")[0].strip(" '\"")
    need = f"needs the font '{family}'" if family else "names no font that the pack has"
    return InputError(
        f"{path}: the text '{words[:30]}' {need}; {TO_PATHS}, put the font in the pack's fonts folder, "
        f"or use {fonts.BUNDLED_FAMILY}"
    )


def _check_letters(written: list[tuple[str, Style]], path: Path, own_fonts: tuple[Path, ...]) -> None:
    for words, style in written:
        upright = fonts.font_for({"font-family": style.get("font-family", "")}, own_fonts)
        if upright and not fonts.font_for(style, own_fonts):
            raise InputError(f"{path}: there is no such bold or italic {upright.family}; {TO_PATHS}")
        known = [upright] if upright else [*map(fonts.read_font, (*own_fonts, *fonts.BUNDLED))]
        for letter in "".join(words.split()):
            if not any(letter in font.advances_em for font in known):
                raise InputError(f"{path}: {known[0].family} has no '{letter}'; {TO_PATHS}")


def _check_element(element: ET.Element, path: Path) -> None:
    tag = element.tag.removeprefix(NAMESPACE)
    if tag in UNDRAWABLE:
        raise InputError(f"{path}: holds {UNDRAWABLE[tag]}, which cannot be drawn; remove it or export a PNG")
    if tag == "flowRoot" and "".join(element.itertext()).strip():
        raise InputError(f"{path}: holds flowed text, which only Inkscape draws; {TO_PATHS}")
    css = " ".join([value for name, value in element.items() if "{" not in name and name != "href"])
    css += (element.text or "") if tag == "style" else ""
    if found := UNDRAWABLE_CSS.search(css):
        raise InputError(f"{path}: the CSS '{found[0]}' cannot be drawn; use plain values or export a PNG")
    links = re.findall(r"url\(\s*['\"]?([^)'\"]*)", css)
    links += [value for name, value in element.items() if name.endswith("href") and tag != "a"]
    for link in map(str.strip, links):
        if link and not link.startswith(("data:", "#")):
            raise _outside(link, path)


def _outside(link: str, path: Path) -> InputError:
    return InputError(f"{path}: links to the outside file '{link[:80]}'; embed it in the SVG")


def _check_pictures(root: ET.Element, path: Path) -> None:
    """Also those that are not drawn where they stand: a `use` can fetch them, and resvg reads any file."""
    pixels = 0
    for element in root.iter():
        tag = element.tag.removeprefix(NAMESPACE)
        links = (value.strip() for name, value in element.items() if name.endswith("href"))
        for link in filter(None, links) if tag in ("image", "feImage") else ():
            if link.startswith("data:"):
                pixels += _embedded_pixels(link, path, MAX_PIXELS - pixels)
            elif tag == "image" or not link.startswith("#"):
                raise _outside(link, path)


def _embedded_pixels(link: str, path: Path, most: int) -> int:
    header, _, payload = link.partition(",")
    try:
        content = b64decode(payload) if header.endswith("base64") else unquote_to_bytes(payload)
        with Image.open(BytesIO(content), formats=("PNG", "JPEG", "GIF", "WEBP")) as image:
            if image.width * image.height <= most:
                image.load()
                return image.width * image.height
    except Image.DecompressionBombError:
        pass
    except (OSError, ValueError, SyntaxError):
        raise InputError(
            f"{path}: an embedded picture is damaged, or not PNG or JPEG; embed it as PNG"
        ) from None
    raise InputError(f"{path}: its embedded pictures are over {MAX_PIXELS // 10**6} megapixels; shrink them")
