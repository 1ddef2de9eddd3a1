"""Straightening a picture that lies on a plain border, by its outline."""
