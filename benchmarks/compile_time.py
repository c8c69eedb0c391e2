"""The time and memory of `superopt-opt --superopt`, as a whole process.

Run `python -m benchmarks.compile_time` from the repository's root.
"""

import argparse
import gzip
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from .large_programs import find_survivors, with_redundancies

GELU = Path(__file__).parent / "workloads" / "gelu_ufunc.mlir"
GELU_ROWS = (("strict", "", 0.15), ("budget", "rtol=1e-6 atol=1e-6", 0.5))
GELU_RUNS = 9
MODELS = GELU.parent / "models"
BLOCK_ROWS = (("strict", ""), ("relaxed", "fp=relaxed"), ("budget", "rtol=1e-3"))
BLOCK_RUNS, MAX_BLOCK_GROWTH = 3, 13
SMALL, LARGE = 10_000, 100_000
MAX_SECONDS, MAX_MEGABYTES, MAX_GROWTH = 20, 2000, 12


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def optimize(tool: Path, source: str, options: str = "") -> Run:
    with tempfile.TemporaryDirectory() as folder:
        input, output = Path(folder, "in.mlir"), Path(folder, "out.mlir")
        input.write_text(source)
        start = time.perf_counter()
        process = subprocess.Popen([tool, input, f"--superopt={options}", "-o", output])
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if process.returncode:
            sys.exit(f"compile_time: error: {tool.name} failed")
        return Run(seconds, usage.ru_maxrss * 1024 / 1e6, output.read_text())


def median_seconds(tool: Path, source: str, options: str, runs: int) -> float:
    return statistics.median(
        optimize(tool, source, options).seconds for _ in range(runs)
    )


def print_row(name: str, value: float, unit: str, target: float | None = None) -> None:
    verdict = ""
    if target is not None:
        verdict = f"{target:>8g}  {'met' if value <= target else 'MISSED'}"
    print(f"{name:<28}{value:>10.3f} {unit:<3}{verdict}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="compile_time", description=__doc__)
    parser.add_argument(
        "--tool",
        type=Path,
        default=Path(__file__).parents[1] / "build/bin/superopt-opt",
        help="the path of superopt-opt (default: the one in build/bin)",
    )
    tool = parser.parse_args().tool
    if not os.access(tool, os.X_OK):
        sys.exit(f"compile_time: error: cannot run {tool}")

    print(f"{'row':<28}{'measured':>10}{'target':>12}")
    for name, options, target in GELU_ROWS:
        median = median_seconds(tool, GELU.read_text(), options, GELU_RUNS)
        print_row(f"gelu_ufunc, {name}", median, "s", target)

    blocks = (
        (MODELS / "transformer_1.mlir").read_text(),
        gzip.decompress((MODELS / "transformer_12.mlir.gz").read_bytes()).decode(),
    )
    for name, options in BLOCK_ROWS:
        one, twelve = (median_seconds(tool, x, options, BLOCK_RUNS) for x in blocks)
        print_row(f"1 block, {name}", one, "s")
        print_row(f"12 blocks over 1, {name}", twelve / one, "x", MAX_BLOCK_GROWTH)

    small, large = (optimize(tool, with_redundancies(ops)) for ops in (SMALL, LARGE))
    print_row(f"{SMALL} ops", small.seconds, "s")
    print_row(f"{LARGE} ops", large.seconds, "s", MAX_SECONDS)
    print_row(f"{LARGE} ops, memory", large.megabytes, "MB", MAX_MEGABYTES)
    print_row(f"{LARGE} over {SMALL}", large.seconds / small.seconds, "x", MAX_GROWTH)
    for ops, run in ((SMALL, small), (LARGE, large)):
        if survivors := find_survivors(run.output, ops):
            sys.exit(f"compile_time: error: {ops} ops keep redundancies: {survivors}")
    print("Every planted redundancy is gone.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
