"""Frames and their times from video files."""
