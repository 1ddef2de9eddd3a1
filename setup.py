"""Builds cython_ext/ into private modules. Everything else is in pyproject.toml."""

from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# No fused multiply-add, so that x86-64 and ARM compute the same numbers.
FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"]
MODULES = {
    "edgescene.export._gram": "cython_ext/gram.pyx",
    "edgescene.features._coding": "cython_ext/coding.pyx",
    "edgescene.features._processor": "cython_ext/processor.pyx",
    "edgescene.features._texture": "cython_ext/texture.pyx",
    "edgescene.features.local._invariants": "cython_ext/invariants.pyx",
    "edgescene.features.local._surf": "cython_ext/surf.pyx",
    "edgescene.normalize._affine": "cython_ext/affine.pyx",
    "edgescene.normalize._resample": "cython_ext/resample.pyx",
    "edgescene.normalize._sides": "cython_ext/sides.pyx",
    "edgescene.normalize._surround": "cython_ext/surround.pyx",
}

setup(
    ext_modules=cythonize(
        [
            Extension(
                name,
                [source],
                include_dirs=["cython_ext"],
                depends=[str(header) for header in Path("cython_ext").glob("*.h")],
                extra_compile_args=FLAGS,
            )
            for name, source in MODULES.items()
        ],
        build_dir="build/cython",
        include_path=["cython_ext"],
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "cdivision": True,
        },
    )
)
