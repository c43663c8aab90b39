"""The Signstage tab of the 3D view's sidebar."""

import textwrap
from typing import Any

import bpy

from .command import HOW_TO_INSTALL, find_command, is_busy, preferences
from .state import active_entry, changes, session

LETTER_PX = 7.2
MOST_FAULTS = 3


def _paragraph(layout: Any, text: str, alert: bool = False) -> None:
    """A label does not wrap."""
    letters = max(
        20, int(bpy.context.region.width / (LETTER_PX * bpy.context.preferences.system.ui_scale)) - 4
    )
    column = layout.box().column(align=True)
    column.alert, column.scale_y = alert, 0.8
    for line in text.splitlines():
        for part in textwrap.wrap(line, letters):
            column.label(text=part, translate=False)


class SIGNSTAGE_UL_classes(bpy.types.UIList):
    def draw_item(
        self, _context: Any, layout: Any, _data: Any, entry: Any, _icon: int, _owner: Any, _key: str
    ) -> None:
        split = layout.split(factor=0.65)
        split.label(text=("* " if changes(entry) else "") + entry.name, translate=False)
        split.label(text=entry.shape)


class _Sidebar(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Signstage"


class _WithPack(_Sidebar):
    @classmethod
    def poll(cls, _context: Any) -> bool:
        return bool(session().folder)


class SIGNSTAGE_PT_pack(_Sidebar):
    bl_label = "Pack"

    def draw(self, _context: Any) -> None:
        layout, current = self.layout, session()
        if find_command() is None:
            _paragraph(layout, HOW_TO_INSTALL, alert=True)
            layout.prop(preferences(), "command", text="")
            return
        row = layout.row(align=True)
        row.operator("signstage.open_pack", text="Open", icon="FILE_FOLDER")
        row.operator("signstage.new_pack", text="New", icon="FILE_NEW")
        row.operator("signstage.save_pack", text="Save", icon="FILE_TICK")
        if current.folder:
            layout.label(text=f"{current.title}: {len(current.classes)} classes", translate=False)
            layout.template_list("SIGNSTAGE_UL_classes", "", current, "classes", current, "active", rows=4)
            layout.operator("signstage.add_class", icon="ADD")
        for fault in current.faults.splitlines()[:MOST_FAULTS]:
            _paragraph(layout, fault.replace(current.folder, current.title), alert=True)
        if is_busy():
            row = layout.row()
            row.label(text=current.status, icon="SORTTIME")
            row.operator("signstage.cancel", text="", icon="X")
        elif current.error or current.status:
            _paragraph(layout, current.error or current.status, alert=bool(current.error))


class SIGNSTAGE_PT_class(_WithPack):
    bl_label = "Size and Mount"

    def draw(self, _context: Any) -> None:
        if (entry := active_entry()) is None:
            return
        for name, title in (("widths_m", "Widths"), ("lower_edge_m", "Lower edge"), ("sheeting", "Sheeting")):
            split = self.layout.split(factor=0.3)
            split.label(text=title)
            split.row(align=True).prop(entry, name, text=None if name == "sheeting" else "")
        split = self.layout.split(factor=0.3)
        split.label(text="Mounts")
        column = split.column(align=True)
        for mount in entry.mounts:
            column.prop(mount, "weight", text=mount.name, translate=False)


class SIGNSTAGE_PT_preview(_WithPack):
    bl_label = "On a Plate"

    def draw(self, _context: Any) -> None:
        row = self.layout.row(align=True)
        row.prop(session(), "condition", text="")
        row.prop(session(), "width_px")
        self.layout.prop(session(), "plates")
        self.layout.operator("signstage.preview", icon="RENDER_STILL")


class SIGNSTAGE_PT_models(_WithPack):
    bl_label = "Your Mounts and Props"

    def draw(self, _context: Any) -> None:
        row = self.layout.row(align=True)
        row.operator("signstage.add_sign_point", icon="EMPTY_ARROWS")
        row.operator("signstage.save_model", icon="EXPORT")


class SIGNSTAGE_PT_frame(_Sidebar):
    bl_label = "Frame of a Set"

    def draw(self, _context: Any) -> None:
        self.layout.prop(session(), "rendered_set")
        row = self.layout.row(align=True)
        row.prop(session(), "frame")
        row.operator("signstage.open_frame", icon="SCENE_DATA")


CLASSES = (
    SIGNSTAGE_UL_classes,
    SIGNSTAGE_PT_pack,
    SIGNSTAGE_PT_class,
    SIGNSTAGE_PT_preview,
    SIGNSTAGE_PT_models,
    SIGNSTAGE_PT_frame,
)
