"""Lets the large arrays that a function names be traced as its arguments are.

Whatever the function computes from them is then part of the kernel, so no call has
to compare them with a copy to learn whether its trace still holds.
"""

import dis
import math
from collections.abc import Callable, Iterator, Mapping
from types import CellType, CodeType, FunctionType
from typing import Any

from superopt import _arrays
from superopt._trace.context import LARGEST_CONSTANT, PLAIN_ARRAYS, is_foreign


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _cells(function: FunctionType) -> dict[str, CellType]:
    names = function.__code__.co_freevars
    return dict(zip(names, function.__closure__ or (), strict=True))


def large_arrays(function: Callable[..., Any], device: str) -> dict[str, Any]:
    """Those on `device` that are globals or closure variables, by name."""
    if not isinstance(function, FunctionType):
        return {}
    cells, named = _cells(function), {}
    for instruction in _instructions(function.__code__):
        op, name = instruction.opname, instruction.argval
        if op == "STORE_GLOBAL" or (op == "STORE_DEREF" and name in cells):
            # A copy of the function would assign to a copy of the variable.
            return {}
        if op == "LOAD_GLOBAL" and name in function.__globals__:
            named[name] = function.__globals__[name]
    for name, cell in cells.items():
        if name in named:
            del named[name]
        elif cell != CellType():
            named[name] = cell.cell_contents
    return {
        name: value
        for name, value in named.items()
        if (type(value) in PLAIN_ARRAYS or is_foreign(value))
        and _arrays.device_of(value) == device
        and (device != "cpu" or math.prod(value.shape) > LARGEST_CONSTANT)
    }


def substitute(function: Any, values: Mapping[str, Any]) -> Any:
    """A copy of `function` in which some globals and closure variables differ."""
    if not values:
        return function
    cells = _cells(function)
    copy = FunctionType(
        function.__code__,
        function.__globals__ | {k: v for k, v in values.items() if k not in cells},
        function.__name__,
        function.__defaults__,
        tuple(CellType(values[k]) if k in values else c for k, c in cells.items()),
    )
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy
