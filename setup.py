"""Builds cython_ext/ into private modules. Everything else is in pyproject.toml."""

from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# No fused multiply-add, so that x86-64 and ARM compute the same numbers.
FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"]
MODULES = {
    "edgescene.export.svm._gram": "cython_ext/svm/gram.pyx",
    "edgescene.features._coding": "cython_ext/features/coding.pyx",
    "edgescene.features._processor": "cython_ext/features/processor.pyx",
    "edgescene.features._texture": "cython_ext/features/texture.pyx",
    "edgescene.features.local._invariants": "cython_ext/features/invariants.pyx",
    "edgescene.features.local._surf": "cython_ext/features/surf.pyx",
    "edgescene.normalize.published._affine": "cython_ext/normalize/affine.pyx",
    "edgescene.normalize._resample": "cython_ext/resample/resample.pyx",
    "edgescene.normalize.outline._sides": "cython_ext/normalize/sides.pyx",
    "edgescene.core._border": "cython_ext/core/border.pyx",
}

setup(
    ext_modules=cythonize(
        [
            Extension(
                name,
                [source],
                include_dirs=["cython_ext", str(Path(source).parent)],
                depends=[str(header) for header in Path("cython_ext").rglob("*.h")],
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
