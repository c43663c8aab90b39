"""The sky, the sun and the lamps."""

import math
from itertools import zip_longest
from typing import Any

import bpy
from mathutils import Vector

from ..shot import BLACK, Air, Lamp, Light
from . import air as fog
from .data import new_object
from .nodes import Graph, put

MOST_LAMPS = 4


class Lighting:
    """Lights come first in the scene and never leave it: spare ones are dark.

    Otherwise Cycles would list them in an order that depends on earlier frames, and so would the noise.
    """

    def __init__(self) -> None:
        self._world = bpy.context.scene.world = bpy.data.worlds.new("Sky")
        self._world.cycles.sampling_method = "NONE"  # an even sky is found without noise by diffuse rays
        if bpy.app.version < (5, 0):
            self._world.cycles.homogeneous_volume = True  # one evaluation a ray, in place of stepping
        self._sun = new_object("Sun", bpy.data.lights.new("Sun", "SUN"))
        self._sun.data.cycles.use_multiple_importance_sampling = False
        self._sun.rotation_mode = "QUATERNION"
        self._lamps = [_Lamp() for _ in range(MOST_LAMPS)]
        self._air: Air | None = None
        self._build_world(None)

    def place(self, light: Light, images: dict[str, Any]) -> None:
        self._light = light
        self._paint_sky()
        _set_colour(self._sun.data, light.sun)
        self._sun.data.angle = light.sun_angle_rad
        self._sun.rotation_quaternion = Vector(light.toward_sun).to_track_quat("Z", "Y")
        for pooled, lamp in zip_longest(self._lamps, light.lamps):
            if lamp or pooled.object.data.energy:
                pooled.show(lamp or Lamp(BLACK, BLACK), images)

    def set_air(self, air: Air | None) -> None:
        if air != self._air:
            self._air = air
            self._build_world(air)
            self._paint_sky()

    def _build_world(self, air: Air | None) -> None:
        graph = Graph(self._world)
        # Rays that fell on a bright sky or a dark ground by chance would speckle every sign. So the world
        # is their mean, and each surface adds the rest in closed form (`Light.overhead`).
        self._around = graph.add("Background")
        seen = graph.add("LightPath").outputs["Is Camera Ray"]
        inputs: dict[str | int, Any] = {
            "Surface": graph.out("MixShader", {0: seen, 1: self._around.outputs[0]})
        }
        if air is not None:
            inputs["Volume"] = fog.volume(graph, air)
        graph.add("OutputWorld", inputs)

    def _paint_sky(self) -> None:
        put(self._around.inputs["Color"], self._light.around)


def _set_colour(light: Any, rgb: tuple[float, ...], scale: float = 1.0) -> None:
    peak = max(rgb)
    light.color, light.energy = [channel / (peak or 1) for channel in rgb], peak * scale


class _Lamp:
    """A point of light that shines all round, or ahead through a beam pattern."""

    def __init__(self) -> None:
        self.object = new_object("Lamp", bpy.data.lights.new("Lamp", "POINT"))
        self.object.data.shadow_soft_size = 0.0
        graph = Graph(self.object.data)
        outward = graph.add("NewGeometry").outputs["Incoming"]
        uv = graph.vector("MULTIPLY_ADD", graph.slopes(outward), (0.5, 0.5, 0), (0.5, 0.5, 0))
        self._beam = graph.add("TexImage", {"Vector": uv}, extension="CLIP")
        ahead = graph.math("GREATER_THAN", graph.vector("DOT_PRODUCT", outward, (0, 1, 0)), 0.0)
        beam = graph.out("Emission", {"Color": self._beam.outputs["Color"], "Strength": ahead})
        self._choice = graph.add("MixShader", {1: graph.out("Emission", {"Color": (1, 1, 1)}), 2: beam})
        graph.add("OutputLight", {"Surface": self._choice.outputs[0]})

    def show(self, lamp: Lamp, images: dict[str, Any]) -> None:
        self.object.location = lamp.position_m
        _set_colour(
            self.object.data, lamp.intensity, 4 * math.pi
        )  # Blender's watts are spread over the sphere
        self._beam.image = images[lamp.beam] if lamp.beam else None
        self._choice.inputs[0].default_value = float(lamp.beam is not None)
