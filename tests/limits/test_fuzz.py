"""Whatever is done to a sound file, its reader gives a result or an InputError."""

import io
import json
import os
import random
import re
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from PIL import Image

from limits.oversized import artwork, svg
from plates.filming import drive, write_video
from signstage.datasets import Frame, open_set
from signstage.datasets.classes import read_aliases
from signstage.datasets.masks import CITYSCAPES, legend_of, read_mask
from signstage.datasets.sources import read_source
from signstage.errors import InputError
from signstage.exam.detections import read_predictions
from signstage.packs.folder import read_layers
from signstage.pictures import picture_size, read_rgb, write_picture
from signstage.plates.calibration import read_calibration
from signstage.plates.library import load_plate
from signstage.plates.sidecars import decode_depth, decode_meta, decode_regions
from signstage.plates.sources import open_plates
from signstage.plates.video import Timeline, varied_frames
from signstage.recipe import read_recipe
from signstage.training.experiment import read_experiment

EXAMPLES = int(os.environ.get("SIGNSTAGE_FUZZ_EXAMPLES", 60))
STORED = Path(__file__).parents[1] / "stored/format1"
TOKEN = re.compile(rb'"[^"\n]*"|[\w.+-]+|\s+|.', re.DOTALL)
VALUE = re.compile(rb'"[^"\n]*"|[\w.+-]+|\[[^][]*\]|\{[^{}]*\}')
WORDS = r"""0 -1 1.5 1e308 1e-320 1e999 NaN nan -Infinity null true no "" [] {} [[]] [null] {"a":1} [1,2]
    "x" x ² ٣ знак "\u0000" "\ud800" ~no-one "~no-one" .. "../.." / *a &a << !!set
    : , ; " < > # - ? 9_9 %s {x}"""
ODD = [*WORDS.encode().split(), b"", b"\n", b"\t", b"\0", b"\xff", b"9" * 400, b"9" * 5000]


def damaged(content, seed):
    rng = random.Random(seed)
    for _ in range(rng.randint(1, 3)):
        spans = [found.span() for found in rng.choice([TOKEN, VALUE, VALUE]).finditer(content)] or [(0, 0)]
        start, end = rng.choice(spans)
        if rng.random() < 0.25:
            end = start + 1  # one byte, which leaves a binary file's offsets alone
            content = content[:start] + rng.randbytes(1) + content[end:]
        else:
            word = rng.choice(ODD)
            is_quoted = content[start : start + 1] == b'"' and rng.random() < 0.5
            content = content[:start] + (b'"%s"' % word if is_quoted else word) + content[end:]
    return content


def overwritten(content, seed):
    """As a failing card does it: nothing moves."""
    rng, content = random.Random(seed), bytearray(content)
    for _ in range(rng.randint(1, 12)):
        start, run = (
            rng.randrange(len(content)),
            rng.choice([rng.randbytes(1), b"\0", b"\0" * 4, b"\xff" * 4]),
        )
        content[start : start + len(run)] = run
    return content


def picture(kind, mode="RGB"):
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    Image.new(mode, (8, 8)).save(file, kind, exif=exif)
    return file.getvalue()


def arrays():
    np.savez_compressed(file := io.BytesIO(), K=np.eye(3), D=np.zeros(5))
    return file.getvalue()


def pixels(path):
    assert read_rgb(path).shape[1::-1] == picture_size(path)


def video(path):
    assert all(rgb.shape[2] == 3 for _, rgb in list(varied_frames(path, 1.0, Timeline())))


def labels(path):
    for frame in read_source(path, path.parent / "images", False, path.parent / "video").frames:
        for box in frame.boxes:
            x0, y0, x1, y1 = box.box_xyxy
            assert 0 <= x0 < x1 <= frame.size_px[0] and 0 <= y0 < y1 <= frame.size_px[1]


def a_set(path):
    open_set(next(folder for folder in path.parents if folder.name == "set"))


def calibration(path):
    read_calibration(path).for_picture(64, 48, path)


