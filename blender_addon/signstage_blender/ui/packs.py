"""Open, start, add to and save a pack."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

import json
from collections.abc import Generator
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, StringProperty

from .command import Errand, Failure, PackErrand, Steps, this_blender
from .state import session, show_pack, unsaved


def reread(folder: str, select: str = "") -> Generator[list[str], str, None]:
    show_pack((yield ["pack", "describe", folder, *this_blender()]), select)


def browse(operator: Any, context: Any) -> set[str]:
    context.window_manager.fileselect_add(operator)
    return {"RUNNING_MODAL"}


def _open(folder: Path, discard: bool, new_file: str = "") -> Steps:
    if unsaved() and not discard:
        raise Failure("The open pack has unsaved changes; save it, or tick Discard Changes")
    if new_file:
        if any(folder.glob("[!.]*")):
            raise Failure(f"{folder} is not empty; choose a new folder")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "pack.yaml").write_text(new_file, encoding="utf-8")
    description = yield ["pack", "describe", str(folder), *this_blender()]
    session().classes.clear()
    show_pack(description)
    return f"Opened {session().title}"


class _Opener(Errand):
    doing = "Opening"
    directory: StringProperty(subtype="DIR_PATH")
    discard: BoolProperty(name="Discard Changes", description="Forget unsaved changes", options={"SKIP_SAVE"})

    def invoke(self, context: Any, _event: Any) -> set[str]:
        return browse(self, context)

    def folder(self) -> Path:
        return Path(bpy.path.abspath(self.directory)).resolve()


class SIGNSTAGE_OT_open_pack(_Opener):
    """Open a pack's folder"""

    bl_idname, bl_label = "signstage.open_pack", "Open Pack"

    def steps(self) -> Steps:
        return _open(self.folder(), self.discard)


class SIGNSTAGE_OT_new_pack(_Opener):
    """Start a pack in an empty folder"""

    bl_idname, bl_label = "signstage.new_pack", "New Pack"
    extends: EnumProperty(
        name="Extends",
        items=[
            ("none", "Nothing", ""),
            ("de", "Germany", ""),
            ("ru", "Russia", ""),
            ("us", "United States", ""),
        ],
        description="A built-in pack whose classes and defaults the new one also has",
    )

    def steps(self) -> Steps:
        base = "" if self.extends == "none" else f"extends: {self.extends}\n"
        return _open(self.folder(), self.discard, f"format: 1\n{base}")


def _add(pictures: list[str], name: str) -> Steps:
    folder, before = session().folder, set(session().classes.keys())
    report = yield ["pack", "import", f"--to={folder}", *([f"--name={name}"] if name else []), *pictures]
    yield from reread(folder, name)
    if added := [entry.name for entry in session().classes if entry.name not in before]:
        session().active = session().classes.find(added[0])
    return report.replace(":\n  ", ": ").partition(f" to {Path(folder)}. Next: ")[0]


class SIGNSTAGE_OT_add_class(PackErrand):
    """Copy SVG or PNG pictures into the pack, each as a class"""

    bl_idname, bl_label, doing = "signstage.add_class", "Add Class", "Adding"
    filepath: StringProperty(subtype="FILE_PATH")
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"})
    filter_glob: StringProperty(default="*.svg;*.png;*.webp;*.jpg;*.jpeg", options={"HIDDEN"})
    class_name: StringProperty(
        name="Class",
        description="Default: the file's name. An existing class gains a variant",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Any, _event: Any) -> set[str]:
        return browse(self, context)

    def steps(self) -> Steps:
        first = Path(bpy.path.abspath(self.filepath)).absolute()
        pictures = [str(first.with_name(file.name)) for file in self.files if file.name] or [str(first)]
        return _add(pictures, self.class_name.strip())


def _save() -> Steps:
    folder, pending = session().folder, unsaved()
    for name, changed in pending.items():
        assignments = [f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in changed.items()]
        yield ["pack", "set", "--", folder, name, *assignments]
    yield from reread(folder)
    return "Saved" if pending else "Nothing to save; read the pack again"


class SIGNSTAGE_OT_save_pack(PackErrand):
    """Write the changed settings into pack.yaml, keeping its comments and order"""

    bl_idname, bl_label, doing = "signstage.save_pack", "Save Pack", "Saving"

    def steps(self) -> Steps:
        return _save()


CLASSES = (SIGNSTAGE_OT_open_pack, SIGNSTAGE_OT_new_pack, SIGNSTAGE_OT_add_class, SIGNSTAGE_OT_save_pack)
