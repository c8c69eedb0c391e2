"""Traces one call of a function."""

import contextlib
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from superopt import _arrays, _native
from superopt._errors import CompileError
from superopt._frameworks import framework_of
from superopt._guards import watch
from superopt._loops import range_attribute
from superopt._options import Range, Ranges
from superopt._trace import captures, trees
from superopt._trace.context import ACTIVE, Literals, Trace, is_foreign
from superopt._trace.number import Number
from superopt._trace.operands import lift
from superopt._trace.tape import Tape
from superopt._trace.tracer import Tracer
from superopt._types import DType, Guards


@dataclass(frozen=True)
class Traced:
    source: str
    device: str
    guards: list[Guards]
    tape: Tape
    literals: Literals
    #: The slot of each of the kernel's arguments.
    arguments: Sequence[int]
    results: tuple[DType, ...]
    #: The results that NumPy would give as scalars, and not as 0-d arrays.
    scalars: Sequence[int]
    #: The containers that the function returns, and for each of their leaves its
    #: slot, or None for the kernel's next result.
    structure: Any
    returned: Sequence[int | None]

    def holds(self) -> bool:
        return all(guards.hold() for guards in self.guards)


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


def _bounds(
    function: Callable[..., Any], call: Any, slots: Mapping[int, int], ranges: Ranges
) -> dict[int, Range]:
    """The range of each slot that has one."""
    if not ranges:
        return {}
    bound = inspect.signature(function).bind(*call[0], **call[1]).arguments
    return {
        slots[id(item)]: ends
        for name, ends in ranges.items()
        for item in trees.flatten(bound.get(name))
        if id(item) in slots
    }


def _invoke(function: Callable[..., Any], call: Any) -> Any:
    before = list(trees.flatten(call))
    try:
        returned = function(*call[0], **call[1])
    except ValueError as error:
        # NumPy wraps the refusal when a stand-in is assigned to an element.
        if isinstance(error.__cause__, CompileError):
            raise error.__cause__ from None
        raise
    if list(map(id, trees.flatten(call))) != list(map(id, before)):
        raise CompileError(
            "a jit function cannot change a list or dict that it is given; "
            "return a new one"
        )
    return returned


def _collect(trace: Trace, returned: Any) -> tuple[list[Tracer], list[int | None]]:
    """The kernel's results, and `Traced.returned`."""
    results: list[Tracer] = []
    places: list[int | None] = []
    for item in trees.flatten(returned):
        if isinstance(item, Number):
            places.append(item.slot)
        elif isinstance(item, Tracer) or _is_array(item):
            results.append(lift(item))
            places.append(None)
        elif item is None or isinstance(item, str | int | float | np.generic):
            places.append(trace.tape.constant(item))
        else:
            raise CompileError(
                f"a jit function cannot return a {type(item).__name__}, only "
                "arrays and scalars in tuples, lists and dicts"
            )
    return results, places


def _run(
    function: Callable[..., Any],
    call: Any,
    ranges: Ranges,
    trace: Trace,
    live: Mapping[str, Any],
) -> Traced:
    token = ACTIVE.set(trace)
    try:
        call, slots = _stand_ins(trace, call)
        bounds = _bounds(function, call, slots, ranges)
        borrowed = {k: Tracer(trace.borrow(v), frozen=True) for k, v in live.items()}
        returned = _invoke(captures.substitute(function, borrowed), call)
        results, places = _collect(trace, returned)
        values = [result.read() for result in results]
        source = trace.graph.module(_parameters(trace, bounds), values)
    finally:
        ACTIVE.reset(token)
        trace.tape.values.clear()
    return Traced(
        source=source,
        device=trace.device,
        guards=trace.guards,
        tape=trace.tape,
        literals=trace.literals,
        arguments=[slot for _, slot in trace.parameters],
        results=tuple(result.dtype for result in results),
        scalars=[i for i, result in enumerate(results) if result.is_scalar],
        structure=trees.rebuild(returned, iter(places)),
        returned=places,
    )


class _Once:
    """The guards of a trace that serves no later call."""

    def hold(self) -> bool:
        return False


def _inputs(traced: Traced, leaves: Sequence[Any]) -> list[Any]:
    slots = traced.tape.replay(leaves)
    assert slots is not None
    used = [*traced.arguments, *(i for i in traced.returned if i is not None)]
    return [slots[i] for i in used]


def _compare(first: Traced, second: Traced, leaves: Sequence[Any]) -> None:
    """Looks in two runs for state that the guards of the first cannot see."""
    agree = (first.source, first.returned) == (second.source, second.returned)
    for a, b in zip(_inputs(first, leaves), _inputs(second, leaves), strict=False):
        if a is b or not agree:
            continue
        if not (framework := framework_of(type(a))):
            agree = np.asarray(a).tobytes() == np.asarray(b).tobytes()
        elif framework.is_mutable and _native.address(a) != _native.address(b):
            # Another library has computed it, from what may change unnoticed.
            first.guards.append(_Once())
    if not agree:
        raise CompileError(
            "two runs of the function differ, as when it draws random numbers or "
            "reads a clock; pass such values as arguments"
        )


def trace_call(
    function: Callable[..., Any], call: Any, ranges: Ranges, earlier: Literals
) -> Traced:
    """`call` is the tuple of arguments and the dict of keywords."""
    leaves: list[Any] = []
    objects = tuple(trees.objects(trees.describe(call, leaves)))
    devices = {_arrays.device_of(leaf) for leaf in leaves if _is_array(leaf)}
    device = "cuda" if "cuda" in devices else "cpu"

    def run(live: Mapping[str, Any]) -> Traced:
        return _run(function, call, ranges, Trace(leaves, device, earlier), live)

    def guarded(live: Mapping[str, Any]) -> Traced:
        # With the guards taken first, a function that changes what it reads is
        # traced at each call, which is right.
        guards = watch(function, *objects, live=live)
        traced = run(live)
        traced.guards.append(guards)
        if traced.holds():
            _compare(traced, run(live), leaves)
        return traced

    if live := captures.large_arrays(function, device):
        # It may do what only real arrays can, such as invert one or branch on it.
        with contextlib.suppress(Exception):
            return guarded(live)
    return guarded({})
