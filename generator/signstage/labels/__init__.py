"""Boxes and outlines from geometry, never from the picture."""
