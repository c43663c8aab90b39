"""The camera. A window is a small picture of its own, aimed by shifting the lens."""

import math

import bpy

from ..shot import SKY_M, Camera, Window
from .data import new_object
from .nodes import assign


class Lens:
    def __init__(self) -> None:
        self._object = bpy.context.scene.camera = new_object("Camera", bpy.data.cameras.new("Camera"))
        self._object.rotation_euler = (math.pi / 2, 0, 0)
        assign(self._object.data, sensor_fit="HORIZONTAL", clip_start=0.01, clip_end=10 * SKY_M)

    def place(self, camera: Camera) -> None:
        self._camera = camera
        self._object.location = (0, 0, camera.height_m)
        assign(self._object.data.dof, use_dof=camera.aperture_m > 0, focus_distance=camera.focus_m)

    def aim(self, window: Window) -> None:
        camera, data = self._camera, self._object.data
        width_px, height_px = window.columns * window.column_px, window.rows * window.row_px
        render = bpy.context.scene.render
        assign(render, resolution_x=window.columns, resolution_y=window.rows)
        assign(render, pixel_aspect_x=window.column_px, pixel_aspect_y=window.row_px)
        data.lens = data.sensor_width * camera.focal_px / width_px
        data.shift_x = (window.left_px + width_px / 2 - camera.ahead_px[0]) / width_px
        data.shift_y = (camera.ahead_px[1] - window.top_px - height_px / 2) / width_px
        if camera.aperture_m > 0:
            data.dof.aperture_fstop = data.lens / 1000 / camera.aperture_m
