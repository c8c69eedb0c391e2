"""Measures one row: builds the contenders, times them and checks their outputs."""

import functools
import shlex
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from .capi import Library, Program, View
from .machine import Call, Machine
from .ops import Array
from .reference import Reference, draw_inputs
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
    schedules: list[str] | None = None

    @property
    def passed(self) -> bool:
        return self.error_share is not None and self.error_share <= 1


@dataclass
class Outcome:
    row: Row
    floor_us: float | None
    ours: list[Measurement]
    peers: list[Measurement]
    asides: list[Measurement] = field(default_factory=list)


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
            [f"target={row.machine}", *numerics, *row.options, *shlex.split(options)],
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
        self.workspace = machine.upload(np.full(max(size, 1), 0xFF, np.uint8))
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
            measurement.schedules = call.program.text("schedules").split()
    return measurements


def measure(
    library: Library,
    machine: Machine,
    row: Row,
    variants: Sequence[str],
    peers: bool,
    db: Path | None = None,
) -> Outcome:
    """Each variant is a string of further options. `db` adds a tuned contender."""
    inputs = draw_inputs(machine, row)
    reference = Reference(machine, row, inputs)
    output = machine.narrow(reference.values * 0, row.operands()[-1].element)

    def poison() -> None:
        output[...] = np.nan

    labelled = {options: options for options in variants}
    if db:
        labelled["tuned"] = shlex.quote(f"db={db}")
    ours: dict[str, Callable[[], Call]] = {
        f"superopt {label}".strip(): functools.partial(
            Superopt, library, machine, row, options, inputs, output
        )
        for label, options in labelled.items()
    }
    others = {
        name: functools.partial(machine.peer, name, row.formula, inputs)
        for name in (row.peers + row.asides if peers else ())
    }
    results = compete(machine, {**ours, **others}, reference, poison)
    floor = None
    if isinstance(row.target, NearFloor) and (bandwidth := machine.bandwidth()):
        floor = sum(array.nbytes for array in [*inputs, output]) / bandwidth
    return Outcome(
        row,
        floor,
        [results[name] for name in ours],
        [results[name] for name in others if name in row.peers],
        [results[name] for name in others if name in row.asides],
    )
