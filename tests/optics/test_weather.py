"""Weather on arrays."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from signstage.errors import InputError
from signstage.optics.colour import to_linear
from signstage.plates.plate import PlateMeta, Region
from signstage.recipe import DEFAULT_CONDITIONS
from signstage.weather import IGNORE, apply_weather

META = PlateMeta(focal_px=4000, horizon_row=119, night=False)


def walls(*depths_m, level=0):
    """Upright bands side by side, under a strip of sky."""
    depth_m = np.repeat(np.array(depths_m, "f"), 40)[None].repeat(120, 0)
    rgb = np.full((*depth_m.shape, 3), level, np.uint8)
    depth_m[:30], rgb[:30] = np.inf, 220
    return rgb, {"depth_m": depth_m, "meta": META}


def test_fog_takes_pixels_by_their_distance_with_no_fringe():
    rgb, scene = walls(10, 80, 25)
    linear = to_linear(apply_weather(rgb, {"visibility_m": 100}, **scene).rgb)[..., 1]
    assert linear[60] / linear[0, 0] == pytest.approx(1 - 0.05 ** (scene["depth_m"][60] / 100), abs=0.015)


def test_what_fog_hides_loses_its_box_and_becomes_ignore():
    rgb, scene = walls(20, 150, level=90)
    boxes, mask = [(5, 50, 30, 80), (45, 50, 70, 80)], np.full(rgb.shape[:2], 7, np.uint8)
    result = apply_weather(rgb, {"visibility_m": 100}, boxes_xyxy=boxes, mask=mask, **scene)
    assert result.kept.tolist() == [True, False]
    assert (result.mask[60, 20], result.mask[60, 60]) == (7, IGNORE)
    assert (mask == 7).all()


def test_a_labelled_sign_against_the_sky_is_not_taken_for_sky():
    rgb = np.full((360, 640, 3), (200, 210, 230), np.uint8)
    rgb[180:] = 90
    rgb[60:100, 400:440] = 235, 235, 240
    assert apply_weather(rgb, {"visibility_m": 200}, boxes_xyxy=[(400, 60, 440, 100)]).kept.all()


def test_a_road_is_wetted_once():
    rgb, regions = np.full((360, 640, 3), 140, np.uint8), np.full((360, 640), Region.ROAD, np.uint8)
    rgb[:180], regions[:180] = 30, Region.OTHER
    dry, wet = (
        apply_weather(rgb, {"rain_mm_h": 0}, regions=regions, meta=PlateMeta(wet=wet, night=False)).rgb
        for wet in (False, True)
    )
    assert dry[250:].mean() < 110
    assert np.abs(wet.astype(int) - rgb).max() <= 1


def test_a_frame_filmed_at_night_is_not_darkened_again():
    rgb = np.full((90, 160, 3), 20, np.uint8)
    assert apply_weather(rgb, {"light": "night"}).rgb.mean() == pytest.approx(20, abs=1)


@settings(max_examples=60)
@given(
    st.sampled_from(list(DEFAULT_CONDITIONS.values())),
    st.integers(16, 130),
    st.integers(16, 130),
    st.floats(-0.5, 1.5),
    st.integers(0, 99),
)
def test_any_picture_comes_back_in_its_own_shape_the_same_each_time(condition, width, height, horizon, seed):
    rgb = np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)
    before, meta = rgb.copy(), PlateMeta(horizon_row=horizon * height)
    with np.errstate(invalid="raise"):
        first, second = (apply_weather(rgb, condition, seed=seed, meta=meta).rgb for _ in range(2))
    assert (first.shape, first.dtype) == (rgb.shape, np.uint8)
    assert (first == second).all()
    assert (rgb == before).all()


def test_mistakes_are_named():
    with pytest.raises(InputError, match="did you mean 'visibility_m'"):
        apply_weather(np.zeros((32, 32, 3), np.uint8), {"visibility": 50})
    with pytest.raises(InputError, match="uint8"):
        apply_weather(np.zeros((32, 32, 3)), {})


def test_it_needs_neither_blender_nor_torch():
    check = "import sys, signstage.weather; sys.exit(bool({'bpy', 'torch'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
