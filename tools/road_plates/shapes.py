"""Coloured polygons, gathered into Blender meshes."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import bpy
import numpy as np

Colour = Any  # linear RGB
Points = Any


class Shapes:
    def __init__(self) -> None:
        self.polygons: list[tuple[Points, str, Colour]] = []

    def polygon(self, corners: Points, material: str, colour: Colour) -> None:
        self.polygons.append((np.asarray(corners, float), material, colour))

    def loft(self, rings: Sequence[Points], material: str, colour: Colour) -> None:
        """A closed skin through rings with equal numbers of points."""
        for near, far in pairwise(rings):
            for i in range(len(near)):
                self.polygon([near[i - 1], near[i], far[i], far[i - 1]], material, colour)
        self.polygon(rings[0][::-1], material, colour)
        self.polygon(rings[-1], material, colour)

    def box(self, low: Points, high: Points, material: str, colour: Colour) -> None:
        (x0, y0, z0), (x1, y1, z1) = low, high
        self.loft([[(x0, y0, z), (x1, y0, z), (x1, y1, z), (x0, y1, z)] for z in (z0, z1)], material, colour)

    def rod(self, start: Points, end: Points, radii_m: Points, material: str, colour: Colour) -> None:
        axis = np.subtract(end, start) / np.linalg.norm(np.subtract(end, start))
        across = np.cross(axis, (0.3, 0.9, 0.1))
        across /= np.linalg.norm(across)
        turn = np.linspace(0, 2 * np.pi, 12, endpoint=False)[:, None]
        circle = np.cos(turn) * across + np.sin(turn) * np.cross(axis, across)
        self.loft([start + circle * radii_m[0], end + circle * radii_m[-1]], material, colour)

    def mesh(self, smooth: bool = False) -> Any:
        corners, materials, colours = zip(*self.polygons, strict=True)
        counts = [len(polygon) for polygon in corners]
        points = np.concatenate(corners)
        index = np.arange(len(points))
        if smooth:
            points, index = np.unique(points.round(4), axis=0, return_inverse=True)
        mesh = bpy.data.meshes.new("shapes")
        mesh.from_pydata(points, [], [part.tolist() for part in np.split(index, np.cumsum(counts)[:-1])])
        names = sorted(set(materials))
        for name in names:
            mesh.materials.append(bpy.data.materials[name])
        mesh.polygons.foreach_set("material_index", [names.index(name) for name in materials])
        rgb = np.concatenate([np.broadcast_to(c, (n, 3)) for c, n in zip(colours, counts, strict=True)])
        layer = mesh.color_attributes.new("colour", "FLOAT_COLOR", "CORNER")
        layer.data.foreach_set("color", np.c_[rgb, np.ones(len(rgb))].ravel())
        if smooth:
            mesh.shade_smooth()
            mesh.set_sharp_from_angle(angle=0.7)
        return mesh


def place(data: Any, at: Points = (0, 0, 0), turn_rad: float = 0.0, scale: float = 1.0) -> Any:
    thing = bpy.data.objects.new("thing", data)
    thing.location, thing.rotation_euler.z, thing.scale = at, turn_rad, (scale,) * 3
    bpy.context.scene.collection.objects.link(thing)
    return thing
