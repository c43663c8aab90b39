"""Renders each view in Cycles, films it with a plain camera model, and writes it as a plate library."""

import argparse
import tempfile
import zlib
from pathlib import Path
from typing import Any

import bpy
import cv2
import numpy as np
import OpenEXR

from signstage.files import write_atomically
from signstage.pictures import encode, write_picture
from signstage.plates.plate import PlateMeta, Region

from . import land, looks
from .shapes import place
from .views import VIEWS, View

WIDTH_PX, HEIGHT_PX = 960, 540
MIST_DEPTH_M = 3000


def trace(view: View, draft: bool) -> dict[str, Any]:
    """The scene's passes, by their names in Blender."""
    scene = bpy.context.scene
    camera = bpy.data.cameras.new("camera")
    camera.lens, camera.clip_end = view.focal_px / WIDTH_PX * camera.sensor_width, 10_000
    scene.camera = place(camera, (0, 0, view.camera_height_m))
    scene.camera.rotation_euler.x = np.radians(90 + view.pitch_up_deg)
    render, cycles, layer = scene.render, scene.cycles, scene.view_layers[0]
    render.engine, render.resolution_x, render.resolution_y = "CYCLES", WIDTH_PX, HEIGHT_PX
    render.resolution_percentage = 40 if draft else 100
    cycles.samples, cycles.max_bounces, cycles.use_adaptive_sampling = 2 if draft else 7, 2, False
    cycles.caustics_reflective, cycles.sample_clamp_indirect = False, 2
    cycles.use_denoising, cycles.denoising_prefilter, cycles.denoising_quality = not draft, "FAST", "FAST"
    layer.use_pass_z = layer.use_pass_mist = layer.use_pass_material_index = True
    mist = scene.world.mist_settings
    mist.start, mist.depth, mist.falloff = 0, MIST_DEPTH_M, "LINEAR"
    render.image_settings.file_format = "OPEN_EXR_MULTILAYER"
    with tempfile.TemporaryDirectory() as folder:
        render.filepath = f"{folder}/passes.exr"
        bpy.ops.render.render(write_still=True)
        channels = OpenEXR.File(render.filepath, separate_channels=True).channels()
        return {name.split(".", 1)[1]: channel.pixels for name, channel in channels.items()}


def film(view: View, passes: dict[str, Any], rng: np.random.Generator) -> Any:
    """Haze, glare, a soft shoulder, a little blur and noise."""
    linear = np.dstack([passes[f"Combined.{channel}"] for channel in "RGB"])
    visibility_m = 1500 if view.wet else 5000 if view.sky == "overcast" else 9000
    haze = (1 - np.exp(-3 * passes["Mist.Z"] * MIST_DEPTH_M / visibility_m)) * (passes["Mist.Z"] < 0.98)
    # Where leaves meet the sky, the mist pass is a mixture of the two and would leave a pale fringe.
    haze = cv2.erode(haze, np.ones((3, 3)))
    linear += haze[..., None] * (np.array(looks.SKIES[view.sky][1]) * 0.85 - linear)
    linear += 0.05 * cv2.GaussianBlur(linear, (0, 0), 3) + 0.03 * cv2.GaussianBlur(linear, (0, 0), 14)
    linear = cv2.GaussianBlur(np.tanh(linear * (1.35 if view.sky == "overcast" else 1.15)), (0, 0), 0.4)
    levels = 255 * np.maximum(1.055 * np.maximum(linear, 0) ** (1 / 2.4) - 0.055, 0.015)
    levels += rng.normal(size=(*levels.shape[:2], 1)) * (2.0 if view.sky == "night" else 1.1)
    return levels.round().clip(0, 255).astype(np.uint8)


def make(view: View, library: Path, draft: bool) -> None:
    rng = np.random.default_rng(zlib.crc32(view.name.encode()))
    bpy.ops.wm.read_factory_settings(use_empty=True)
    looks.add_materials(view)
    looks.add_sky(view, rng)
    land.build(view, rng)
    passes = trace(view, draft)
    depth_m = passes["Depth.Z"]
    regions = np.where(depth_m > 9000, Region.SKY, passes["IndexMA.X"].round())
    meta = PlateMeta(
        horizon_row=round(HEIGHT_PX / 2 + view.focal_px * np.tan(np.radians(view.pitch_up_deg)), 2),
        focal_px=view.focal_px,
        camera_height_m=view.camera_height_m,
        night=view.sky == "night",
        wet=view.wet,
        source="signstage",
        drive=view.name,
        licence="CC0-1.0",
        credit="rendered for signstage",
    )
    write_atomically(library / "images" / f"{view.name}.jpg", encode(film(view, passes, rng), ".jpg", 84))
    write_picture(library / "masks" / f"{view.name}.png", regions.astype(np.uint8))
    depth = (depth_m * 256).round().clip(1, 65535).astype(np.uint16)
    png = cv2.imencode(".png", depth, [cv2.IMWRITE_PNG_COMPRESSION, 9])[1].tobytes()
    write_atomically(library / "depth" / f"{view.name}.png", png)
    write_atomically(library / "meta" / f"{view.name}.json", meta.model_dump_json(indent=1) + "\n")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("library", type=Path)
parser.add_argument("names", nargs="*", help="default: every view")
parser.add_argument("--draft", action="store_true", help="small and noisy, to judge a layout")
options = parser.parse_args()
for chosen in VIEWS:
    if chosen.name in options.names or not options.names:
        make(chosen, options.library, options.draft)
