"""The ground that catches shadows, and the plate standing on its depth."""

from typing import Any

import bpy
import numpy as np

from ..shot import BLACK, ROAD_FACING, Camera, Job, Layer, Mesh, Rgb, Shot, Water
from .data import load_mesh, new_object
from .nodes import Graph, Socket, assign, put
from .shelf import Shelf

MIRRORED = "upright", "undersides", "sky"
REACH_M = 2000.0
GROUND = Mesh(
    REACH_M * np.array([[-1, -0.01, 0], [1, -0.01, 0], [1, 1, 0], [-1, 1, 0]]),
    np.array([[0, 1, 2], [0, 2, 3]]),
)


class Ground:
    """Layers differ in what rays see. Hiding an object would make Blender build its scene graph again."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        white, graph = shelf.emptied("Shadow catcher")
        self._white, self._overhead = graph.add("BsdfDiffuse"), graph.add("Emission")
        graph.add(
            "OutputMaterial", {"Surface": graph.plus(self._white.outputs[0], self._overhead.outputs[0])}
        )
        self._catcher = _stage("Shadow catcher", GROUND, white)
        self._catcher.hide_viewport = True
        self._parts: dict[str, Any] = {}

    def place(self, job: Job, images: dict[str, Any]) -> None:
        shot = job.shot
        albedo = 1 / np.maximum(shot.light.on_ground, 1e-6)
        put(self._white.inputs["Color"], tuple(albedo))
        put(self._overhead.inputs["Color"], tuple(np.maximum(albedo * shot.light.overhead, 0)))
        for made in self._parts.values():
            bpy.data.meshes.remove(made.data)
        self._parts = {}
        if "plate" in images:
            meshes = {"road": GROUND} | {name: job.meshes[name] for name in MIRRORED if name in job.meshes}
            for name, mesh in meshes.items():
                material = _plate_material(self._shelf, name, shot, images)
                self._parts[name] = _stage(name.title(), mesh, material)
        if "occluders" in job.meshes:
            # They glow with the airlight, so that they look like empty pixels at any distance.
            material, graph = self._shelf.emptied("Occluders")
            glow = graph.out("Emission", {"Color": shot.air.airlight if shot.air else BLACK})
            graph.add("OutputMaterial", {"Surface": glow})
            self._parts["occluders"] = _stage("Occluders", job.meshes["occluders"], material)
            self._parts["occluders"].hide_viewport = True

    def set_layer(self, layer: Layer) -> None:
        assign(self._catcher, visible_camera=layer == "shadows")
        for name, made in self._parts.items():
            shown = layer == "bodies" if name == "occluders" else layer in ("backdrop", "scene")
            assign(
                made,
                visible_camera=shown and name != "undersides",
                visible_glossy=shown and name in MIRRORED,
            )


def _stage(name: str, mesh: Mesh, material: Any) -> Any:
    """The plate's light is already in the Shot's sky, so its surfaces neither give nor block any."""
    made = new_object(name, load_mesh(name, mesh))
    made.data.materials[0] = material
    made.visible_diffuse = made.visible_shadow = made.visible_glossy = False
    return made


def _projected(graph: Graph, camera: Camera, image: Any) -> Socket:
    """An image as if thrown from the camera."""
    ray = graph.vector("SUBTRACT", graph.add("NewGeometry").outputs["Position"], (0, 0, camera.height_m))
    scale = camera.focal_px / camera.width_px, camera.focal_px / camera.height_px, 0
    ahead = camera.ahead_px[0] / camera.width_px, 1 - camera.ahead_px[1] / camera.height_px, 0
    uv = graph.vector("MULTIPLY_ADD", graph.slopes(ray), scale, ahead)
    return graph.out("TexImage", {"Vector": uv}, image=image, interpolation="Closest", extension="EXTEND")


def _gains(part: str, shot: Shot) -> tuple[Rgb, Rgb]:
    """What the plate is multiplied by to give a part's emission and its albedo.

    The sky and the sun are in the filmed pixels already, so whatever a part reflects of them is taken
    from its emission.
    """
    light, relight = shot.light, shot.relight
    if part == "sky":
        return relight.sky_dimming, BLACK
    ambient = np.subtract(light.on_ground, light.overhead) if part == "road" else np.array(light.around)
    albedo = np.full(3, relight.albedo)
    if part == "road" and not light.lamps:
        albedo = relight.dimming / np.maximum(light.on_ground, 1e-6)  # reflected, so that shadows fall
    return tuple(relight.dimming - albedo * ambient), tuple(albedo)


def _plate_material(shelf: Shelf, part: str, shot: Shot, images: dict[str, Any]) -> Any:
    material, graph = shelf.emptied(part.title())
    plate = _projected(graph, shot.camera, images["plate"])
    emitted, albedo = _gains(part, shot)
    diffuse: dict[str | int, Any] = {"Color": graph.vector("MULTIPLY", plate, albedo)}
    material.cycles.use_bump_map_correction = False  # it would dim the road's turned normal
    if part == "road" and shot.light.lamps:
        diffuse["Normal"] = graph.vector("NORMALIZE", ROAD_FACING)
    glow = graph.out("Emission", {"Color": graph.vector("MULTIPLY", plate, emitted)})
    shader = graph.plus(glow, graph.out("BsdfDiffuse", diffuse))
    if part == "road" and shot.water is not None:
        shader = _under_water(graph, shader, shot.water, _projected(graph, shot.camera, images["water"]))
    graph.add("OutputMaterial", {"Surface": shader})
    return material


def _under_water(graph: Graph, asphalt: Socket, water: Water, shares: Socket) -> Socket:
    film, puddle, _ = graph.add("SeparateXYZ", {0: shares}).outputs
    wet = graph.math("ADD", film, puddle)
    rough, smooth = (
        graph.out("BsdfAnisotropic", {"Color": (1, 1, 1), "Roughness": alpha**0.5}, distribution="BECKMANN")
        for alpha in (water.film_alpha, 0.0)
    )
    mirror = graph.mix(graph.math("DIVIDE", puddle, wet), rough, smooth)
    reflectance = graph.out("Fresnel", {"IOR": water.refractive_index})
    return graph.mix(graph.math("MULTIPLY", reflectance, wet), asphalt, mirror)