BOX = 'label="a" xtl="1" ytl="2" xbr="9" ybr="8" rotation="10"'
COCO = {
    "images": [{"id": 1, "file_name": "a.jpg", "width": 20, "height": 10}],
    "categories": [{"id": 1, "name": "a"}],
    "annotations": [
        {"image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4], "score": 1, "attributes": {"rotation": 5}},
        {
            "image_id": 1,
            "category_id": 1,
            "bbox": [1, 2, 3, 4],
            "score": 1,
            "segmentation": [[1, 1, 5, 1, 3, 4]],
        },
    ],
}
MATRIX = "[50, 0, 32, 0, 50, 24, 0, 0, 1]"
# The file: its reader and a sound content. None is the stored example's.
READERS = {
    "recipe.yaml": (
        read_recipe,
        "out: a\npack: de\nplates: [b]\nclasses: [205, no]\nsigns: {per_frame: [1, 2]}\ncamera: varied\n"
        "conditions:\n  a: &a {share: 1, light: day}\n  b: {<<: *a}\n",
    ),
    "experiment.yaml": (
        read_experiment,
        "real: set\nrenders: [set]\npack: de\nmodel: a.pt\nseeds: 2\narms: {a: {kind: mixed}, b: real}\n",
    ),
    "aliases.yaml": (read_aliases, "a: [b, 1.10]\nc: d\n"),
    "pack/pack.yaml": (
        lambda path: read_layers(path.parent),
        "format: 1\nextends: ../base\nclasses:\n  a: {widths_m: [1], mounts: [pole]}\ntexts: {a: [b]}\n",
    ),
    "a.svg": (artwork, svg('<use href="#a0" x="4" y="4" style="fill:red"/><path d="M0 0H9V9z" id="b"/>')),
    "set/data.yaml": (
        a_set,
        "path: .\ntrain: [images]\nval: x\nnc: 3\nkpt_shape: [2, 3]\nnames: {0: a, 1: b, 2: c}",
    ),
    "set/labels/train/000000.txt": (a_set, "1 0.5 0.5 0.1 0.1\n0 0.1 0.1 0.5 0.1 0.3 0.4\n"),
    "set/manifest.json": (
        a_set,
        '{"format": 1, "kind": "signstage-set", "recipe": {"val": "a"}, "credits": []}',
    ),
    "set/frames/000000.json": (
        a_set,
        '{"drive": "a", "plate_hash": "", "signs": [{"box_xyxy": [1, 2, 3, 4], "outline": [[1, 2]]}]}',
    ),
    "coco.json": (labels, json.dumps(COCO)),
    "predictions.json": (
        lambda p: read_predictions(p, [Frame(Path("a.jpg"), (20, 10))], None),
        json.dumps(COCO),
    ),
    "voc.xml": (
        labels,
        "<annotation><filename>a.jpg</filename><size><width>20</width><height>10</height></size><object>"
        "<name>a</name><bndbox><xmin>1</xmin><ymin>2</ymin><xmax>5</xmax><ymax>6</ymax></bndbox>"
        "</object></annotation>",
    ),
    "cvat.xml": (
        labels,
        f'<annotations><image name="a.jpg" width="20" height="10"><box {BOX}/>'
        '<polygon label="a" points="1,1;5,1;3,4"/><ellipse label="a" cx="5" cy="5" rx="2" ry="3"/></image>'
        f'<track label="a"><box frame="0" {BOX}/><box frame="3" {BOX}/></track></annotations>',
    ),
    "gt.txt": (labels, "a.ppm;1;2;5;6;7\na.ppm;2;2;5;6;8\n"),
    "rtsd.csv": (labels, "filename,x_from,y_from,width,height,sign_class\na.jpg,1,2,3,4,5_19_1\n"),
    "labelmap.txt": (lambda path: legend_of(path.parent), "name,r,g,b\na,1,2,3\nb:4,5,6::\n"),
    "library/index.jsonl": (lambda path: [load_plate(ref, 64) for ref in open_plates([path.parent])], None),
    "library/meta/country.json": (lambda path: decode_meta(path, path.read_bytes()).scaled(2, 2), None),
    "library/masks/country.png": (lambda path: decode_regions(path, path.read_bytes(), (16, 9)), None),
    "library/depth/country.png": (lambda path: decode_depth(path, path.read_bytes(), (16, 9)), None),
    "mask.png": (lambda path: read_mask(path, CITYSCAPES), picture("PNG", "P")),
    **{f"b.{kind}": (pixels, picture(kind)) for kind in ("jpeg", "png", "tiff", "webp", "bmp", "ppm")},
    "lens.yml": (calibration, f"%YAML:1.0\n---\nK: !!m\n  data: {MATRIX}\nD: [0, 0, 0, 0, 0]\ndim: [64, 48]"),
    "lens.json": (calibration, f'{{"K": {MATRIX}, "D": [0, 0, 0, 0], "model": "fisheye"}}'),
    "lens.xml": (calibration, f"<a><K><data>{MATRIX[1:-1].replace(',', '')}</data></K><dim>64 48</dim></a>"),
    "lens.npz": (read_calibration, arrays()),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", READERS)
def test_a_damaged_file_gives_a_result_or_one_error(tmp_path, name):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    (tmp_path / "base/signs").mkdir(parents=True)
    write_picture(tmp_path / "images/a.jpg", np.zeros((10, 20, 3), np.uint8))
    (read, sound), path = READERS[name], tmp_path / name
    sound = sound.encode() if isinstance(sound, str) else sound or path.read_bytes()
    assert_read_or_refused(read, path, sound, damaged)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi", ".ts"])
def test_a_damaged_video_gives_frames_or_one_error(tmp_path, suffix):
    path = write_video(tmp_path / f"a{suffix}", [rgb[:32, :48] for rgb in drive(4)])
    assert_read_or_refused(video, path, path.read_bytes(), overwritten)


def assert_read_or_refused(read, path, sound, damage):
    path.write_bytes(sound)
    read(path)

    @settings(max_examples=EXAMPLES, phases=[Phase.generate])
    @given(st.integers().map(lambda seed: damage(sound, seed)))
    def check(content):
        path.write_bytes(content)
        with suppress(InputError):
            read(path)

    check()
