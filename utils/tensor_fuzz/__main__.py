"""The command line. Run `python -m utils.tensor_fuzz` from the repository's root."""

import argparse
import functools
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .program import assemble, generate, run


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="tensor_fuzz",
        description="Compares random tensor programs with NumPy in float64.",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("--count", type=int, default=300, help="the number of programs")
    add("--seed", type=int, default=0, help="the first program; the rest follow it")
    add(
        "--target",
        default="cpu",
        help="cpu, cuda, or sm_90a etc. to only compile",
    )
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="processes")
    add(
        "--tools",
        type=Path,
        default=Path(__file__).parents[2] / "build" / "bin",
        help="the folder of superopt-run",
    )
    add("--print", action="store_true", help="only print the program of --seed")
    options = parser.parse_args()
    if min(options.count, options.jobs) < 1 or options.seed < 0:
        parser.error("--count and --jobs must be positive, and --seed not negative")
    if options.print:
        program = generate(options.seed)
        shapes = " ".join(str(data.shape) for data in program.inputs)
        print(f"// {' '.join(program.numerics)}, on {shapes}\n{program.text}", end="")
        return 0
    if not (options.tools / "superopt-run").exists():
        sys.exit(f"tensor_fuzz: error: {options.tools} has no superopt-run")

    seeds = range(options.seed, options.seed + options.count)
    test = assemble if options.target.startswith("sm_") else run
    failures = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        causes = pool.map(functools.partial(test, options.tools, options.target), seeds)
        for seed, cause in zip(seeds, causes, strict=True):
            if cause:
                failures += 1
                print(f"seed {seed}: {cause}", flush=True)
    print(f"{failures} of {options.count} programs failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
