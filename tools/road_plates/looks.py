"""Materials, sky and sun."""

from typing import Any

import bpy
import numpy as np

from signstage.plates.plate import Region

from .shapes import place
from .views import View

# zenith, horizon, cloud, cloud cover, sun strength, sun colour, sun elevation in degrees
SKIES = {
    "sunny": ((0.13, 0.29, 0.72), (0.58, 0.70, 0.86), (1.0, 1.0, 1.0), 0.43, 4.2, (1.0, 0.94, 0.84), 46),
    "low-sun": ((0.18, 0.28, 0.55), (0.88, 0.70, 0.52), (0.9, 0.66, 0.52), 0.45, 5.0, (1.0, 0.72, 0.42), 15),
    "overcast": ((0.62, 0.66, 0.73), (0.86, 0.88, 0.91), (1.1, 1.1, 1.12), 0.52, 0.7, (1.0, 0.98, 0.95), 55),
    "night": (
        (0.002, 0.003, 0.007),
        (0.012, 0.012, 0.018),
        (0.009, 0.008, 0.009),
        0.5,
        0.01,
        (0.7, 0.8, 1),
        40,
    ),
}


def node(tree: Any, kind: str, inputs: dict[Any, Any], **settings: Any) -> Any:
    """A shader node's outputs; each input is a value or another node's output."""
    made = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in settings.items():
        setattr(made, name, value)
    for name, value in inputs.items():
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, made.inputs[name])
        else:
            made.inputs[name].default_value = value
    return made.outputs


def ramp(tree: Any, value: Any, source: tuple[float, float], target: tuple[float, float]) -> Any:
    return node(tree, "MapRange", dict(enumerate((value, *source, *target))))[0]


def add_materials(view: View) -> None:
    # name, region, roughness, specular level, and mottling as (cycles a metre, depth) pairs
    for name, region, roughness, specular, mottles in (
        ("road", Region.ROAD, 0.8, 0.12, ((0.35, 0.22), (22, 0.4))),
        ("ground", Region.OTHER, 1, 0, ((0.12, 0.45), (5, 0.6))),
        ("wall", Region.OTHER, 1, 0, ((0.6, 0.16),)),
        ("leaf", Region.OTHER, 1, 0, ()),
        ("window", Region.OTHER, 0.1, 0.8, ()),
        ("glow", Region.OTHER, 1, 0, ()),
        ("car paint", Region.VEHICLE, 0.22, 0.7, ()),
        ("car trim", Region.VEHICLE, 0.7, 0.1, ()),
        ("car glow", Region.VEHICLE, 1, 0, ()),
    ):
        material = bpy.data.materials.new(name)
        material.use_nodes, material.pass_index = True, region
        material.cycles.emission_sampling = "NONE"
        tree = material.node_tree
        tree.nodes.clear()
        colour = node(tree, "Attribute", {}, attribute_name="colour")["Color"]
        position = node(tree, "NewGeometry", {})["Position"]
        gains = []
        for scale, depth in mottles:
            noise = node(tree, "TexNoise", {"Vector": position, "Scale": scale, "Roughness": 0.7})[0]
            gains.append(ramp(tree, noise, (0.3, 0.7), (1 - depth, 1 + depth)))
        if name == "leaf":
            gains.append(ramp(tree, node(tree, "ObjectInfo", {})["Random"], (0, 1), (0.65, 1.3)))
        if name == "road" and view.wet:
            roughness, specular = ramp(tree, gains[0], (0.85, 1.1), (0.08, 0.3)), 0.45
            gains.append(0.5)
        for gain in gains:
            colour = node(tree, "VectorMath", {0: colour, "Scale": gain}, operation="SCALE")[0]
        if name.endswith("glow"):
            # Small, bright lamps would speckle the walls: they are seen, and spots do the lighting.
            seen = ramp(tree, node(tree, "LightPath", {})["Is Diffuse Ray"], (0, 1), (1, 0))
            shader = node(tree, "Emission", {"Color": colour, "Strength": seen})
        elif specular:
            inputs = {"Base Color": colour, "Roughness": roughness, "Specular IOR Level": specular}
            shader = node(tree, "BsdfPrincipled", inputs)
        else:
            shader = node(tree, "BsdfDiffuse", {"Color": colour})
        node(tree, "OutputMaterial", {0: shader[0]})


def add_sky(view: View, rng: np.random.Generator) -> None:
    zenith, horizon, cloud, cover, strength, sun_colour, elevation_deg = SKIES[view.sky]
    world = bpy.context.scene.world = bpy.data.worlds.new("sky")
    world.use_nodes, world.cycles.sampling_method = True, "NONE"
    tree = world.node_tree
    tree.nodes.clear()
    direction = node(tree, "TexCoord", {})["Generated"]
    up = node(tree, "SeparateXYZ", {0: direction})["Z"]
    height = node(tree, "Math", {0: ramp(tree, up, (0, 0.5), (0, 1)), 1: 0.65}, operation="POWER")[0]
    clear = node(tree, "MixRGB", {0: height, 1: (*horizon, 1), 2: (*zenith, 1)})[0]
    on_ceiling = node(
        tree, "VectorMath", {0: direction, 1: ramp(tree, up, (0, 1), (0.16, 1))}, operation="DIVIDE"
    )
    shifted = node(tree, "VectorMath", {0: on_ceiling[0], 1: rng.uniform(0, 50, 3)})[0]
    noise = node(tree, "TexNoise", {"Vector": shifted, "Scale": 1.1, "Detail": 5, "Roughness": 0.6})[0]
    softness = 0.3 if view.sky == "overcast" else 0.14
    clouds = ramp(tree, noise, (1 - cover - softness / 2, 1 - cover + softness / 2), (0, 0.9))
    node(tree, "OutputWorld", {0: node(tree, "MixRGB", {0: clouds, 1: clear, 2: (*cloud, 1)})[0]})

    sun = bpy.data.lights.new("sun", "SUN")
    sun.energy, sun.color, sun.angle = strength, sun_colour, 0.8 if view.sky == "overcast" else 0.012
    place(sun).rotation_euler = np.radians((90 - elevation_deg, 0, 180 - view.sun_bearing_deg))


def add_spot(at: Any, tilt_deg: float, spread_deg: float, power_w: float, colour: Any) -> Any:
    """Tilted forward from straight down."""
    spot = bpy.data.lights.new("spot", "SPOT")
    spot.energy, spot.color, spot.spot_size, spot.spot_blend = power_w, colour, np.radians(spread_deg), 1
    thing = place(spot, at)
    thing.rotation_euler.x = np.radians(tilt_deg)
    return thing
