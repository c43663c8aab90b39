"""Cycles against closed forms that are written out here, apart from the product's own."""

import math
from dataclasses import replace

import numpy as np
import pytest

from signstage.optics.air import extinction_per_m
from signstage.optics.lamps import beam_cd, beam_texture
from signstage.optics.sheeting import retro_lobes, retroreflection
from signstage_blender.shot import (
    BLACK,
    SKY_M,
    WHITE,
    Air,
    Body,
    Camera,
    Job,
    Lamp,
    Light,
    Mesh,
    Shot,
    Water,
    Window,
)

CORNERS = np.array([[-0.5, 0, -0.5], [0.5, 0, -0.5], [0.5, 0, 0.5], [-0.5, 0, 0.5]])
CARD = Mesh(
    CORNERS, np.array([[0, 1, 2], [0, 2, 3]]), uv=CORNERS[:, ::2] + 0.5, printed=np.array([True, True])
)
CAMERA = Camera(1000, 1000, 1000, (500, 500), 1.4)
DARK = Light(BLACK, BLACK)


def trace_card(crew, shot, at_m, size_m, albedo, side_px=4, samples=64, lobes=()):
    x, y, z = at_m
    body = Body(
        "card",
        ((size_m, 0, 0, x), (0, 1, 0, y), (0, 0, size_m, z)),
        BLACK,
        texture="print",
        retro_lobes=lobes,
    )
    column, row = round(500 + 1000 * x / y), round(500 - 1000 * (z - 1.4) / y)
    window = Window("bodies", column - side_px // 2, row - side_px // 2, side_px, side_px, samples)
    textures = {"print": np.full((2, 2, 3), albedo), "low-right": beam_texture("low-right")[..., None]}
    return crew.trace(Job(replace(shot, bodies=(body,)), (window,), {"card": CARD}, textures))[0]


def assert_close(name, measured, expected, tolerance):
    error = np.abs(np.divide(measured, expected) - 1).max()
    print(f"{name}: worst error {error:.2%}")
    assert error < tolerance, (measured, expected)


def test_black_cards_follow_koschmieders_law(crew):
    shot = Shot(CAMERA, Light(WHITE, WHITE), air=Air(extinction_per_m(100), (0.6, 0.7, 0.8)))
    depths_m = np.array([5, 15, 40, 70, 120])
    measured = [
        trace_card(crew, shot, (0.3 * y, y, 1.4), 0.02 * y, 0, samples=2048).rgb.mean((0, 1))
        for y in depths_m
    ]
    along_ray_m = depths_m * math.hypot(1, 0.3)
    assert_close("fog", measured, np.outer(1 - 0.05 ** (along_ray_m / 100), (0.6, 0.7, 0.8)), 0.02)


def test_fog_leaves_coverage_alone(crew):
    traced = trace_card(crew, Shot(CAMERA, DARK, air=Air(0.05, WHITE)), (0, 20, 1.4), 0.2, 0, side_px=20)
    assert traced.coverage.sum() == pytest.approx(100, rel=0.01)
    assert traced.coverage[0, 0] == 0
    assert traced.depth_m[10, 10] == pytest.approx(20)


def test_a_water_film_reflects_by_fresnels_equations(crew):
    plate = np.zeros((1000, 2, 3))
    plate[:500] = 1  # a white sky over black asphalt
    sky = Mesh((CORNERS * 20 + (0, 1, 0)) * SKY_M, CARD.triangles)
    meshes = {"sky": sky, "upright": Mesh(np.zeros((0, 3)), np.zeros((0, 3)))}
    rows = np.array([528, 570, 640, 800, 980])
    windows = tuple(Window("backdrop", 498, int(row) - 2, 4, 4, 4096) for row in rows)
    job = Job(
        Shot(CAMERA, DARK, water=Water(1.33, 0.03)),
        windows,
        meshes,
        {"plate": plate, "water": np.array([[[0, 1.0, 0]]])},
    )
    incidence = np.arctan2(1000, rows - 500)
    refracted = np.arcsin(np.sin(incidence) / 1.33)
    less, more = incidence - refracted, incidence + refracted
    expected = ((np.sin(less) / np.sin(more)) ** 2 + (np.tan(less) / np.tan(more)) ** 2) / 2
    assert_close("water", [traced.rgb.mean() for traced in crew.trace(job)], expected, 0.05)


def test_the_circle_of_confusion_is_a_thin_lenss(crew):
    shot = Shot(replace(CAMERA, aperture_m=0.1, focus_m=10), DARK)
    depths_m, measured = np.array([3, 4, 5, 30, 100]), []
    for y in depths_m:
        spot = trace_card(crew, shot, (0, y, 1.4), 0.002 * y, 0, side_px=32, samples=512).coverage
        offsets = np.arange(32) - 15.5
        variance = (spot.sum(0) * offsets**2).sum() / spot.sum() - (
            2**2 + 1
        ) / 12  # less the card and the pixel
        measured.append(4 * math.sqrt(variance))
    assert_close("confusion", measured, 1000 * 0.1 * np.abs(1 / depths_m - 1 / 10), 0.05)


def test_a_retroreflective_sign_returns_the_headlamps(crew):
    lamps = tuple(Lamp((x, 1.6, 0.65), WHITE, "low-right") for x in (-0.65, 0.65))
    lobes, measured, expected = retro_lobes("RA2"), [], []
    for y in (15, 30, 60, 100, 150):
        at_m = np.array([3, y, 2.4])
        shot = Shot(CAMERA, Light(BLACK, BLACK, lamps=lamps))
        measured.append(trace_card(crew, shot, at_m, 0.01 * y, 1, samples=256, lobes=lobes).rgb.mean())
        to_eye = (0, 0, 1.4) - at_m
        to_eye, total = to_eye / np.linalg.norm(to_eye), 0
        for lamp in lamps:
            out = at_m - lamp.position_m
            lux = beam_cd("low-right", *np.degrees(np.arctan(out[::2] / out[1]))) / (out @ out)
            to_lamp = -out / np.linalg.norm(out)
            returned = retroreflection(lobes, math.degrees(math.acos(to_lamp @ to_eye))) * to_eye[1] ** 2
            total += lux * (returned - to_lamp[1] / math.pi)
        expected.append(total)
    assert_close("sheeting", measured, expected, 0.05)


def test_sheeting_passes_through_its_nominal_figures():
    for name, figures in {"RA1": (70, 50, 5), "RA2": (250, 180, 5)}.items():
        fitted = [retroreflection(retro_lobes(name), angle) for angle in (0.2, 0.33, 2)]
        assert fitted == pytest.approx(figures, rel=0.01)
