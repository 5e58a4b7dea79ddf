"""Times sp_matmul_rs, the rival for cosine searches and joins.

It has no wheels past Python 3.13, so SP_MATMUL_PYTHON may name another interpreter that has it.
That one runs this file and timing.py, which must therefore work on 3.13.
"""

import os
import pickle
import subprocess
import sys
from pathlib import Path
from typing import Any

from harness.timing import settled_time


def best_products(queries: Any, columns: Any, k: int, min_score: float = 0) -> tuple[float, Any]:
    """Seconds, and each query's `k` best scores. Handing over the matrices is outside the time."""
    job = queries, columns, k, min_score
    if not (python := os.environ.get("SP_MATMUL_PYTHON")):
        return _multiply(*job)
    command, folder = [python, "-m", __name__], Path(__file__).parents[1]
    return pickle.loads(subprocess.check_output(command, input=pickle.dumps(job), cwd=folder))


def _multiply(queries: Any, columns: Any, k: int, min_score: float) -> tuple[float, Any]:
    from sp_matmul_rs import sp_matmul_topn

    options = {"sort": True, "n_threads": os.process_cpu_count()}
    return settled_time(lambda: sp_matmul_topn(queries, columns, k, min_score or None, **options))


if __name__ == "__main__":
    pickle.dump(_multiply(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
