"""The whole scene, and Cycles' settings."""

from typing import Any

import bpy

from ..shot import Job, Window
from .bodies import Bodies
from .data import replace_images
from .ground import Ground
from .lens import Lens
from .light import Lighting
from .materials import COVERAGE_PASS
from .nodes import assign
from .shelf import Shelf


class Stage:
    """Takes over the current scene."""

    def __init__(self) -> None:
        for made in list(bpy.data.objects):
            bpy.data.objects.remove(made)
        _configure_cycles()
        self._images: dict[str, Any] = {}
        self._lighting, self._lens = Lighting(), Lens()
        shelf = Shelf()
        self._bodies, self._ground = Bodies(shelf), Ground(shelf)

    def place(self, job: Job) -> None:
        self._shot = job.shot
        self._images = replace_images(self._images, job.textures)
        for part in (self._bodies, self._ground):
            part.place(job, self._images)
        self._lighting.place(job.shot.light, self._images)
        self._lens.place(job.shot.camera)
        bpy.context.scene.cycles.seed = job.shot.sampling_seed
        bpy.context.scene.update_tag()

    def aim(self, window: Window) -> None:
        self._bodies.set_layer(window.layer)
        self._ground.set_layer(window.layer)
        self._lighting.set_air(None if window.layer == "shadows" else self._shot.air)
        self._lens.aim(window)
        scene = bpy.context.scene
        if scene.cycles.samples != window.samples:
            scene.cycles.samples = window.samples
            scene.update_tag()  # persistent data would keep the old count

    def trace(self, exr_path: str) -> None:
        bpy.context.scene.render.filepath = exr_path
        bpy.ops.render.render(write_still=True)

    def save(self, blend_path: str) -> None:
        for image in self._images.values():
            image.pack()
        for screen in bpy.data.screens:
            for area in screen.areas:
                if area.type == "VIEW_3D":
                    area.spaces[0].region_3d.view_perspective = "CAMERA"
        bpy.ops.wm.save_as_mainfile(filepath=blend_path, compress=True, copy=True)


def _configure_cycles() -> None:
    scene = bpy.context.scene
    assign(
        scene.render,
        engine="CYCLES",
        use_persistent_data=True,
        resolution_percentage=100,
        use_compositing=False,
        use_sequencer=False,
        dither_intensity=0.0,
    )
    assign(
        scene.cycles,
        use_denoising=False,
        use_adaptive_sampling=False,
        use_auto_tile=False,
        use_light_tree=False,
        light_sampling_threshold=0.0,
        pixel_filter_type="BOX",  # the plate's own blur is added later
        sampling_pattern="TABULATED_SOBOL",
        max_bounces=1,
        min_light_bounces=2,  # in a world volume, Russian roulette loses the light of the paths that it ends
        diffuse_bounces=0,
        volume_bounces=0,
        blur_glossy=0.0,
        sample_clamp_indirect=0.0,
    )
    for stamp in ("camera", "date", "filename", "frame", "render_time", "scene", "time"):
        setattr(scene.render, f"use_stamp_{stamp}", False)  # each window's file would carry them all
    scene.view_settings.view_transform = "Standard"
    if bpy.app.version >= (5, 0):
        scene.render.image_settings.media_type = "MULTI_LAYER_IMAGE"
    assign(scene.render.image_settings, file_format="OPEN_EXR_MULTILAYER", color_depth="32", exr_codec="NONE")
    coverage = bpy.context.view_layer.aovs.add()
    coverage.name, coverage.type = COVERAGE_PASS, "COLOR"
