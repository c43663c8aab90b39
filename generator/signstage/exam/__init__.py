"""Scores on real frames, and the statistics that compare them."""
