"""Loops: which variables they carry, and with what types."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from superopt._scalar._casts import lift, retype, wrap
from superopt._scalar._flow import Block
from superopt._scalar._objects import (
    Counter,
    Items,
    Range,
    combine,
    common_type,
    transform,
)
from superopt._scalar._operators import binary, pick
from superopt._scalar._paths import Path, State
from superopt._scalar._values import (
    BOOL,
    U64,
    UNSIGNED,
    Loop,
    Value,
    constant,
    needs_unsigned,
    scope,
    setting,
    variable,
)

#: The state in which control goes to a block.
Edge = tuple[Block, State]
#: Runs a body once. Gives the state at its end, if that is reached, and its exits.
Trip = Callable[[State], tuple[State | None, list[Edge]]]


def count(span: Range) -> Counter:
    """Counting trips, unlike comparing with the end, cannot overflow."""
    start, stop, step = span.start, span.stop, span.step

    def trips(low: Any, high: Any, stride: Any) -> Any:
        left = binary("-", _unsigned(high), _unsigned(low))
        if isinstance(stride, Value) or stride != 1:
            left = binary("//", binary("-", left, 1), _unsigned(stride))
            left = binary("+", left, 1)
        is_rising = binary("&", binary("<", low, high), binary("!=", stride, 0))
        return pick(is_rising, left, np.uint64(0))

    up, down = trips(start, stop, step), trips(stop, start, binary("-", 0, step))
    first, last, stride = lift(start).bounds, lift(stop).bounds, lift(step).bounds
    least = first[0] if stride[0] >= 0 else min(first[0], last[0] + 1)
    most = first[1] if stride[1] <= 0 else max(first[1], last[1] - 1)
    return Counter(start, pick(binary(">", step, 0), up, down), step, (least, most))


def _unsigned(number: Any) -> Any:
    if isinstance(number, Value):
        return wrap(number, U64)
    return np.uint64(number % 2**64)


def advance(iterator: Counter | Items) -> tuple[Any, Any, Counter | Items]:
    """Whether there is an item, the item, and the iterator after it."""
    if isinstance(iterator, Items):
        rest = iterator.rest
        return bool(rest), rest[0] if rest else None, Items(rest[1:])
    item, left, step = iterator.next, iterator.left, iterator.step
    following = Counter(
        binary("+", item, step), binary("-", left, 1), step, iterator.bounds
    )
    if isinstance(item, Value):
        item = Value(int, item.node, bounds=iterator.bounds)
    return binary("!=", left, 0), item, following


def unroll(state: State | None, trip: Trip) -> list[Edge]:
    exits: list[Edge] = []
    while state:
        state, more = trip(state)
        exits += more
    return exits


class _Variables:
    """What a loop carries. Each trial trip can add a variable or widen one."""

    def __init__(self) -> None:
        self.first: dict[Value, Value] = {}
        self.next: dict[Value, Value] = {}

    def _widen(self, before: Any, after: Any) -> Value:
        start, end = lift(before), lift(after)
        first = self.first.get(start, start)
        if start.type is int and (ints := end.int_bounds):
            # Where it stays a Python int it may grow, so first find out how far.
            has_grown = ints[0] < start.bounds[0] or ints[1] > start.bounds[1]
            end = variable(int, ints) if has_grown else end
        # A Python number that an earlier trial saw may never occur.
        common = common_type(start, end)
        if start.is_weak and not end.is_weak and start.kind == first.kind:
            common = common_type(first, end)
        assert common is not None
        least, most = start.bounds
        if common is int and needs_unsigned(
            min(least, end.bounds[0]), max(most, end.bounds[1])
        ):
            least, most = UNSIGNED
        elif common is int:
            least = least if end.bounds[0] >= least else -math.inf
            most = most if end.bounds[1] <= most else math.inf
        is_same = common is start.type or (
            not start.is_weak and isinstance(common, np.dtype) and common == start.type
        )
        if start in self.first and is_same and (least, most) == start.bounds:
            self.next[start] = end
            return start
        wider = variable(common, *([] if common is not int else [(least, most)]))
        self.first[wider] = first
        return wider

    def generalize(self, start: State, end: State) -> State | None:
        """A state that covers both, or None if `start` does."""
        self.next.clear()
        variables = {
            key: combine(item, end.variables[key], self._widen)
            for key, item in start.variables.items()
            if key in end.variables
        }
        pairs = zip(start.stack, end.stack, strict=True)
        stack = [combine(*pair, self._widen) for pair in pairs]
        old = [*start.variables.values(), *start.stack]
        new = [*variables.values(), *stack]
        if len(old) == len(new) and all(a is b for a, b in zip(old, new, strict=True)):
            return None
        return State(start.path, variables, stack)


def iterate(start: State, trip: Trip) -> list[Edge]:
    """Elements that are not on the loop's path take one trip, and it is ignored."""
    loop, carried, path = Loop(), _Variables(), start.path
    with setting(scope, loop):
        while True:
            end, exits = trip(start.fork(path))
            wider = end and carried.generalize(start, end)
            if not wider:
                break
            start = wider
        if not exits:
            raise ValueError("this loop never ends")
        again = end.path.is_taken(path.lineage[0]) if end else constant(False, BOOL)
        taken = [state.path.is_taken(path) for _, state in exits]
        following = {v: retype(carried.next.get(v, v), v.type) for v in carried.first}
    loop.close(
        again,
        [
            (v, retype(first, v.type), following[v])
            for v, first in carried.first.items()
        ],
    )
    export = functools.cache(loop.export)
    for (_, state), condition in zip(exits, taken, strict=True):
        share = path.share / len(exits)
        is_only = len(exits) == 1
        state.path = path if is_only else Path(path, export(condition), True, share)
        state.stack = [transform(item, export) for item in state.stack]
        state.variables = {k: transform(v, export) for k, v in state.variables.items()}
    return exits
