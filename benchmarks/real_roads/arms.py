"""The training sets that are compared. Each is made when it is first needed, and kept."""

import base64
import json
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import cv2
import numpy as np

from signstage.packs import load_pack
from signstage.packs.artwork import read_rgba
from signstage.plates.sidecars import SIDECAR_SUFFIXES
from signstage.recipe import DEFAULT_CONDITIONS, Wear

FRAMES = 2000
LENSES = {"kitti": ["--fov", "81.4"], "zod": ["--fov", "120", "--lens", "fisheye"]}
COUNTRIES = {"de": {}, "us": {"pack": "us", "merge": "sign", "signs": {"width_px": [7, 80]}}}
CLEAR = {"conditions": {"clear": {}}}
HEAVY_CHANGES = {
    "clear": {"share": 4.0},
    "low-sun": {"share": 0.3},
    "dusk": {"share": 0.7},
    "fog": {"share": 0.2},
    "rain": {"share": 1.5, "rain_mm_h": (0, 8)},
    "night": {"share": 2.6},
    "wet-night": {"share": 0.7},
}
HEAVY = {
    "conditions": {
        name: DEFAULT_CONDITIONS[name].model_dump(exclude_defaults=True) | changes
        for name, changes in HEAVY_CHANGES.items()
    }
}


def signstage(*arguments):
    subprocess.run([sys.executable, "-m", "signstage", *map(str, arguments)], check=True)


@contextmanager
def whole(folder):
    """Yields a folder to fill, which takes its name only once it is complete."""
    partial_folder = folder.with_suffix(".partial")
    shutil.rmtree(partial_folder, ignore_errors=True)
    partial_folder.mkdir(parents=True)
    yield partial_folder
    partial_folder.rename(folder)


@dataclass
class Bench:
    shared: Path
    work: Path
    given_library: Path | None

    @property
    def real(self):
        return self.shared / "real"

    @cached_property
    def library(self):
        if self.given_library:
            return self.given_library.resolve()
        for source in sorted(path for path in (self.real / "plates").iterdir() if path.is_dir()):
            signstage("plates", "add", source, "--to", self.work / "library", *LENSES.get(source.name, ()))
        return self.work / "library"

    def lesser_library(self, name, edit, kinds):
        """The same plates with these sidecars only. `edit` changes a plate's meta, or drops the plate."""
        folder = self.work / name
        if not folder.exists():
            with whole(folder) as filling:
                for kind in ("images", "meta", *kinds):
                    (filling / kind).mkdir()
                for image in (self.library / "images").iterdir():
                    if meta := edit(json.loads((self.library / "meta" / f"{image.stem}.json").read_text())):
                        (filling / "meta" / f"{image.stem}.json").write_text(json.dumps(meta))
                        shutil.copy(image, filling / "images")
                        for kind in kinds:
                            sidecar = self.library / kind / (image.stem + SIDECAR_SUFFIXES[kind])
                            shutil.copy(sidecar, filling / kind)
        return folder


LESSER_LIBRARIES = {
    "flat": (lambda meta: meta, ()),
    "filmed-signs-left": (lambda meta: meta | {"filmed_signs": []}, ("masks", "depth")),
    "day": (lambda meta: not meta["night"] and meta, ("masks", "depth")),
}


def rendered(bench, name, plates=None, **changes):
    country = COUNTRIES[name.partition("-")[0]]
    library = bench.lesser_library(plates, *LESSER_LIBRARIES[plates]) if plates else bench.library
    recipe = {"frames": FRAMES, "plates": [str(library)], "out": f"sets/{name}"} | country | changes
    recipe["signs"] = country.get("signs", {}) | changes.get("signs", {})
    bench.work.mkdir(parents=True, exist_ok=True)
    (bench.work / f"{name}.yaml").write_text(json.dumps(recipe))
    signstage("render", bench.work / f"{name}.yaml")
    return bench.work / "sets" / name


def official_artwork(bench):
    pack = bench.work / "official-pack"
    if not pack.exists():
        signstage("pack", "import", bench.real / "artwork/de", "--to", pack)
    return rendered(bench, "de-official-artwork", pack=str(pack))


def pasted(bench, country):
    folder = bench.work / "sets" / f"{country}-pasted"
    if not folder.exists():
        artwork = [flat_artwork(bench.work / "us-artwork")] if country == "us" else []
        with whole(folder) as filling:
            command = [sys.executable, "-B", bench.shared / "tools/paste_peer.py", filling, str(FRAMES)]
            subprocess.run(command + artwork, check=True)
    return folder


def flat_artwork(folder):
    """The `us` pack as the peer reads it: SVGs that need no font, each class as often as we draw it."""
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(0)
    for name, sign in load_pack("us").classes.items():
        for copy in range(round(5 * sign.frequency)):
            rgba = read_rgba(sign.pick_face(rng).artwork, 256)[0]
            png = base64.b64encode(cv2.imencode(".png", cv2.cvtColor(rgba, cv2.COLOR_RGBA2BGRA))[1]).decode()
            size = f'width="{rgba.shape[1]}" height="{rgba.shape[0]}"'
            image = f'<image {size} href="data:image/png;base64,{png}"/>'
            (folder / f"{name}-{copy}.svg").write_text(
                f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{image}</svg>'
            )
    return folder


def labelled_plates(bench):
    folder = bench.work / "sets/us-real"
    if not folder.exists():
        with whole(folder) as filling:
            shutil.copytree(bench.real / "truth/bdd100k_signs", filling / "labels")
            (filling / "images").mkdir()
            for label in (filling / "labels").glob("*.txt"):
                shutil.copy(bench.real / "plates/bdd100k" / f"{label.stem}.jpg", filling / "images")
            (filling / "data.yaml").write_text("names: [sign]\n")
    return folder


ABLATIONS = {
    "flat-ground": {"plates": "flat"},
    "filmed-signs-left": {"plates": "filmed-signs-left"},
    "pristine": {"wear": dict.fromkeys(Wear.model_fields, 0), "signs": {"distractors": 0}},
    "no-camera": {"camera": "as_filmed"},
    "clear": CLEAR,
}
RECIPES = {
    "de": {},
    "us": {},
    "de-limits": {
        "classes": {name: 2.5 if name.startswith("274-") else 1 for name in load_pack("de").classes}
    },
    "de-6000": {"frames": 6000},
    "us-day-mixture": {"plates": "day"},
    "us-day-heavy": {"plates": "day"} | HEAVY,
    "us-day-clear": {"plates": "day"} | CLEAR,
    **{f"{country}-{name}": changes for country in COUNTRIES for name, changes in ABLATIONS.items()},
}
ARMS = {
    **{name: partial(rendered, name=name, **changes) for name, changes in RECIPES.items()},
    "de-official-artwork": official_artwork,
    "de-pasted": partial(pasted, country="de"),
    "us-pasted": partial(pasted, country="us"),
    "de-real": lambda bench: bench.real / "gtsdb/train",
    "us-real": labelled_plates,
}
