"""The artist's sidebar. It asks the `signstage` command for anything that the generator already knows."""

import bpy

from . import command, frames, models, packs, panels, state

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (*state.CLASSES, *command.CLASSES, *packs.CLASSES, *models.CLASSES, *frames.CLASSES, *panels.CLASSES)
)


def register() -> None:
    _register_classes()
    bpy.types.WindowManager.signstage = bpy.props.PointerProperty(type=state.Session)


def unregister() -> None:
    command.stop()
    del bpy.types.WindowManager.signstage
    _unregister_classes()
