"""The surfaces of bodies: bare or painted metal, and printed retroreflective sheeting."""

from typing import Any

from ..shot import Body
from .data import COLOUR_ATTRIBUTE
from .nodes import Graph, Socket
from .shelf import Shelf

COVERAGE_PASS = "coverage"
"""Red is the share of a pixel that bodies cover, and green is that times their depth.

Fog writes to the picture's own alpha, so that cannot say where the surfaces are."""
RETRO_LOBES = 2


def plain_material(shelf: Shelf) -> Any:
    """One material for every unprinted surface; each object brings its own colour and finish."""
    material, graph = shelf.emptied("Plain")
    tint = graph.add("ObjectInfo").outputs["Color"]
    colour = graph.vector("MULTIPLY", tint, graph.out("VertexColor", layer_name=COLOUR_ATTRIBUTE))
    _finish(graph, _surface(graph, colour))
    return material


class Print:
    """The face of one sign."""

    def __init__(self, shelf: Shelf, number: int) -> None:
        self._material, graph = shelf.emptied(f"Print {number}")
        self._material.cycles.use_bump_map_correction = False  # it would dim the turned normals below
        self._picture = graph.add("TexImage", extension="EXTEND")
        colour = self._picture.outputs["Color"]
        shader = _surface(graph, colour)

        # A mirror lobe about the direction to the viewer sends light back where it came from.
        geometry = graph.add("NewGeometry").outputs
        entrance = graph.vector("DOT_PRODUCT", geometry["Incoming"], geometry["Normal"])
        returned = graph.vector("MULTIPLY", colour, graph.math("MULTIPLY", entrance, entrance))
        self._lobes = []
        for _ in range(RETRO_LOBES):
            lobe = graph.add(
                "BsdfAnisotropic", {"Color": returned, "Normal": geometry["Incoming"]}, distribution="GGX"
            )
            weight = graph.add("MixShader", {2: lobe.outputs[0]})
            shader = graph.plus(shader, weight.outputs[0])
            self._lobes.append((weight.inputs[0], lobe.inputs["Roughness"]))
        _finish(graph, shader)

    def show(self, body: Body, image: Any) -> Any:
        self._picture.image = image
        lobes = body.retro_lobes or ((0.0, 0.25),) * RETRO_LOBES
        for (weight, roughness), (share, alpha) in zip(self._lobes, lobes, strict=True):
            weight.default_value, roughness.default_value = share, alpha**0.5
        return self._material


def _surface(graph: Graph, colour: Socket) -> Socket:
    finish = graph.add("Attribute", attribute_type="OBJECT", attribute_name="finish").outputs["Vector"]
    roughness, gloss, _ = graph.add("SeparateXYZ", {0: finish}).outputs
    mirror = graph.out("BsdfAnisotropic", {"Color": (1, 1, 1), "Roughness": roughness}, distribution="GGX")
    overhead = graph.add("Attribute", attribute_type="OBJECT", attribute_name="overhead").outputs["Vector"]
    upward = graph.add("SeparateXYZ", {0: graph.add("NewGeometry").outputs["Normal"]}).outputs["Z"]
    skylit = graph.out("Emission", {"Color": graph.vector("MULTIPLY", colour, overhead), "Strength": upward})
    return graph.mix(gloss, graph.plus(graph.out("BsdfDiffuse", {"Color": colour}), skylit), mirror)


def _finish(graph: Graph, shader: Socket) -> None:
    graph.add("OutputMaterial", {"Surface": shader})
    depth_m = graph.add("SeparateXYZ", {0: graph.add("NewGeometry").outputs["Position"]}).outputs["Y"]
    graph.add("OutputAOV", {"Color": graph.out("CombineXYZ", {0: 1.0, 1: depth_m})}, aov_name=COVERAGE_PASS)
