"""Builds each csrc/NAME.pyx into phylonet_py._core.NAME."""

import os
import shutil
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

CHECKED = os.environ.get("PHYLONET_PY_CHECKED") == "1"
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
CHECKED_FLAGS = ["-O1", "-g", "-fno-wrapv", *SANITIZERS]
# Without trapping math the compiler may vectorise comparisons; results do not change.
RELEASE_FLAGS = ["-O3", "-g0", "-fno-trapping-math"]

# Cython finds a cimported module by its package path, so the flat sources are staged under it.
STAGE = Path("build", "cython")
shutil.copytree("csrc", STAGE / "phylonet_py" / "_core", dirs_exist_ok=True)

extensions = [
    Extension(
        f"phylonet_py._core.{source.stem}",
        [str(STAGE / "phylonet_py" / "_core" / source.name)],
        extra_compile_args=["-Wno-attributes", *(CHECKED_FLAGS if CHECKED else RELEASE_FLAGS)],
        extra_link_args=SANITIZERS if CHECKED else [],
    )
    for source in sorted(Path("csrc").glob("*.pyx"))
]

setup(
    ext_modules=cythonize(
        extensions,
        include_path=[str(STAGE)],
        quiet=True,
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
            "show_performance_hints": not CHECKED,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
