"""Signs, mounts and props: a pool of objects, and a cache of the meshes that they show."""

from collections import OrderedDict
from typing import Any

import bpy
from mathutils import Matrix

from ..shot import Body, Job, Layer
from .data import load_mesh, new_object
from .materials import Print, plain_material
from .nodes import assign
from .shelf import Shelf

CACHED_MESHES = 256


class Bodies:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._objects: list[Any] = []
        self._prints: list[Print] = []
        self._meshes: OrderedDict[str, Any] = OrderedDict()
        self._plain = plain_material(shelf)

    def place(self, job: Job, images: dict[str, Any]) -> None:
        bodies = job.shot.bodies
        while len(self._objects) > len(bodies):
            bpy.data.objects.remove(self._objects.pop())
        printed = 0
        for index, body in enumerate(bodies):
            material = self._plain
            if body.texture is not None:
                if printed == len(self._prints):
                    self._prints.append(Print(self._shelf, printed))
                material = self._prints[printed].show(body, images[body.texture])
                printed += 1
            self._pose(index, body, self._mesh(body.mesh, job), material)
            self._objects[index]["overhead"] = job.shot.light.overhead
        while len(self._meshes) > max(CACHED_MESHES, len(bodies)):
            bpy.data.meshes.remove(self._meshes.popitem(last=False)[1])

    def set_layer(self, layer: Layer) -> None:
        for made in self._objects:
            assign(
                made,
                visible_camera=layer in ("bodies", "scene"),
                # The sky reaches the ground by diffuse rays. Only the sun's shadows are wanted there:
                # they have a known extent, and the ground outside them is free of noise.
                visible_diffuse=layer == "bodies",
                visible_shadow=layer != "backdrop",
            )

    def _mesh(self, name: str, job: Job) -> Any:
        if name not in self._meshes:
            self._meshes[name] = load_mesh(name, job.meshes[name])
        self._meshes.move_to_end(name)
        return self._meshes[name]

    def _pose(self, index: int, body: Body, mesh: Any, printed: Any) -> None:
        if index == len(self._objects):
            self._objects.append(new_object("Body", mesh))
        made = self._objects[index]
        assign(made, data=mesh)
        for slot, material in zip(made.material_slots, (self._plain, printed), strict=True):
            assign(slot, link="OBJECT", material=material)
        made.matrix_world = Matrix((*body.matrix, (0, 0, 0, 1)))
        made.color = (*body.colour, 1.0)
        made["finish"] = (body.roughness, body.gloss, 0.0)
