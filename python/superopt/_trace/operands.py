"""Turns whatever a NumPy function is given into values of the graph."""

from typing import Any

import numpy as np

from superopt import _scalar
from superopt._trace.context import HANDLERS, current, handles, supported
from superopt._trace.graph import Value
from superopt._trace.locations import refusal
from superopt._trace.number import Number
from superopt._trace.symbolic import Symbolic
from superopt._trace.tracer import Tracer
from superopt._types import DType, ScalarType


def _is_symbolic(operand: Any) -> bool:
    if type(operand) in (tuple, list):
        return any(map(_is_symbolic, operand))
    return isinstance(operand, Symbolic)


@handles("lift")
def lift(operand: Any) -> Tracer:
    """As `np.asarray` does."""
    if isinstance(operand, Tracer):
        return operand
    if isinstance(operand, Number):
        dtype = supported(operand.__class__)
        return Tracer.result(current(operand._trace).scalar(operand.slot, dtype))
    if _is_symbolic(operand):
        stacked: Tracer = HANDLERS[np.stack](operand)
        return stacked
    return Tracer(current().capture(operand), frozen=True)


def is_weak(operand: Any) -> bool:
    return operand.__class__ in (int, float)


def lift_strong(operand: Any) -> Any:
    """Leaves a Python number, whose type the other operands decide."""
    return operand if is_weak(operand) else lift(operand)


def type_of(operand: Any) -> ScalarType:
    kind: ScalarType = operand.__class__ if is_weak(operand) else lift(operand).dtype
    return kind


def promote(*operands: Any) -> DType:
    types = map(type_of, operands)
    return supported(
        np.result_type(*(t() if isinstance(t, type) else t for t in types))
    )


def cast(value: Value, dtype: DType) -> Value:
    dtype = supported(dtype)
    if value.dtype == dtype:
        return value
    kernel = _scalar.cast_kernel(value.dtype, dtype, "cast")
    return current().graph.call(kernel, [value])[0]


def convert(operand: Any, dtype: DType) -> Value:
    dtype = supported(dtype)
    if not is_weak(operand):
        return cast(lift(operand).read(), dtype)
    if isinstance(operand, Number):
        return current(operand._trace).scalar(operand.slot, dtype)
    return current().literal(dtype.type(operand))


def writable(out: Any) -> Tracer:
    if not isinstance(out, Tracer):
        raise refusal(
            "a traced value cannot be written into a NumPy array; make that array "
            "with np.zeros_like(x, shape=...) or np.zeros(shape, like=x)"
        )
    return out


@handles("deliver")
def deliver(result: Tracer, out: Any) -> Tracer:
    """The `out=` of a function that is not elementwise."""
    target = writable(out[0] if type(out) is tuple else out)
    if (target.dtype, target.shape) != (result.dtype, result.shape):
        raise refusal(
            f"out must have the dtype {result.dtype} and shape {result.shape}"
        )
    target.write(result.read())
    return target
