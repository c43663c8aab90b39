"""Choosing the plates of a video: the sharpest frame of each stretch, unless the view has not changed."""

import math
import statistics
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from signstage.errors import InputError
from signstage.likeness import bits_apart, perceptual_hash
from signstage.pictures import MAX_PIXELS, Array
from signstage.plates.backbone import require_footage
from signstage.plates.conditions import WIDEST_ASPECT
from signstage.plates.variety import THUMBNAIL_WIDTH_PX, same_view, sharpness

VIDEO_SUFFIXES = frozenset(
    {".avi", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ts", ".webm"}
)
LOOK_EVERY_S = 0.09
CHANGED_BITS = 12
BLURRED_SHARE = 0.45  # of the usual sharpness lately
LONGEST_GAP_S = 10.0  # a longer step in the timestamps is a join, not elapsed time
# A playlist under a video's name would make FFmpeg open other files, or the network.
DEMUXERS = "avi,matroska,webm,mov,mp4,mpegts,mpeg,h264,hevc"


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES and not path.name.startswith(".")


@dataclass
class Timeline:
    """What a video shows whenever its view changes, so that any frame of it can be placed later."""

    times_s: list[float] = field(default_factory=list)
    hashes: list[str] = field(default_factory=list)
    damaged: bool = False

    def note(self, time_s: float, hash_: str) -> None:
        if (
            not self.hashes
            or time_s - self.times_s[-1] > 0.5
            or bits_apart(hash_, self.hashes[-1]) > CHANGED_BITS
        ):
            self.times_s.append(round(time_s, 3))
            self.hashes.append(hash_)


class Decoded(NamedTuple):
    time_s: float  # from the start
    frame: Any
    pixel_aspect: float


def varied_frames(path: Path, every_s: float, timeline: Timeline) -> Iterator[tuple[float, Array]]:
    """The times and upright RGB pixels of the chosen frames. `timeline` is filled on the way."""
    recent: deque[float] = deque(maxlen=15)
    kept = None
    looks = _looks(path, min(LOOK_EVERY_S, 0.9 * every_s), timeline)
    for _, stretch in groupby(looks, key=lambda look: (look[0].time_s + 1e-6) // every_s):
        score, decoded, grey = max(((sharpness(look[1]), *look) for look in stretch), key=lambda x: x[0])
        recent.append(score)
        if score >= BLURRED_SHARE * statistics.median(recent) and (kept is None or not same_view(kept, grey)):
            kept = grey
            yield decoded.time_s, _pixels(decoded, "rgb24", None)
    if not timeline.times_s:
        raise InputError(f"{path}: no frame of this video can be decoded; replace or remove it")


def _looks(path: Path, gap_s: float, timeline: Timeline) -> Iterator[tuple[Decoded, Array]]:
    looked_s = -math.inf
    for decoded in decode(path, timeline):
        grey = _pixels(decoded, "gray", THUMBNAIL_WIDTH_PX)
        timeline.note(decoded.time_s, perceptual_hash(grey))
        if decoded.time_s - looked_s >= gap_s:
            looked_s = decoded.time_s
            yield decoded, grey


def decode(path: Path, timeline: Timeline) -> Iterator[Decoded]:
    """Every frame that survives."""
    require_footage("av")
    import av

    try:
        container = av.open(str(path.resolve()), options={"format_whitelist": DEMUXERS})
    except av.FFmpegError as error:
        raise InputError(f"{path}: not a readable video ({error.strerror}); replace or remove it") from None
    with container:
        stream = container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
            raise InputError(f"{path}: no video track that can be decoded; replace or remove it")
        codec = stream.codec_context
        if codec.width * codec.height > MAX_PIXELS:
            raise InputError(f"{path}: over {MAX_PIXELS // 10**6} megapixels; shrink it")
        codec.thread_type = "AUTO"
        usual_step_s = 1 / float(stream.guessed_rate or 25)
        pixel_aspect = float(stream.sample_aspect_ratio or 1)
        pixel_aspect = pixel_aspect if 1 / 4 <= pixel_aspect <= 4 else 1.0  # past that, the header is wrong
        time_s, last_stamp_s = -usual_step_s, None
        try:
            for packet in container.demux(stream):
                try:
                    frames = stream.decode(packet)
                except av.FFmpegError:
                    timeline.damaged = True
                    continue
                for frame in frames:
                    step_s = 0.0 if frame.time is None or last_stamp_s is None else frame.time - last_stamp_s
                    time_s += step_s if 0 < step_s <= LONGEST_GAP_S else usual_step_s
                    last_stamp_s = frame.time
                    if frame.is_corrupt:
                        timeline.damaged = True
                    else:
                        yield Decoded(time_s, frame, pixel_aspect)
        except av.FFmpegError:
            timeline.damaged = True


def _pixels(decoded: Decoded, layout: str, width_px: int | None) -> Array:
    """Upright, with square pixels."""
    frame = decoded.frame
    shown_width = max(1, round(frame.width * decoded.pixel_aspect))
    width = width_px or shown_width
    height = max(2, round(frame.height * width / shown_width))
    if width_px:  # a sliver's thumbnail would be huge
        height = min(height, WIDEST_ASPECT * width)
    interpolation = "AREA" if width_px else "BICUBIC"
    pixels = frame.to_ndarray(format=layout, width=width, height=height, interpolation=interpolation)
    return np.ascontiguousarray(np.rot90(pixels, _quarter_turns(frame)))


def _quarter_turns(frame: Any) -> int:
    try:
        return round(float(frame.rotation) / 90)
    except ValueError:  # a display matrix of zeros has no angle
        return 0
