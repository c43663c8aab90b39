"""Run inside Blender: installs the zip, does what an artist does, and asserts as it goes.

Each `yield` waits for the add-on. In a window that is done from a timer, which also shows that
Blender goes on running while the command works.
"""

import os
import sys
import traceback
from importlib import import_module
from pathlib import Path

import bpy
import numpy as np

archive, command, folder = sys.argv[-3:]
folder = Path(folder)
ops = bpy.ops.signstage


def state():
    return bpy.context.window_manager.signstage


def addon(module):
    return import_module(f"bl_ext.user_default.signstage.ui.{module}")


def refused(operator, cause, **options):
    try:
        operator(**options)
    except RuntimeError as error:
        assert cause in str(error), error
    yield
    assert cause in state().error, state().error
    state().error = ""


def done(operator, **options):
    assert operator(**options) == {"FINISHED"}
    assert bpy.app.background or addon("command").is_busy()
    yield
    assert not state().error, state().error


def model_a_mount():
    bpy.ops.mesh.primitive_cylinder_add(radius=0.12, depth=3, location=(0, 0, 1.5))
    material = bpy.data.materials.new("painted")
    material.use_nodes = True
    texture = material.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.load(str(folder / "paint.png"))
    material.node_tree.links.new(texture.outputs[0], material.node_tree.nodes["Principled BSDF"].inputs[0])
    bpy.context.object.data.materials.append(material)


def session():
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    pack = folder / "pack"
    addon("command").preferences().command = str(folder / "nowhere")
    yield from refused(ops.open_pack, "make core", directory=str(pack))
    addon("command").preferences().command = command

    yield from done(ops.open_pack, directory=str(pack))
    assert state().classes.keys() == ["old"]
    state().classes["old"].widths_m = 0.42, 0.6, 0
    yield from refused(ops.new_pack, "unsaved changes", directory=str(folder / "another"))
    yield from done(ops.add_class, filepath=str(folder / "new.svg"))
    assert addon("state").active_entry().name == "new" and addon("state").active_entry().shape == "triangle"
    yield from refused(ops.add_class, "not an SVG", filepath=str(folder / "bad.svg"))

    model_a_mount()
    yield from refused(ops.save_model, "Add Sign Point", model_name="stout")
    ops.add_sign_point()
    yield from done(ops.save_model, model_name="stout")
    assert not bpy.data.images["paint.png"].packed_file and len(bpy.data.scenes) == 1
    yield from refused(ops.save_model, "tick Replace", model_name="stout")
    for mount in state().classes["new"].mounts:
        mount.weight = mount.name == "stout"

    before = (pack / "pack.yaml").read_text()
    state().condition = "Fog"
    yield from done(ops.preview)
    pixels = np.array(bpy.data.images["Signstage preview"].pixels).reshape(-1, 4)
    assert (np.abs(pixels[:, :3] - (0, 1, 0.4)).max(axis=1) < 0.02).sum() > 400, "no box was drawn"
    assert (pack / "pack.yaml").read_text() == before
    (folder / "stamps").mkdir(exist_ok=True)
    bpy.data.images.new("stamp", 128, 72).save(filepath=str(folder / "stamps/stamp.png"))
    state().plates, state().width_px, state().condition = str(folder / "stamps"), 400, "Night"
    yield from refused(ops.preview, "found no place")
    yield from done(ops.save_pack)
    assert not addon("state").unsaved()

    state().rendered_set, state().frame = str(folder / "set"), 0
    yield from done(ops.open_frame)
    scene = bpy.data.scenes["set 0"]
    assert scene.camera and scene.render.engine == "CYCLES" and len(scene.objects) > 4
    assert "Cylinder" in bpy.data.objects

    if not bpy.app.background:
        ops.preview()
        ops.cancel()
        assert not addon("command").is_busy() and state().status == "Cancelled"
    bpy.ops.preferences.addon_disable(module="bl_ext.user_default.signstage")
    assert not hasattr(bpy.types.WindowManager, "signstage")


def step(steps=session()):  # noqa: B008
    try:
        while not (hasattr(bpy.types.WindowManager, "signstage") and addon("command").is_busy()):
            next(steps)
        return 0.05
    except StopIteration:
        print("the artist is done", flush=True)
    except Exception:
        traceback.print_exc()
    sys.stderr.flush()
    os._exit(0)


if bpy.app.background:
    step()
bpy.app.timers.register(step, first_interval=0.5)
