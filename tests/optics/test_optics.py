import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signstage.optics import air, water
from signstage.optics.blur import shaken, smeared
from signstage.optics.colour import decode_srgb, encode_srgb, to_linear
from signstage.optics.finish import measure_finish
from signstage.optics.grids import Rect, sampled
from signstage.optics.lamps import beam_cd
from signstage.optics.lens import PlateLens
from signstage.optics.repair import repaired
from signstage.optics.sensor import FULL_WELL_ELECTRONS, READ_NOISE_ELECTRONS, Look, photograph
from signstage.optics.warp import Warp
from signstage.plates.plate import Lens
from signstage_blender.shot import Camera

CAMERA = Camera(640, 360, 500, (320, 180), 1.4)
POINTS = np.random.default_rng(0).uniform(0, 1, (50, 2)) * (640, 360)


@given(st.floats(10, 5000))
def test_contrast_is_five_percent_at_the_visibility(visibility_m):
    assert math.exp(-air.extinction_per_m(visibility_m) * visibility_m) == pytest.approx(0.05)


def test_water_mirrors_the_published_shares():
    assert water.reflectance(np.sin(np.arctan(1.4 / np.array([10, 50])))) == pytest.approx(
        [0.43, 0.84], abs=0.01
    )
    assert water.reflectance(np.array(1.0)) == pytest.approx((0.33 / 2.33) ** 2)


@given(st.floats(0.01, 0.08))
def test_rough_water_makes_no_light_and_loses_little(alpha):
    totals = water.facet_shares(np.geomspace(0.002, 0.5, 40), alpha)[1].sum(1)
    assert totals.max() < 1.01
    assert totals.min() > 0.7


@given(st.floats(5, 200), st.floats(0, 10), st.floats(-0.02, 0.1))
def test_a_ray_mirrored_at_the_image_slope_meets_the_point(depth_m, height_m, lift):
    down = water.image_slope(np.array((height_m - 1.4) / depth_m), np.array(1.4 / depth_m), lift)
    assert (depth_m - 1.4 / down) * (down + lift) == pytest.approx(height_m, abs=1e-4)


def test_a_low_beam_has_a_cut_off_that_rises_toward_the_kerb():
    def at(name, across, up):
        return beam_cd(name, np.array(across), np.array(up))

    assert at("low-right", -2, -1.2) > 20 * at("low-right", -2, 1)
    assert at("low-right", 4, 0) > 10 * at("low-right", -4, 0)
    assert at("low-left", -4, 0) == at("low-right", 4, 0)
    assert at("high", 0, 1) > 20 * at("low-right", 0, 1)


@given(st.floats(-0.2, 0.4), st.floats(0, 1.5))
def test_labels_take_the_inverse_of_the_pixels_warp_and_the_frame_stays_full(distortion, travel_m):
    warp = Warp(CAMERA, distortion, travel_m)
    assert warp.to_output(warp.source_of(POINTS)) == pytest.approx(POINTS, abs=0.05)
    sources = warp.source_of(Rect(0, 0, 640, 360).border())
    assert (sources > -1e-6).all()
    assert (sources < np.array([640, 360]) + 1e-6).all()


@given(st.sampled_from(["opencv", "fisheye"]), st.floats(-0.12, 0.1), st.floats(0, 0.02), st.floats(0.9, 1.1))
def test_a_lens_maps_there_and_back(model, k1, k2, aspect):
    lens = PlateLens(500, (330, 175), Lens(model=model, coefficients=(k1, k2, 0, 0), aspect=aspect))
    assert lens.to_plate(lens.to_pinhole(POINTS)) == pytest.approx(POINTS, abs=0.01)


@given(st.sampled_from([("opencv", 14), ("fisheye", 4)]), st.integers(0, 1000))
def test_a_mirrored_lens_sees_the_mirrored_world(kind, seed):
    model, count = kind
    coefficients = tuple(np.random.default_rng(seed).uniform(-0.05, 0.05, count))
    lens = Lens(model=model, coefficients=coefficients, centre_px=(330, 175))
    other = lens.mirrored(640)
    seen, mirrored = (PlateLens(500, np.add(each.centre_px, 0.5), each) for each in (lens, other))

    def flipped(points):
        return points * (-1, 1) + (640, 0)

    assert mirrored.to_plate(flipped(POINTS)) == pytest.approx(flipped(seen.to_plate(POINTS)))


