"""Measures what the dear ops cost on this machine, and prints a costs file.

An op runs in a chain with fused multiply-adds, on data in the cache, and costs
the time that it adds, in units of one f32 multiply-add. A divider or a special
function unit works beside the other units, so the op is timed with one
multiply-add for each use and with eight, and the mean counts.
"""

import argparse
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from .capi import Context, Library, Program, SuperoptError, View
from .cli import open_machine
from .tools import add_library_option

UNARY = """sqrt rsqrt exp exp2 expm1 log log2 log10 log1p tanh erf erfc sin cos tan
    asin acos atan sinh cosh asinh acosh atanh cbrt floor ceil trunc round
    roundeven"""
BINARY = """arith.divf arith.maximumf arith.minimumf arith.maxnumf arith.minnumf
    math.powf math.atan2"""
ESTIMATES = {
    "cpu": "vrcpps vrsqrtps vrcp14ps vrsqrt14ps vrcp14pd vrsqrt14pd",
    "cuda": """div.full.f32 ex2.approx.f32 ex2.approx.ftz.f32 lg2.approx.f32
        lg2.approx.ftz.f32 rcp.approx.ftz.f32 rsqrt.approx.f32 rsqrt.approx.ftz.f32
        sqrt.approx.f32 sqrt.approx.ftz.f32 tanh.approx.f32 sin.approx.ftz.f32
        cos.approx.ftz.f32 rcp.approx.ftz.f64 rsqrt.approx.ftz.f64""",
}
# Uses of the op in a body, and multiply-adds for each use. A GPU repeats the body,
# so that a launch costs next to nothing.
USES = 4
TRIPS = {"cpu": 1, "cuda": 32}
MIXES = (1, 8)
LENGTH = {"cpu": 1 << 13, "cuda": 1 << 21}
SKETCH = {"cpu": "map{unroll=8}", "cuda": "map{width=1}"}
CALLS, ROUNDS = {"cpu": 10, "cuda": 4}, {"cpu": 40, "cuda": 3}

# An op's name, or none for the multiply-adds alone; a type; and a mix.
Case = tuple[str | None, str, int]


def spell(name: str, x: str) -> str:
    """`x` is the divisor of a quotient, so that no reciprocal leaves the loop."""
    if not name.startswith(("arith.", "math.")):
        operands = f"%b, {x}" if name.startswith("div") else x
        return f'superopt.approx "{name}"({operands})'
    return f"{name} %b, {x}" if name in BINARY.split() else f"{name} {x}"


def write_kernel(case: Case, trips: int) -> str:
    name, element, mix = case
    lines: list[str] = []

    def add(text: str) -> str:
        lines.append(f"%v{len(lines)} = {text} : {element}")
        return f"%v{len(lines) - 1}"

    # With a small `a`, each use gets an operand near `b`. It is a constant, because
    # a GPU takes twice as long to read three registers.
    value = "%in" if trips == 1 else "%carried"
    for _ in range(USES):
        value = add(spell(name, value)) if name else value
        for _ in range(mix):
            value = add(f"math.fma {value}, %a, %b")
    buffer, scalar = f"memref<?x{element}>", f"memref<{element}>"
    body = "\n".join(lines)
    if trips > 1:
        body = f"""%c0 = arith.constant 0 : i32
        %c1 = arith.constant 1 : i32
        %end = arith.constant {trips} : i32
        %last = scf.for %trip = %c0 to %end step %c1 iter_args(%carried = %in)
            -> {element} : i32 {{
          {body}
          scf.yield {value} : {element}
        }}"""
        value = "%last"
    return f"""
    func.func @main(%x: {buffer}, %pb: {scalar}, %y: {buffer}) {{
      %a = arith.constant 0.01 : {element}
      linalg.generic {{iterator_types = ["parallel"], indexing_maps = [
          affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> (i)>]}}
          ins(%x, %pb : {buffer}, {scalar}) outs(%y : {buffer}) {{
      ^bb0(%in: {element}, %b: {element}, %out: {element}):
        {body}
        linalg.yield {value} : {element}
      }}
      return
    }}"""


class Bench:
    def __init__(self, library: Library, target: str) -> None:
        self.library, self.target = library, target
        self.machine = open_machine(target, rounds=None)

    def prepare(self, case: Case) -> Callable[[], float] | None:
        """None for an estimate that this machine lacks."""
        options = [f"target={self.target}", f"sketch={SKETCH[self.target]}"]
        source = write_kernel(case, TRIPS[self.target])
        try:
            program = Program(self.library, source, [*options, "optimize=false"])
        except SuperoptError:
            if case[0] in ESTIMATES[self.target].split():
                return None
            raise
        run = self.bind(program, case)
        run()  # Loads the code.
        return run

    def bind(self, program: Program, case: Case) -> Callable[[], float]:
        """A function that gives the seconds of some calls."""
        dtype = {"f32": np.float32, "f64": np.float64}[case[1]]
        middle = 1.6 if case[0] == "math.acosh" else 0.6
        x = np.full(LENGTH[self.target], middle, dtype)
        hosts = (x, np.array(middle, dtype), x)
        arrays: list[Any] = [self.machine.upload(array) for array in hosts]
        views = [View(self.machine.address(a), tuple(a.shape)) for a in arrays]
        # No pool, so one thread.
        entry = program.bind(Context(), views, [])

        def run(keep: Program = program) -> float:
            self.machine.widen(arrays[1])  # Waits for the device.
            start = time.perf_counter()
            for _ in range(CALLS[self.target]):
                entry()
            self.machine.widen(arrays[1])
            return time.perf_counter() - start

        return run

    def time(self, cases: list[Case]) -> dict[Case, float]:
        with ThreadPoolExecutor() as pool:
            runs = dict(zip(cases, pool.map(self.prepare, cases), strict=True))
        times: dict[Case, float] = {}
        # Each round visits all cases, so that a busy spell spoils none for good.
        for _ in range(ROUNDS[self.target]):
            for case, run in runs.items():
                if run:
                    times[case] = min(run(), times.get(case, math.inf))
        return times


def list_ops(target: str) -> list[tuple[str, str]]:
    names = [f"math.{name}" for name in UNARY.split()] + BINARY.split()
    ops = [(name, element) for name in sorted(names) for element in ("f32", "f64")]
    return ops + [
        (name, "f64" if name.endswith(("f64", "pd")) else "f32")
        for name in ESTIMATES[target].split()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_library_option(parser)
    parser.add_argument("--target", choices=["cpu", "cuda"], default="cpu")
    options = parser.parse_args()
    bench, ops = (
        Bench(Library(options.library), options.target),
        list_ops(options.target),
    )

    # Two long chains, whose difference is free of the loop and the call.
    bare: list[Case] = [(None, e, mix) for e in ("f32", "f64") for mix in (8, 24)]
    times = bench.time(bare + [(*op, mix) for op in ops for mix in MIXES])
    fma = {e: (times[None, e, 24] - times[None, e, 8]) / 16 for e in ("f32", "f64")}
    print("superopt-costs 1")
    print(f"# By benchmarks/costs.py on {bench.machine.describe().split(',')[0]}.")
    for name, element in ops:
        if (name, element, MIXES[0]) not in times:
            continue
        rest = times[None, element, 8] - 8 * fma[element]
        added = [times[name, element, m] - rest - m * fma[element] for m in MIXES]
        # No op is cheaper than the slot that it issues in.
        cost = max(sum(added) / len(added), fma[element]) / fma["f32"]
        print(name, element, f"{cost:.1f}")


if __name__ == "__main__":
    main()
