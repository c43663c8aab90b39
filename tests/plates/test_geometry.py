import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from signstage.plates import depth
from signstage.plates.heads import Surface
from signstage.plates.horizon import find_horizon
from signstage.plates.plate import Lens
from signstage.plates.rays import below_horizon, lens_of
from signstage.plates.surfaces import label_pixels

SIZE_PX = WIDTH, HEIGHT = 640, 360
FOCAL_PX = 450.0
LENSES = [None, Lens(model="fisheye", coefficients=(0.05, 0, 0, 0)), Lens(coefficients=(-0.15, 0.02, 0, 0))]


def filmed(points_m, lens, pitch, height_m=1.5):
    """Pixels and depths of points given as right, up and ahead."""
    right, up, ahead = np.transpose(points_m)
    down = (height_m - up) * np.cos(pitch) - ahead * np.sin(pitch)
    depth_m = (height_m - up) * np.sin(pitch) + ahead * np.cos(pitch)
    return lens.to_plate(
        np.column_stack([right, down]) / depth_m[:, None] * FOCAL_PX + lens.centre_px
    ), depth_m


def street(horizon_row=150):
    surfaces = np.full((HEIGHT, WIDTH), Surface.SKY, np.uint8)
    surfaces[horizon_row:] = Surface.ROAD
    return surfaces, below_horizon(surfaces.shape, SIZE_PX, lens_of(SIZE_PX, FOCAL_PX, None), horizon_row)


def stand(surfaces, surface, columns, distance_m, tall_m, camera_m=1.5):
    top, foot = (round(150 + FOCAL_PX * (camera_m - up_m) / distance_m) for up_m in (tall_m, 0))
    surfaces[top:foot, columns] = surface
    return np.s_[top:foot, columns]


@given(st.sampled_from(LENSES), st.floats(-0.1, 0.15), st.floats(1.0, 2.5))
def test_the_ground_has_its_true_depth_through_any_lens(model, pitch, height_m):
    lens = lens_of(SIZE_PX, FOCAL_PX, model)
    [[_, row]], _ = filmed([(0, 0, 1e9)], lens, pitch)
    ground = np.full((HEIGHT, WIDTH), Surface.ROAD, np.uint8)
    found_m = depth.plane_depth_m(ground, below_horizon(ground.shape, SIZE_PX, lens, row), height_m)
    pixels, true_m = filmed([(0, 0, 10), (-6, 0, 12), (9, 0, 20)], lens, pitch, height_m)
    assert found_m[tuple(np.int32(pixels).T[::-1])] == pytest.approx(true_m, rel=0.03)


def test_things_are_as_far_as_their_feet_and_a_car_is_nearer_than_the_wall_behind_it():
    surfaces, below = street()
    wall = stand(surfaces, Surface.UPRIGHT, np.s_[:], 30, 8)
    car = stand(surfaces, Surface.VEHICLE, np.s_[200:280], 10, 1.7)
    depth_m = depth.plane_depth_m(surfaces, below, 1.5)
    assert depth_m[car] == pytest.approx(10, rel=0.03)
    assert depth_m[wall][surfaces[wall] == Surface.UPRIGHT] == pytest.approx(30, rel=0.05)
    assert np.array_equal(np.isinf(depth_m), surfaces == Surface.SKY)


@pytest.mark.parametrize("camera_m", [1.1, 2.0])
def test_cars_move_the_camera_height_towards_the_truth(camera_m):
    surfaces, below = street()
    assert depth.camera_height_m(surfaces, below) == depth.USUAL_CAMERA_HEIGHT_M
    for left, distance_m in ((40, 10), (250, 14), (450, 18)):
        stand(surfaces, Surface.VEHICLE, np.s_[left : left + 90], distance_m, 1.52, camera_m)
    assert depth.camera_height_m(surfaces, below) == pytest.approx(camera_m, rel=0.1)


def test_a_models_relative_depth_is_put_in_metres_by_the_road():
    surfaces, below = street()
    wall = stand(surfaces, Surface.UPRIGHT, np.s_[100:400], 30, 8)
    plane_m = depth.plane_depth_m(surfaces, below, 1.5)
    true_m = plane_m.copy()
    true_m[wall] = 22
    assert depth.scaled_to_road(7 / true_m + 3, surfaces, plane_m)[wall] == pytest.approx(22, rel=0.01)


@settings(max_examples=12)
@given(st.sampled_from(LENSES), st.floats(-0.08, 0.12), st.floats(-8, 8))
def test_lane_lines_correct_a_rough_horizon(model, pitch, error_px):
    lens, rgb = lens_of(SIZE_PX, FOCAL_PX, model), np.full((HEIGHT, WIDTH, 3), 70, np.uint8)
    for right_m in (-5, -1.8, 1.7, 5):
        pixels, _ = filmed([(right_m, 0, ahead_m) for ahead_m in np.geomspace(7, 40, 30)], lens, pitch)
        cv2.polylines(rgb, [np.int32((pixels - 0.5) * 16)], False, (230,) * 3, 2, cv2.LINE_AA, 4)
    [[_, row]], _ = filmed([(0, 0, 1e9)], lens, pitch)
    surfaces, _ = street(int(row) + 12)
    assert find_horizon(rgb, surfaces, (row + error_px) / HEIGHT, lens, SIZE_PX) == pytest.approx(
        row, abs=2.5
    )


def test_the_sky_ends_where_its_colour_does_not_where_a_cell_does():
    sky = np.arange(HEIGHT)[:, None] < 120 + 9 * (np.arange(WIDTH) // 13 % 2)
    rgb = np.uint8(np.where(sky[..., None], (150, 190, 240), (50, 70, 40)))
    chances = np.zeros((50, 88, len(Surface)), np.float32)
    chances[..., Surface.SKY] = cv2.blur(
        cv2.resize(np.float32(sky), (88, 50), interpolation=cv2.INTER_AREA), (3, 3)
    )
    chances[..., Surface.UPRIGHT] = 1 - chances[..., Surface.SKY]
    assert np.array_equal(label_pixels(rgb, chances) == Surface.SKY, sky)
