"""Geometry: normalizers give matrices, and one resampling applies them."""
