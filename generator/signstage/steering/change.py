"""One change to a recipe, with its reason."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Change:
    key: str
    value: Any  # the whole new value of that key
    why: str
    why_each: dict[str, str] = field(default_factory=dict)  # for the entries of a mapping


@dataclass
class Advice:
    changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what no key can mend
