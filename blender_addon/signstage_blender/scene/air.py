"""Fog as a world volume that absorbs beta and emits beta * airlight, which is Koschmieder's law."""

from ..shot import Air
from .nodes import Graph, Socket


def volume(graph: Graph, air: Air) -> Socket:
    # The Shot's light is what is left after the fog, so rays that look for light pass freely.
    path = graph.add("LightPath").outputs
    sees = graph.math("SUBTRACT", 1.0, graph.math("MAXIMUM", path["Is Diffuse Ray"], path["Is Shadow Ray"]))
    thickness: Socket | float = 1.0
    for amplitude, wave, phase in air.banks:
        toward_camera = graph.add("NewGeometry").outputs["Incoming"]
        angle = graph.math("SUBTRACT", phase, graph.vector("DOT_PRODUCT", toward_camera, wave))
        thickness = graph.math("MULTIPLY_ADD", graph.math("SINE", angle), amplitude, thickness)
    density = graph.math("MULTIPLY", graph.math("MULTIPLY", sees, air.extinction_per_m), thickness)
    return graph.plus(
        graph.out("VolumeAbsorption", {"Color": (0, 0, 0), "Density": density}),
        graph.out("Emission", {"Color": air.airlight, "Strength": density}),
    )
