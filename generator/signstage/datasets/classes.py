"""Classes are matched by name and alias, never by position."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import RootModel

from signstage.datasets.model import Frame, LabelledSet
from signstage.documents import OneOrMore, read_document
from signstage.errors import InputError, suggestion
from signstage.files import ASSETS

Aliases = Mapping[str, Sequence[str]]
"""Each class's other names. Naming several classes under one merges them."""


def read_aliases(path: Path) -> Aliases:
    return read_document(path).as_model(RootModel[dict[str, OneOrMore[str]]]).root


def pack_aliases(pack: str | Path | None) -> Aliases:
    if pack is None:
        return {}
    from signstage.packs import load_pack

    return {name: tuple(sign.aliases) for name, sign in load_pack(pack).classes.items()}


def pack_of(sets: Iterable[LabelledSet]) -> str | None:
    """The pack that a rendered set was made from, if this machine has it."""
    packs = ((each.manifest.get("recipe") or {}).get("pack") for each in sets)
    return next(
        (p for p in packs if isinstance(p, str) and (ASSETS / "packs" / p / "pack.yaml").is_file()), None
    )


def match_classes(names: Iterable[str], aliases: Aliases, of_pack: Aliases | None = None) -> dict[str, str]:
    """The class that each name stands for: by the user's aliases, else by the pack's, else itself.

    Letter case and the choice among space, dot, dash and underscore do not matter.
    """
    own, packed = _lookup(aliases), _lookup(of_pack or {})
    first_spellings: dict[str, str] = {}
    matched = {}
    for name in names:
        in_pack = _find(name, packed)
        found = _find(name, own) or (in_pack and (_find(in_pack, own) or in_pack))
        matched[name] = found or first_spellings.setdefault(_folded(name), name)
    return matched


def select_classes(wanted: Iterable[str], matched: Mapping[str, str]) -> tuple[str, ...]:
    """The classes that the user named, in any of their spellings."""
    known = {_folded(name): target for name, target in matched.items()}
    known |= {_folded(target): target for target in matched.values()}
    for name in wanted:
        if _folded(name) not in known:
            raise InputError(f"unknown class '{name}'; {suggestion(name, dict.fromkeys(matched.values()))}")
    return tuple(dict.fromkeys(name if name in matched.values() else known[_folded(name)] for name in wanted))


def renamed(frames: Iterable[Frame], matched: Mapping[str, str], keep: Iterable[str]) -> list[Frame]:
    """Frames with their boxes under the matched names. Classes outside `keep` become background."""
    kept = set(keep)

    def rename(frame: Frame) -> Frame:
        if all(matched[box.name] == box.name and box.name in kept for box in frame.boxes):
            return frame
        boxes = (replace(box, name=matched[box.name]) for box in frame.boxes if matched[box.name] in kept)
        return replace(frame, boxes=tuple(dict.fromkeys(boxes)))

    return [rename(frame) for frame in frames]


def _folded(name: str) -> str:
    return re.sub(r"[\s._-]+", " ", unicodedata.normalize("NFC", name).casefold().strip())


def _lookup(aliases: Aliases) -> dict[str, list[tuple[str, str]]]:
    by_folded_name = defaultdict(list)
    for target, others in aliases.items():
        for spelling in (target, *others):
            by_folded_name[_folded(spelling)].append((spelling, target))
    return by_folded_name


def _find(name: str, lookup: Mapping[str, list[tuple[str, str]]]) -> str | None:
    candidates = lookup.get(_folded(name), [])
    exact = {target for spelling, target in candidates if spelling == name}
    targets = sorted(exact or {target for _, target in candidates})
    if len(targets) > 1:
        raise InputError(
            f"the name '{name}' stands for both '{targets[0]}' and '{targets[1]}'; keep one alias"
        )
    return targets[0] if targets else None
