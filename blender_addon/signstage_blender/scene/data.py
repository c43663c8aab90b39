"""The generator's arrays as Blender meshes, images and objects."""

from typing import Any

import bpy
import numpy as np

from ..shot import Mesh

COLOUR_ATTRIBUTE = "colour"


def new_object(name: str, data: Any) -> Any:
    made = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(made)
    return made


def load_mesh(name: str, mesh: Mesh) -> Any:
    """A mesh with two material slots: plain, then printed."""
    corners = mesh.triangles.astype(np.int32).ravel()
    data = bpy.data.meshes.new(name)
    data.vertices.add(len(mesh.vertices))
    data.vertices.foreach_set("co", mesh.vertices.astype(np.float32).ravel())
    data.loops.add(len(corners))
    data.loops.foreach_set("vertex_index", corners)
    data.polygons.add(len(mesh.triangles))
    data.polygons.foreach_set("loop_start", np.arange(0, len(corners), 3, dtype=np.int32))
    data.polygons.foreach_set("use_smooth", np.full(len(mesh.triangles), mesh.smooth))
    data.materials.append(None)
    data.materials.append(None)
    if mesh.printed is not None:
        data.polygons.foreach_set("material_index", mesh.printed.astype(np.int32))
        data.uv_layers.new().data.foreach_set("uv", mesh.uv[corners].astype(np.float32).ravel())
    colours = np.ones((len(mesh.vertices), 4), np.float32)
    if mesh.colours is not None:
        colours[:, :3] = mesh.colours
    data.color_attributes.new(COLOUR_ATTRIBUTE, "FLOAT_COLOR", "POINT").data.foreach_set(
        "color", colours.ravel()
    )
    data.update(calc_edges=True)
    return data


def replace_images(old: dict[str, Any], paths: dict[str, str]) -> dict[str, Any]:
    """This frame's textures, by name. Those of the frame before are freed."""
    images = {name: bpy.data.images.load(path) for name, path in paths.items()}
    for name, image in images.items():
        image.name, image.colorspace_settings.name = name, "Non-Color"
    bpy.data.batch_remove(old.values())
    return images
