"""SVG to pixels."""

import xml.etree.ElementTree as ET
from io import BytesIO

import numpy as np
import resvg_py
from PIL import Image

from signstage.errors import InputError
from signstage.pictures import Array

MAX_PAGE_PX = 4096


def rasterise(content: bytes, place: str, side_px: int) -> Array:
    """Straight RGBA in which the drawing, not its page, is about `side_px` across."""
    try:
        text = ET.tostring(ET.fromstring(content), encoding="unicode")
    except ET.ParseError as error:
        raise InputError(f"{place}: not an SVG file ({error}); export it again as plain SVG") from None

    def draw(page_px: int) -> Image.Image:
        try:
            png = resvg_py.svg_to_bytes(text, width=page_px, height=page_px, dpi=96, skip_system_fonts=True)
        except ValueError as error:
            raise InputError(f"{place}: cannot be drawn ({error}); export it again as plain SVG") from None
        return Image.open(BytesIO(png)).convert("RGBA")

    page = draw(side_px)
    if box := page.getbbox():
        drawn_px = ((box[2] - box[0]) * (box[3] - box[1])) ** 0.5
        if drawn_px < 0.7 * side_px:
            page = draw(min(round(side_px**2 / drawn_px), MAX_PAGE_PX))
    return np.asarray(page.crop(page.getbbox()))
