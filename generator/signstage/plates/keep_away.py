"""Leaving out the footage round validation and exam frames, which would otherwise leak into training."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import median

from signstage.datasets import Frame, is_set, open_set
from signstage.datasets.drives import filming_order
from signstage.datasets.survey import look_at
from signstage.errors import InputError
from signstage.likeness import bits_apart, find_alike
from signstage.pictures import picture_size
from signstage.plates.footage import find_footage
from signstage.plates.index import has_index, read_index, timeline_path
from signstage.plates.library import PlateRef
from signstage.plates.video import is_video
from signstage.reading import read_json

NEAR_S = 10.0  # 140 m in town: out of sight of what the held frame shows
NEAR_STILLS, FARTHEST_STILLS = 10, 300  # ten seconds, at one frame a second and at thirty
FOOTAGE_BITS = 110  # stills cut from a video are usually this alike, and unrelated ones about 124
RELATED_BITS = 80  # two stills this alike are taken to follow each other on the road


def away_from(refs: Sequence[PlateRef], held_sets: Sequence[Path]) -> list[PlateRef]:
    """The plates that were not filmed next to a frame of these sets."""
    held = [frame for path in held_sets for frame in _held_frames(path.resolve())]
    held_hashes = [look.likeness for look in look_at(held)]
    unread = [ref for ref in refs if not ref.perceptual_hash]
    looks = look_at([Frame(ref.image, picture_size(ref.image)) for ref in unread])
    hashes = {ref: ref.perceptual_hash for ref in refs}
    hashes |= {ref: look.likeness for ref, look in zip(unread, looks, strict=True)}
    matches = find_alike(list(hashes.values()), held_hashes)
    alike = {ref for ref, match in zip(hashes, matches, strict=True) if match is not None}
    near = alike | set(_near_in_videos(refs, alike, held_hashes))
    near |= set(_near_in_stills(hashes, alike, list(zip(held, held_hashes, strict=True))))
    return [ref for ref in refs if ref not in near]


def _held_frames(path: Path) -> list[Frame]:
    """A set's validation and test frames, or all its frames if it has no such split."""
    if is_set(path):
        labelled = open_set(path, unlabelled_is_background=True)
        frames = [replace(frame, drive=frame.drive or labelled.root.name) for frame in labelled.frames]
        return [frame for frame in frames if frame.split != "train"] or frames
    stills = [item for item in find_footage(path) if not is_video(item.path)]
    if not stills:
        raise InputError(
            f"{path}: no pictures to keep away from; name the exam's set, or a folder of its frames"
        )
    return [Frame(item.path, picture_size(item.path), drive=item.drive) for item in stills]


def _near_in_videos(refs: Sequence[PlateRef], alike: set[PlateRef], held: list[str]) -> Iterator[PlateRef]:
    """A held frame seldom matches a plate, which is one frame in thirty, so it is found on the timeline."""
    videos: dict[tuple[Path, str], list[PlateRef]] = defaultdict(list)
    for ref in refs:
        if ref.time_s is not None:
            videos[ref.folder, ref.name.rpartition("-")[0]].append(ref)
    timelines = {
        (folder, name): timeline_path(folder, key)
        for folder in filter(has_index, {folder for folder, _ in videos})
        for key, record in read_index(folder).sources.items()
        for name in record["plates"]
    }
    for (folder, _), plates in videos.items():
        held_s = [ref.time_s or 0.0 for ref in plates if ref in alike]
        if (path := timelines.get((folder, plates[0].name))) and path.exists():
            held_s += _moments_s(path, held)
        held_s.sort()
        for ref in plates:
            first = bisect_left(held_s, (ref.time_s or 0.0) - NEAR_S)
            if first < len(held_s) and held_s[first] <= (ref.time_s or 0.0) + NEAR_S:
                yield ref


def _moments_s(timeline_file: Path, held: list[str]) -> list[float]:
    timeline = read_json(timeline_file)
    try:
        matches = zip(timeline["times_s"], find_alike(timeline["hashes"], held), strict=True)
        return [float(time_s) for time_s, match in matches if match is not None]
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{timeline_file}: damaged; add its video to a new library") from None


def _near_in_stills(
    hashes: dict[PlateRef, str], alike: set[PlateRef], held: list[tuple[Frame, str]]
) -> Iterator[PlateRef]:
    """Stills have no clock: walk both ways from a held frame's place in its drive while the view runs on."""
    drives: dict[str, list[tuple[list[tuple[int, str]], str, PlateRef | None]]] = defaultdict(list)
    for ref, hash_ in hashes.items():
        if ref.time_s is None:
            drives[ref.drive].append((filming_order(ref.image), hash_, ref))
    for frame, hash_ in held:
        if frame.drive in drives:
            drives[frame.drive].append((filming_order(frame.image), hash_, None))
    for stills in drives.values():
        stills.sort(key=lambda still: still[0])
        steps_bits = [bits_apart(first[1], second[1]) for first, second in pairwise(stills)]
        surely = NEAR_STILLS if steps_bits and median(steps_bits) <= FOOTAGE_BITS else 0
        for walk, steps in ((stills, steps_bits), (stills[::-1], steps_bits[::-1])):
            walked = FARTHEST_STILLS
            for (_, _, still), bits in zip(walk, [0, *steps], strict=True):
                walked += 1
                if still is None or still in alike:
                    walked = 0
                elif walked <= surely or (walked <= FARTHEST_STILLS and bits <= RELATED_BITS):
                    yield still
                else:
                    walked = FARTHEST_STILLS
