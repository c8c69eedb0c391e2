"""Affine loop nests, timed with and without the optimizer.

Run `python -m benchmarks.polybench` from the repository's root.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .capi import Context, Library, Program, SuperoptError, View
from .tools import add_library_option

FOLDER = Path(__file__).parent / "workloads" / "polybench"
KERNELS = ("gemm", "jacobi", "lu", "floyd_warshall")
ROUNDS = 41
# Two builds of the same code differ by about this much.
NOISE = 1.03

Arrays = list[NDArray[Any]]


def make_inputs(kernel: str, n: int) -> Arrays:
    random = np.random.default_rng(0)
    a, b, c = random.standard_normal((3, n, n))
    arguments: dict[str, list[Any]] = {
        "gemm": [1.5, 1.2, c, a, b],
        "jacobi": [20, a, b],
        "lu": [a + n * np.eye(n)],
        "floyd_warshall": [random.integers(1, 1000, (n, n), np.int32)],
    }
    return [np.array(argument) for argument in [n, *arguments[kernel]]]


def bind(program: Program, arrays: Arrays) -> Callable[[], None]:
    views = [View(array.ctypes.data, array.shape) for array in arrays]
    return program.bind(Context(), views, [])


def measure(library: Library, kernel: str, n: int) -> tuple[list[float], bool]:
    """Median microseconds without and with the optimizer, and whether they agree.

    Both work in the same memory, take turns, and start each call from the inputs.
    """
    source = (FOLDER / f"{kernel}.mlir").read_text()
    inputs, arrays = make_inputs(kernel, n), make_inputs(kernel, n)
    programs = [Program(library, source, [f"optimize={o}"]) for o in ("false", "true")]
    calls = [bind(program, arrays) for program in programs]
    times: list[list[float]] = [[], []]
    outputs = set()
    for _ in range(ROUNDS):
        for call, samples in zip(calls, times, strict=True):
            for array, original in zip(arrays, inputs, strict=True):
                array[...] = original
            start = time.thread_time()
            call()
            samples.append(1e6 * (time.thread_time() - start))
            outputs.add(b"".join(array.tobytes() for array in arrays))
    return [statistics.median(samples) for samples in times], len(outputs) == 1


def main() -> int:
    parser = argparse.ArgumentParser(prog="polybench", description=__doc__)
    parser.add_argument("--size", type=int, default=200, help="rows of each matrix")
    add_library_option(parser)
    options = parser.parse_args()
    if options.size < 1:
        parser.error("--size must be positive")
    sound = True
    try:
        library = Library(options.library)
        print(f"{'kernel':<16}{'source us':>12}{'optimized us':>14}{'ratio':>8}")
        for kernel in KERNELS:
            (before, after), agree = measure(library, kernel, options.size)
            verdict = "met" if after <= NOISE * before else "MISSED"
            print(f"{kernel:<16}{before:>12.0f}{after:>14.0f}", end="")
            print(f"{after / before:>8.2f}  {verdict if agree else 'WRONG'}")
            sound &= agree
    except (OSError, SuperoptError) as error:
        sys.exit(f"polybench: error: {error}")
    return 0 if sound else 1


if __name__ == "__main__":
    sys.exit(main())
