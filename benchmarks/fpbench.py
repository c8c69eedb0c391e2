"""FPBench's loop-free programs under budgets: checked, and timed on one thread.

Run `python -m benchmarks.fpbench FOLDER` from the repository's root, where FOLDER
holds `.fpcore` files.
"""

import argparse
import ctypes
import fnmatch
import functools
import math
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .capi import Context, Library, Program, SuperoptError, View, make_buffers
from .fpcheck import Expectation, is_same
from .fpcore import Core, read_cores
from .tools import add_library_option

BUDGETS = (1e-3, 1e-6, 1e-12)
# At the first budget, for the programs with functions and finite ranges.
TARGET = 1.5
# The arrays stay in the first-level cache, so that the arithmetic is what is timed.
ELEMENTS = 512
ROUNDS, CALLS = 15, 400
# A call from Python would take longer than such a loop.
REPEAT = """
int repeat(int (*entry)(void *, void *, void *), void *a, void *b, void *c, int n) {
  int status = 0;
  while (n--)
    status |= entry(a, b, c);
  return status;
}
"""

Array = NDArray[np.float64]


@dataclass
class Outcome:
    core: Core
    violations: list[str]
    # Of strict, of clang, and of each budget.
    nanoseconds: list[float]

    def get_speedups(self, base: int) -> list[float]:
        return [self.nanoseconds[base] / own for own in self.nanoseconds[2:]]


def draw_typical(core: Core, random: np.random.Generator, count: int) -> Array:
    """A row for each input, uniform in its range. An open end is at about 10."""
    rows = []
    for low, high in core.ranges:
        low = low if math.isfinite(low) else min(high, 0) - 10
        high = high if math.isfinite(high) else max(low, 0) + 10
        rows.append(random.uniform(low, high, count))
    return np.array(rows)


def draw_samples(core: Core, random: np.random.Generator, count: int) -> Array:
    """Typical values, those of every magnitude, and special ones."""
    samples = draw_typical(core, random, count)
    for row, (low, high) in zip(samples, core.ranges, strict=True):
        special = [low, high, 0, 1, -1] + [math.nan] * (-low == high == math.inf)
        signs = random.choice([-1, 1], count)
        others = [
            signs * np.exp2(random.uniform(-40, 40, count)),
            signs * np.exp2(random.uniform(-1074, 1023, count)),
            random.choice(special, count),
        ]
        drawn = np.choose(
            random.choice(4, count, p=[0.5, 0.3, 0.15, 0.05]), [row, *others]
        )
        np.copyto(row, drawn, where=~((drawn < low) | (drawn > high)))
    return samples


def get_view(array: Array) -> View:
    return View(array.ctypes.data, array.shape)


def check(core: Core, programs: list[Program], samples: Array) -> list[str]:
    """The first violation of each budget. The first program is the strict one."""
    outputs = np.full((len(programs), samples.shape[1]), 1e300)
    for program, output in zip(programs, outputs, strict=True):
        program.bind(Context(), list(map(get_view, samples)), [get_view(output)])()
    violations: dict[float, str] = {}
    for inputs, (strict, *values) in zip(samples.T.tolist(), outputs.T, strict=True):
        expected = Expectation(core, inputs)
        for rtol, value in zip(BUDGETS, map(float, values), strict=True):
            # The strict program is always admissible.
            if not is_same(value, strict) and not expected.admits(value, rtol):
                where = f"{core.name}, rtol={rtol}: {value} at {inputs}"
                violations.setdefault(rtol, f"{where}, source {expected.source}")
    return list(violations.values())


def compile_c(core: Core, compiler: str) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        output = f"{folder}/core.so"
        flags = "-O3 -ffast-math -march=native -mno-daz-ftz -fveclib=libmvec"
        subprocess.run(
            [compiler, *flags.split(), "-shared", "-fPIC", "-xc", "-", "-o", output]
            + ["-lmvec", "-lm"],
            input=core.to_c() + REPEAT,
            text=True,
            check=True,
        )
        return ctypes.CDLL(output)


