"""Scores and times in, steady scenes out. Nothing here knows of cameras or files."""
