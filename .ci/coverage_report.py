"""`coverage report`, with the .pxd files last.

Cython's plugin knows a .pxd only once it has read a C file that uses it, and coverage.py goes
through files in no fixed order.
"""

import sys

from coverage import Coverage

coverage = Coverage()
coverage.load()
files = sorted(coverage.get_data().measured_files(), key=lambda name: (name.endswith(".pxd"), name))
if not any(name.endswith(".pyx") for name in files):
    sys.exit("No .pyx file was traced.")
required = coverage.get_option("report:fail_under")
if coverage.report(files) < required:
    sys.exit(f"Line coverage is under {required}%.")
