"""How near tuning comes to the best of a space, and how soon a result comes.

Run `python -m benchmarks.tuning` from the repository's root.
"""

import argparse
import os
import statistics
import tempfile
from pathlib import Path

from .compile_time import print_row
from .rows import ROWS
from .tools import run_row

BAD_DEFAULT = {"cpu": "map{width=2,unroll=1}", "cuda": "map{threads=1,width=1}"}
TRIALS, MAX_GAP_PERCENT = 48, 5
MAX_COLD_SECONDS, MAX_CACHED_MILLISECONDS = 1, 20


def compare_with_enumeration(runner: Path, target: str, turns: int) -> None:
    (row,) = (r for r in ROWS if (r.machine, r.name) == (target, "gelu_ufunc"))
    tune = ["--tune", f"--sketch={BAD_DEFAULT[target]}"]
    with tempfile.TemporaryDirectory() as folder:
        whole, part = (f"--db={Path(folder, name)}" for name in ("whole", "part"))
        # Replay ends when it finds nothing untried.
        every = run_row(
            runner, row, *tune, whole, "--strategy=replay", "--trials=99999"
        )
        some = run_row(runner, row, *tune, part, f"--trials={TRIALS}")
        times = [
            [
                run_row(runner, row, db, "--benchmark")["median_us"]
                for db in (whole, part)
            ]
            for _ in range(turns)
        ]
    best, found = map(statistics.median, zip(*times, strict=True))
    print_row("the bad default", some["tune"]["untuned"]["median_us"], "us")
    print_row(f"the best of all {sum(every['tune']['statuses'].values())}", best, "us")
    print_row(f"the best of {TRIALS} trials", found, "us")
    print_row("the gap", 100 * (found / best - 1), "%", MAX_GAP_PERCENT)


def time_compilation(runner: Path, target: str, turns: int) -> None:
    for row in ROWS:
        if row.machine != target or row.target is None:
            continue
        with tempfile.TemporaryDirectory() as folder:
            # The second is the driver's cache of compiled PTX.
            caches = {"SUPEROPT_CACHE_DIR": folder, "CUDA_CACHE_PATH": f"{folder}/ptx"}
            cold, *cached = (
                run_row(runner, row, environment=os.environ | caches)
                for _ in range(1 + turns)
            )
        first = (cold["compile_ms"] + cold["first_call_ms"]) / 1000
        print_row(row.name, first, "s", MAX_COLD_SECONDS)
        if "driver_ms" in cold:
            whole = first + cold["driver_ms"] / 1000
            print_row("  with the driver's start", whole, "s")
        median = statistics.median(run["compile_ms"] for run in cached)
        print_row("  from the cache", median, "ms", MAX_CACHED_MILLISECONDS)


def main() -> None:
    parser = argparse.ArgumentParser(prog="tuning", description=__doc__)
    default = Path(__file__).parents[1] / "build/bin/superopt-run"
    parser.add_argument("part", choices=["search", "compile"])
    parser.add_argument("--tool", type=Path, default=default)
    parser.add_argument("--target", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--turns", type=int, default=5, help="runs in each median")
    options = parser.parse_args()
    if options.turns < 1:
        parser.error("--turns must be at least 1")
    part = compare_with_enumeration if options.part == "search" else time_compilation
    part(options.tool, options.target, options.turns)


if __name__ == "__main__":
    main()
