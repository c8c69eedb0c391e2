"""Traces one call of a function."""

import contextlib
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from superopt import _arrays
from superopt._errors import CompileError
from superopt._guards import watch
from superopt._loops import range_attribute
from superopt._options import Range, Ranges
from superopt._trace import captures, trees
from superopt._trace.context import ACTIVE, Trace, is_foreign
from superopt._trace.graph import Value
from superopt._trace.number import Number
from superopt._trace.operands import lift
from superopt._trace.tape import Tape
from superopt._trace.tracer import Tracer
from superopt._types import DType, Guards


@dataclass(frozen=True)
class Traced:
    source: str
    guards: Sequence[Guards]
    tape: Tape
    #: The slot of each of the kernel's arguments.
    arguments: Sequence[int]
    results: tuple[DType, ...]
    #: The results that NumPy would give as scalars, and not as 0-d arrays.
    scalars: Sequence[int]
    #: The containers that the function returns, and for each of their leaves its
    #: slot, or None for the kernel's next result.
    structure: Any
    returned: Sequence[int | None]


def _is_array(item: Any) -> bool:
    return isinstance(item, np.ndarray) or is_foreign(item)


def _stand_ins(trace: Trace, call: Any) -> tuple[Any, dict[int, int]]:
    """The arguments to trace with, and the slot of each stand-in by its id."""
    items = []
    slots: dict[int, int] = {}
    for item in trees.flatten(call):
        found: list[Any] = []
        trees.describe(item, found)
        if found:
            slot = len(slots)
            item = (
                Tracer(trace.array(slot), frozen=True)
                if _is_array(item)
                else Number(slot)
            )
            slots[id(item)] = slot
        items.append(item)
    return trees.rebuild(call, iter(items)), slots


def _parameters(trace: Trace, ranges: Mapping[int, Range]) -> list[str]:
    parameters = []
    for value, slot in trace.parameters:
        kind = value.element if value.splat else value.type
        ends = ranges.get(trace.origins.get(slot, slot))
        parameters.append(f"{value.name}: {kind}{range_attribute(ends, value.dtype)}")
    return parameters


def _run(
    function: Callable[..., Any],
    call: Any,
    device: str,
    ranges: Ranges,
    live: Mapping[str, Any],
) -> Traced:
    leaves: list[Any] = []
    objects = tuple(trees.objects(trees.describe(call, leaves)))
    trace = Trace(leaves, device)
    # Watching first means that a function that changes its own state is traced again.
    trace.guards.append(watch(function, *objects, live=live))
    token = ACTIVE.set(trace)
    try:
        (arguments, keywords), slots = _stand_ins(trace, call)
        bounds: dict[int, Range] = {}
        if ranges:
            bound = inspect.signature(function).bind(*arguments, **keywords).arguments
            for name in ranges:
                items = [id(x) for x in trees.flatten(bound.get(name))]
                bounds |= {slots[item]: ranges[name] for item in items if item in slots}
        borrowed = {k: Tracer(trace.borrow(v), frozen=True) for k, v in live.items()}
        returned = captures.substitute(function, borrowed)(*arguments, **keywords)

        results: list[Value] = []
        scalars: list[int] = []
        places: list[int | None] = []
        for item in trees.flatten(returned):
            if isinstance(item, Number):
                places.append(item.slot)
            elif isinstance(item, Tracer) or _is_array(item):
                array = lift(item)
                if array.is_scalar:
                    scalars.append(len(results))
                results.append(array.read())
                places.append(None)
            elif item is None or isinstance(item, str | int | float | np.generic):
                places.append(trace.tape.constant(item))
            else:
                raise CompileError(
                    f"a jit function cannot return a {type(item).__name__}, only "
                    "arrays and scalars in tuples, lists and dicts"
                )
        source = trace.graph.module(_parameters(trace, bounds), results)
    finally:
        ACTIVE.reset(token)
        trace.tape.values.clear()
    return Traced(
        source,
        trace.guards,
        trace.tape,
        [slot for _, slot in trace.parameters],
        tuple(value.dtype for value in results),
        scalars,
        trees.rebuild(returned, iter(places)),
        places,
    )


def trace_call(function: Callable[..., Any], call: Any, ranges: Ranges) -> Traced:
    """`call` is the tuple of arguments and the dict of keywords."""
    devices = {_arrays.device_of(x) for x in trees.flatten(call) if _is_array(x)}
    device = "cuda" if "cuda" in devices else "cpu"
    if live := captures.large_arrays(function, device):
        # It may do what only real arrays can, such as invert one or branch on it.
        with contextlib.suppress(Exception):
            return _run(function, call, device, ranges, live)
    return _run(function, call, device, ranges, {})
