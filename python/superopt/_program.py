"""MLIR text, compiled through the C API."""

import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from superopt import _native
from superopt._arrays import HOST
from superopt._options import Options, spell
from superopt._types import DType


def with_target(options: Options, device: str) -> Options:
    """With no target of the user's, the arrays' device is the target."""
    return {**options, "target": options.get("target") or device}


def warn(message: str) -> None:
    """Blames the nearest frame outside this package."""
    level, frame = 2, sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("superopt."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, RuntimeWarning, stacklevel=level)


def compile_native(
    source: str,
    options: Options,
    arguments: Sequence[DType] = (),
    results: Sequence[DType] = (),
) -> _native.Program:
    words = [os.fsencode(word) for word in spell(options)]
    program = _native.Program(source.encode(errors="replace"), words)
    program.set_dtypes(
        [np.dtype(t).name for t in arguments], [np.dtype(t).name for t in results]
    )
    for line in program.text("warnings").decode(errors="replace").splitlines():
        warn(line)
    return program


class Program:
    """A function that is called as its signature says.

    With a target it is compiled at once, and with none when the device is known.
    `results` names the dtypes of the results, since MLIR has no unsigned ones.
    """

    def __init__(
        self, source: str, options: Options, results: Sequence[DType] = ()
    ) -> None:
        self._source = source
        self._options = options
        self._results = results
        self._programs: dict[int, _native.Program] = {}
        self._device = HOST
        if options.get("target"):
            self._select(HOST)

    @property
    def options(self) -> Options:
        """With the target of the latest call."""
        return with_target(self._options, "cpu" if self._device == HOST else "cuda")

    def _select(self, device: int) -> _native.Program:
        program = self._programs.get(device)
        if program is None:
            # GPUs may differ, so each gets a program, which the cache makes cheap.
            options = with_target(self._options, "cpu" if device == HOST else "cuda")
            program = compile_native(self._source, options, results=self._results)
            program = self._programs.setdefault(device, program)
        self._device = device
        return program

    def native(self) -> _native.Program:
        """That of the latest call's device."""
        return self._select(self._device)

    def text(self, name: str) -> str:
        """One of the texts of `superoptGetText`."""
        return self.native().text(name).decode(errors="replace")

    def __call__(self, *arguments: Any, out: Any = None) -> Any:
        return _native.call(self._select, arguments, out)
