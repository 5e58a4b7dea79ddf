"""Builds the Cython extensions. Everything else is declared in pyproject.toml.

With GCC or Clang, TFIDF_CY_BUILD chooses another kind of build: `quick` compiles in less time,
`checked` adds bounds checks, AddressSanitizer and UBSan, and `coverage` counts lines for gcov.
"""

import os
import platform
from pathlib import Path

import numpy as np
from Cython.Build import cythonize
from setuptools import Extension, setup

MODE = os.environ.get("TFIDF_CY_BUILD", "release")
IS_INSTRUMENTED = MODE in ("checked", "coverage")
BUILD_DIR = f"build/{MODE}"  # apart, so that no mode takes another's files for up to date
CORE = Path("tfidf_cy/_core")
N_JOBS = os.process_cpu_count() or 1

SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
MODE_FLAGS = {
    "release": ["-O3", "-g0"],
    "quick": ["-O1", "-g0"],
    # Python's own -fwrapv would hide signed overflow from UBSan.
    "checked": ["-O1", "-g1", "-UNDEBUG", "-fno-wrapv", "-fno-omit-frame-pointer", *SANITIZERS],
    "coverage": ["-O0", "-g0", "--coverage", "-fprofile-update=atomic"],
}
if MODE not in MODE_FLAGS:
    raise SystemExit(f"TFIDF_CY_BUILD must be one of {', '.join(MODE_FLAGS)}; got {MODE!r}.")

# A fused multiply-add rounds differently, and results must not depend on the processor. Both
# /fp:precise (since Visual Studio 2022) and -ffp-contract=off forbid it.
if platform.python_compiler().startswith("MSC"):
    compile_flags, link_flags = ["/O2", "/fp:precise", "/std:c11", "/utf-8"], []
else:
    compile_flags = [*MODE_FLAGS[MODE], "-ffp-contract=off", "-Wno-unused-function"]
    link_flags = MODE_FLAGS[MODE]

# Cython writes this module, with the memoryview types that each extension would otherwise repeat.
SHARED = "tfidf_cy._core.cython_runtime"
sources = {".".join(pyx.with_suffix("").parts): [pyx.as_posix()] for pyx in CORE.rglob("*.pyx")}

extensions = [
    Extension(
        name,
        files,
        depends=[header.as_posix() for header in sorted(Path("tfidf_cy").rglob("*.h"))],
        include_dirs=[(CORE / "support").as_posix(), "tfidf_cy/include"],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION")],
        extra_compile_args=compile_flags,
        extra_link_args=link_flags,
    )
    for name, files in sorted({SHARED: [], **sources}.items())
]

if __name__ == "__main__":  # Cython's worker processes may import this file
    setup(
        ext_modules=cythonize(
            extensions,
            nthreads=N_JOBS,
            build_dir=BUILD_DIR,
            shared_utility_qualified_name=SHARED,
            # The sanitizers and gcov then report lines of the Cython sources, and not of the C.
            emit_linenums=IS_INSTRUMENTED,
            c_line_in_traceback=False,
            compiler_directives={
                "language_level": 3,
                "auto_pickle": False,
                "binding": False,
                "cdivision": True,
                "wraparound": False,
                "boundscheck": IS_INSTRUMENTED,
                "nonecheck": False,
                "freethreading_compatible": True,
            },
        ),
        include_dirs=[np.get_include()],
        options={"build": {"build_base": BUILD_DIR}, "build_ext": {"parallel": N_JOBS}},
    )
