"""`windowed` is held to `full`, region by region, in levels of 255."""

import os
from dataclasses import replace
from heapq import nlargest
from pathlib import Path

import cv2
import numpy as np
import pytest

from signstage.composite import jobs
from signstage.composite.frame import render_frame, scene_job
from signstage.composite.layers import gather_bodies
from signstage.composite.windows import body_windows, shadow_windows, sign_rects
from signstage.optics.colour import encode_srgb
from signstage.optics.finish import Finish
from signstage.optics.grids import Rect
from signstage.pictures import write_picture
from signstage.plan.frame import plan_frame
from signstage.plan.project import BUILT_IN_PLATES
from signstage.plates.sources import open_plates

FOG = {"visibility_m": [70, 150], "patchiness": [0, 0.5]}
DRY = {
    "clear": {"sunny_share": 1},
    "fog": FOG,
    "haze": {"air": "haze", "visibility_m": 900, "sunny_share": 1},
}
OTHERS = {
    "dust": {"air": "dust", "visibility_m": 120},
    "rain": {"rain_mm_h": [5, 25]},
    "low-sun": {"light": "low_sun"},
    "dusk-fog": {"light": "dusk"} | FOG,
    "filmed-wet-night": {"light": "night", "rain_mm_h": 5},
    "relit-night": {"light": "night", "street_lamp_share": 1},
    "relit-wet-night": {"light": "night", "rain_mm_h": 5, "street_lamp_share": 1},
    "thin-lens": {"sunny_share": 1},
}


def plans(project, name, condition, thorough):
    side_px = 960 if thorough else 384
    opened = project(
        conditions={name: condition},
        signs={"per_frame": 4, "width_px": [side_px / 30, side_px / 9]},
        output={"long_side_px": side_px},
        render={"samples": 32},
        camera={"preset": "as_filmed", "aperture_mm": 25 * (name == "thin-lens"), "focus_m": 25},
    )
    dry = tuple(ref for ref in opened.plates if not ref.wet and ref.night == name.startswith("filmed"))
    opened = replace(opened, plates_for={name: dry})
    count = 3 if thorough else 1
    if name != "clear":
        return [plan_frame(opened, number) for number in range(count)]
    # In sunshine, the frames that have the most shadow to compare.
    planned = (plan_frame(opened, number) for number in range(8))
    return nlargest(count, planned, key=lambda plan: sum(window.rays for window in shadow_windows(plan)))


def area_of(windows, frame):
    mask = np.zeros((frame.height, frame.width), bool)
    for w in windows:
        mask[Rect(*w.bounds_px).within(frame).slices] = True
    return mask


def differences(plan, crew, name, reference_samples):
    """The absolute differences in each region."""
    site, on_bodies = plan.view.site, body_windows(plan)
    windowed = render_frame(plan, "windowed", crew.trace).astype(float)
    full = render_frame(replace(plan, shot=replace(plan.shot, samples=reference_samples)), "full", crew.trace)
    if folder := os.environ.get("SIGNSTAGE_TEST_PICTURES"):
        pictures = np.hstack([windowed, full, np.clip(128 + 8 * (windowed - full), 0, 255)]).astype(np.uint8)
        write_picture(Path(folder) / f"{name}-{plan.number}.png", pictures)
    difference = np.abs(windowed - full).mean(2)
    coverage = gather_bodies(
        plan.view, on_bodies, crew.trace(jobs.job_for(plan, on_bodies)), plan.shot.air, True
    ).rgba[..., 3]
    signs = (coverage > 0.5) & area_of(on_bodies[-len(sign_rects(plan)) :], site.frame)
    empty = replace(plan, placed=(), shot=replace(plan.shot, bodies=()))
    changed = np.abs(render_frame(empty, "windowed", crew.trace) - windowed).mean(2) > 1
    clear_of_bodies = cv2.dilate((coverage > 0).astype(np.uint8), np.ones((5, 5))) == 0
    windows = area_of(on_bodies + shadow_windows(plan), site.frame)
    on_ground = changed & clear_of_bodies & site.level
    regions = {
        "signs": signs,
        "reflections" if plan.shot.water else "shadows": on_ground,
        "rest of windows": windows & ~signs & ~on_ground,
        "window edges": cv2.morphologyEx(
            windows.astype(np.uint8), cv2.MORPH_GRADIENT, np.ones((3, 3))
        ).astype(bool)
        & clear_of_bodies
        & ~on_ground,
        "road": site.road & clear_of_bodies & ~on_ground,
        "rest": ~site.road & ~signs & ~on_ground,
    }
    return {region: difference[mask] for region, mask in regions.items()}