def test_a_fisheye_puts_angles_at_equal_distances():
    lens = PlateLens(500, (0, 0), Lens(model="fisheye"))
    assert lens.to_plate(np.array([[500 * math.tan(1), 0]]))[0, 0] == pytest.approx(500)


@given(st.integers(-20, 20), st.integers(1, 70), st.integers(1, 70))
def test_sparse_sampling_lands_on_pixel_centres(left, width, height):
    grid = sampled(lambda points: points, Rect(left, 3, left + width, 3 + height))
    assert grid[0, :, 0] == pytest.approx(np.arange(left, left + width) + 0.5, abs=1e-3)
    assert grid[:, 0, 1] == pytest.approx(np.arange(3, 3 + height) + 0.5, abs=1e-3)


@pytest.mark.parametrize("depth_m", [5, 10])
def test_motion_smears_by_depth_about_where_a_point_is(depth_m):
    picture = np.zeros((360, 640, 3), np.float32)
    picture[180, 560] = 1
    row = smeared(picture, CAMERA, 0.4, np.full((90, 160), 1 / depth_m, np.float32)).sum((0, 2))
    columns = np.arange(640)
    centre = np.average(columns, weights=row)
    assert centre == pytest.approx(560, abs=0.5)
    assert math.sqrt(12 * np.average((columns - centre) ** 2, weights=row)) == pytest.approx(
        240 * 0.4 / depth_m, rel=0.15
    )


def test_motion_leaves_far_pixels_as_they_are():
    picture = np.random.default_rng(0).random((360, 640, 3), np.float32)
    nearness = np.full((90, 160), 1 / 500, np.float32)
    nearness[64:] = 1 / 5
    moved = (smeared(picture.copy(), CAMERA, 0.1, nearness) != picture).any(2)
    assert not moved[:190].any()
    assert moved[260:].all()


def test_a_linear_camera_gives_levels_in_proportion_to_light():
    light = np.tile(np.linspace(0, 1, 640, dtype=np.float32)[:, None], (360, 1, 3))
    assert photograph(light.copy(), Look(gamma=2.2), Warp(CAMERA)) / 255 == pytest.approx(light, abs=0.015)


@pytest.mark.parametrize(("level", "gain"), [(0.05, 8), (0.4, 8), (0.1, 40)])
def test_noise_is_shot_and_read_noise(level, gain):
    rgb = photograph(np.full((360, 640, 3), level, np.float32), Look(gain=gain), Warp(CAMERA))
    electrons = FULL_WELL_ELECTRONS / gain
    expected = math.sqrt(level * electrons + READ_NOISE_ELECTRONS**2) / electrons
    assert (to_linear(rgb).mean(), to_linear(rgb).std()) == pytest.approx((level, expected), rel=0.06)


def test_every_effect_of_the_camera_keeps_grey_grey_and_changes_something():
    linear = cv2.cvtColor(
        cv2.resize(np.random.default_rng(0).gamma(1, 0.4, (36, 64)).astype("f"), (640, 360)),
        cv2.COLOR_GRAY2RGB,
    )
    plain = photograph(linear.copy(), Look(), Warp(CAMERA))
    effects = {
        "contrast": 1.3,
        "gamma": 1.5,
        "blur_px": 2,
        "windscreen_blur_px": 2,
        "sharpening": 1,
        "vignetting": 0.4,
        "bloom": 0.3,
        "halo": 0.3,
    }
    for name, amount in (effects | {"chromatic_aberration_px": 2, "video_quality": 30}).items():
        rgb = photograph(linear.copy(), Look(**{name: amount}), Warp(CAMERA))
        assert cv2.absdiff(rgb, plain).mean() > 0.1, name
        assert np.ptp(rgb.mean((0, 1))) < 0.5, name


