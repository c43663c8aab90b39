"""Save what the artist has modelled into the pack, as a mount or a prop."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

import json
import re
import tempfile
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from mathutils import Vector

from ..bake import ATTACHMENT, is_attachment
from .command import Failure, PackErrand, Steps, this_blender
from .packs import reread
from .state import session


class SIGNSTAGE_OT_add_sign_point(bpy.types.Operator):
    """Mark the middle of the sign's lower edge. Signs face -Y, and the road is toward -X"""

    bl_idname, bl_label, bl_options = "signstage.add_sign_point", "Add Sign Point", {"UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return not any(map(is_attachment, context.scene.objects))

    def execute(self, context: Any) -> set[str]:
        point = bpy.data.objects.new(ATTACHMENT, None)
        point.empty_display_type, point.empty_display_size, point.show_name = "ARROWS", 0.4, True
        cursor = context.scene.cursor.location
        point.location = cursor if cursor.length else (0, _front_y_m(context.selected_objects), 2.1)
        context.collection.objects.link(point)
        return {"FINISHED"}


def _front_y_m(things: list[Any]) -> float:
    """A post that ran through its sign would hide the middle, and no such sign is ever placed."""
    corners = (thing.matrix_world @ Vector(corner) for thing in things for corner in thing.bound_box)
    return min([-0.06, *(corner.y for corner in corners)])


def _images_of(things: set[Any]) -> list[Any]:
    """The outside pictures that these objects use, through any chain of materials and node groups."""
    users_of, reached = bpy.data.user_map(), set(things)
    while more := {block for block, users in users_of.items() if block not in reached and users & reached}:
        reached |= more
    return [
        image
        for image in bpy.data.images
        if image in reached and image.source == "FILE" and not image.packed_file
    ]


def _write(things: set[Any], path: Path) -> None:
    """A file with one scene of these objects, and their textures inside it."""
    images, scene = _images_of(things), bpy.data.scenes.new(path.stem)
    try:
        for thing in things:
            scene.collection.objects.link(thing)
        scene.view_layers[0].update()  # Blender crashes in writing a scene that it has never looked at
        for image in images:
            image.pack()
        bpy.data.libraries.write(str(path), {scene}, compress=True)
    finally:
        bpy.data.scenes.remove(scene)
        for image in images:
            if image.packed_file:
                image.unpack(method="REMOVE")


def _save(name: str, kind: str, replace: bool) -> Steps:
    folder = session().folder
    target = Path(folder, kind, f"{name}.blend")
    if not re.fullmatch(r"\w[\w-]*", name):
        raise Failure(f"'{name}' cannot be the name; use letters, digits and hyphens")
    if target.exists() and not replace:
        raise Failure(f"The pack has {kind}/{target.name}; choose another name, or tick Replace")
    if not (things := {thing for thing in bpy.context.selected_objects if not is_attachment(thing)}):
        raise Failure("Nothing is selected; select the objects to save")
    if kind == "mounts":
        if not (points := set(filter(is_attachment, bpy.context.scene.objects))):
            raise Failure(
                "A mount needs a place for its sign; press Add Sign Point, and move the point there"
            )
        things |= points
    for thing in things:
        thing.update_from_editmode()
    # Tried in a pack of its own first, so that a model that is refused never spoils the real one.
    with tempfile.TemporaryDirectory() as scratch:
        trial = Path(scratch, kind, target.name)
        trial.parent.mkdir()
        Path(scratch, "pack.yaml").touch()
        _write(things, trial)
        faults = json.loads((yield ["pack", "describe", scratch, *this_blender()]))["faults"]
        if reasons := [
            fault.partition(f"{target.name}: ")[2] for fault in faults if f"{target.name}: " in fault
        ]:
            raise Failure(f"{name}: {reasons[0]}")
        target.parent.mkdir(exist_ok=True)
        partial = target.with_name(f".{target.name}")
        partial.write_bytes(trial.read_bytes())
        partial.replace(target)
    yield from reread(folder)
    return f"Saved {kind}/{target.name}" + ("; give it a weight under a class" if kind == "mounts" else "")


class SIGNSTAGE_OT_save_model(PackErrand):
    """Save the selected objects into the pack. Their foot is at the origin, and a unit is a metre"""

    bl_idname, bl_label, doing = "signstage.save_model", "Save Selection", "Baking"
    model_name: StringProperty(name="Name", default="my-mount")
    kind: EnumProperty(
        name="As", items=[("mounts", "Mount", "Holds a sign"), ("props", "Prop", "Stands by the road")]
    )
    replace: BoolProperty(name="Replace", description="Overwrite one of the same name", options={"SKIP_SAVE"})

    def invoke(self, context: Any, _event: Any) -> set[str]:
        return context.window_manager.invoke_props_dialog(self)

    def steps(self) -> Steps:
        return _save(self.model_name.strip(), self.kind, self.replace)


CLASSES = (SIGNSTAGE_OT_add_sign_point, SIGNSTAGE_OT_save_model)
