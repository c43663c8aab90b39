"""The Blender scene, kept between frames: one file for each part of it."""
