"""What the harness needs from the processor that it measures."""

import functools
import importlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from numpy.typing import NDArray

from .capi import Context, Library
from .formulas import Formula
from .ops import Array, Ops

# Runs one contender once, and returns its output.
Call = Callable[[], Array]


class Machine(Protocol):
    # `numpy` or `torch`, whichever has arrays in this machine's memory.
    xp: Any

    def describe(self) -> str: ...

    def upload(self, array: NDArray[Any]) -> Array:
        """A copy in the machine's memory, aligned to 256 bytes."""

    def draw(
        self, shape: tuple[int, ...], bounds: tuple[float, float] | None, seed: int
    ) -> Array:
        """Float64 values: uniform within `bounds`, or without them N(0, 1)."""

    def narrow(self, values: Array, element: str) -> Array:
        """As an aligned array of the type that MLIR calls `element`."""

    def address(self, array: Array) -> int: ...

    def widen(self, output: Array) -> Array:
        """Any contender's output, as a float64 array of `xp`."""

    def context(self, library: Library) -> Context: ...

    def peer(self, name: str, formula: Formula, inputs: Sequence[Array]) -> Call: ...

    def time(self, calls: Mapping[str, Call]) -> dict[str, list[float]]:
        """Microseconds for many warm runs of each call, in interleaved rounds.

        A call that could not be timed has none.
        """

    def bandwidth(self) -> float | None:
        """The bytes that a large copy reads and writes in a microsecond."""


def xla_peer(formula: Formula, inputs: Sequence[Array]) -> Call:
    jax = importlib.import_module("jax")

    jax.config.update("jax_enable_x64", True)
    # Otherwise a GPU multiplies f32 as TF32.
    jax.config.update("jax_default_matmul_precision", "highest")
    arrays = [jax.numpy.from_dlpack(x) for x in inputs]
    function = jax.jit(functools.partial(formula.arrays, Ops(jax.numpy)))
    return lambda: function(*arrays).block_until_ready()
