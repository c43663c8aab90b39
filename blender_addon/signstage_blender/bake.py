"""An artist's .blend or glTF to one mesh, with its materials' colours on the vertices. No script runs."""

import json
import os
from pathlib import Path
from typing import Any

import bpy  # isort: skip (the wheel provides bmesh only once bpy is imported)
import bmesh
import numpy as np

ATTACHMENT = "sign"
SIZES_M = (0.1, 40.0)
MAX_TRIANGLES = 200_000
TEXTURED_TRIANGLES = 30_000  # textured faces are divided until there are about this many
TEXEL_M = 0.02  # or until their edges are this short
SHARP_RAD = 0.6
SHINY_SHADERS = ("BSDF_GLOSSY", "BSDF_ANISOTROPIC", "BSDF_METALLIC", "BSDF_GLASS", "EMISSION")


class Refusal(Exception):
    """What is wrong with the model, and what to do."""


def main() -> None:
    source, baked, refusal = map(Path, json.loads(os.environ["SIGNSTAGE_BAKE"]))
    try:
        np.savez(baked, **bake(source))
    except Refusal as error:
        refusal.write_text(str(error), encoding="utf-8")


def is_attachment(thing: Any) -> bool:
    return thing.name.split(".")[0].lower() == ATTACHMENT


def bake(source: Path) -> dict[str, Any]:
    _open(source)
    marks = [*filter(is_attachment, bpy.context.scene.objects)]
    if len(marks) > 1:
        raise Refusal(f"{len(marks)} objects are named '{ATTACHMENT}'; keep one")
    attach_m = np.array(marks[0].matrix_world.translation if marks else ())
    parts = _gather(marks)
    _check_size(parts)
    _paint(parts)
    return _arrays(parts) | {"attach_m": attach_m}


def _open(source: Path) -> None:
    try:
        if source.suffix.lower() == ".blend":
            bpy.ops.wm.open_mainfile(filepath=str(source), load_ui=False, use_scripts=False)
        else:
            bpy.ops.wm.read_factory_settings(use_empty=True)
            bpy.ops.import_scene.gltf(filepath=str(source))
    except RuntimeError as error:
        reason = str(error).strip().rpartition("\n")[2].rstrip(".")
        raise Refusal(
            f"Blender {bpy.app.version_string} cannot open it ({reason}); export it as .glb"
        ) from None
    images = [
        image for image in bpy.data.images if image.users and image.source not in ("GENERATED", "VIEWER")
    ]
    # A file that is not inside the model could change, or go missing, with no change to the model's key.
    if outside := [item.filepath for item in (*images, *bpy.data.libraries) if not item.packed_file]:
        raise Refusal(f"links to '{outside[0]}'; use File > External Data > Pack Resources, and save again")
    bpy.context.view_layer.update()


def _gather(marks: list[Any]) -> list[Any]:
    """Plain copies, alone in a new scene, of what would render: modifiers applied and instances made real."""
    graph, shapes = bpy.context.evaluated_depsgraph_get(), []
    triangles = 0
    for instance in graph.object_instances:
        thing = instance.object
        owner = (instance.parent or thing).original
        if thing.type != "MESH" or owner.hide_render or owner in marks or not thing.data.polygons:
            continue
        mesh = bpy.data.meshes.new_from_object(thing, preserve_all_data_layers=True, depsgraph=graph)
        shapes.append((mesh, instance.matrix_world.copy()))
        triangles += len(mesh.loops) - 2 * len(mesh.polygons)
        if triangles > MAX_TRIANGLES:
            raise Refusal(f"has over {MAX_TRIANGLES:,} triangles; decimate it")
    if not shapes:
        raise Refusal("holds nothing that renders; model it as meshes in the scene")
    bpy.data.batch_remove(list(bpy.data.objects))
    parts = []
    for mesh, matrix in shapes:
        parts.append(bpy.data.objects.new("part", mesh))
        parts[-1].matrix_world = matrix
        bpy.context.scene.collection.objects.link(parts[-1])
    return parts


def _values(items: Any, name: str, columns: int, kind: type = np.float32) -> Any:
    values: Any = np.empty(len(items) * columns, kind)
    items.foreach_get(name, values)
    return values.reshape(-1, columns)


def _positions_m(part: Any) -> Any:
    matrix = np.array(part.matrix_world)
    return _values(part.data.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3]


