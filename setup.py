"""Builds each csrc/JOB/NAME.pyx into phylonet_py._core.JOB.NAME."""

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

# Cython finds a cimported module by its package path, so the sources are staged under it.
STAGE = Path("build", "cython")
CORE = STAGE / "phylonet_py" / "_core"
shutil.copytree("csrc", CORE, dirs_exist_ok=True)
# Cython's memoryview code, which would otherwise be compiled into every module.
SHARED = "phylonet_py._core.shared"


def extension(name: str, source: Path) -> Extension:
    return Extension(
        name,
        [str(source)],
        extra_compile_args=["-Wno-attributes", *(CHECKED_FLAGS if CHECKED else RELEASE_FLAGS)],
        extra_link_args=SANITIZERS if CHECKED else [],
    )


extensions = [extension(SHARED, CORE / "shared.c")] + [
    extension(f"phylonet_py._core.{file.parent.name}.{file.stem}", CORE / file.relative_to("csrc"))
    for file in sorted(Path("csrc").glob("*/*.pyx"))
]

setup(
    ext_modules=cythonize(
        extensions,
        include_path=[str(STAGE)],
        shared_utility_qualified_name=SHARED,
        quiet=True,
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
            "binding": False,
            "embedsignature": True,
            "embedsignature.format": "clinic",
            "show_performance_hints": not CHECKED,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
