"""Labels come from geometry. Here they are held to what Cycles covered."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from signstage.composite import jobs
from signstage.composite.layers import gather_bodies
from signstage.composite.windows import body_windows
from signstage.optics.grids import resampled
from signstage.plan import frame
from signstage.plan.frame import plan_frame
from signstage.plates.plate import Lens
from signstage_blender.shot import BLACK, WHITE, Light

CROWDED = {"per_frame": [6, 12], "width_px": [14, 70], "min_visible_share": 0.4, "distractors": [2, 4]}
FISHEYE = Lens(model="fisheye", coefficients=(-0.02, 0.01, 0, 0), centre_px=(470, 280))
BARREL = Lens(coefficients=(-0.25, 0.08, 0.001, -0.002, 0))


def sign_mask(face):
    xs, ys = np.meshgrid(
        (np.arange(128) + 0.5) / 128 - 0.5, (0.5 - (np.arange(128) + 0.5) / 128) * face.aspect
    )
    inside = shapely.contains_xy(face.sign_outline, xs, ys) if face.artwork.on_board else np.ones_like(xs)
    return inside[..., None].astype(np.float32)


def coverages(plan, crew, occlude_in_cycles):
    """Each labelled sign's coverage of the written frame: three at a time, as red, green and blue."""
    labelled = [index for index, item in enumerate(plan.placed) if item.visible is not None]
    signs = [index for index, item in enumerate(plan.placed) if item.part.sign]
    site, windows = plan.view.site, body_windows(plan)[-len(signs) :]
    for first in range(0, len(labelled), 3):
        colours = dict(zip(labelled[first : first + 3], np.eye(3), strict=False))
        near = [windows[signs.index(index)] for index in colours]
        if occlude_in_cycles:
            job = jobs.job_with_plate(
                plan, near, np.zeros((site.frame.height, site.frame.width, 3), "f"), None
            )
        else:
            job = jobs.job_for(plan, near)
        bodies, textures = [], dict(job.textures)
        for index, (body, item) in enumerate(zip(job.shot.bodies, plan.placed, strict=True)):
            colour = colours.get(index, np.zeros(3))
            if body.texture:
                textures[body.texture] = sign_mask(item.part.sign.face) * colour
            on_board = body.texture and item.part.sign.face.artwork.on_board
            bodies.append(replace(body, colour=BLACK if on_board else tuple(colour), gloss=0))
        shot = replace(job.shot, bodies=tuple(bodies), light=Light(WHITE, WHITE))
        traced = crew.trace(replace(job, shot=shot, textures=textures))
        rgb = gather_bodies(plan.view, near, traced, None, hide=not occlude_in_cycles).rgba
        if plan.view.warp.moves_pixels:
            rgb = resampled(rgb, plan.view.warp.source_of, site.frame)
        yield from (rgb[..., channel] for channel in range(len(colours)))


def box_errors_px(project, crew, signs, occlude_in_cycles=False):
    errors, labels, number = [], [], 0
    while len(errors) < signs:
        plan, number = plan_frame(project, number), number + 1
        for label, coverage in zip(plan.labels, coverages(plan, crew, occlude_in_cycles), strict=True):
            rows, columns = np.nonzero(coverage > 1 / 3)
            covered = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
            errors.append(np.abs(np.subtract(covered, label.box_xyxy)).max())
            labels.append(label)
    errors = np.array(errors)
    cut = sum(label.visible_share < 0.97 for label in labels)
    print(f"{len(errors)} signs, {cut} partly hidden: {(errors <= 1).mean():.1%} within 1 px", errors.max())
    return errors, labels


def test_boxes_lie_within_a_pixel_of_coverage(project, crew):
    errors, labels = box_errors_px(project(signs=CROWDED, wear={"leaves": 0.15, "bends": 0.15}), crew, 500)
    assert (errors <= 1).mean() >= 0.99
    assert sum(label.visible_share < 0.9 for label in labels) >= 25
    assert any(label.full_box_xyxy[1] < 0 or label.full_box_xyxy[2] > 960 for label in labels)


def test_boxes_follow_occluders_that_cycles_traced(project, crew):
    errors, _ = box_errors_px(project(signs=CROWDED, seed=1), crew, 60, occlude_in_cycles=True)
    assert (errors <= 1).mean() >= 0.98


def test_boxes_follow_distortion_and_the_rolling_shutter(project, crew, thorough):
    camera = {"preset": "as_filmed", "distortion": [0.1, 0.3], "speed_km_h": 100, "readout_ms": 25}
    # Coverage is resampled here, which spreads its noise past an edge unless it is traced finely.
    opened = project(signs=CROWDED, camera=camera, render={"samples": 24})
    errors, _ = box_errors_px(opened, crew, 500 if thorough else 60)
    assert (errors <= 1).mean() >= 0.98


@pytest.mark.parametrize("lens", [FISHEYE, BARREL], ids=["fisheye", "opencv"])
def test_boxes_follow_the_plates_lens(project, crew, thorough, monkeypatch, lens):
    def through_lens(ref, long_side_px, load=frame.load_plate):
        plate = load(ref, long_side_px)
        return replace(plate, meta=plate.meta.model_copy(update={"lens": lens}))

    monkeypatch.setattr(frame, "load_plate", through_lens)
    errors, _ = box_errors_px(project(signs=CROWDED), crew, 250 if thorough else 50)
    assert (errors <= 1).mean() >= 0.98
