"""Small facts about a plate, kept by its digest, since a set uses each plate many times."""

from collections.abc import Callable, Hashable
from typing import TypeVar

Fact = TypeVar("Fact")
MOST_FACTS = 20_000


class Memo(dict[Hashable, Fact]):
    def of(self, key: Hashable, work_out: Callable[[], Fact]) -> Fact:
        """Plates come round in turn, so the first ones are kept: dropping the oldest would keep none."""
        if key in self:
            return self[key]
        fact = work_out()
        if len(self) < MOST_FACTS:
            self[key] = fact
        return fact
