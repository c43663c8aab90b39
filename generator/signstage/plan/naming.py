"""What a set calls each class of its pack, and how often it draws it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from signstage.errors import InputError, suggestion
from signstage.packs import Pack


@dataclass
class Naming:
    pack: Pack
    merged: dict[str, str] = field(default_factory=dict)  # the label of each class that has another's name

    def merge(self, label: str, members: Iterable[str]) -> None:
        for name in map(self._pack_class, members):
            if self.merged.setdefault(name, label) != label:
                raise InputError(f"class '{name}' is also under '{self.merged[name]}'; list it once")

    @property
    def label_of(self) -> dict[str, str]:
        return {name: self.merged.get(name, name) for name in self.pack.classes}

    def labels_by_spelling(self, merged_only: bool = False) -> dict[str, str]:
        """The label that each name, alias or label means, in lower case."""
        label_of, own = self.label_of, {label.casefold(): label for label in self.merged.values()}
        wanted = self.merged if merged_only else label_of
        return {spelling: label_of[name] for spelling, name in self._known.items() if name in wanted} | own

    def balanced_weights(self) -> dict[str, float]:
        """Labels are equally common. Under one label, each class is as common as it is on the road."""
        label_of, totals = self.label_of, defaultdict[str, float](float)
        for name, sign in self.pack.classes.items():
            totals[label_of[name]] += sign.frequency
        return {name: sign.frequency / totals[label_of[name]] for name, sign in self.pack.classes.items()}

    def weights(self, name: str, weight: float) -> dict[str, float]:
        """One entry of a recipe's `classes`: a class, or a merged label whose classes share the weight."""
        if name not in self.merged.values():
            return {self._pack_class(name): weight}
        label_of = self.label_of
        return {
            each: weight * share for each, share in self.balanced_weights().items() if label_of[each] == name
        }

    @cached_property
    def _known(self) -> dict[str, str]:
        classes = self.pack.classes
        aliases = {alias.casefold(): name for name, sign in classes.items() for alias in sign.aliases}
        return aliases | {name.casefold(): name for name in classes}

    def _pack_class(self, name: str) -> str:
        if name in self.pack.classes:
            return name
        if name.casefold() not in self._known:
            fix = suggestion(name, self.pack.classes)
            raise InputError(f"pack '{self.pack.name}' has no class '{name}'; {fix}")
        return self._known[name.casefold()]
