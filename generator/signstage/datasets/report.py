"""`data report`: what a set holds, and how it differs from a real one."""

from collections import Counter
from dataclasses import dataclass

import cv2
import numpy as np

from signstage.datasets.classes import Aliases, match_classes, renamed
from signstage.datasets.model import Frame, LabelledSet, count_boxes
from signstage.datasets.pages import Part, close_up, plot
from signstage.datasets.survey import in_threads, spread_out
from signstage.pictures import Array, draw_boxes, read_rgb

MIN_VISIBLE_PX = 8  # one cell of a YOLO's finest grid
MAX_DECODED_FRAMES = 1000
_SIZE_RATIO, _COUNT_RATIO, _BRIGHTNESS_RATIO, _POSITION_SHARE, _UNSEEN_SHARE = 1.5, 2.5, 1.5, 0.12, 0.1


@dataclass(frozen=True)
class Census:
    """A set's measures. Sizes count pixels at the training size; positions are shares of the frame."""

    title: str
    names: list[str]
    frames: list[Frame]
    unlabelled: int
    sizes_px: Array
    centres: Array
    frame_levels: Array
    sign_levels: Array


def audit(
    labelled: LabelledSet, against: LabelledSet | None, size_px: int, aliases: Aliases, of_pack: Aliases
) -> list[Part]:
    sets = [labelled, against] if against else [labelled]
    matched = match_classes((name for each in sets for name in each.names), aliases, of_pack)
    titles = [each.root.name for each in sets]
    if len(set(titles)) < len(titles):
        titles = ["this set", "the real set"]
    censuses = [_census(each, title, matched, size_px) for each, title in zip(sets, titles, strict=True)]
    flags = [flag for census in censuses for flag in _own_flags(census, size_px)]
    if against:
        flags += _mismatches(*censuses)
    return [
        Part("Flags", flags or ["Nothing to flag."]),
        _summary(censuses, size_px),
        _distributions(censuses, size_px),
        _counts(
            "Conditions",
            "condition",
            [Counter(f.condition for f in c.frames if f.condition) for c in censuses],
            titles,
        ),
        _counts(
            "Boxes by class",
            "class",
            [Counter(dict.fromkeys(c.names, 0) | count_boxes(c.frames)) for c in censuses],
            titles,
        ),
        *(part for census in censuses for part in _samples(census)),
    ]


def _census(labelled: LabelledSet, title: str, matched: dict[str, str], size_px: int) -> Census:
    frames = renamed(labelled.frames, matched, matched.values())
    table = np.array([(*box.box_xyxy, *frame.size_px) for frame in frames for box in frame.boxes]).reshape(
        -1, 6
    )
    sizes_px = np.sqrt(np.prod(table[:, 2:4] - table[:, :2], axis=1)) * size_px / table[:, 4:].max(axis=1)
    centres = (table[:, :2] + table[:, 2:4]) / 2 / table[:, 4:]
    levels = list(in_threads(_levels, spread_out(frames, MAX_DECODED_FRAMES), "frames"))
    frame_levels, sign_levels = (
        np.array([row[0] for row in levels]),
        np.concatenate([row[1:] for row in levels]),
    )
    names = list(dict.fromkeys(matched[name] for name in labelled.names))
    return Census(
        title, names, frames, len(labelled.unlabelled), sizes_px, centres, frame_levels, sign_levels
    )


def _levels(frame: Frame) -> list[float]:
    """The mean grey level of a frame, then of each of its boxes."""
    grey = cv2.cvtColor(read_rgb(frame.image), cv2.COLOR_RGB2GRAY)
    edges = (map(int, box.box_xyxy) for box in frame.boxes)
    return [cv2.mean(grey)[0], *(float(grey[y0 : y1 + 1, x0 : x1 + 1].mean()) for x0, y0, x1, y1 in edges)]


def _own_flags(census: Census, size_px: int) -> list[str]:
    flags = []
    if not len(census.sizes_px):
        flags.append("it has no boxes")
    elif (unseen := (census.sizes_px < MIN_VISIBLE_PX).mean()) > _UNSEEN_SHARE:
        flags.append(
            f"{unseen:.0%} of its signs are too small to see at {size_px} px (under {MIN_VISIBLE_PX} px)"
        )
    if census.unlabelled:
        flags.append(f"{census.unlabelled} pictures have no label file, and are not used")
    drives = {
        split: {f.drive for f in census.frames if f.split == split and not f.rendered}
        for split in ("train", "val", "test")
    }
    if shared := drives["train"] & (drives["val"] | drives["test"]) - {""}:
        flags.append(f"{len(shared)} drives, such as '{min(shared)}', lie in training and in another split")
    conditions = Counter(frame.condition for frame in census.frames if frame.rendered and frame.condition)
    for name, count in conditions.items():
        if count > len(census.frames) / 2 and any(
            word in name.lower() for word in ("rain", "night", "fog", "wet")
        ):
            flags.append(
                f"'{name}' makes up {count / len(census.frames):.0%} of it; "
                "mixtures led by clear days train better"
            )
    return [f"{census.title}: {flag}." for flag in flags]


