"""The command line. Run `python -m utils.fuzz` from the repository's root."""

import argparse
import functools
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from . import stock
from .campaign import Outcome, Settings, run_batch
from .program import generate


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="fuzz",
        description="Compares random programs, optimized, with their source.",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("--count", type=int, default=1000, help="the number of programs")
    add("--seed", type=int, default=0, help="the first program; the rest follow it")
    add("--batch", type=int, default=200, help="the programs in one process")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="processes")
    add(
        "--backend-period",
        type=int,
        default=Settings.backend_period,
        help="one program in so many also goes through superopt-run; 0 for none",
    )
    add("--rules", type=Path, help="a file of further rules to test")
    add(
        "--tools",
        type=Path,
        default=Path(__file__).parents[2] / "build" / "bin",
        help="the folder of superopt-opt and superopt-run",
    )
    add("--print", action="store_true", help="only print the program of --seed")
    options = parser.parse_args()
    if min(options.count, options.batch, options.jobs) < 1:
        parser.error("--count, --batch and --jobs must be positive")
    if min(options.seed, options.backend_period) < 0:
        parser.error("--seed and --backend-period cannot be negative")
    return options


def report(outcome: Outcome) -> bool:
    tables = {
        "pipeline": outcome.runs,
        "transformation": outcome.count_transformations(),
    }
    for title, counts in tables.items():
        print(f"\n{title:<32}{'count':>8}")
        for name, count in counts.items():
            print(f"{name:<32}{count:>8}")
    print(f"\n{len(outcome.rules)} different rules were used")
    print(f"{len(outcome.failures)} failures", end=", ")
    print(f"{len(outcome.stock_faults)} faults of stock MLIR")
    if missing := outcome.missing_transformations():
        print("never fired:", *missing)
    return not outcome.failures and not missing


def main() -> int:
    options = parse_arguments()
    if options.print:
        print(generate(options.seed).text, end="")
        return 0
    if not stock.is_available():
        sys.exit("fuzz: error: mlir-opt and mlir-runner are not installed")
    if not (options.tools / "superopt-opt").exists():
        sys.exit(f"fuzz: error: {options.tools} has no superopt-opt")

    settings = Settings(options.tools, options.backend_period, options.rules)
    seeds = range(options.seed, options.seed + options.count)
    batches = [
        seeds[i : i + options.batch] for i in range(0, len(seeds), options.batch)
    ]
    total = Outcome()
    with ProcessPoolExecutor(options.jobs) as pool:
        for outcome in pool.map(functools.partial(run_batch, settings), batches):
            for found in (*outcome.failures, *outcome.stock_faults):
                print(f"seed {found.seed}, {found.pipeline}: {found.cause}", flush=True)
            total.add(outcome)
    return 0 if report(total) else 1


if __name__ == "__main__":
    sys.exit(main())
