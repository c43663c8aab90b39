"""Plates: filmed frames, and what is known of the scene in each."""
