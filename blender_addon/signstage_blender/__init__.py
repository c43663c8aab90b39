"""The part of signstage that runs inside Blender. Importing it does not import bpy."""
