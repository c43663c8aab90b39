"""Footage for tests, made from the built-in plates."""

from fractions import Fraction

import av
import cv2
import numpy as np

from signstage.files import ASSETS
from signstage.pictures import read_rgb
from signstage.plates.adding import add_footage
from signstage.plates.footage import find_footage
from signstage.plates.intake import Options

BUILT_IN = ASSETS / "plates"
SIZE_PX = 320, 192


def scene(seed, size_px=SIZE_PX):
    """A textured picture that is unlike any other seed's."""
    rng = np.random.default_rng(seed)
    layers = [
        cv2.resize(rng.normal(size=(n, n, 3)), size_px, interpolation=cv2.INTER_CUBIC) for n in (8, 24, 96)
    ]
    return np.uint8(np.clip(110 + 25 * sum(layers), 0, 255))


def drive(frames, step_px=6, seed=0):
    """A camera that slides along a long picture."""
    width, height = SIZE_PX
    strip = np.hstack([scene((seed, part)) for part in range(frames * step_px // width + 2)])
    return [strip[:height, at * step_px : at * step_px + width].copy() for at in range(frames)]


def built_in(name):
    return read_rgb(next((BUILT_IN / "images").glob(f"{name}.*")))


def write_video(path, frames, times_s=None, rotation_deg=0):
    """Ten frames a second, unless `times_s` says when."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4" if path.suffix.lower() == ".avi" else "libx264", rate=10)
        codec = stream.codec_context
        codec.height, codec.width = frames[0].shape[:2]
        codec.bit_rate = 2_000_000
        codec.options = {"preset": "ultrafast"} if codec.name == "libx264" else {}
        tick = Fraction(1, 1000 if times_s else 10)
        codec.time_base = tick
        if rotation_deg:
            stream.set_display_rotation(rotation_deg)
        for number, rgb in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), format="rgb24")
            frame.pts, frame.time_base = round(times_s[number] * 1000) if times_s else number, tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def add(source, library, **options):
    """Without the network, unless asked."""
    return add_footage(find_footage(source, library), library, Options(**{"analyse": False} | options))
