"""See a class on a plate, and open a rendered frame as a scene."""

import json
import tempfile
from pathlib import Path
from typing import Any

import bpy

from .command import Errand, Failure, PackErrand, Steps, this_blender
from .state import CONDITIONS, active_entry, session, unsaved

PREVIEW_IMAGE = "Signstage preview"


def _write_recipe(scratch: Path, name: str) -> Path:
    """JSON is YAML. Unsaved changes go in a pack that extends the artist's, which stays as it is."""
    current = session()
    pack = {"extends": current.folder, "classes": unsaved()}
    recipe = {
        "pack": str(scratch),
        "classes": [name],
        "plates": [bpy.path.abspath(current.plates)] if current.plates else [],
        "analyse_plates": False,
        "signs": {
            "per_frame": 1,
            "distractors": 0,
            "width_px": [0.8 * current.width_px, 1.2 * current.width_px],
        },
        "conditions": {current.condition: CONDITIONS[current.condition]},
        "camera": "as_filmed",
    }
    for file, content in (("pack.yaml", pack), ("recipe.yaml", recipe)):
        (scratch / file).write_text(json.dumps(content, ensure_ascii=False), encoding="utf-8")
    return scratch / "recipe.yaml"


def _show(path: Path) -> None:
    """In an image editor, which is split off the 3D view if there is none."""
    if old := bpy.data.images.get(PREVIEW_IMAGE):
        bpy.data.images.remove(old)
    image = bpy.data.images.load(str(path))
    image.name = PREVIEW_IMAGE
    image.pack()
    if bpy.app.background:
        return
    window = bpy.context.window_manager.windows[0]
    areas = {area.type: area for area in window.screen.areas}
    if "IMAGE_EDITOR" not in areas and "VIEW_3D" in areas:
        with bpy.context.temp_override(window=window, area=areas["VIEW_3D"]):
            bpy.ops.screen.area_split(direction="VERTICAL", factor=0.49)
        areas["IMAGE_EDITOR"] = window.screen.areas[-1]
        areas["IMAGE_EDITOR"].type = "IMAGE_EDITOR"
    if editor := areas.get("IMAGE_EDITOR"):
        editor.spaces.active.image = image
        bpy.app.timers.register(_fit, first_interval=0.2)  # once the editor has been laid out


def _fit() -> None:
    window = bpy.context.window_manager.windows[0]
    for area in [area for area in window.screen.areas if area.type == "IMAGE_EDITOR"]:
        with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
            bpy.ops.image.view_all(fit_view=True)


def _preview() -> Steps:
    if (entry := active_entry()) is None:
        raise Failure("The pack has no class; add one")
    name = entry.name
    session().take += 1
    with tempfile.TemporaryDirectory() as scratch:
        recipe, picture = _write_recipe(Path(scratch), name), Path(scratch, "preview.png")
        options = ["--frame", str(session().take), "--out", str(picture), "--json", *this_blender()]
        drawn = json.loads((yield ["preview", str(recipe), *options]))
        _show(picture)
    if not drawn["signs"]:
        raise Failure(f"{name} found no place on this plate at this width; press again, or change Width")
    return f"Rendered {name}; press again for another plate"


class SIGNSTAGE_OT_preview(PackErrand):
    """Render the class on a plate, with its box and your unsaved changes"""

    bl_idname, bl_label, doing = "signstage.preview", "Render Preview", "Rendering"

    def steps(self) -> Steps:
        return _preview()


def _open_frame() -> Steps:
    """The scene joins the open file, so nothing of the artist's is closed."""
    if not session().rendered_set:
        raise Failure("Choose the folder of a rendered set")
    folder, number = Path(bpy.path.abspath(session().rendered_set)).resolve(), session().frame
    with tempfile.TemporaryDirectory() as scratch:
        blend = str(Path(scratch, "frame.blend"))
        yield ["preview", str(folder), "--frame", str(number), "--blend", blend, *this_blender()]
        with bpy.data.libraries.load(blend) as (stored, wanted):
            wanted.scenes = stored.scenes[:1]
    scene: Any = wanted.scenes[0]
    scene.name = f"{folder.name} {number}"
    for window in bpy.context.window_manager.windows[:1]:
        window.scene = scene
        for area in [area for area in window.screen.areas if area.type == "VIEW_3D"]:
            area.spaces.active.region_3d.view_perspective = "CAMERA"
    return f"Opened frame {number} as a scene"


class SIGNSTAGE_OT_open_frame(Errand):
    """Build a frame of a rendered set again, as a new scene in this file"""

    bl_idname, bl_label, doing = "signstage.open_frame", "Open as Scene", "Building"

    def steps(self) -> Steps:
        return _open_frame()


CLASSES = (SIGNSTAGE_OT_preview, SIGNSTAGE_OT_open_frame)