def _check_size(parts: list[Any]) -> None:
    points_m = np.concatenate([_positions_m(part) for part in parts])
    low_m, high_m = points_m.min(axis=0), points_m.max(axis=0)
    if not SIZES_M[0] <= (size_m := (high_m - low_m).max()) <= SIZES_M[1]:
        raise Refusal(f"is {size_m:.3g} m across; scale it so that one unit is a metre")
    if (np.maximum(low_m, -high_m) > (1, 1, 0.1)).any():
        raise Refusal("does not stand on the origin; move its foot to (0, 0, 0)")


def _is_textured(material: Any) -> bool:
    tree = material and material.node_tree
    return bool(tree) and any(node.type.startswith("TEX_") or node.type == "GROUP" for node in tree.nodes)


def _divide(part: Any, triangles: int) -> None:
    """Triangles, small where they are textured, and cut apart at creases and between materials."""
    shape = bmesh.new()
    shape.from_mesh(part.data)
    bmesh.ops.triangulate(shape, faces=shape.faces)
    # glTF comes with its vertices split already, and its smoothness in normals that a Mesh cannot carry.
    creases = [
        edge
        for edge in shape.edges
        if edge.calc_face_angle(0) > SHARP_RAD or len({face.material_index for face in edge.link_faces}) > 1
    ]
    bmesh.ops.split_edges(shape, edges=creases)
    textured = {index for index, material in enumerate(part.data.materials) if _is_textured(material)}
    to_world = part.matrix_world.to_3x3()
    while textured and len(shape.faces) < triangles / 2:
        edges = {edge for face in shape.faces if face.material_index in textured for edge in face.edges}
        lengths_m = {edge: (to_world @ (edge.verts[0].co - edge.verts[1].co)).length for edge in edges}
        limit_m = max(TEXEL_M, 0.6 * max(lengths_m.values(), default=0))
        if not (long := [edge for edge in shape.edges if lengths_m.get(edge, 0) > limit_m]):
            break
        bmesh.ops.subdivide_edges(shape, edges=long, cuts=1)
        bmesh.ops.triangulate(shape, faces=shape.faces)
    shape.to_mesh(part.data)


def _make_matt(tree: Any) -> None:
    """The bake takes diffuse colour, which metal, glass and lamps lack, and which a sheen would dim."""
    for node in list(tree.nodes):
        if node.type == "BSDF_PRINCIPLED":
            for name in ("Metallic", "Transmission Weight", "Specular IOR Level", "Coat Weight"):
                for link in node.inputs[name].links:
                    tree.links.remove(link)
                node.inputs[name].default_value = 0
        elif node.type in SHINY_SHADERS:
            matt = tree.nodes.new("ShaderNodeBsdfDiffuse")
            matt.inputs[0].default_value = node.inputs[0].default_value
            for source in [link.from_socket for link in node.inputs[0].links]:
                tree.links.new(source, matt.inputs[0])
            for target in [link.to_socket for link in node.outputs[0].links]:
                tree.links.new(matt.outputs[0], target)


def _paint(parts: list[Any]) -> None:
    """Cycles works out each material's colour at each vertex, so any node tree will do."""
    for tree in filter(
        None, [material.node_tree for material in bpy.data.materials] + [*bpy.data.node_groups]
    ):
        _make_matt(tree)
    textured_count = sum(any(map(_is_textured, part.data.materials)) for part in parts)
    for part in parts:
        _divide(part, TEXTURED_TRIANGLES // max(1, textured_count))
        colours = part.data.color_attributes
        colours.active_color = colours.new("signstage", "FLOAT_COLOR", "POINT")
        part.select_set(True)
    scene = bpy.context.scene
    scene.render.engine, scene.render.bake.use_selected_to_active = "CYCLES", False
    scene.cycles.device, scene.cycles.samples, scene.cycles.shading_system = "CPU", 1, False
    bpy.context.view_layer.material_override = None
    bpy.context.view_layer.objects.active = parts[0]
    bpy.ops.object.bake(type="DIFFUSE", pass_filter={"COLOR"}, target="VERTEX_COLORS")


def _arrays(parts: list[Any]) -> dict[str, Any]:
    vertices, triangles, colours, count = [], [], [], 0
    for part in parts:
        corners = _values(part.data.polygons, "vertices", 3, np.int32) + count
        triangles.append(corners[:, ::-1] if part.matrix_world.is_negative else corners)
        vertices.append(_positions_m(part).astype(np.float32))
        colours.append(_values(part.data.color_attributes["signstage"].data, "color", 4)[:, :3].clip(0, 1))
        count += len(vertices[-1])
    arrays = {"vertices": vertices, "triangles": triangles, "colours": colours}
    return {name: np.concatenate(pieces) for name, pieces in arrays.items()}
