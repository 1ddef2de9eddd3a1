"""Workstation only: distortions, and measures of how well a model or a normalizer does."""
