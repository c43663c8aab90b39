"""Run in Blender's Python: writes the models that the tests read into the given folder."""

import sys

import bpy

folder = sys.argv[-1]
bpy.ops.wm.read_factory_settings(use_empty=True)


def painted(name, colour):
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    shader = material.node_tree.nodes["Principled BSDF"]
    shader.inputs["Base Color"].default_value = (*colour, 1)
    bpy.context.object.data.materials.append(material)
    return material.node_tree, shader


def save(name):
    bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/{name}.blend", copy=True)


bpy.ops.mesh.primitive_cylinder_add(vertices=12, radius=0.05, depth=3, location=(0, 0, 1.5))
painted("metal", (0.8, 0.1, 0.05))[1].inputs["Metallic"].default_value = 1
bpy.ops.mesh.primitive_plane_add(size=1, location=(0, -0.1, 1), rotation=(1.5708, 0, 0))
tree, shader = painted("halves", (1, 1, 1))
image = bpy.data.images.new("halves", 2, 1)
image.pixels = (0, 1, 0, 1, 0, 0, 1, 1)
image.pack()
texture = tree.nodes.new("ShaderNodeTexImage")
texture.image, texture.interpolation = image, "Closest"
tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
save("pointless")

bpy.ops.object.empty_add(location=(0.2, -0.06, 2.2))
bpy.context.object.name = "sign"
bpy.ops.export_scene.gltf(filepath=f"{folder}/post.glb")
script = bpy.data.texts.new("on_load.py")
script.write(f"open({folder + '/script-ran'!r}, 'w')")
script.use_module = True
save("post")

bpy.data.objects["Cylinder"].scale *= 100
save("huge")
texture.image = bpy.data.images.new("outside", 1, 1)
texture.image.source, texture.image.filepath = "FILE", "//rust.png"
save("linked")
