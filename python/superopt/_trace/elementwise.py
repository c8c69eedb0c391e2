"""Ufuncs, vectorized functions, and the other functions of single elements."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from superopt import _arrays, _scalar
from superopt._trace import layout
from superopt._trace.context import current, handles, supported
from superopt._trace.graph import Value, is_float
from superopt._trace.locations import refusal
from superopt._trace.number import pinned
from superopt._trace.operands import (
    cast,
    convert,
    is_weak,
    lift,
    lift_strong,
    promote,
    type_of,
    writable,
)
from superopt._trace.tracer import Tracer

_BOOL = np.dtype(bool)
_COMPARISONS = (
    np.equal,
    np.not_equal,
    np.less,
    np.less_equal,
    np.greater,
    np.greater_equal,
)


def _overflow(operand: Any, other: Any) -> int:
    """-1 or 1 for a Python integer below or above all values of an integer array."""
    if operand.__class__ is not int or is_weak(other) or other.dtype.kind not in "iu":
        return 0
    limits = np.iinfo(other.dtype)
    return 1 if operand > limits.max else -1 if operand < limits.min else 0


def _compute(
    ufunc: np.ufunc, inputs: Sequence[Any], loop: Sequence[Any]
) -> list[Value]:
    graph = current().graph
    if ufunc in _COMPARISONS:
        a, b = inputs
        sides = _overflow(a, b), _overflow(b, a)
        if any(sides):
            return [graph.constant(ufunc(*sides), _BOOL, (b if sides[0] else a).shape)]
    is_integer_power = ufunc is np.power and loop[1].kind == "i"
    if is_integer_power and is_weak(inputs[1]) and inputs[1] < 0:
        raise ValueError("Integers to negative integer powers are not allowed.")
    try:
        kernel = _scalar.ufunc_kernel(ufunc, loop, "ufunc")
    except TypeError as error:
        raise refusal(str(error)) from None
    if ufunc is np.power and type(inputs[1]) is int:
        # Each exponent is worth a kernel, in which it becomes a few products.
        inputs = [inputs[0], Tracer(graph.constant(inputs[1], loop[1]))]
    values = [convert(x, dtype) for x, dtype in zip(inputs, loop, strict=True)]
    return graph.call(kernel, list(map(cast, values, kernel.arguments)))


@handles("__call__")
def apply(
    ufunc: np.ufunc,
    *inputs: Any,
    out: Sequence[Any] | None = None,
    dtype: Any = None,
    casting: Any = "same_kind",
    where: Any = True,
    **others: Any,
) -> Any:
    if others:
        raise refusal(f"the keyword {next(iter(others))!r} is not supported")
    inputs = tuple(map(lift_strong, inputs))
    targets = [x if x is None else writable(x) for x in out or [None] * ufunc.nout]
    if where is not True and any(target is None for target in targets):
        raise refusal("where= without out= leaves elements undefined; use np.where")
    given = (*map(type_of, inputs), *(x if x is None else x.dtype for x in targets))
    wanted = (None,) * ufunc.nin + (
        dtype if dtype is None else np.dtype(dtype),
    ) * ufunc.nout
    loop = ufunc.resolve_dtypes(given, signature=wanted, casting=casting)
    values = _compute(ufunc, inputs, [supported(t) for t in loop[: ufunc.nin]])

    return _store(list(map(cast, values, loop[ufunc.nin :])), targets, where)


def _store(
    values: Sequence[Value], targets: Sequence[Tracer | None], where: Any = True
) -> Any:
    results = []
    for value, target in zip(values, targets, strict=True):
        if target is None:
            results.append(Tracer.result(value))
            continue
        value = cast(value, target.dtype)
        if where is not True:
            value = select(where, Tracer(value), target).read()
        target.write(layout.broadcast(current().graph, value, target.shape))
        results.append(target)
    return results[0] if len(results) == 1 else tuple(results)


@handles("outer")
def apply_outer(ufunc: np.ufunc, a: Any, b: Any, **keywords: Any) -> Any:
    a, b = lift(a), lift(b)
    return apply(ufunc, a.reshape(a.shape + (1,) * b.ndim), b, **keywords)


@handles("**")
def power(base: Tracer, exponent: Any, **keywords: Any) -> Any:
    """NumPy's operator takes these shortcuts, which differ at -0.0 and -inf."""
    if exponent.__class__ is int:
        exponent = pinned(exponent)
    if is_weak(exponent) and not base.is_scalar:
        if exponent.__class__ is int and exponent == 2:
            return apply(np.square, base, **keywords)
        if is_float(base.dtype) and exponent == 0.5:
            return apply(np.sqrt, base, **keywords)
        if is_float(base.dtype) and exponent == -1:
            return apply(np.reciprocal, base, **keywords)
    return apply(np.power, base, exponent, **keywords)


@handles("vectorized")
def apply_vectorized(ufunc: Any, arguments: Sequence[Any], out: Any) -> Any:
    trace = current()
    operands = [lift_strong(argument) for argument in arguments]
    kernel = ufunc._kernel(tuple(map(type_of, operands)))
    trace.guards.append(kernel.guards)
    values = trace.graph.call(kernel, list(map(convert, operands, kernel.arguments)))
    given = out if type(out) is tuple else (out,)
    if len(given) > len(values):
        raise ValueError(f"out has {len(given)} entries for {len(values)} results")
    targets = [x if x is None else writable(x) for x in given]
    targets += [None] * (len(values) - len(targets))
    for value, target in zip(values, targets, strict=True):
        if target is not None:
            _arrays.check_cast(value.dtype.name, target)
    return _store(values, targets)


@handles(np.where)
def select(condition: Any, x: Any, y: Any, /) -> Tracer:
    x, y = lift_strong(x), lift_strong(y)
    dtype = promote(x, y)
    values = [convert(condition, _BOOL), convert(x, dtype), convert(y, dtype)]
    element = values[1].element
    [value] = current().graph.map(
        values,
        [dtype],
        lambda c, a, b, _: ([f"%r = arith.select {c}, {a}, {b} : {element}"], ["%r"]),
    )
    return Tracer(value)


@handles(np.clip)
def clip(
    a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None
) -> Tracer:
    a = lift(a)
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    steps = [
        (ufunc, lift_strong(bound))
        for ufunc, bound, side in ((np.maximum, low, -1), (np.minimum, high, 1))
        if bound is not None and _overflow(bound, a) != side
    ]
    result = Tracer.result(convert(a, promote(a, *(bound for _, bound in steps))))
    for ufunc, bound in steps:
        result = apply(ufunc, result, bound)
    return result


@handles(np.astype)
def astype(x: Any, dtype: Any, *, copy: bool = True) -> Tracer:
    array = lift(x)
    if not copy and array.dtype == np.dtype(dtype):
        return array
    value = cast(array.read(), dtype)
    return Tracer.result(value) if array.is_scalar else Tracer(value)


@handles(np.round, np.around)
def round_(a: Any, decimals: Any = 0) -> Any:
    a, decimals = lift(a), int(decimals)
    if a.dtype.kind in "iu" and decimals >= 0:
        return a.copy()
    if not decimals:
        return apply(np.rint, a)
    scale = 10.0 ** abs(decimals)
    if decimals > 0:
        return apply(np.rint, a * scale) / scale
    return (apply(np.rint, a / scale) * scale).astype(a.dtype)


@handles(np.result_type)
def result_type(*operands: Any) -> Any:
    return np.result_type(
        *(x.dtype if isinstance(x, Tracer) else pinned(x) for x in operands)
    )
