"""Judges one result of an FPCore program by the rule of docs/numerics.md.

It computes with mpmath, and shares nothing with the compiler's own validation.
"""

import math
import operator
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from mpmath import mp

from .fpcore import COMPARISONS, FUNCTIONS, Core

OPERATORS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "neg": operator.neg,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "if": lambda condition, a, b: a if condition else b,
}
NUMPY_NAMES = {"pow": "power", "atan": "arctan"}


def apply_exactly(op: str, operands: Sequence[Any]) -> Any:
    """NaN where the reals have no value."""
    function = OPERATORS.get(op) or getattr(mp, "power" if op == "pow" else op)
    try:
        value = function(*operands)
    except ZeroDivisionError:
        return mp.nan
    return value if isinstance(value, mp.mpf) and mp.isfinite(value) else mp.nan


def apply_rounded(op: str, operands: Sequence[Any]) -> Any:
    """The op on f64, correctly rounded. NumPy knows the special cases."""
    with np.errstate(all="ignore"):
        if op not in FUNCTIONS:
            return OPERATORS[op](*operands)
        value = getattr(np, NUMPY_NAMES.get(op, op))(*operands)
    if not all(math.isfinite(x) and x != 0 for x in (value, *operands)):
        return value
    with mp.workprec(128):
        return np.float64(apply_exactly(op, [mp.mpf(x) for x in operands]))


def get_ulp(value: Any) -> Any:
    return mp.ldexp(1, max(mp.frexp(value)[1] - 53, -1074) if value else -1074)


def is_same(a: float, b: float) -> bool:
    return a == b or (math.isnan(a) and math.isnan(b))


class Expectation:
    """What the source says about one input."""

    def __init__(self, core: Core, inputs: Sequence[float]) -> None:
        self.steps = core.steps
        self.machine: list[Any] = [np.float64(x) for x in inputs]
        for op, operands, number in core.steps[len(inputs) :]:
            values = [self.machine[operand] for operand in operands]
            self.machine.append(
                apply_rounded(op, values) if operands else np.float64(number)
            )
        self.source = float(self.machine[-1])
        # Terms as small as an input's cube may be all that a sum leaves.
        self.precision = 256 + 3 * max(abs(math.frexp(x)[1]) for x in inputs)

    def evaluate(self, moved: int = -1, by: Any = 0) -> list[Any]:
        """The steps over the reals, with the source's decisions."""
        values: list[Any] = []
        for index, (op, operands, _) in enumerate(self.steps):
            if op in COMPARISONS:
                value = self.machine[index]
            elif operands:
                value = apply_exactly(op, [values[operand] for operand in operands])
            else:
                value = mp.mpf(self.machine[index])
            values.append(value + by if index == moved else value)
        return values

    @cached_property
    def reals(self) -> list[Any]:
        return self.evaluate()

    @cached_property
    def source_bound(self) -> Any:
        """Half an ulp of each op, times its influence on the result."""
        bound, step = mp.zero, mp.ldexp(1, -self.precision // 3)
        for index, (op, operands, _) in enumerate(self.steps):
            if operands and op not in ("if", "neg", "fabs", *COMPARISONS):
                by = step * get_ulp(self.reals[index]) / 2 if self.is_real(index) else 0
                change = abs(self.evaluate(index, by)[-1] - self.reals[-1]) / step
                bound += change if mp.isfinite(change) else 0
        return bound

    def is_real(self, index: int) -> bool:
        return bool(mp.isfinite(self.reals[index]))

    def has_overflowed(self) -> bool:
        return any(
            math.isinf(self.machine[index]) and self.is_real(index)
            for index in range(len(self.steps))
        )

    def admits(self, value: float, rtol: float) -> bool:
        if is_same(value, self.source):
            return True
        with mp.workprec(self.precision):
            ref = self.reals[-1]
            if not mp.isfinite(ref):
                error = abs(value - self.source)
                return math.isfinite(error) and error <= rtol * abs(self.source)
            if not math.isfinite(self.source) and not self.has_overflowed():
                return False
            if not math.isfinite(value):
                # A fused product turns inf - inf into one of the two.
                return value == float(ref) or (
                    math.isinf(value) and math.isnan(self.source)
                )
            error, budget = abs(value - ref), rtol * abs(ref)
            if error <= budget or abs(self.source - ref) <= budget:
                return bool(error <= budget)
            return bool(error <= 4 * max(get_ulp(ref), self.source_bound))