def time_all(programs: list[Program], peer: ctypes.CDLL, data: Array) -> list[float]:
    """The median nanoseconds an element: of the first program, the peer, the rest."""
    size = (len(data) + 1) * ELEMENTS
    memory = np.empty(size + 8)
    *inputs, output = memory[-memory.ctypes.data % 64 // 8 :][:size].reshape(
        -1, ELEMENTS
    )
    for row, values in zip(inputs, data, strict=True):
        row[:] = values
    buffers = (
        make_buffers(list(map(get_view, inputs))),
        make_buffers([get_view(output)]),
    )
    calls: list[tuple[object, ...]] = [
        (program.functions.entry, ctypes.pointer(Context()), *buffers)
        for program in programs
    ]
    rows = (ctypes.c_void_p * len(inputs))(*(row.ctypes.data for row in inputs))
    count = ctypes.pointer(ctypes.c_long(ELEMENTS))
    calls.insert(1, (peer.run, count, rows, ctypes.c_void_p(output.ctypes.data)))

    times: list[list[float]] = [[] for _ in calls]
    for _ in range(ROUNDS):
        for call, samples in zip(calls, times, strict=True):
            start = time.thread_time_ns()
            if status := peer.repeat(*call, CALLS):
                raise SuperoptError(f"the entry returned status {status}")
            samples.append((time.thread_time_ns() - start) / CALLS / ELEMENTS)
    return [statistics.median(samples) for samples in times]


def measure(options: argparse.Namespace, core: Core) -> Outcome:
    library, source = Library(options.library), core.to_mlir()
    settings = ["fp=strict", *(f"rtol={rtol}" for rtol in BUDGETS)]
    programs = [Program(library, source, [setting]) for setting in settings]
    random = np.random.default_rng([options.seed, *core.name.encode()])
    violations = check(core, programs, draw_samples(core, random, options.samples))

    data = draw_typical(core, random, ELEMENTS)
    return Outcome(
        core, violations, time_all(programs, compile_c(core, options.cc), data)
    )


def format_speedups(speedups: list[float]) -> str:
    return "".join(f"{speedup:>7.2f}" for speedup in speedups)


def report(outcomes: list[Outcome]) -> None:
    budgets = "".join(f"{rtol:>7.0e}" for rtol in BUDGETS)
    print(f"{'':<36}{'':>10}{'over strict':>21}{'over clang':>21}")
    print(f"{'program':<36}{'strict ns':>10}{budgets}{budgets}")
    for outcome in outcomes:
        speedups = format_speedups(outcome.get_speedups(0) + outcome.get_speedups(1))
        print(f"{outcome.core.name:<36}{outcome.nanoseconds[0]:>10.2f}{speedups}")

    aimed = [o for o in outcomes if o.core.has_functions() and o.core.is_bounded()]
    for title, group in (
        ("all", outcomes),
        ("with functions and ranges", aimed),
    ):
        rows = [o.get_speedups(0) + o.get_speedups(1) for o in group]
        means = list(map(statistics.geometric_mean, zip(*rows, strict=True)))
        print(f"{f'mean of {len(group)} {title}':<46}{format_speedups(means)}")
    if aimed:
        print(f"target {TARGET}x: {'met' if means[0] >= TARGET else 'MISSED'}")


def main() -> int:
    parser = argparse.ArgumentParser(prog="fpbench", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--program", default="*", help="a pattern for the names")
    parser.add_argument("--samples", type=int, default=2000, help="inputs checked")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1, help="programs at once")
    parser.add_argument("--cc", default="clang-22", help="the clang to compare with")
    add_library_option(parser)
    options = parser.parse_args()
    if min(options.samples, options.jobs, options.seed + 1) < 1:
        parser.error("--samples and --jobs must be positive, and --seed not negative")
    try:
        cores = []
        for path in sorted(options.folder.glob("*.fpcore")):
            for core in read_cores(path.read_text()):
                if isinstance(core, str):
                    print(f"left out {core}")
                elif fnmatch.fnmatch(core.name, options.program):
                    cores.append(core)
        if not cores:
            sys.exit(f"fpbench: error: no such program in {options.folder}/*.fpcore")
        with ProcessPoolExecutor(options.jobs) as pool:
            outcomes = list(pool.map(functools.partial(measure, options), cores))
    except (OSError, ValueError, SuperoptError, subprocess.CalledProcessError) as error:
        sys.exit(f"fpbench: error: {error}")
    report(outcomes)
    violations = [text for outcome in outcomes for text in outcome.violations]
    print(*violations, f"{len(violations)} violations", sep="\n")
    return 1 if violations else 0


if __name__ == "__main__":
    sys.exit(main())
