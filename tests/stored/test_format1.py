"""`format1/` is as signstage 0.1.0 wrote it, from the built-in assets. Never write it again."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from signstage.datasets import open_set
from signstage.packs.check import check_pack
from signstage.pictures import read_rgb
from signstage.plates.adding import add_footage
from signstage.plates.footage import find_footage
from signstage.plates.index import read_index
from signstage.plates.intake import Options
from signstage.plates.library import load_plate
from signstage.plates.plate import Region
from signstage.plates.sources import open_plates
from signstage.recipe import read_recipe

STORED = Path(__file__).with_name("format1")


def test_a_pack_opens_whole():
    checked = check_pack(str(STORED / "pack"))
    pack = checked.pack
    assert not checked.faults
    assert (list(pack.classes), pack.licence) == (["250", "267", "625-10"], "CC0-1.0")
    sign = pack.classes["267"]
    assert (sign.aliases, sign.mirror, sign.lower_edge_m) == (("no entry", "3.10"), "267", (2.0, 2.6))
    assert (sign.sheeting, sign.mounts) == (("RA1", "RA2"), {"pole": 8, "arm": 1, "gantry": 1})
    assert (sign.variants[0].shape, sign.variants[0].widths_m) == ("disc", (0.6,))
    assert pack.classes["250"].variants[0].widths_m == (0.42, 0.6, 0.75)


def test_a_library_opens_whole():
    filmed, still = (load_plate(ref, 9999) for ref in open_plates([STORED / "library"]))
    assert (filmed.meta.source, filmed.meta.time_s, filmed.rgb.shape) == ("clip.mp4", 0, (72, 128, 3))
    assert (still.meta.focal_px, still.meta.camera_height_m, still.meta.licence) == (240, 1.35, "CC0-1.0")
    assert still.regions.shape == still.depth_m.shape == still.rgb.shape[:2] == (144, 256)
    assert np.isinf(still.depth_m[still.regions == Region.SKY]).mean() > 0.99
    assert len(read_index(STORED / "library").sources) == 2


def test_a_library_keeps_its_timelines_and_takes_more(tmp_path):
    library = shutil.copytree(STORED / "library", tmp_path / "library")
    held = next(library.glob("images/clip-*"))
    assert [ref.name for ref in open_plates([library], keep_away=[held])] == ["country"]
    more = find_footage(STORED / "set/images/val")
    assert add_footage(more, library, Options(analyse=False, keep_all=True)).library_size == 3


def test_a_rendered_set_opens_whole():
    found = open_set(STORED / "set")
    assert found.names == ("250", "267", "625-10")
    assert [(f.split, [box.name for box in f.boxes]) for f in found.frames] == [
        ("train", ["625-10"]),
        ("val", ["250"]),
    ]
    assert {frame.condition for frame in found.frames} == {"clear", "fog"}
    assert found.frames[1].boxes[0].box_xyxy == pytest.approx((149.54, 26.05, 164.41, 41.58), abs=0.01)
    for frame in found.frames:
        assert frame.rendered and frame.plate_hash and frame.boxes[0].outline
        assert (frame.drive, read_rgb(frame.image).shape) == ("country-sunny", (108, 192, 3))
    assert len(found.manifest["credits"]) == 2


def test_a_rendered_sets_recipe_still_reads():
    recipe, _ = read_recipe(STORED / "set")
    assert (recipe.frames, recipe.conditions["fog"].visibility_m) == (2, (200, 200))
    assert (recipe.camera.linearity, recipe.camera.gain) == ((0, 0), (0.3, 5))
