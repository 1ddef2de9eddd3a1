"""Apart from `__init__`, which leads to everything, so that any module may import it."""

__version__ = "0.1.0"
