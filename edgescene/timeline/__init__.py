"""Scenes over time: smoothing live scores, and dividing a recording into segments."""
