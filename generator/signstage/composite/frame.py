"""A planned frame's pixels, in either mode."""

from dataclasses import replace

import cv2
import numpy as np

from signstage.composite import jobs
from signstage.composite.filmed import filmed_light, in_weather
from signstage.composite.layers import Bodies, cast_shadows, gather_bodies, lay_bodies
from signstage.composite.town_lights import shine
from signstage.composite.wet_road import soak
from signstage.composite.windows import body_windows, shadow_windows
from signstage.optics.blur import smeared
from signstage.optics.grids import resampled
from signstage.optics.repair import repaired
from signstage.optics.sensor import photograph
from signstage.pictures import Array
from signstage.plan.frame import FramePlan
from signstage.plan.site import survey
from signstage.plates.library import fit, shrunk
from signstage.plates.plate import Region
from signstage.run.blender import Trace
from signstage_blender.shot import Job, Layer, Window

NEARNESS_SCALE = 1 / 4


def render_frame(plan: FramePlan, mode: str, trace: Trace) -> Array:
    """The written frame, as 8-bit RGB."""
    site = plan.view.site
    linear, water = _prepared_plate(plan)
    linear, bodies = (_windowed if mode == "windowed" else _full)(plan, linear, water, trace)
    shine(linear, site, plan.weather, plan.town_lights)
    if bodies is not None:
        lay_bodies(linear, bodies, plan.finish, plan.look.seed)
    if plan.look.exposure_travel_m:
        linear = smeared(linear, site.camera, plan.look.exposure_travel_m, _nearness(plan, bodies))
    return photograph(linear, plan.look, plan.view.warp)


def scene_job(plan: FramePlan, blend_path: str | None = None) -> Job:
    """Everything in one picture, before the plate's finish and the camera: what an artist opens."""
    job = jobs.job_with_plate(plan, [_whole(plan, "scene")], *_prepared_plate(plan))
    return replace(job, blend_path=blend_path)


def _prepared_plate(plan: FramePlan) -> tuple[Array, Array | None]:
    site = plan.view.site
    linear = filmed_light(repaired(site.plate.rgb, plan.repairs), site, plan.weather)
    return linear, soak(linear, site, plan.weather)


def _windowed(
    plan: FramePlan, linear: Array, water: Array | None, trace: Trace
) -> tuple[Array, Bodies | None]:
    on_bodies, on_ground = body_windows(plan), shadow_windows(plan)
    bodies = None
    if on_bodies:
        traced = trace(jobs.job_for(plan, on_ground + on_bodies))
        cast_shadows(linear, plan.view, on_ground, traced[: len(on_ground)], plan.finish)
        bodies = gather_bodies(plan.view, on_bodies, traced[len(on_ground) :], plan.shot.air, hide=True)
    return in_weather(linear, plan.view.site, plan.weather, water, bodies), bodies


def _full(plan: FramePlan, linear: Array, water: Array | None, trace: Trace) -> tuple[Array, Bodies | None]:
    """Three whole-frame layers, because shadows and bodies get the plate's blur and the plate must not."""
    site, extent = plan.view.site, jobs.pinhole_extent(plan)
    if any(plan.shot.light.sun) and plan.placed:
        on_ground = [_whole(plan, "shadows")]
        cast_shadows(linear, plan.view, on_ground, trace(jobs.job_for(plan, on_ground)), plan.finish)
    windows = [_whole(plan, "backdrop"), _whole(plan, "bodies")][: 2 if plan.placed else 1]
    job = jobs.job_with_plate(plan, windows, linear, water)
    backdrop, *traced = trace(job)
    bodies = gather_bodies(plan.view, windows[1:], traced, plan.shot.air, hide=False) if traced else None
    if site.lens.lens is None:
        return np.ascontiguousarray(backdrop.rgb), bodies
    # Only the change comes back through the lens, so that filmed pixels are never resampled.
    change = backdrop.rgb - job.textures["plate"]
    return linear + resampled(
        change, lambda points: site.lens.to_pinhole(points) - extent[:2], site.frame
    ), bodies


def _whole(plan: FramePlan, layer: Layer) -> Window:
    extent = jobs.pinhole_extent(plan)
    return Window(layer, extent.left, extent.top, extent.width, extent.height, plan.shot.samples)


def _nearness(plan: FramePlan, bodies: Bodies | None) -> Array:
    """One over depth, coarsely. The bonnet travels with the camera."""
    site = survey(shrunk(plan.view.site.plate, NEARNESS_SCALE, cv2.INTER_NEAREST))
    nearness = (site.regions != Region.OVERLAY) / site.depth_m
    if bodies is not None:
        rgba, depth_m = (fit(layer, site.frame[2:]) for layer in (bodies.rgba, bodies.depth_m))
        covered = rgba[..., 3] > 0.1
        nearness[covered] = 1 / depth_m[covered]
    return cv2.min(nearness, 1 / 3)
