"""The thesis's tables, measured again. `python -m benchmarks.thesis --help` says how."""
