"""The things that a Shot names, made ready for Blender."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from signstage.optics.grids import Rect, resampled
from signstage.optics.lamps import beam_texture
from signstage.pictures import Array
from signstage.plan.frame import FramePlan
from signstage.plan.signs import paint
from signstage_blender.shot import SKY_M, Camera, Job, Mesh, Window

TEXELS_A_PIXEL = 1.7
TEXTURE_WIDTHS_PX = 16, 1024
DEPTH_STEP = 0.01  # neighbours within 1% of one depth share a card
_CARD = np.array([[0, 1, 2], [0, 2, 3]])


def job_for(plan: FramePlan, windows: Sequence[Window]) -> Job:
    """Signs, mounts and lights, without the plate."""
    textures = {}
    for item, body in zip(plan.placed, plan.shot.bodies, strict=True):
        if body.texture and item.part.sign:
            width_px = np.clip(TEXELS_A_PIXEL * np.ptp(item.solid.box_xyxy[::2]), *TEXTURE_WIDTHS_PX)
            textures[body.texture] = paint(item.part.sign, round(width_px))
    for beam in {lamp.beam for lamp in plan.shot.light.lamps if lamp.beam}:
        textures[beam] = beam_texture(beam)[..., None]
    meshes = {item.part.shape.name: item.part.shape.mesh for item in plan.placed}
    return Job(plan.shot, tuple(windows), meshes, textures)


def pinhole_extent(plan: FramePlan) -> Rect:
    """The part of the pinhole's picture that holds the whole plate."""
    return Rect.around(np.concatenate(plan.view.site.reach_px))


def straightened(plan: FramePlan, picture: Array) -> Array:
    """A picture of the plate as the pinhole sees it."""
    lens = plan.view.site.lens
    if lens.lens is None:
        return picture
    return resampled(picture, lens.to_plate, pinhole_extent(plan), cv2.INTER_NEAREST)


def job_with_plate(plan: FramePlan, windows: Sequence[Window], linear: Array, water: Array | None) -> Job:
    """The whole scene, with the plate standing on its depth."""
    site, extent, job = plan.view.site, pinhole_extent(plan), job_for(plan, windows)
    column, row = site.camera.ahead_px
    camera = replace(
        site.camera,
        width_px=extent.width,
        height_px=extent.height,
        ahead_px=(column - extent.left, row - extent.top),
    )
    sky = np.array([[-4, 1, -1], [4, 1, -1], [4, 1, 4], [-4, 1, 4]]) * SKY_M
    upright_m = straightened(plan, np.where(site.level, np.float32(np.inf), site.depth_m))
    meshes = {
        "upright": _cards(upright_m, camera),
        "occluders": _cards(straightened(plan, site.occluder_depth_m(site.frame)), camera),
        "sky": Mesh(sky, _CARD),
    }
    textures = {"plate": straightened(plan, linear)}
    if water is not None:
        meshes["undersides"] = _undersides(straightened(plan, site.depth_m), np.isfinite(upright_m), camera)
        textures["water"] = straightened(plan, np.dstack([water, np.zeros_like(water[..., 0])]))
    moved = tuple(replace(w, left_px=w.left_px - extent.left, top_px=w.top_px - extent.top) for w in windows)
    return Job(replace(job.shot, camera=camera), moved, job.meshes | meshes, job.textures | textures)


def _cards(depth_m: Array, camera: Camera) -> Mesh:
    """A card that faces the camera for each run of pixels at one depth.

    One joined surface would stretch across every step in depth, and show there as a fringe in fog.
    """
    steps = _steps(depth_m)
    left, right, row = _runs(steps)
    y = np.exp(steps[row, left] * DEPTH_STEP)
    return _quads(camera, (left, right, right, left), (row + 1, row + 1, row, row), (y, y, y, y))


def _undersides(depth_m: Array, standing: Array, camera: Camera) -> Mesh:
    """Where something overhangs, a sheet from it back to what lies below, edge-on to the camera.

    Without them, rays that the road mirrors would slip between the cards and find only sky.
    """
    steps = _steps(np.minimum(depth_m, SKY_M))
    near, far = steps[:-1], steps[1:]
    left, right, row = _runs(np.where(standing[:-1] & (far > near), near * 4096 + far, np.inf))
    near_m, far_m = (np.exp(side[row, left] * DEPTH_STEP) for side in (near, far))
    return _quads(camera, (left, right, right, left), (row + 0.99,) * 4, (near_m, near_m, far_m, far_m))


def _steps(depth_m: Array) -> Array:
    return np.rint(np.log(np.maximum(depth_m, 0.1)) / DEPTH_STEP)


def _runs(values: Array) -> tuple[Array, Array, Array]:
    """The first column, end column and row of each run of one finite value."""
    padded = np.pad(values, ((0, 0), (1, 1)), constant_values=np.inf)
    rows, edges = np.nonzero(padded[:, 1:] != padded[:, :-1])
    run = np.flatnonzero(np.isfinite(padded[rows, edges + 1]))
    return edges[run], edges[run + 1], rows[run]


def _quads(
    camera: Camera, columns: Sequence[Array], rows: Sequence[Array], depths_m: Sequence[Array]
) -> Mesh:
    y = np.column_stack(depths_m)
    x = (np.column_stack(columns) - camera.ahead_px[0]) / camera.focal_px * y
    z = camera.height_m - (np.column_stack(rows) - camera.ahead_px[1]) / camera.focal_px * y
    triangles = _CARD + 4 * np.arange(len(y))[:, None, None]
    return Mesh(np.stack([x, y, z], -1).reshape(-1, 3), triangles.reshape(-1, 3))
