"""The CPU: its peers, and timing by the wall clock."""

import functools
import importlib
import os
import platform
import re
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .capi import Context, Library
from .formulas import Formula
from .machine import Call, xla_peer
from .ops import Array, Ops

ALIGNMENT = 256


def wait_until_idle() -> None:
    """Lets the last contender's spinning workers go to sleep and free the cores."""
    pause = 0.01
    for _ in range(100):
        used = time.process_time()
        time.sleep(pause)
        if time.process_time() - used < pause / 10:
            return


def time_for(call: Call, seconds: float) -> list[float]:
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(times) < 3 or time.perf_counter() < deadline:
        start = time.perf_counter_ns()
        call()
        times.append((time.perf_counter_ns() - start) / 1e3)
    return times


def numba_map(formula: Formula, parallel: bool) -> Any:
    """A `prange` loop, which is several times faster than a parallel ufunc."""
    numba = importlib.import_module("numba")
    scalar = numba.njit(formula.scalar, fastmath=True, inline="always")
    prange = numba.prange

    def loop(output: Array, x: Array) -> Array:
        for i in prange(len(x)):
            output[i] = scalar(x[i])
        return output

    return numba.njit(loop, fastmath=True, parallel=parallel)


class Cpu:
    xp: Any = np

    def __init__(self, rounds: int | None = None) -> None:
        self.rounds = rounds or 20

    def describe(self) -> str:
        model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        name = model[1] if model else platform.machine()
        return f"{name}, {len(os.sched_getaffinity(0))} threads; wall time in us"

    def upload(self, array: NDArray[Any]) -> Array:
        memory = np.empty(array.nbytes + ALIGNMENT, np.uint8)
        start = -self.address(memory) % ALIGNMENT
        copy = np.ndarray(array.shape, array.dtype, memory, start)
        copy[...] = array
        return copy

    def draw(
        self, shape: tuple[int, ...], bounds: tuple[float, float] | None, seed: int
    ) -> Array:
        random = np.random.default_rng(seed)
        return random.uniform(*bounds, shape) if bounds else random.normal(size=shape)

    def narrow(self, values: Array, element: str) -> Array:
        dtype = {"f16": np.float16, "f32": np.float32, "f64": np.float64}[element]
        return self.upload(values.astype(dtype))

    def address(self, array: Array) -> int:
        return int(array.ctypes.data)

    def widen(self, output: Array) -> Array:
        return np.asarray(output).astype(np.float64)

    def context(self, library: Library) -> Context:
        return Context(pool=library.pool)

    def peer(self, name: str, formula: Formula, inputs: Sequence[Array]) -> Call:
        if name == "NumPy":
            return functools.partial(formula.arrays, Ops(np), *inputs)
        if name == "XLA":
            return xla_peer(formula, inputs)
        parallel = {"Numba": False, "Numba parallel": True}[name]
        output = self.upload(np.full_like(inputs[0], np.nan))
        return functools.partial(numba_map(formula, parallel), output, *inputs)

    def time(self, calls: Mapping[str, Call]) -> dict[str, list[float]]:
        times: dict[str, list[float]] = {name: [] for name in calls}
        for _ in range(self.rounds):
            for name, call in calls.items():
                wait_until_idle()
                time_for(call, seconds=0.02)  # Wakes its threads, fills the caches.
                times[name] += time_for(call, seconds=0.03)
        return times

    def bandwidth(self) -> None:
        """The CPU's rows fit in its caches, so memory sets no floor."""
