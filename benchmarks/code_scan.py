"""How long `airlock code` takes, beside the time to parse the same files.

    python -m benchmarks.code_scan FOLDER [--files 1500]

FOLDER holds real source code, such as unpacked wheels. Its first files, in order of path, are
scanned with --library. To measure growth, a tenth of them is scanned once and then as ten copies,
so that the mix of code is the same at both sizes. Each figure is CPU time in a fresh process.
"""

from __future__ import annotations

import argparse
import multiprocessing
import resource
import shutil
import sys
import tempfile
import time
from pathlib import Path

from guard_core.code_scan.front import python
from guard_core.code_scan.front.files import Finder
from guard_core.code_scan.scan import batch_settings, scan

GROWTH = 10
ROUNDS = 3


def source_files(folder: Path) -> list[Path]:
    return sorted(Finder(include_tests=False, include_ignored=True, warnings=[]).find(folder))


def parse_only(folder: Path) -> None:
    with batch_settings():
        for path in source_files(folder):
            if path.suffix != ".py":
                from guard_core.code_scan.front import script

                script.parse(path.name, path.read_bytes())
                continue
            try:
                python.parse(path.read_bytes())
            except (SyntaxError, ValueError):
                continue


def timed(job: str, folder: Path) -> tuple[float, float]:
    """Seconds of CPU, and the peak memory in MB."""
    start = time.process_time()
    if job == "parse":
        parse_only(folder)
    else:
        scan(folder, library=True, include_ignored=True)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - start, peak / (1e6 if sys.platform == "darwin" else 1e3)


def best(job: str, folder: Path) -> tuple[float, float]:
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        return min(pool.apply(timed, (job, folder)) for _ in range(ROUNDS))


def copy(files: list[Path], source: Path, target: Path) -> None:
    for file in files:
        destination = target / file.relative_to(source)
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, destination)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=1500)
    args = parser.parse_args()
    folder = args.folder.resolve()
    files = source_files(folder)[: args.files]
    if len(files) < args.files:
        parser.error(f"{args.folder} holds {len(files)} source files, fewer than {args.files}")
    with tempfile.TemporaryDirectory() as scratch:
        whole, copies = Path(scratch, "whole"), Path(scratch, "copies")
        copy(files, folder, whole)
        for number in range(GROWTH):
            copy(files[: len(files) // GROWTH], folder, copies / str(number))
        parsing, _ = best("parse", whole)
        scanning, memory = best("scan", whole)
        small, large = best("scan", copies / "0")[0], best("scan", copies)[0]
    print(f"{len(files):,} files, {sum(file.stat().st_size for file in files) / 1e6:.1f} MB")
    print(f"parse {parsing:.2f} s, scan {scanning:.2f} s: {scanning / parsing:.1f}x, peak {memory:.0f} MB")
    print(f"a tenth {small:.2f} s, ten copies of it {large:.2f} s: {large / small:.1f}x")


if __name__ == "__main__":
    main()
