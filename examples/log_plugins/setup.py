"""Builds the native tokenizer. A package of Python plugins alone needs no setup.py."""

from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

import tfidf_cy

fields = Extension(
    "log_plugins.fields", ["src/log_plugins/fields.pyx"], include_dirs=[tfidf_cy.get_include()]
)
# Cython looks for tfidf_cy/native.pxd on sys.path, which an editable install is not on.
pxd_root = str(Path(tfidf_cy.__file__).parents[1])
setup(ext_modules=cythonize([fields], build_dir="build", include_path=[pxd_root]))
