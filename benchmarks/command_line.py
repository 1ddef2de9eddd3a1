"""What the benchmark commands share: their options, and one thread for every contender."""

import argparse
from collections.abc import Collection
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits


def parse_arguments(description: str, parts: Collection[str]) -> argparse.Namespace:
    """Return `data`, `more`, and in `only` the parts to run."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the layout is in docs/model.md")
    parser.add_argument("--more", type=Path, required=True, help="the larger sets, as listed there")
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    return parser.parse_args()


def use_one_thread() -> None:
    """Limit OpenCV and the numerical libraries that are loaded."""
    cv2.setNumThreads(1)
    threadpool_limits(1)
