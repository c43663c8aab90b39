"""A recipe's text, with each change explained, and a name for it that nothing has yet."""

import itertools
import os
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from signstage.documents import quoted
from signstage.recipe import Recipe
from signstage.steering.change import Change

LINE_WIDTH = 110
_PLAIN = re.compile(r"(?!(null|Null|NULL)$)(-?[\w./])[\w./+-]*")


def recipe_text(header: Iterable[str], settings: Mapping[str, Any], changes: Sequence[Change]) -> str:
    changed = {change.key: change for change in changes}
    lines = [line for text in header for line in _comment(text)]
    for key in Recipe.model_fields:
        if change := changed.get(key):
            lines += ["", *_comment(change.why), *_entry(key, change.value, change.why_each), ""]
        elif settings.get(key) is not None:
            lines += _entry(key, settings[key], {})
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip() + "\n"


def moved_paths(written: Mapping[str, Any], recipe: Recipe, folder: Path) -> dict[str, Any]:
    """The recipe's paths as seen from another folder. One that was written in full stays so."""

    def moved(text: str, path: Path) -> str:
        return text if Path(text).expanduser().is_absolute() else relative(path, folder)

    paths: dict[str, Any] = {}
    for key, text in written.items():
        value = getattr(recipe, key)
        if text and isinstance(value, Path):
            paths[key] = moved(text, value)
        elif value and isinstance(value, tuple) and isinstance(value[0], Path):
            texts = text if isinstance(text, list) else [text]
            paths[key] = [moved(*pair) for pair in zip(texts, value, strict=True)]
    if Path(recipe.pack).is_absolute():
        paths["pack"] = pack_path(Path(recipe.pack), folder)
    return paths


def pack_path(pack: Path, folder: Path) -> str:
    """A bare name means a folder only if that has a pack.yaml."""
    return relative(pack, folder) if (pack / "pack.yaml").is_file() else str(pack)


def relative(path: Path, folder: Path) -> str:
    same_drive = path.anchor == folder.anchor
    return Path(os.path.relpath(path, folder)).as_posix() if same_drive else str(path)


def successor(name: str, is_taken: Callable[[str], bool]) -> str:
    """`roads` gives `roads-2`, which gives `roads-3`."""
    numbered = re.fullmatch(r"(.+)-([1-9][0-9]?)", name)
    stem, number = (numbered[1], int(numbered[2])) if numbered else (name, 1)
    return next(new for n in itertools.count(number + 1) if not is_taken(new := f"{stem}-{n}"))


def _entry(key: str, value: Any, why_each: Mapping[str, str]) -> list[str]:
    line = f"{key}: {_flow(value)}"
    if not isinstance(value, dict) or not (why_each or len(line) > LINE_WIDTH):
        return [line]
    return [f"{key}:"] + [
        f"  {_flow(name)}: {_flow(each)}" + (f"  # {_one_line(why_each[name])}" if name in why_each else "")
        for name, each in value.items()
    ]


def _flow(value: Any) -> str:
    """Recipes are read as text, so only what YAML itself would misread needs quotes."""
    if isinstance(value, dict):
        pairs = (f"{_flow(key)}: {_flow(each)}" for key, each in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_flow, value))}]"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "yes", False: "no"}[value]
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    return text if _PLAIN.fullmatch(text) else quoted(text)


def _comment(text: str) -> list[str]:
    lines = textwrap.wrap(_one_line(text), LINE_WIDTH - 2, break_long_words=False, break_on_hyphens=False)
    return [f"# {line}" for line in lines]


def _one_line(text: str) -> str:
    """A line break in a class's name must not end the comment."""
    return "".join(character if character.isprintable() else " " for character in text)
