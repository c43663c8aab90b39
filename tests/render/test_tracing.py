"""How windows reach Cycles, and how cleanly they come back."""

import os
from dataclasses import replace

import numpy as np
import psutil
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from signstage.composite import jobs
from signstage.composite.frame import render_frame
from signstage.composite.windows import body_windows, cover, shadow_windows
from signstage.optics.grids import Rect
from signstage.plan.frame import plan_frame
from signstage.run.batching import GPU_CALL_COST_RAYS, trace_batched
from signstage.run.blender import Traced
from signstage.run.crew import Crew
from signstage_blender.shot import Job, Light, Window

SMALL = {"signs": {"per_frame": 2, "width_px": [20, 40], "distractors": 0}, "output": {"long_side_px": 384}}


@st.composite
def windows(draw):
    layer, column_px, row_px = draw(st.sampled_from([("bodies", 1, 1), ("bodies", 1, 2), ("shadows", 2, 1)]))
    left, top = draw(st.integers(-20, 200)), draw(st.integers(-20, 200))
    columns, rows, samples = (draw(st.integers(4, 40)) for _ in range(3))
    return Window(layer, left * column_px, top * row_px, columns, rows, samples, column_px, row_px)


def places(window):
    """Each pixel holds its own place and layer."""
    xs = window.left_px + np.arange(window.columns) * window.column_px
    x, y = np.meshgrid(xs, window.top_px + np.arange(window.rows) * window.row_px)
    return Traced(
        np.dstack([x, y, np.full_like(x, window.layer == "bodies")]), np.full_like(x, window.samples), y
    )


@given(st.lists(windows(), max_size=8), st.sampled_from([0, 5000, GPU_CALL_COST_RAYS]))
def test_batches_hold_each_window_and_never_cost_more(wanted, call_cost_rays):
    def trace(job):
        assert sum(w.rays + call_cost_rays for w in job.windows) <= sum(
            w.rays + call_cost_rays for w in wanted
        )
        return [places(window) for window in job.windows]

    batched = trace_batched(Job(None, tuple(wanted), {}, {}), call_cost_rays, trace)
    for window, traced in zip(wanted, batched, strict=True):
        assert np.array_equal(traced.rgb, places(window).rgb)
        assert (traced.coverage >= window.samples).all()


def test_a_gpus_batches_give_the_same_picture_in_three_calls(project, crew):
    crowded = SMALL | {"signs": SMALL["signs"] | {"per_frame": 4}}
    plan = plan_frame(project(**crowded, conditions={"sun": {"sunny_share": 1}}, render={"samples": 16}), 0)
    job, calls = jobs.job_for(plan, shadow_windows(plan) + body_windows(plan)), []
    batched = trace_batched(
        job, GPU_CALL_COST_RAYS, lambda batch: calls.extend(batch.windows) or crew.trace(batch)
    )
    assert len(calls) <= 3 < len(job.windows)
    for alone, together in zip(crew.trace(job), batched, strict=True):
        assert np.abs(alone.coverage - together.coverage).mean() < 0.06
        assert np.abs(alone.rgb - together.rgb).mean() < 0.06 * max(alone.rgb.max(), 0.3)


def test_a_bright_sky_over_dark_ground_lights_a_face_without_speckle(project, crew):
    signs = {"per_frame": 1, "width_px": 40, "distractors": 0}
    plan = plan_frame(project(signs=signs, classes=["250"], wear={"bends": 0, "leaves": 0}), 0)
    job = jobs.job_for(plan, [max(body_windows(plan), key=lambda window: min(window.rows, window.columns))])
    bodies = tuple(replace(body, gloss=0) for body in job.shot.bodies if body.texture)
    shot = replace(job.shot, bodies=bodies, light=Light((1, 1, 1), (0.1, 0.1, 0.1)))
    white = {name: np.ones((4, 4, 3)) for name in job.textures}
    (traced,) = crew.trace(replace(job, shot=shot, textures=white))
    rows, columns = traced.coverage.shape
    middle = traced.rgb[rows // 3 : -rows // 3, columns // 3 : -columns // 3]
    assert middle.mean() == pytest.approx(0.55, abs=0.05)
    assert middle.std() < 0.01


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="cores cannot be chosen on this system")
def test_a_worker_starts_on_its_share_of_the_cores_and_is_then_free(project):
    plan, cores = plan_frame(project(**SMALL), 0), os.sched_getaffinity(0)
    with Crew(device="cpu", workers=len(cores), cores=len(cores)) as crew:
        (blender,) = crew._blenders
        assert len(os.sched_getaffinity(blender.pid)) == 1
        crew._cpu_workers = 1
        crew.ready().trace(jobs.job_for(plan, body_windows(plan)[-1:]))
        assert all(
            os.sched_getaffinity(thread.id) == cores for thread in psutil.Process(blender.pid).threads()
        )


def test_open_ground_stays_lit_whatever_was_traced_before(project, crew):
    opened = project(
        conditions={"sun": {"sunny_share": 1}, "night": {"light": "night"}, "fog": {"visibility_m": 90}},
        signs={"per_frame": [1, 5], "width_px": [6, 14]},
        output={"long_side_px": 128},
        render={"samples": 1},
    )
    for plan in (plan_frame(opened, number) for number in range(9)):
        render_frame(plan, "full" if plan.number % 2 else "windowed", crew.trace)
        bare = replace(plan.shot, bodies=(), light=Light((0.3,) * 3, (0.1,) * 3, (1.0 + plan.number,) * 3))
        ground = crew.trace(Job(bare, (Window("shadows", 60, 66, 4, 4, 4),)))[0]
        assert ground.rgb == pytest.approx(1, abs=0.01)


@given(
    st.lists(st.tuples(st.floats(-50, 700), st.floats(-50, 400)), min_size=2, max_size=5), st.floats(0.5, 9)
)
def test_windows_cover_a_shape(points, width_px):
    shape, frame = shapely.LineString(points).buffer(width_px), Rect(0, 0, 640, 360)
    windows = shapely.union_all([shapely.box(*rect) for rect in cover(shape, frame, 8)])
    assert ((shape & shapely.box(*frame)) - windows).area < 1e-6
