"""An SVG file as a tree of elements, within limits on its depth and size."""

import re
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from functools import cache
from io import BytesIO
from pathlib import Path

from signstage.errors import InputError

MAX_DEPTH = 200
MAX_ELEMENTS = 100_000  # each counted as often as a clone, pattern, mask or marker draws it
NAMESPACE = "{http://www.w3.org/2000/svg}"

Style = dict[str, str]


def parse(content: bytes, path: Path) -> ET.Element:
    depth = count = 0
    try:
        for event, root in ET.iterparse(BytesIO(content), ("start", "end")):  # noqa: B007 (the root ends last)
            depth, count = (depth + 1, count + 1) if event == "start" else (depth - 1, count)
            if depth > MAX_DEPTH + 1 or count > MAX_ELEMENTS:
                raise _too_many(path) if count > MAX_ELEMENTS else _too_deep(path)
    except (ET.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{path}: not an SVG file ({error}); export it again as plain SVG") from None
    if root.tag != f"{NAMESPACE}svg":
        raise InputError(f'{path}: not an SVG file; it must open with <svg xmlns="{NAMESPACE[1:-1]}">')
    if b"<?xml-stylesheet" in content:
        raise InputError(f"{path}: links to an outside style sheet; put the styles in the file")
    _check_expanded(root, path)
    return root


def styled(element: ET.Element, outer: Style) -> Iterator[tuple[ET.Element, Style]]:
    """The elements that may be drawn, each with the font properties that it has or inherits."""
    own = element.attrib | dict(
        re.findall(r"(?<![\w-])([\w-]+)\s*:\s*([^;]*[^;\s])", element.get("style", ""))
    )
    style = outer | {name: value for name, value in own.items() if name.startswith("font")}
    yield element, style
    for child in element:
        is_skipped = child.tag == f"{NAMESPACE}metadata" or "requiredExtensions" in child.attrib
        if child.tag.startswith(NAMESPACE) and not is_skipped:
            yield from styled(child, style)


def _check_expanded(root: ET.Element, path: Path) -> None:
    by_id = {each.get("id"): each for each in root.iter() if not each.tag.endswith("Gradient")}
    entered: set[ET.Element] = set()

    @cache
    def count(element: ET.Element) -> int:
        if element in entered:  # a circle of links, which resvg cuts
            return 0
        entered.add(element)
        if len(entered) > MAX_DEPTH + 1:
            raise _too_deep(path)
        names = re.findall(r"url\(\s*['\"]?#([^)'\"\s]+)", " ".join(element.attrib.values()))
        names += [link.strip()[1:] for key, link in element.items() if key.endswith("href")]
        total = 1 + sum(map(count, [*element, *(by_id[name] for name in names if name in by_id)]))
        entered.remove(element)
        return total

    if count(root) > MAX_ELEMENTS:
        raise _too_many(path)


def _too_deep(path: Path) -> InputError:
    return InputError(f"{path}: groups or clones are nested more than {MAX_DEPTH} deep; ungroup them")


def _too_many(path: Path) -> InputError:
    return InputError(f"{path}: over {MAX_ELEMENTS:,} elements, with its clones; simplify it or export a PNG")
