"""Labelled 3D traffic-sign scenes over filmed plates."""
