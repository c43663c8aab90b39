"""What adding footage costs beyond decoding and the network, and how a library scales.

python benchmarks/plates_speed.py REAL_DATA [cost memory scale]
"""

import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import av
import numpy as np

from signstage.likeness import find_alike
from signstage.pictures import Array, read_rgb
from signstage.plates import backbone
from signstage.plates.adding import Outcome, add_footage
from signstage.plates.footage import find_footage
from signstage.plates.index import Index, start_index
from signstage.plates.intake import Options
from signstage.plates.library import PlateRef
from signstage.plates.sources import open_plates
from signstage.plates.video import is_video


def cpu_s(work: Callable[..., object], *arguments: object) -> float:
    start_s = time.process_time()
    work(*arguments)
    return time.process_time() - start_s


def add(paths: list[Path], library: Path) -> Outcome:
    return add_footage([item for path in paths for item in find_footage(path)], library, Options())


def decode(paths: list[Path]) -> None:
    for path in paths:
        if is_video(path):
            with av.open(str(path)) as container:
                sum(1 for _ in container.decode(video=0))
        else:
            read_rgb(path)


def cost(real: Path, scratch: Path) -> None:
    forward, passes_s = backbone.forward, []
    forward(np.zeros((1, 28, 28, 3), np.uint8))  # loading the model is not part of either side

    def timed_forward(batch: Array) -> Array:
        start_s = time.process_time()
        tokens = forward(batch)
        passes_s.append(time.process_time() - start_s)
        return tokens

    stills, videos = sorted((real / "plates/bdd100k").iterdir())[::32], sorted((real / "videos").iterdir())
    with patch.object(backbone, "forward", timed_forward):
        for title, paths in (("stills", stills), ("videos", videos)):
            passes_s.clear()
            adding_s = cpu_s(add, paths, scratch / title)
            bare_s, count = sum(passes_s) + cpu_s(decode, paths), len(open_plates([scratch / title]))
            passes_s.clear()
            again_s = cpu_s(add, paths, scratch / title)
            print(
                f"{title}: {adding_s / bare_s:.2f}x decoding and forward passes, "
                f"{adding_s / count:.2f} s a plate; "
                f"a second run makes {len(passes_s)} passes in {again_s / adding_s:.2%} of the time"
            )


def peak_mb(video: Path) -> tuple[float, int]:
    added = add([video], video.with_suffix("")).added
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, added


def memory(real: Path, scratch: Path) -> None:
    """Each second of the videos shows another scene, so ten times the video is ten times the plates."""
    for seconds in (3, 30):
        video = scratch / f"{seconds}.mp4"
        with av.open(str(video), "w") as container:
            stream = container.add_stream("libx264", rate=25, options={"preset": "ultrafast"})
            stream.codec_context.width, stream.codec_context.height = 1280, 720
            for still in islice(sorted((real / "plates/bdd100k").iterdir()), seconds):
                frame = av.VideoFrame.from_ndarray(read_rgb(still), format="rgb24").reformat(format="yuv420p")
                for _ in range(25):
                    frame.pts = None
                    container.mux(stream.encode(frame))
            container.mux(stream.encode())
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            print(
                "{} s of video: peak {:.0f} MB, {} plates".format(
                    seconds, *fresh.submit(peak_mb, video).result()
                )
            )


def scale(_: Path, scratch: Path) -> None:
    rng = np.random.default_rng(0)
    for count in (10_000, 100_000):
        index, hashes = Index(scratch / str(count)), [rng.bytes(32).hex() for _ in range(count)]
        start_index(index.folder)
        for name in hashes:
            index.record_plate(PlateRef(name, index.folder, f"images/{name}.jpg", (name[:32],) * 4))
        opening_s, search_s = cpu_s(open_plates, [index.folder]), cpu_s(find_alike, hashes[::10], hashes)
        print(
            f"{count} plates: open in {opening_s:.2f} s; look up a tenth as many frames in {search_s:.2f} s"
        )


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (cost, memory, scale)}
    with tempfile.TemporaryDirectory() as folder:
        for chosen in sys.argv[2:] or measures:
            measures[chosen](Path(sys.argv[1]), Path(folder))
