"""What a model has seen. It travels inside the weights, so that any later exam can check it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from pydantic import BaseModel

from signstage.datasets import Frame
from signstage.datasets.model import count_boxes
from signstage.datasets.survey import Look
from signstage.errors import InputError
from signstage.exam.paper import Exam, Terms
from signstage.likeness import find_alike
from signstage.progress import say

VALIDATED = "a validation frame"


class History(BaseModel):
    format: Literal[1] = 1
    arm: str = ""
    seed: int | None = None
    method: str = ""  # a digest of every setting but the seed: runs that share it are seeds of one arm
    terms: Terms = Terms()
    real_boxes: dict[str, int] | None = None  # None where its training is not known
    seen: dict[str, list[str]] = {}  # perceptual hashes, under what they were: "a training frame", ...
    threshold: float | None = None  # chosen on real validation frames
    camera_px: tuple[int, int] | None = None
    weather: tuple[str, ...] = ()  # the generators that it trained on: "library", "ours"

    def as_trained(self) -> "History":
        """Less the frames that it was only chosen on: validating on those again leaks nothing."""
        return self.model_copy(update={"seen": {k: v for k, v in self.seen.items() if k != VALIDATED}})

    def real_boxes_under(self, names: Sequence[str], terms: Terms) -> dict[str, int] | None:
        """The counts, merged and spelt as `names` are."""
        if self.real_boxes is None:
            return None
        matched, boxes = terms.match([*names, *self.real_boxes]), Counter[str]()
        for name, count in self.real_boxes.items():
            boxes[matched[name]] += count
        return dict(boxes)

    def after(self, earlier: "History") -> "History":
        """This training, on top of weights that had seen things of their own."""
        seen = {
            k: sorted({*self.seen.get(k, ()), *earlier.seen.get(k, ())}) for k in self.seen | earlier.seen
        }
        boxes = dict(Counter(self.real_boxes) | Counter(earlier.real_boxes))
        weather = tuple(sorted({*self.weather, *earlier.weather}))
        return self.model_copy(update={"seen": seen, "real_boxes": boxes, "weather": weather})


def history_of(frames: Sequence[Frame], looks: Sequence[Look], validation: Iterable[Look] = ()) -> History:
    """Of training on these frames."""
    seen = {
        "a training frame": {look.likeness for look in looks},
        "a plate": {frame.plate_hash for frame in frames if frame.plate_hash},
        VALIDATED: {look.likeness for look in validation},
    }
    return History(
        real_boxes=dict(count_boxes(frame for frame in frames if not frame.rendered)),
        seen={kind: sorted(hashes) for kind, hashes in seen.items()},
    )


def find_seen(looks: Sequence[Look], history: History) -> dict[int, str]:
    """The positions of frames that the model has seen, each with what it was."""
    found: dict[int, str] = {}
    for kind, hashes in history.seen.items():
        matches = find_alike([look.likeness for look in looks], hashes)
        found = {position: kind for position, match in enumerate(matches) if match is not None} | found
    return found


def unseen_exam(exam: Exam, histories: Iterable[History], drop_seen: bool, option: str) -> Exam:
    """The exam, if no model has seen a frame of it. `option` is how the user asks for `drop_seen`."""
    seen = {
        position: kind for history in histories for position, kind in find_seen(exam.looks, history).items()
    }
    if not seen:
        return exam
    first = min(seen)
    fault = (
        f"{exam.frames[first].image}: duplicates {seen[first]}; the model has seen {len(seen)} "
        f"of the exam's {len(exam.frames)} frames"
    )
    if len(seen) == len(exam.frames):
        raise InputError(f"{fault}; give frames from other drives")
    if not drop_seen:
        raise InputError(f"{fault}; remove them from either side, or leave them out with {option}")
    say(f"Leaving out {len(seen)} exam frames that duplicate training data or plates.")
    return exam.without(seen)
