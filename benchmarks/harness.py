"""Measures one row: builds the contenders, times them and checks their outputs."""

import functools
import shlex
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .capi import Library, Program, View
from .formulas import Array
from .machine import Call, Machine
from .rows import NearFloor, Row


@dataclass
class Measurement:
    name: str
    median_us: float | None = None
    # The greatest error over its allowance. Infinite for a NaN.
    error_share: float | None = None
    # Why there is no result.
    failure: str | None = None
    # What the compiler says of its own result.
    accuracy: Any = None

    @property
    def passed(self) -> bool:
        return self.error_share is not None and self.error_share <= 1


@dataclass
class Outcome:
    row: Row
    floor_us: float | None
    ours: list[Measurement]
    peers: list[Measurement]


class Reference:
    """A row's formula in float64, and the error that its numerics allow.

    These are never more than the numerics' definition allows: the leeway for
    inputs at which the source itself is inaccurate is left out.
    """

    def __init__(self, machine: Machine, row: Row, inputs: Sequence[Array], dtype: Any):
        self.machine = machine
        xp = machine.xp
        self.values = row.formula.arrays(xp, *map(machine.widen, inputs))
        size = abs(self.values)
        numerics = row.numerics()
        if "rtol" in numerics or "atol" in numerics:
            rtol, atol = (float(numerics.get(key, 0)) for key in ("rtol", "atol"))
            self.allowance = atol + rtol * size
        elif numerics == {"fp": "relaxed"}:
            limits = np.finfo(dtype)
            binade = xp.exp2(xp.floor(xp.log2(size.clip(min=float(limits.tiny)))))
            self.allowance = 4 * float(limits.eps) * binade
        else:
            raise NotImplementedError(f"no check for the numerics of {row.name}")

    def error_share(self, output: Array) -> float:
        output = self.machine.widen(output)
        if output.shape != self.values.shape:
            return np.inf
        share = float((abs(output - self.values) / self.allowance).max())
        return np.inf if np.isnan(share) else share


class Superopt:
    """Our contender: the row's workload, compiled with its header's numerics."""

    def __init__(
        self,
        library: Library,
        machine: Machine,
        row: Row,
        options: str,
        inputs: Sequence[Array],
        output: Array,
    ) -> None:
        numerics = [f"{key}={value}" for key, value in row.numerics().items()]
        self.program = Program(
            library,
            row.source(),
            [f"target={row.machine}", *numerics, *shlex.split(options)],
        )

        def view(array: Array) -> View:
            return View(machine.address(array), tuple(array.shape))

        remaining = iter(inputs)
        arguments = [
            view(output if argument.written else next(remaining))
            for argument in self.program.arguments
        ]
        results = [view(output) for _ in self.program.results]
        size = self.program.workspace_bytes(arguments)
        self.workspace = machine.upload(np.zeros(max(size, 1), np.uint8))
        context = machine.context(library)
        context.workspace = machine.address(self.workspace)
        context.workspaceBytes = size
        self.entry = self.program.bind(context, arguments, results)
        self.output = output

    def __call__(self) -> Array:
        self.entry()
        return self.output


def compete(
    machine: Machine,
    builders: Mapping[str, Callable[[], Call]],
    reference: Reference,
    poison: Callable[[], None],
) -> dict[str, Measurement]:
    """Times and checks each contender. One that fails does not stop the others."""
    measurements = {name: Measurement(name) for name in builders}
    calls: dict[str, Call] = {}
    for name, build in builders.items():
        try:
            call = build()
            poison()
            measurements[name].error_share = reference.error_share(call())
        except Exception as error:
            message = " ".join(str(error).split())[:300]
            measurements[name].failure = f"{type(error).__name__}: {message}"
        else:
            calls[name] = call

    for name, times in machine.time(calls).items():
        measurement, call = measurements[name], calls[name]
        if not times:
            measurement.failure = "no kernel was seen, or not the same in each call"
            continue
        measurement.median_us = statistics.median(times)
        # A warm call might differ from the first.
        poison()
        again = reference.error_share(call())
        measurement.error_share = max(again, measurement.error_share or 0)
        if isinstance(call, Superopt):
            measurement.accuracy = call.program.accuracy()
    return measurements


def measure(
    library: Library, machine: Machine, row: Row, variants: Sequence[str], peers: bool
) -> Outcome:
    """Each variant is a string of further options for the compiler."""
    drawn = row.formula.draw(np.random.default_rng(0), row.length)
    dtype = drawn[0].dtype
    inputs = [machine.upload(array) for array in drawn]
    reference = Reference(machine, row, inputs, dtype)
    output = machine.upload(np.zeros(tuple(reference.values.shape), dtype))

    def poison() -> None:
        output[...] = np.nan

    ours: dict[str, Callable[[], Call]] = {
        f"superopt {options}".strip(): functools.partial(
            Superopt, library, machine, row, options, inputs, output
        )
        for options in variants
    }
    others = {
        name: functools.partial(machine.peer, name, row.formula, inputs)
        for name in (row.peers if peers else ())
    }
    results = compete(machine, {**ours, **others}, reference, poison)
    floor = None
    if isinstance(row.target, NearFloor) and (bandwidth := machine.bandwidth()):
        floor = sum(array.nbytes for array in [*inputs, output]) / bandwidth
    return Outcome(row, floor, [results[n] for n in ours], [results[n] for n in others])
