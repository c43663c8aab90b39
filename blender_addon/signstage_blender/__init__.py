"""The part of signstage that runs inside Blender. Importing it does not import bpy."""


def register() -> None:
    from . import ui

    ui.register()


def unregister() -> None:
    from . import ui

    ui.unregister()
