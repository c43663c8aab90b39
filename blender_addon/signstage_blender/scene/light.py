"""The sky, the sun and the lamps."""

import math
from typing import Any

import bpy
from mathutils import Vector

from ..shot import Air, Lamp, Light
from . import air as fog
from .data import new_object
from .nodes import Graph, assign, put


class Lighting:
    def __init__(self) -> None:
        self._world = bpy.context.scene.world = bpy.data.worlds.new("Sky")
        self._world.cycles.sampling_method = "NONE"  # an even sky is found without noise by diffuse rays
        if bpy.app.version < (5, 0):
            self._world.cycles.homogeneous_volume = True  # one evaluation a ray, in place of stepping
        self._sun = new_object("Sun", bpy.data.lights.new("Sun", "SUN"))
        self._sun.data.cycles.use_multiple_importance_sampling = False
        self._sun.rotation_mode = "QUATERNION"
        self._lamps: list[Any] = []
        self._air: Air | None = None
        self._build_world(None)

    def place(self, light: Light, images: dict[str, Any]) -> None:
        self._light = light
        self._paint_sky()
        _set_colour(self._sun.data, light.sun)
        self._sun.data.angle = light.sun_angle_rad
        self._sun.rotation_quaternion = Vector(light.toward_sun).to_track_quat("Z", "Y")
        assign(self._sun, hide_render=not any(light.sun))
        for made in self._lamps:
            bpy.data.lights.remove(made.data)
        self._lamps = [_new_lamp(lamp, images) for lamp in light.lamps]

    def set_air(self, air: Air | None) -> None:
        if air != self._air:
            self._air = air
            self._build_world(air)
            self._paint_sky()

    def _build_world(self, air: Air | None) -> None:
        graph = Graph(self._world)
        height = graph.add("SeparateXYZ", {0: graph.add("TexCoord").outputs["Generated"]}).outputs["Z"]
        self._ground, self._sky = graph.add("Background"), graph.add("Background")
        halves = graph.mix(
            graph.math("GREATER_THAN", height, 0.0), self._ground.outputs[0], self._sky.outputs[0]
        )
        seen = graph.add("LightPath").outputs["Is Camera Ray"]
        inputs: dict[str | int, Any] = {"Surface": graph.out("MixShader", {0: seen, 1: halves})}
        if air is not None:
            inputs["Volume"] = fog.volume(graph, air)
        graph.add("OutputWorld", inputs)

    def _paint_sky(self) -> None:
        put(self._sky.inputs["Color"], self._light.sky)
        put(self._ground.inputs["Color"], self._light.ground)


def _set_colour(light: Any, rgb: tuple[float, ...], scale: float = 1.0) -> None:
    peak = max(*rgb, 1e-9)
    light.color, light.energy = [channel / peak for channel in rgb], peak * scale


def _new_lamp(lamp: Lamp, images: dict[str, Any]) -> Any:
    made = new_object("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    made.location = lamp.position_m
    made.data.shadow_soft_size = 0.0
    _set_colour(made.data, lamp.intensity, 4 * math.pi)  # Blender's watts are spread over the sphere
    if lamp.beam is not None:
        graph = Graph(made.data)
        outward = graph.add("NewGeometry").outputs["Incoming"]
        uv = graph.vector("MULTIPLY_ADD", graph.slopes(outward), (0.5, 0.5, 0), (0.5, 0.5, 0))
        beam = graph.out("TexImage", {"Vector": uv}, image=images[lamp.beam], extension="CLIP")
        ahead = graph.math("GREATER_THAN", graph.vector("DOT_PRODUCT", outward, (0, 1, 0)), 0.0)
        graph.add("OutputLight", {"Surface": graph.out("Emission", {"Color": beam, "Strength": ahead})})
    return made
