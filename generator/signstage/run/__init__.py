"""Making a set: Blender workers, frames and the output folder."""
