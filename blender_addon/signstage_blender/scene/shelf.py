"""Every material, kept in the scene for as long as Blender runs.

Cycles knows a material by the address of its evaluated copy, and never frees a shader. One that left the
scene and came back would be a new shader each time, or take over another's, and every frame would be slower.
"""

from typing import Any

import bpy

from .data import new_object
from .nodes import Graph

RAYS = "camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow"


class Shelf:
    def __init__(self) -> None:
        self._holder = new_object("Materials", bpy.data.meshes.new("Materials"))
        self._holder.hide_viewport = True
        for kind in RAYS:
            setattr(self._holder, f"visible_{kind}", False)
        self._materials: dict[str, Any] = {}

    def emptied(self, name: str) -> tuple[Any, Graph]:
        """The material of this name, with no nodes."""
        if name not in self._materials:
            material = self._materials[name] = bpy.data.materials.new(name)
            # What it emits stands for light that it reflects, so it is never sampled as a lamp.
            material.cycles.emission_sampling = "NONE"
            self._holder.data.materials.append(material)
        return self._materials[name], Graph(self._materials[name])
