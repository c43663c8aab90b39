"""What training and validation frames say, as counts and shrunk error rates."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np

from signstage.datasets import Frame, LabelledSet
from signstage.datasets.survey import in_threads, spread_out
from signstage.exam.paper import ANY_CLASS
from signstage.exam.results import Results
from signstage.exam.scores import Measure, Score
from signstage.pictures import read_rgb
from signstage.plates.plate import looks_like_night

PRIOR_BOXES = 10  # a figure on this many boxes counts for as much as the average does
ERROR_FLOOR = 0.1  # so that 0.02 against 0.01 is not called twice as bad
SCARCE_BOXES = 20  # this many real boxes halve the extra renders
FRAMES_LOOKED_AT = 200

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Figure:
    """AP at IoU 0.5 on validation frames."""

    ap50: float
    boxes: int
    trouble: float  # its shrunk error against the average: from 0.5 to 2, and 1 for an average one

    def __str__(self) -> str:
        return f"AP50 {self.ap50:.2f} on {self.boxes} validation box{'es' * (self.boxes != 1)}"


@dataclass(frozen=True)
class Sighting:
    """Real frames of one condition. A sample of frames makes these fractions."""

    frames: float
    training_boxes: float


@dataclass
class Evidence:
    sets: list[LabelledSet] = field(default_factory=list)
    results: list[Results] = field(default_factory=list)

    @cached_property
    def frames(self) -> list[Frame]:
        return list({frame.image: frame for each in self.sets for frame in each.frames}.values())

    @property
    def class_names(self) -> list[str]:
        named = [name for each in self.sets for name in each.names]
        judged = [name for each in self.results for name in each.exam.judged if name != ANY_CLASS]
        return list(dict.fromkeys(named + judged))

    @property
    def long_side_px(self) -> float | None:
        """Of the real frames."""
        sides = [each.exam.long_side_px for each in self.results if each.exam.long_side_px]
        sides = sides or [max(frame.size_px) for frame in self.frames]
        return float(np.median(sides)) if sides else None

    def training_boxes(self, matched: Mapping[str, str]) -> dict[str, int]:
        """By matched class, where that is known: from the sets, else from what the models were trained on."""
        boxes = Counter(dict.fromkeys((matched[name] for each in self.sets for name in each.names), 0))
        boxes.update(matched[box.name] for f in self.frames if f.split == "train" for box in f.boxes)
        recorded = {
            name: each.real_boxes
            for results in self.results
            for score in results.scores
            for name, each in score.classes.items()
            if each.real_boxes is not None and name != ANY_CLASS
        }
        of_models = Counter[str]()
        for name, count in recorded.items():
            of_models[matched[name]] += count
        return {**of_models, **boxes}

    def figures(
        self, slices: Callable[[Score], Mapping[str, Measure]], key_of: Callable[[str], Key | None]
    ) -> dict[Key, Figure]:
        """Models that were scored on the same frames are averaged; other frames add their boxes."""
        runs: dict[tuple[str, str], list[Measure]] = defaultdict(list)
        for results in self.results:
            for score in results.scores:
                for name, measure in slices(score).items():
                    runs[results.exam.fingerprint, name].append(measure)
        found: dict[Key, float] = defaultdict(float)
        boxes = Counter[Key]()
        for (_, name), measures in runs.items():
            if (key := key_of(name)) is not None:
                boxes[key] += measures[0].boxes
                found[key] += measures[0].boxes * float(np.mean([each.ap50 for each in measures]))
        average_error = 1 - sum(found.values()) / max(boxes.total(), 1)
        return {
            key: Figure(found[key] / count, count, trouble(1 - found[key] / count, count, average_error))
            for key, count in boxes.items()
            if count
        }

    def sightings(self, is_understood: Callable[[str], bool]) -> dict[str, Sighting]:
        """By each frame's condition, else its set's name, else by whether it looks like night."""
        named: dict[str, list[Frame]] = defaultdict(list)
        of_set = {frame.image: each.root.name for each in self.sets for frame in each.frames}
        for frame in self.frames:
            own = of_set[frame.image]
            named[frame.condition or (own if is_understood(own) else "")].append(frame)
        bare = named.pop("", [])
        shares = {name: [(frame, 1.0) for frame in frames] for name, frames in named.items()}
        sample = spread_out(bare, FRAMES_LOOKED_AT)
        for frame, dark in zip(sample, _at_night(sample), strict=True):
            shares.setdefault("night" if dark else "day", []).append((frame, len(bare) / len(sample)))
        return {
            name: Sighting(
                sum(times for _, times in frames),
                sum(times * len(frame.boxes) for frame, times in frames if frame.split == "train"),
            )
            for name, frames in shares.items()
        }


def trouble(error: float, boxes: int, average_error: float) -> float:
    """A few boxes give a noisy error, so it is shrunk toward the average by their count."""
    shrunk = (boxes * error + PRIOR_BOXES * average_error) / (boxes + PRIOR_BOXES)
    return float(np.clip((shrunk + ERROR_FLOOR) / (average_error + ERROR_FLOOR), 0.5, 2))


def scarcity(training_boxes: float) -> float:
    """3 with no real box, and 1 with plenty: renders help most where real boxes are fewest."""
    return 1 + 2 * SCARCE_BOXES / (SCARCE_BOXES + training_boxes)


def _at_night(frames: Sequence[Frame]) -> Iterable[bool]:
    return in_threads(lambda frame: looks_like_night(read_rgb(frame.image)), frames, "frames looked at")
