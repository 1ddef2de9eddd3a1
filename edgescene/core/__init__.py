"""Frames, array types and geometry: what every other folder is built on."""
