"""Times `tfidf-cy fit` on large Parquet and JSON Lines files, beside its reader and the library.

    python asv_bench/time_command.py --corpus FOLDER

The folder holds commits.jsonl.gz, with the documents under `text`. The command is timed as a whole
process, start-up included. The reader (pyarrow, the file's text column into memory) and the library
(`fit_transform` on that column) are timed inside this one.
"""

import argparse
import gzip
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.json
import pyarrow.parquet
from harness.timing import best_times
from scipy.sparse import load_npz, save_npz

from tfidf_cy import TfidfVectorizer


def read_json_lines(path: Path) -> Any:
    schema = pa.schema({"text": pa.string()})
    options = pyarrow.json.ParseOptions(schema, unexpected_field_behavior="ignore")
    return pyarrow.json.read_json(path, parse_options=options)


def read_parquet(path: Path) -> Any:
    return pyarrow.parquet.read_table(path, columns=["text"])


def write_matrix(path: Path, matrix: Any) -> None:
    with path.open("wb") as file:
        save_npz(file, matrix, compressed=False)
        file.flush()
        os.fsync(file.fileno())


def compare(path: Path, read: Callable[[Path], Any], n_runs: int) -> None:
    output = path.with_name("X.npz")
    command = [sys.executable, "-m", "tfidf_cy", "fit", str(path)]
    run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)
    table = read(path)
    matrix = TfidfVectorizer().fit_transform(table)
    reader, library, disk, plain, writing = best_times(
        partial(read, path),
        partial(TfidfVectorizer().fit_transform, table),
        partial(write_matrix, path.with_name("direct.npz"), matrix),
        partial(run, command),
        partial(run, [*command, "--matrix", str(output)]),
        runs=n_runs,
    )
    if (load_npz(output) != matrix).nnz:
        raise SystemExit(f"The command's matrix for {path.name} is not the library's.")
    parts = reader + library
    print(f"{path.name}: {table.nbytes / 1e6:.0f} MB of text in {len(table):,} documents")
    print(f"  reader {reader:.2f} s, library {library:.2f} s, saving the matrix {disk:.2f} s")
    print(f"  fit           {plain:.2f} s: {plain / parts:.2f} x (reader + library)")
    print(
        f"  fit --matrix  {writing:.2f} s: {writing / parts:.2f} x (reader + library), "
        f"{writing / (parts + disk):.2f} x (reader + library + saving)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--corpus", type=Path, required=True, help="has commits.jsonl.gz")
    parser.add_argument("--copies", type=int, default=10, help="times to repeat the corpus")
    parser.add_argument("--runs", type=int, default=3, help="runs to take the best of")
    arguments = parser.parse_args()
    lines = gzip.decompress((arguments.corpus / "commits.jsonl.gz").read_bytes())
    with tempfile.TemporaryDirectory() as folder:
        json_lines, parquet = Path(folder, "commits.jsonl"), Path(folder, "commits.parquet")
        json_lines.write_bytes((lines.rstrip() + b"\n") * arguments.copies)
        pyarrow.parquet.write_table(read_json_lines(json_lines), parquet)
        compare(parquet, read_parquet, arguments.runs)
        compare(json_lines, read_json_lines, arguments.runs)


if __name__ == "__main__":
    main()