def _mismatches(ours: Census, real: Census) -> list[str]:
    if not (len(ours.sizes_px) and len(real.sizes_px)):
        return []
    flags = []
    ratios: dict[tuple[str, str, float], float] = {
        ("signs are", "large", _SIZE_RATIO): float(np.median(ours.sizes_px) / np.median(real.sizes_px)),
        ("signs are", "bright", _BRIGHTNESS_RATIO): _level(ours.sign_levels) / _level(real.sign_levels),
        ("frames are", "bright", _BRIGHTNESS_RATIO): _level(ours.frame_levels) / _level(real.frame_levels),
        ("frames hold", "many signs", _COUNT_RATIO): _per_frame(ours) / _per_frame(real),
    }
    for (subject, quality, limit), ratio in ratios.items():
        if max(ratio, 1 / ratio) >= limit:
            flags.append(f"its {subject} {ratio:.2g} times as {quality} as those of {real.title}")
    shifts = np.median(ours.centres, axis=0) - np.median(real.centres, axis=0)
    for shift, words in zip(shifts, (("further left", "further right"), ("higher", "lower")), strict=True):
        if abs(shift) > _POSITION_SHARE:
            flags.append(
                f"its signs stand {words[int(shift > 0)]} than those of {real.title}, "
                f"by {abs(shift):.0%} of the frame"
            )
    own = count_boxes(ours.frames)
    if absent := [name for name, _ in count_boxes(real.frames).most_common() if not own[name]]:
        listed = ", ".join(absent[:8]) + (", ..." if len(absent) > 8 else "")
        flags.append(
            f"it lacks classes that {real.title} has boxes of ({listed}); if the names differ, give aliases"
        )
    return [f"{ours.title}: {flag}." for flag in flags]


def _level(levels: Array) -> float:
    return max(float(np.median(levels)), 1.0) if len(levels) else float("nan")


def _per_frame(census: Census) -> float:
    return len(census.sizes_px) / len(census.frames)


def _summary(censuses: list[Census], size_px: int) -> Part:
    def middle(values: Array, digits: int = 0) -> str:
        if not len(values):
            return "-"
        low, median, high = np.percentile(values, [10, 50, 90])
        return f"{median:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"

    def column(census: Census) -> dict[str, str]:
        splits = Counter(frame.split for frame in census.frames)
        return {
            "frames": ", ".join(f"{count} {split}" for split, count in splits.items()),
            "rendered frames": str(sum(frame.rendered for frame in census.frames)),
            "frames with no box": str(sum(not frame.boxes for frame in census.frames)),
            "drives": str(len({frame.drive for frame in census.frames})),
            "boxes": str(len(census.sizes_px)),
            "boxes a frame": f"{_per_frame(census):.2f}",
            f"sign size at {size_px} px": middle(census.sizes_px),
            "position across": middle(census.centres[:, 0], 2),
            "position down": middle(census.centres[:, 1], 2),
            "frame brightness": middle(census.frame_levels),
            "sign brightness": middle(census.sign_levels),
        }

    columns = [column(census) for census in censuses]
    note = f"Medians (10th to 90th percentile). Brightness, 0 to 255, samples {MAX_DECODED_FRAMES} frames."
    rows = [[key, *(values[key] for values in columns)] for key in columns[0]]
    return Part("Summary", [note], ["", *(census.title for census in censuses)], rows)


def _distributions(censuses: list[Census], size_px: int) -> Part:
    part = Part("Sizes, positions and brightness")
    with plot(part, columns=3) as (sizes, positions, brightness):
        for census in censuses:
            for axes, values, bins in (
                (sizes, census.sizes_px.clip(2, 256), np.geomspace(2, 256, 36)),
                (brightness, census.sign_levels, np.linspace(0, 255, 33)),
            ):
                axes.stairs(np.histogram(values, bins)[0] / max(len(values), 1), bins, linewidth=1.6)
            positions.scatter(
                *census.centres[:: len(census.centres) // 2000 + 1].T, s=4, alpha=0.4, linewidths=0
            )
        sizes.axvspan(2, MIN_VISIBLE_PX, color="0.92", zorder=0)
        sizes.set(
            xscale="log",
            xlabel=f"sign size at {size_px} px (grey: too small to see)",
            ylabel="share of boxes",
        )
        sizes.set_xticks(ticks := [2, 4, 8, 16, 32, 64, 128, 256], map(str, ticks))
        sizes.minorticks_off()
        positions.set(xlim=(0, 1), ylim=(1, 0), xlabel="box centres in the frame")
        brightness.set(xlabel="sign brightness")
        brightness.legend(brightness.patches, [census.title for census in censuses], frameon=False)
    return part


def _counts(title: str, heading: str, counts: list[Counter[str]], titles: list[str]) -> Part:
    keys = dict.fromkeys(key for count in counts for key in count)
    rows = [[key, *(str(count[key]) if key in count else "-" for count in counts)] for key in keys]
    return Part(title, header=[heading, *titles], rows=rows)


def _samples(census: Census) -> list[Part]:
    frames, signs = Part(f"Frames of {census.title}"), Part(f"Signs of {census.title}")
    with_boxes = [frame for frame in census.frames if frame.boxes]
    for frame in spread_out(with_boxes or census.frames, 4):
        scale = 530 / max(frame.size_px)
        size = [max(1, round(side * scale)) for side in frame.size_px]
        small = cv2.resize(read_rgb(frame.image), size, interpolation=cv2.INTER_AREA)
        boxes = [
            ("", (x0 * scale, y0 * scale, x1 * scale, y1 * scale))
            for x0, y0, x1, y1 in (b.box_xyxy for b in frame.boxes)
        ]
        frames.pictures.append((f"{frame.image.name} {frame.condition}".strip(), draw_boxes(small, boxes)))
    for frame in spread_out(with_boxes, 10):
        box = frame.boxes[0]
        caption = f"{box.name}, {box.width_px:.0f} px wide, in {frame.image.name}"
        signs.pictures.append((caption, close_up(read_rgb(frame.image), box.box_xyxy, "#00ff66")))
    return [frames, signs]
