"""The open pack, with the artist's unsaved changes, and the panel's own settings."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

import json
from typing import Any

import bpy
from bpy.props import (
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    StringProperty,
)

SHOWN_WIDTHS = 3
SHEETINGS = {"RA1": "Engineer grade", "RA2": "High intensity", "RA3": "Microprismatic"}
CONDITIONS: dict[str, dict[str, Any]] = {
    "Clear": {},
    "Low sun": {"light": "low_sun"},
    "Dusk": {"light": "dusk"},
    "Fog": {"visibility_m": [80, 150]},
    "Rain": {"rain_mm_h": [5, 20]},
    "Night": {"light": "night"},
    "Wet night": {"light": "night", "rain_mm_h": [0, 10]},
}


class MountShare(bpy.types.PropertyGroup):
    weight: FloatProperty(
        min=0, soft_max=10, step=100, precision=1, description="How often, among the mounts"
    )


class SignEntry(bpy.types.PropertyGroup):
    shape: StringProperty()
    widths_m: FloatVectorProperty(
        name="Widths",
        size=SHOWN_WIDTHS,
        min=0,
        max=15,
        precision=3,
        unit="LENGTH",
        description="Real sizes; 0 is unused",
    )
    lower_edge_m: FloatVectorProperty(
        name="Lower edge",
        size=2,
        min=0,
        max=15,
        precision=3,
        unit="LENGTH",
        description="Lowest and highest, on a pole",
    )
    sheeting: EnumProperty(
        name="Sheeting", items=[(key, key, about) for key, about in SHEETINGS.items()], options={"ENUM_FLAG"}
    )
    mounts: CollectionProperty(type=MountShare)
    saved: StringProperty(description="The class as the command described it, in JSON")


class Session(bpy.types.PropertyGroup):
    folder: StringProperty()
    title: StringProperty()
    classes: CollectionProperty(type=SignEntry)
    active: IntProperty(name="Class")
    faults: StringProperty(description="One a line")
    status: StringProperty()
    error: StringProperty()
    condition: EnumProperty(name="Condition", items=[(name, name, "") for name in CONDITIONS])
    plates: StringProperty(
        name="Plates", subtype="DIR_PATH", description="Footage; empty for the built-in plates"
    )
    width_px: IntProperty(
        name="Width", default=90, min=12, max=400, subtype="PIXEL", description="In the frame"
    )
    take: IntProperty(default=-1)
    rendered_set: StringProperty(name="Set", subtype="DIR_PATH", description="The folder of a rendered set")
    frame: IntProperty(name="Frame", min=0)


def session() -> Any:
    return bpy.context.window_manager.signstage


def active_entry() -> Any:
    classes, active = session().classes, session().active
    return classes[active] if 0 <= active < len(classes) else None


def _rounded(values: Any) -> list[float]:
    return [round(value, 3) for value in values]


def changes(entry: Any) -> dict[str, Any]:
    """The keys of pack.yaml whose values the artist has altered."""
    saved = json.loads(entry.saved)
    weights = {mount.name: round(mount.weight, 3) for mount in entry.mounts if mount.weight}
    now_and_then = {
        "widths_m": (
            _rounded([*filter(None, entry.widths_m), *saved["widths_m"][SHOWN_WIDTHS:]]),
            _rounded(saved["widths_m"]),
        ),
        "lower_edge_m": (sorted(_rounded(entry.lower_edge_m)), _rounded(saved["lower_edge_m"])),
        "sheeting": (sorted(entry.sheeting), sorted(set(saved["sheeting"]))),
        "mounts": (weights, {name: round(weight, 3) for name, weight in saved["mounts"].items()}),
    }
    return {key: now for key, (now, then) in now_and_then.items() if now != then}


def unsaved() -> dict[str, dict[str, Any]]:
    return {entry.name: changed for entry in session().classes if (changed := changes(entry))}


def show_pack(description: str, select: str = "") -> None:
    """Take the output of `signstage pack describe`. Unsaved changes to the same pack stay."""
    pack, current = json.loads(description), session()
    is_same = pack["folder"] == current.folder
    pending, entry = unsaved() if is_same else {}, active_entry()
    select = select or (entry.name if entry and is_same else "")
    current.folder, current.title, current.faults = pack["folder"], pack["name"], "\n".join(pack["faults"])
    current.classes.clear()
    for described in pack["classes"]:
        entry, values = current.classes.add(), described | pending.get(described["name"], {})
        entry.name, entry.shape, entry.saved = values["name"], values["shape"], json.dumps(described)
        entry.widths_m = [*values["widths_m"], 0, 0, 0][:SHOWN_WIDTHS]
        entry.lower_edge_m, entry.sheeting = values["lower_edge_m"], set(values["sheeting"])
        for name in pack["mounts"]:
            mount = entry.mounts.add()
            mount.name, mount.weight = name, values["mounts"].get(name, 0)
    current.active = max(0, current.classes.find(select))


CLASSES = (MountShare, SignEntry, Session)
