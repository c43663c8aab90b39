"""Rendering speed, as ratios measured in one run.

    render_speed.py [SECTION...] [--peer blenderproc_peer.py --peer-python PYTHON] [--plates FOLDER]

Sections: peer, host, cores, start, conditions, sizes, weather, steady. The default is all but `steady`, which
renders 10,000 frames. Every rate is that of `signstage render` with its files written, start-up excluded.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from timeit import repeat

import cv2
import numpy as np
import psutil

from signstage.files import digest
from signstage.pictures import read_rgb
from signstage.plan.frame import plan_frame
from signstage.plan.project import BUILT_IN_PLATES, open_project
from signstage.plates.index import Index, start_index
from signstage.plates.library import PlateRef
from signstage.recipe import DEFAULT_CONDITIONS, Recipe
from signstage.run.blender import Traced
from signstage.run.compositor import Compositors
from signstage.run.cores import usable_cores
from signstage.run.crew import Crew
from signstage.run.folder import SetFolder
from signstage.run.frames import make_frame
from signstage.run.writer import FrameWriter
from signstage.weather import apply_weather

SIGNSTAGE = [sys.executable, "-m", "signstage"]
# The peer's job: three 700 mm signs at 10 to 35 m, 32 samples, and a sun that always casts shadows.
PEERS_JOB = {
    "signs": {"per_frame": 3, "width_px": [20, 70], "distractors": 0},
    "conditions": {"clear": {"sunny_share": 1}},
    "render": {"samples": 32},
}


class Bench:
    def __init__(self, options, scratch):
        self.options, self.scratch, self.runs = options, scratch, 0

    def plates(self, width):
        """The built-in day plates, or the user's, as 16:9 JPEG files of this width."""
        folder = self.scratch / f"plates-{width}"
        if not folder.exists():
            folder.mkdir()
            pictures = (cv2.imread(str(path)) for path in sorted(self.options.plates.glob("*.jpg"))[:40])
            for index, picture in enumerate([p for p in pictures if p.mean() > 70][:12]):
                cv2.imwrite(str(folder / f"{index}.jpg"), cv2.resize(picture, (width, width * 9 // 16)))
        return folder

    def library(self, count):
        """Those same plates under many names."""
        index = Index(self.scratch / f"library-{count}")
        if not index.folder.exists():
            start_index(index.folder)
            (index.folder / "images").mkdir()
            pictures = cycle(
                (path, digest(path.read_bytes())) for path in sorted(self.plates(1280).iterdir())
            )
            for number, (path, of_image) in enumerate(islice(pictures, count)):
                image = f"images/{number}.jpg"
                (index.folder / image).hardlink_to(path)
                index.record_plate(PlateRef(str(number), index.folder, image, (of_image, "", "", "")))
                source = {"options": {}, "about": "", "plates": {str(number): [""] * 3}, "stamps": [of_image]}
                index.record_source(digest(image), source)
        return index.folder

    def recipe(self, width=1280, **keys):
        self.runs += 1
        base = {
            "plates": [str(self.plates(width))],
            "analyse_plates": False,
            "output": {"long_side_px": width},
        }
        return base | {"out": str(self.scratch / f"set-{self.runs}")} | keys

    def start(self, recipe):
        path = self.scratch / "recipe.yaml"
        path.write_text(json.dumps(recipe))
        command = [*SIGNSTAGE, "render", path, "--device", self.options.device]
        return psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def finish_times_s(self, recipe):
        return np.sort([path.stat().st_mtime for path in Path(recipe["out"]).glob("images/*/*.jpg")])

    def frame_s(self, frames_a_core, **keys):
        """The first two frames of each worker are left out, as the peer leaves out its first."""
        warm_up = usable_cores() * (2 if frames_a_core > 2 else 1)
        recipe = self.recipe(frames=warm_up + frames_a_core * usable_cores(), **keys)
        run, self.largest_bytes = self.start(recipe), 0
        while run.poll() is None:
            self.largest_bytes = max(self.largest_bytes, resident_bytes(run)[1])
            time.sleep(0.5)
        assert run.returncode == 0
        times_s = self.finish_times_s(recipe)[warm_up - 1 :]
        return (times_s[-1] - times_s[0]) / (len(times_s) - 1)

    def peer(self):
        """A shared machine's speed drifts, so ours is timed just before and just after each of the peer's."""
        ours_s = self.frame_s(40, **PEERS_JOB)
        full_s = self.frame_s(1, **PEERS_JOB | {"render": {"samples": 32, "mode": "full"}})
        print(f"windowed {ours_s:.3f} s a frame; full {full_s:.1f} s, or {full_s / ours_s:.0f}x as long")
        if not self.options.peer:
            return print("no peer was named: make bench PEER=path/to/blenderproc_peer.py")
        before_s = self.frame_s(40, **PEERS_JOB)
        for flags in ([], ["--no-shadows"]):
            command = [self.options.peer_python, self.options.peer, *flags]
            peer_s = float(
                subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()[-1]
            )
            after_s = self.frame_s(40, **PEERS_JOB)
            ours_s, before_s = (before_s + after_s) / 2, after_s
            ratios = f"windowed {ours_s:.3f} s, {peer_s / ours_s:.1f}x; full {peer_s / full_s:.2f}x"
            print("BlenderProc", *flags, f"{peer_s:.2f} s: {ratios}")
        return None

    def host(self):
        cv2.setNumThreads(1)
        content = np.fromfile(min(self.plates(1280).iterdir()), np.uint8)
        for camera in ("varied", "as_filmed"):
            host_s, planning_s = self.host_s(camera)
            jpeg_s = best_s(lambda: cv2.imencode(".jpg", cv2.imdecode(content, cv2.IMREAD_COLOR)), 200)
            print(f"outside Blender, camera {camera}: {host_s * 1000:.0f} ms a frame", end=", ")
            print(f"{host_s / jpeg_s:.1f}x a JPEG decode and encode; planning is {planning_s / jpeg_s:.1f}x")

    def host_s(self, camera):
        """Processor time for a whole frame, and for the part of it that reads the plate and plans."""
        job = PEERS_JOB | {"conditions": {"clear": {}}, "camera": camera}
        project = open_project(Recipe(**self.recipe(**job)))
        folder = SetFolder(project.recipe.out, project)
        with Crew(device=self.options.device, workers=1) as crew:
            crew.ready()
            for _ in range(2):  # the first pass fills the caches of artwork and meshes
                spent_s = []
                for number in range(40):
                    start_s = time.process_time()
                    plan = plan_frame(project, number)
                    planned_s = time.process_time()
                    folder.write(make_frame(project, plan, crew.trace))
                    spent_s.append((time.process_time() - start_s, planned_s - start_s))
        return np.mean(spent_s, axis=0)

    def cores(self):
        """With a device that takes no time, the host sets the rate."""
        project = open_project(Recipe(**self.recipe(conditions={"clear": {}})))
        work, count, cores = FrameWriter(SetFolder(project.recipe.out, project)), 40, usable_cores()

        def trace(job):
            planes = (np.ones((window.rows, window.columns, 3), np.float32) for window in job.windows)
            return [Traced(plane, plane[..., 0], plane[..., 0]) for plane in planes]

        def rate(make, threads):
            with ThreadPoolExecutor(threads) as pool:
                frames = list(range(count)) * threads
                return len(frames) / best_s(lambda: list(pool.map(make, frames)), 3)

        cv2.setNumThreads(1)
        alone, threaded = (rate(partial(work, trace=trace), threads) for threads in (1, cores))
        with closing(Compositors()) as compositors:
            apart = rate(partial(compositors.make, work, trace=trace), cores)
        print(f"{cores} cores against one: threads {threaded / alone:.2f}x, processes {apart / alone:.2f}x")

    def start_up(self):
        def command_s(*command):
            return best_s(lambda: subprocess.run(command, capture_output=True), 5)

        bpy_s = command_s(sys.executable, "-c", "import bpy, os; os._exit(0)")
        print(f"import bpy {bpy_s:.2f} s; --help {command_s(*SIGNSTAGE, '--help') / bpy_s:.2f}x")
        for frames, plates in ((2, 12), (1_000_000, 12), (1_000_000, 100_000)):
            cold_s, *later_s = (self.first_frame_s(frames, plates) for _ in range(6))
            # Frames of unlike cost race for the first Blender, so the best run is not the usual one.
            cold, best, median = np.array([cold_s, min(later_s), np.median(later_s)]) / bpy_s
            ratios = f"median {median:.1f}x, best {best:.1f}x, first run {cold:.1f}x"
            print(f"first frame of {frames}, over {plates} plates: {ratios}")

    def first_frame_s(self, frames, plates):
        recipe = self.recipe(frames=frames, plates=[str(self.library(plates))], **PEERS_JOB)
        start_s = time.time()
        run = self.start(recipe)
        while run.poll() is None and not len(self.finish_times_s(recipe)):
            time.sleep(0.05)
        run.terminate()
        run.wait()
        return self.finish_times_s(recipe)[0] - start_s

    def conditions(self):
        plates = {"plates": [str(self.options.library)], "width": 1408} if self.options.library else {}
        clear_s = self.frame_s(20, conditions={"clear": {}}, **plates)
        print(f"clear {clear_s:.3f} s a frame; the mixture {self.frame_s(20, **plates) / clear_s:.2f}x")
        for name, condition in list(DEFAULT_CONDITIONS.items())[1:]:
            frame_s = self.frame_s(6, conditions={name: condition.model_dump()}, **plates)
            print(f"{name} {frame_s / clear_s:.2f}x")

    def sizes(self):
        base_s = self.frame_s(10, **PEERS_JOB)
        for width, count in ((1280, 1), (1280, 20), (1920, 3), (3840, 3), (3840, 20)):
            signs = {"per_frame": count, "width_px": [width / 64, width / 18], "distractors": 0}
            frame_s = self.frame_s(3, width=width, **PEERS_JOB | {"signs": signs})
            worker = f"largest worker {self.largest_bytes / 1e9:.2f} GB"
            print(f"{width} px, {count} signs: {frame_s / base_s:.1f}x the peer's job; {worker}")

    def weather(self):
        os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"  # or it asks the network for news
        import albumentations

        cv2.setNumThreads(1)
        rgb = read_rgb(next(self.plates(1280).iterdir()))
        peers = {"fog": albumentations.RandomFog(p=1), "rain": albumentations.RandomRain(p=1)}
        for name, condition in {
            "fog": {"visibility_m": 100},
            "rain": {"rain_mm_h": 10},
            "night": {"light": "night"},
        }.items():
            ours_s = best_s(lambda condition=condition: apply_weather(rgb, condition))
            line = f"apply_weather, {name}: {ours_s * 1000:.0f} ms"
            if name in peers:
                peer_s = np.mean(repeat(lambda name=name: peers[name](image=rgb), number=1, repeat=10))
                line += f", {ours_s / peer_s:.2f}x albumentations' {peer_s * 1000:.0f} ms"
            print(line)

    def steady(self):
        """Small frames of the default mixture, since a leak for each frame shows at any size."""
        recipe = self.recipe(
            384, frames=10_000, signs={"per_frame": [1, 3], "width_px": [10, 24], "distractors": [0, 1]}
        )
        cv2.setNumThreads(1)
        samples, content = [], np.fromfile(min(self.plates(1280).iterdir()), np.uint8)
        run = self.start(recipe)
        while run.poll() is None:
            start_s = time.thread_time()
            cv2.imdecode(content, cv2.IMREAD_COLOR)  # fixed work, which shows the machine's own drift
            samples.append((time.time(), time.thread_time() - start_s, *resident_bytes(run)))
            time.sleep(0.5)
        times_s, samples = self.finish_times_s(recipe), np.array(samples)
        assert len(times_s) == recipe["frames"]
        thousands = []
        for span in times_s.reshape(-1, 1000):
            during = samples[(samples[:, 0] > span[0]) & (samples[:, 0] < span[-1])]
            thousands.append((np.ptp(span), during[:, 1].mean(), during[:, 2].max()))
        print("each thousand against the first")
        for name, ratios in zip(
            ("time", "fixed work", "memory"), np.divide(thousands, thousands[0]).T, strict=True
        ):
            print(f"{name:11}", *(f"{ratio:.2f}" for ratio in ratios))
        print(f"largest worker {samples[:, 3].max() / 1e9:.2f} GB")


def resident_bytes(run):
    """Of the whole run, and of its largest Blender."""
    try:
        sizes = [process.memory_info().rss for process in (run, *run.children())]
    except psutil.NoSuchProcess:
        return 0, 0
    return sum(sizes), max(sizes[1:], default=0)


def best_s(work, times=10):
    return min(repeat(work, number=1, repeat=times))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "sections", nargs="*", default=["peer", "host", "cores", "start", "conditions", "sizes", "weather"]
    )
    parser.add_argument("--peer", type=Path)
    parser.add_argument("--peer-python", default=sys.executable)
    parser.add_argument(
        "--plates", type=Path, default=BUILT_IN_PLATES / "images", help="a folder of JPEG frames"
    )
    parser.add_argument("--library", type=Path, help="an analysed library for `conditions`")
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        for section in options.sections:
            print(f"== {section}")
            getattr(bench, {"start": "start_up"}.get(section, section))()


if __name__ == "__main__":
    main()
