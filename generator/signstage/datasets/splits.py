"""Splits by drive, or by blocks of time within one; never by frame."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from signstage.datasets.drives import filming_order
from signstage.datasets.model import Frame
from signstage.files import digest

MAX_GAP_FRAMES = 30
_OVERSHOOT = 1.5  # how far whole drives may take a split past its share


def by_drive(frames: Iterable[Frame]) -> dict[str, list[Frame]]:
    """Each drive's frames, in the order in which they were filmed."""
    drives = defaultdict(list)
    for frame in sorted(frames, key=lambda frame: filming_order(frame.image)):
        drives[frame.drive].append(frame)
    return drives


def split_frames(frames: Sequence[Frame], shares: Mapping[str, float]) -> list[Frame]:
    """Give the named splits about these shares of the frames, and `train` the rest.

    Where whole drives cannot fill a split, it takes the end of the longest training drive.
    The frames just before that cut are left out, since they show the same signs.
    """
    drives = by_drive(frames)
    training = {name: drives[name] for name in sorted(drives, key=digest)}
    result: list[Frame] = []
    for split, share in shares.items():
        wanted = round(share * len(frames))
        taken: list[Frame] = []
        for name, drive in list(training.items()):
            fits = len(taken) < wanted and len(taken) + len(drive) <= _OVERSHOOT * wanted
            if fits and len(training) > 1:
                taken += training.pop(name)
        if len(taken) < wanted / 2:
            name = max(training, key=lambda name: len(training[name]))
            drive = training[name]
            gap = min(MAX_GAP_FRAMES, 1 + len(drive) // 50)
            if (count := min(wanted - len(taken), len(drive) - gap - 1)) > 0:
                taken += drive[-count:]
                cut = filming_order(drive[-count].image)  # Roboflow's altered copies of a frame share it
                rest = drive[: -count - gap]
                training[name] = [frame for frame in rest if filming_order(frame.image) != cut] or rest
        result += (replace(frame, split=split) for frame in taken)
    return [replace(frame, split="train") for drive in training.values() for frame in drive] + result