def mean_differences(project, crew, name, condition, thorough):
    # The reference's own noise is greatest in reflections, and next on mounts in sunshine.
    reference_samples = (
        256 if thorough else 128 if "rain_mm_h" in condition else 64 if name == "clear" else 32
    )
    frames = [
        differences(plan, crew, name, reference_samples) for plan in plans(project, name, condition, thorough)
    ]
    pooled = {region: np.concatenate([frame[region] for frame in frames]) for region in frames[0]}
    means = {region: round(float(values.mean()), 2) for region, values in pooled.items() if len(values) > 20}
    print(name, means)
    return means


@pytest.mark.parametrize("name", DRY)
def test_windowed_equals_full_clear_and_in_fog(project, crew, thorough, name):
    means = mean_differences(project, crew, name, DRY[name], thorough)
    assert means["signs"] <= 2
    assert (means["shadows"] if name == "clear" else means.get("shadows", 0)) <= 2
    assert max(means[region] for region in ("rest of windows", "window edges", "road", "rest")) <= 1


@pytest.mark.parametrize("name", OTHERS)
def test_windowed_equals_full_in_every_other_condition(project, crew, thorough, name):
    means = mean_differences(project, crew, name, OTHERS[name], thorough)
    assert means["signs"] <= 2
    assert max(means.values()) <= 3


@pytest.mark.parametrize("name", ["clear", "fog"])
def test_layers_add_up_to_the_scene_that_an_artist_opens(project, crew, name):
    """One trace of everything shares no compositing with either mode, so it would show fog counted twice."""
    plan = replace(plans(project, name, DRY[name], thorough=False)[0], finish=Finish())
    scene = 255 * encode_srgb(crew.trace(scene_job(plan))[0].rgb)
    difference = np.abs(render_frame(plan, "windowed", crew.trace) - scene).mean(2)
    assert difference.mean() < 0.6
    # Mounts are a little lighter in that scene, where they do not hide the sky from each other.
    assert difference[area_of(body_windows(plan), plan.view.site.frame)].mean() < {"clear": 4, "fog": 2}[name]


@pytest.mark.parametrize("mode", ["windowed", "full"])
def test_a_frame_with_no_signs_is_its_plate(project, crew, mode):
    opened = project(
        signs={"per_frame": 0}, render={"samples": 1}, conditions={"any": {"light": "as_filmed"}}
    )
    for number in range(len(open_plates([BUILT_IN_PLATES])) if mode == "windowed" else 1):
        plan = plan_frame(opened, number)
        assert np.abs(render_frame(plan, mode, crew.trace).astype(int) - plan.view.site.plate.rgb).max() <= 1


def test_a_frame_does_not_depend_on_what_its_blender_rendered_before(project, crew):
    """Persistent data can keep an old texture, which would put one class's face under another's label."""
    opened = project(
        conditions={"clear": {}, "night": {"light": "night"}, "fog": FOG},
        signs={"per_frame": [1, 9], "width_px": [10, 24]},
        output={"long_side_px": 320},
        render={"samples": 1},
    )
    planned = [plan_frame(opened, number) for number in range(24)]
    forward = [render_frame(plan, "windowed", crew.trace).astype(int) for plan in planned]
    for plan, first in zip(planned[::-1], forward[::-1], strict=True):
        assert np.abs(render_frame(plan, "windowed", crew.trace) - first).max() <= 1
