"""Keeping the service's resident memory close to what it uses, with glibc's allocator."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8  # from malloc.h


def share_one_heap() -> None:
    """Call this before threads start. Each would get its own heap, and keep some frames' worth."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def release_free_memory() -> None:
    """Give back the gaps in the heap, such as loading a model leaves."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
