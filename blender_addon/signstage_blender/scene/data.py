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


def load_image(name: str, pixels: Any) -> Any:
    """A linear image. Cycles caches by name, so the name must change with the pixels."""
    rows, columns = pixels.shape[:2]
    image = bpy.data.images.new(name, columns, rows, float_buffer=True)
    rgba = np.ones((rows, columns, 4), np.float32)
    rgba[..., :3] = pixels[::-1]
    image.pixels.foreach_set(rgba.ravel())
    return image


class Images:
    """The current frame's textures. Those of the frame before are freed."""

    def __init__(self) -> None:
        self.by_name: dict[str, Any] = {}
        self._loads = 0

    def load(self, textures: dict[str, Any]) -> None:
        stale = list(self.by_name.values())
        self._loads += 1
        self.by_name = {
            name: load_image(f"{self._loads} {name}", pixels) for name, pixels in textures.items()
        }
        for image in stale:
            bpy.data.images.remove(image)
