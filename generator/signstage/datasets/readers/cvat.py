"""CVAT for images 1.1, and CVAT for video 1.1 with its tracks."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

import cv2
import numpy as np

from signstage.datasets.model import Box, bounds
from signstage.datasets.readers.annotations import Annotations, Entry, declared_size, number
from signstage.datasets.readers.markup import place_of, text_of
from signstage.errors import InputError

MAX_TRACK_FRAMES = 1_000_000
_AREAS = ("box", "polygon", "ellipse", "mask")


def read_cvat(root: Element, path: Path) -> Annotations:
    names = [text_of(label, "name") for label in root.findall("meta//labels/label")]
    entries = [_picture(image, path) for image in root.findall("image")]
    if root.find("track") is not None:
        entries += _video(root, path)
    return Annotations("CVAT", path, names + [box.name for entry in entries for box in entry.boxes], entries)


def _picture(image: Element, path: Path) -> Entry:
    entry = Entry(image.get("name", ""), declared_size(image.get("width"), image.get("height"), str(path)))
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
    entries: dict[int, Entry] = {}
    for track in root.findall("track"):
        for frame, box, place in _track_boxes(track, int(stepped[1]) if stepped else 1, path):
            fresh = Entry(f"frame_{frame:06d}.png", size_px, drive=drive, video_frame=frame)
            entries.setdefault(frame, fresh).add(box, place)
    return [entries[frame] for frame in sorted(entries)]


def _track_boxes(track: Element, step: int, path: Path) -> Iterator[tuple[int, Box, str]]:
    """A track's box in each frame in which it shows; frames between two key frames are interpolated."""
    shapes = {
        round(number(shape.get("frame"), "frame", place_of(shape, path))): shape
        for shape in track
        if shape.tag in _AREAS
    }
    frames, name = sorted(shapes), track.get("label", "")
    if frames and not 0 <= frames[0] <= frames[-1] < MAX_TRACK_FRAMES:
        raise InputError(
            f"{place_of(track, path)}: frame numbers go up to {MAX_TRACK_FRAMES}; split the video"
        )
    for frame, following in zip(frames, frames[1:] + frames[-1:], strict=True):
        if shapes[frame].get("outside", "0").lower() in ("1", "true"):
            continue
        box, place = _box(shapes[frame], name, path), place_of(shapes[frame], path)
        yield frame, box, place
        for between in range(frame + step, following, step):
            share = (between - frame) / (following - frame)
            ends = zip(box.box_xyxy, _box(shapes[following], name, path).box_xyxy, strict=True)
            x0, y0, x1, y1 = (start + share * (end - start) for start, end in ends)
            yield between, Box(name, (x0, y0, x1, y1)), place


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
        cos, sin = np.cos(np.radians(turn_deg)), np.sin(np.radians(turn_deg))
        dx, dy = float(np.hypot(rx * cos, ry * sin)), float(np.hypot(rx * sin, ry * cos))
        return Box(name, (x - dx, y - dy, x + dx, y + dy))
    if shape.tag == "mask":
        x, y, width, height = values("left", "top", "width", "height")
        return Box(name, (x, y, x + width, y + height))
    x0, y0, x1, y1 = values("xtl", "ytl", "xbr", "ybr")
    if not turn_deg:
        return Box(name, (x0, y0, x1, y1))
    corners = cv2.boxPoints((((x0 + x1) / 2, (y0 + y1) / 2), (x1 - x0, y1 - y0), turn_deg))
    outline = tuple((x, y) for x, y in corners.tolist())
    return Box(name, bounds(outline), outline)
