"""Signs show in every light, and as filmed ones do."""

from dataclasses import replace

import numpy as np
import pytest

from signstage.composite.frame import render_frame
from signstage.composite.layers import Bodies, lay_bodies
from signstage.optics.colour import encode_srgb
from signstage.optics.finish import Finish
from signstage.optics.grids import Rect
from signstage.optics.sensor import tone_curve
from signstage.optics.sheeting import RETROREFLECTION, retro_lobes
from signstage.pictures import write_picture
from signstage.plan import scenery
from signstage.plan.frame import plan_frame
from signstage.plan.legibility import Legibility
from signstage.plan.signs import make_sign
from signstage.recipe import Wear


def test_blur_keeps_out_signs_too_small_to_read_unless_they_need_only_be_seen(project):
    def narrowest_px(**keys):
        opened = project(camera={"preset": "as_filmed", "blur_px": 2}, **keys)
        boxes = [label.full_box_xyxy for n in range(8) for label in plan_frame(opened, n).labels]
        return min(x1 - x0 for x0, _, x1, _ in boxes)

    assert narrowest_px(merge="sign") < 25 < 34 < narrowest_px()
    assert narrowest_px(signs={"width_px": [18, 22]}) < 22


def test_print_that_headlamps_or_blur_would_wipe_out_gets_no_place(project):
    opened = project(conditions={"night": {"light": "night", "high_beam_share": 1}})
    plan = plan_frame(opened, 0)
    sign = make_sign(opened.pack.classes["274-50"], "274-50", Wear(), 1, np.random.default_rng(0))
    ahead_m, aside_m = np.array([1.5, 40, 1.5]), np.array([9, 25, 4])

    def shows(sheeting, at_m, width_px, blur_px=0.5, must_be_read=True):
        legibility = Legibility(plan.weather, plan.look, Finish(blur_px), must_be_read, 1.4)
        return legibility.shows_print(replace(sign, sheeting=sheeting), at_m, (0, 0), width_px)

    assert not shows("RA3", ahead_m, 30)
    assert shows("RA3", aside_m, 30)
    assert shows("none", ahead_m, 30)
    assert shows("RA3", ahead_m, 30, must_be_read=False)
    assert not shows("none", aside_m, 20, blur_px=2)
    assert shows("none", aside_m, 80, blur_px=2)


def test_a_plates_blur_does_not_thin_dark_print():
    rgba, frame = np.ones((40, 40, 4), np.float32), Rect(0, 0, 40, 40)
    rgba[:, 19:21, :3] = 0

    def ink(blur_px):
        linear = np.zeros((40, 40, 3), np.float32)
        lay_bodies(linear, Bodies(rgba, np.ones((40, 40)), [frame]), Finish(blur_px), 0)
        return (1 - encode_srgb(linear[20, :, 1])).sum()

    assert ink(1.2) == pytest.approx(ink(0), rel=0.15)


@pytest.mark.parametrize("light", ["day", "dusk"])
def test_thick_fog_lights_its_signs_enough_to_place_them(project, light):
    opened = project(conditions={"fog": {"light": light, "visibility_m": 70}}, signs={"per_frame": 2})
    assert all(plan_frame(opened, number).labels for number in range(8))


def test_the_camera_never_brightens_fog_to_white(project):
    opened = project(
        conditions={"fog": {"visibility_m": 80}}, camera={"preset": "as_filmed", "exposure_ev": 2}
    )
    for plan in (plan_frame(opened, number) for number in range(4)):
        assert max(np.multiply(plan.shot.air.airlight, plan.look.channel_gains)) < 0.9


def test_signs_that_need_only_be_seen_glow_on_a_relit_plate(project, crew):
    opened = project(
        pack="us",
        merge="sign",
        conditions={"night": {"light": "night", "high_beam_share": 0}},
        signs={"width_px": [10, 40], "distractors": 0},
    )
    day_plates = project().plates_for["clear"]
    opened, brightest = replace(opened, plates_for={"night": day_plates}), []
    for plan in (plan_frame(opened, number) for number in range(8)):
        assert plan.weather.relight.albedo
        rgb = render_frame(plan, "windowed", crew.trace)
        brightest += [
            np.percentile(rgb[Rect.around(label.box_xyxy).slices].max(2), 90) for label in plan.labels
        ]
    dim, bright = np.percentile(brightest, [20, 80])
    assert dim < 160
    assert bright > 200


def test_a_sign_that_need_only_be_seen_is_not_lost_in_its_surroundings(project, crew, tmp_path, monkeypatch):
    forest = np.full((360, 640, 3), (20, 45, 35), np.uint8)
    forest[:40], forest[240:] = (190, 200, 220), 90
    write_picture(tmp_path / "forest.png", forest)
    opened = project(
        pack="us",
        merge="sign",
        plates=[tmp_path],
        analyse_plates=False,
        wear={"shade": 1},
        signs={"per_frame": 8, "width_px": [8, 20], "distractors": 0},
    )

    def faintest_levels():
        levels = []
        for plan in (plan_frame(opened, number) for number in range(4)):
            change = render_frame(plan, "windowed", crew.trace) - np.float32(plan.view.site.plate.rgb)
            levels += [np.abs(change[Rect.around(label.box_xyxy).slices]).max() for label in plan.labels]
        assert len(levels) > 12
        return min(levels)

    assert faintest_levels() > 25
    monkeypatch.setattr(scenery, "FAINTEST_STANDING_OUT_LEVELS", 0)
    assert faintest_levels() < 15


def test_print_that_must_be_read_gets_no_extra_glow(project):
    opened = project(conditions={"night": {"light": "night"}})
    bodies = [body for number in range(4) for body in plan_frame(opened, number).shot.bodies]
    lobes = {body.retro_lobes for body in bodies if body.retro_lobes}
    assert lobes
    assert lobes <= {retro_lobes(sheeting) for sheeting in RETROREFLECTION}


def test_a_linear_camera_exposes_for_dusk(project):
    def shadow_level(linearity):
        opened = project(
            conditions={"dusk": {"light": "dusk"}}, camera={"preset": "as_filmed", "linearity": linearity}
        )
        look = plan_frame(opened, 0).look
        return tone_curve(0.05 * np.array(look.channel_gains), look).mean()

    assert shadow_level(0.85) == pytest.approx(shadow_level(0), rel=0.25)
