"""CVAT for images 1.1, and CVAT for video 1.1 with its tracks."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from xml.etree.ElementTree import Element

from signstage.datasets.layout import split_named
from signstage.datasets.model import Box, bounds
from signstage.datasets.readers.annotations import Annotations, Entry, declared_size, number, turned_box
from signstage.datasets.readers.markup import place_of, text_of
from signstage.errors import InputError

MAX_TRACK_FRAMES = 1_000_000
MAX_INTERPOLATED = 1_000_000  # boxes; CVAT's own exports spell out every frame
_AREAS = ("box", "polygon", "ellipse", "mask")


def read_cvat(root: Element, path: Path) -> Annotations:
    names = [text_of(label, "name") for label in root.findall("meta//labels/label")]
    subset = split_named(text_of(root, "meta/task/subset") or text_of(root, "meta/job/subset"))
    entries = [_picture(image, path) for image in root.findall("image")]
    if root.find("track") is not None:
        entries += _video(root, path)
    for entry in entries:
        entry.split = entry.split or subset
    return Annotations("CVAT", path, names + [box.name for entry in entries for box in entry.boxes], entries)


def _picture(image: Element, path: Path) -> Entry:
    name, subset = image.get("name", ""), image.get("subset", "")
    size_px = declared_size(image.get("width"), image.get("height"), str(path))
    # A project's export keeps each subset's pictures in a folder, and their names may repeat.
    entry = Entry(f"{subset}/{name}" if subset else name, size_px, split=split_named(subset))
    if numbered := re.fullmatch(r"frame_([0-9]{6})(\.png)?", name, re.IGNORECASE):  # a video, saved as images
        entry.video_frame = None if "task_id" in image.attrib else int(numbered[1])
    for shape in image:
        if shape.tag in _AREAS:
            entry.add(_box(shape, shape.get("label", ""), path), place_of(shape, path))
    return entry


def _video(root: Element, path: Path) -> list[Entry]:
    if len(root.findall("meta/project/tasks/task")) > 1:
        raise InputError(
            f"{path}: tracks of several videos share their frame numbers; export each task alone"
        )
    size_px = declared_size(
        text_of(root, "meta//original_size/width"), text_of(root, "meta//original_size/height"), str(path)
    )
    drive = text_of(root, "meta//source") or text_of(root, "meta/task/name") or path.resolve().parent.name
    stepped = re.search(r"step=([1-9]\d{0,6})", text_of(root, "meta//frame_filter"))
    step = int(stepped[1]) if stepped else 1
    tracks = [(track.get("label", ""), _shapes_by_frame(track, path)) for track in root.findall("track")]
    gaps = (b - a for _, shapes in tracks for a, b in pairwise(shapes) if not _is_outside(shapes[a]))
    if sum((gap - 1) // step for gap in gaps) > MAX_INTERPOLATED:
        raise InputError(f"{path}: over {MAX_INTERPOLATED:,} boxes lie between key frames; split the video")
    entries: dict[int, Entry] = {}
    for name, shapes in tracks:
        for frame, box, place in _track_boxes(name, shapes, step, path):
            fresh = Entry(f"frame_{frame:06d}.png", size_px, drive=drive, video_frame=frame)
            entries.setdefault(frame, fresh).add(box, place)
    return [entries[frame] for frame in sorted(entries)]


def _shapes_by_frame(track: Element, path: Path) -> dict[int, Element]:
    shapes = {
        round(number(shape.get("frame"), "frame", place_of(shape, path))): shape
        for shape in track
        if shape.tag in _AREAS
    }
    if not all(0 <= frame < MAX_TRACK_FRAMES for frame in shapes):
        raise InputError(
            f"{place_of(track, path)}: frame numbers go up to {MAX_TRACK_FRAMES:,}; split the video"
        )
    return dict(sorted(shapes.items()))


def _is_outside(shape: Element) -> bool:
    return shape.get("outside", "0").lower() in ("1", "true")


def _track_boxes(
    name: str, shapes: dict[int, Element], step: int, path: Path
) -> Iterator[tuple[int, Box, str]]:
    """A track's box in each frame in which it shows; frames between two key frames are interpolated."""
    frames = list(shapes)
    for frame, following in zip(frames, frames[1:] + frames[-1:], strict=True):
        if _is_outside(shapes[frame]):
            continue
        box, place = _box(shapes[frame], name, path), place_of(shapes[frame], path)
        yield frame, box, place
        goal = _box(shapes[following], name, path) if following > frame + step else box
        for between in range(frame + step, following, step):
            share = (between - frame) / (following - frame)
            ends = zip(box.box_xyxy, goal.box_xyxy, strict=True)
            x0, y0, x1, y1 = (start + share * (end - start) for start, end in ends)
            yield between, Box(box.name, (x0, y0, x1, y1)), place


def _box(shape: Element, name: str, path: Path) -> Box:
    place, name = place_of(shape, path), name.strip()

    def values(*keys: str) -> list[float]:
        return [number(shape.get(key), key, place) for key in keys]

    if shape.tag == "polygon":
        flat = [number(value, "a point", place) for value in re.split("[,;]", shape.get("points", ""))]
        if len(flat) < 6 or len(flat) % 2:
            raise InputError(f"{place}: a polygon needs three points or more, as x,y;x,y;x,y")
        outline = tuple(zip(flat[::2], flat[1::2], strict=True))
        return Box(name, bounds(outline), outline)
    turn_deg = number(shape.get("rotation", 0), "rotation", place)
    if shape.tag == "ellipse":
        x, y, rx, ry = values("cx", "cy", "rx", "ry")
        cos, sin = math.cos(math.radians(turn_deg)), math.sin(math.radians(turn_deg))
        dx, dy = math.hypot(rx * cos, ry * sin), math.hypot(rx * sin, ry * cos)
        return Box(name, (x - dx, y - dy, x + dx, y + dy))
    if shape.tag == "mask":
        x, y, width, height = values("left", "top", "width", "height")
        return Box(name, (x, y, x + width, y + height))
    x0, y0, x1, y1 = values("xtl", "ytl", "xbr", "ybr")
    return turned_box(name, (x0, y0, x1, y1), turn_deg)
