"""Does a large pack render as fast as a small one, and how long does a new picture take to reach frames?

    python benchmarks/packs_speed.py [--frames 100]

Both packs repeat the same 43 pictures under new names and keys, so only the number of classes differs.
Times are CPU seconds of the whole command and its Blender, from start to exit.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from signstage.packs import load_pack

SMALL, LARGE = 43, 300


def signstage(folder: Path, *arguments: str) -> float:
    """Run a command with the folder's own cache, and return its CPU seconds."""
    before_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    environment = os.environ | {"SIGNSTAGE_CACHE": str(folder / "cache")}
    command = [sys.executable, "-m", "signstage", *arguments]
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before_s


def render(folder: Path, frames: int, out: str) -> float:
    (folder / "recipe.yaml").write_text(f"pack: ./pack\nframes: {frames}\n")
    return signstage(folder, "render", "recipe.yaml", "--out", out, "--workers", "1", "--device", "cpu")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=100)
    frames = parser.parse_args().frames
    pictures = [sign.variants[0].artwork.path.read_text() for sign in load_pack("de").classes.values()][
        :SMALL
    ]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "new.svg").write_text(pictures[0])
        start_s = time.monotonic()
        cpu_s = signstage(folder, "pack", "import", "new.svg", "--to", "pack") + render(folder, 20, "set")
        clock_s = time.monotonic() - start_s
        print(f"New SVG to 20 frames, empty cache: {cpu_s:.1f} CPU s, {clock_s:.1f} s by the clock")

        for count in (SMALL, LARGE):
            signs = folder / str(count) / "pack" / "signs"
            signs.mkdir(parents=True)
            for number in range(count):
                (signs / f"{number}.svg").write_text(f"{pictures[number % SMALL]}<!-- {number} -->")
        for cache in ("empty", "full"):
            small_s, large_s = (render(folder / str(count), frames, cache) for count in (SMALL, LARGE))
            print(
                f"{frames} frames, {cache} cache: {SMALL} classes {small_s:.1f} CPU s, "
                f"{LARGE} classes {large_s:.1f} CPU s, ratio {large_s / small_s:.2f}"
            )


if __name__ == "__main__":
    main()