@given(st.floats(0.2, 10))
def test_red_and_blue_part_by_the_stated_pixels_at_the_corners(shift_px):
    spot = np.zeros((360, 640), np.float32)
    spot[30, 600] = 60
    linear = cv2.cvtColor(cv2.GaussianBlur(spot, (0, 0), 3.5) ** 2, cv2.COLOR_GRAY2RGB)
    rgb = photograph(linear, Look(chromatic_aberration_px=shift_px), Warp(CAMERA))
    moments = [cv2.moments(plane) for plane in cv2.split(rgb)]
    red, green, blue = (np.array([of["m10"], of["m01"]]) / of["m00"] for of in moments)
    half_px = (green - (319.5, 179.5)) / math.hypot(320, 180) * shift_px / 2
    assert red - green == pytest.approx(half_px, abs=0.1)
    assert green - blue == pytest.approx(half_px, abs=0.1)


@given(st.floats(4, 30), st.floats(0, math.pi))
def test_shake_draws_a_point_out_along_its_line_and_keeps_its_place_and_light(length_px, bearing):
    point = np.zeros((41, 41), np.float32)
    point[20, 20] = 1
    x, y = length_px * math.cos(bearing), length_px * math.sin(bearing)
    of = cv2.moments(shaken(point, (x, y)))
    assert (of["m00"], of["m10"], of["m01"]) == pytest.approx((1, 20, 20), abs=1e-3)
    expected = np.array([x * x, x * y, y * y]) / 12
    assert (of["mu20"], of["mu11"], of["mu02"]) == pytest.approx(expected, abs=0.25, rel=0.03)


def test_a_black_level_lifts_black_and_leaves_white():
    light = np.tile(np.linspace(0, 1, 640, dtype=np.float32)[:, None], (360, 1, 3))
    rgb = photograph(light, Look(black=(0.2, 0.12, 0.04)), Warp(CAMERA))
    assert rgb[0, [0, -1]].tolist() == [[51, 31, 10], [255, 255, 255]]


def test_a_colour_mosaic_keeps_flat_colours_and_fringes_grey_edges():
    light = np.full((360, 640, 3), (0.6, 0.3, 0.1), np.float32)
    light[:, 300:], light[:, 401:] = 0, 1
    plain, rgb = (photograph(light.copy(), Look(bayer=bayer), Warp(CAMERA)) for bayer in (False, True))
    assert set(np.nonzero(rgb != plain)[1]) == {299, 300, 400, 401}
    assert np.ptp(rgb[:, 400:402], axis=2).min() > 60


def test_vignetting_grows_with_the_square_of_the_radius():
    rgb = photograph(np.full((360, 640, 3), 0.5, np.float32), Look(vignetting=0.4), Warp(CAMERA))
    rows, columns = np.mgrid[:360, :640] + 0.5
    radius2 = ((columns - 320) ** 2 + (rows - 180) ** 2) / (320**2 + 180**2)
    assert np.abs(to_linear(rgb)[..., 1] - 0.5 * (1 - 0.4 * radius2)).max() < 0.008


@pytest.mark.parametrize(("blur_px", "noise_levels", "black"), [(1, 0, 0), (2, 0, 30), (1, 3, 30)])
def test_a_plates_finish_is_recovered(blur_px, noise_levels, black):
    rng = np.random.default_rng(0)
    squares = np.kron(rng.choice([black, 120, 220], (6, 10)), np.ones((237, 237))).astype("f")
    grey = cv2.resize(
        cv2.GaussianBlur(squares, (0, 0), 4 * blur_px), None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA
    )
    finish = measure_finish(
        np.dstack([np.rint(grey + rng.normal(0, noise_levels, grey.shape))] * 3).astype(np.uint8)
    )
    assert finish.blur_px == pytest.approx(blur_px, rel=0.2)
    assert finish.noise_levels == pytest.approx(noise_levels, abs=0.5)
    assert 255 * encode_srgb(np.array(finish.black[0])) == pytest.approx(black, abs=1 + 3 * noise_levels)


@given(st.integers(0, 600), st.integers(0, 340), st.integers(3, 120))
def test_a_repair_leaves_nothing_of_a_sign_and_touches_little_else(left, top, side):
    hole = Rect(left, top, left + side, top + side).within(Rect(0, 0, 640, 360))
    rgb = np.full((360, 640, 3), (60, 110, 70), np.uint8)
    rgb[hole.slices] = 255, 0, 0
    assert np.abs(repaired(rgb, [hole]).astype(int) - (60, 110, 70)).max() < 25


def test_srgb_goes_there_and_back():
    levels = np.linspace(0, 1, 256)
    assert encode_srgb(decode_srgb(levels)) == pytest.approx(levels)
