"""Sums, extrema, statistics and norms."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from superopt._trace.context import current, handles, supported
from superopt._trace.creation import iota
from superopt._trace.elementwise import apply, select
from superopt._trace.graph import Shape, Value, is_float
from superopt._trace.locations import refusal
from superopt._trace.number import pinned
from superopt._trace.operands import cast, convert, deliver, lift
from superopt._trace.tracer import Tracer
from superopt._types import DType

#: The `arith` op for floats, signed integers, unsigned integers and booleans.
_COMBINERS: dict[np.ufunc, tuple[str, str, str, str]] = {
    np.add: ("addf", "addi", "addi", "ori"),
    np.multiply: ("mulf", "muli", "muli", "andi"),
    np.maximum: ("maximumf", "maxsi", "maxui", "ori"),
    np.minimum: ("minimumf", "minsi", "minui", "andi"),
    np.logical_and: ("", "", "", "andi"),
    np.logical_or: ("", "", "", "ori"),
    np.logical_xor: ("", "", "", "xori"),
    np.bitwise_and: ("", "andi", "andi", "andi"),
    np.bitwise_or: ("", "ori", "ori", "ori"),
    np.bitwise_xor: ("", "xori", "xori", "xori"),
}


def combiner(ufunc: np.ufunc, dtype: DType) -> str:
    kind = 0 if is_float(dtype) else "fiub".index(dtype.kind)
    return f"arith.{_COMBINERS[ufunc][kind]}"


def accumulator(dtype: DType) -> DType:
    return np.dtype(np.float32) if is_float(dtype) and dtype.itemsize < 4 else dtype


def _identity(ufunc: np.ufunc, dtype: DType) -> Any:
    if ufunc.identity is not None:
        return np.asarray(ufunc.identity).astype(dtype)
    if is_float(dtype):
        ends: tuple[Any, Any] = (-math.inf, math.inf)
    else:
        ends = (
            (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        )
    return ends[ufunc is np.minimum]


def _axes(axis: Any, rank: int) -> Shape:
    return (
        tuple(range(rank)) if axis is None else normalize_axis_tuple(pinned(axis), rank)
    )


def _fold(ufunc: np.ufunc, value: Value, axes: Shape, keepdims: bool) -> Value:
    if not axes:
        return value
    graph, loops = current().graph, range(len(value.shape))
    subscripts = ["0" if i in axes else i for i in loops if keepdims or i not in axes]
    shape = tuple(value.shape[i] if isinstance(i, int) else 1 for i in subscripts)
    start = graph.constant(_identity(ufunc, value.dtype), value.dtype, shape)
    op = combiner(ufunc, value.dtype)
    return graph.generic(
        value.shape,
        [(value, loops)],
        [start],
        subscripts,
        lambda x, total: ([f"%r = {op} {x}, {total} : {value.element}"], ["%r"]),
    )[0]


@handles("reduce")
def reduce(
    ufunc: np.ufunc,
    a: Any,
    axis: Any = 0,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = False,
    initial: Any = None,
    where: Any = True,
) -> Tracer:
    if ufunc not in _COMBINERS:
        raise refusal(f"numpy.{ufunc.__name__}.reduce is not supported")
    a = lift(a)
    # NumPy checks the arguments and names the dtype, on at most one element.
    sample = np.zeros([min(size, 1) for size in a.shape], a.dtype)
    checked: dict[str, Any] = {"where": np.True_} if where is not True else {}
    checked |= {} if initial is None else {"initial": np.False_}
    axis = pinned(axis)
    dtype = supported(ufunc.reduce(sample, axis, dtype, **checked).dtype)

    wide = accumulator(dtype) if ufunc in (np.add, np.multiply) else dtype
    terms = Tracer(cast(convert(a, dtype), wide))
    if where is not True:
        mask: Any = np.broadcast_to(lift(where), a.shape)
        terms = select(mask, terms, np.asarray(_identity(ufunc, wide), wide))
    axes = _axes(axis, a.ndim) if a.ndim else ()
    total = Tracer(_fold(ufunc, terms.read(), axes, bool(keepdims)))
    if initial is not None:
        total = apply(ufunc, total, Tracer(convert(initial, dtype)))
    result = Tracer.result(convert(total, dtype))
    return result if out is None else deliver(result, out)


def _summation(ufunc: np.ufunc) -> Callable[..., Tracer]:
    def handler(
        a: Any,
        axis: Any = None,
        dtype: Any = None,
        *,
        keepdims: Any = False,
        initial: Any = None,
        where: Any = True,
    ) -> Tracer:
        return reduce(ufunc, a, axis, dtype, None, keepdims, initial, where)

    return handler


def _selection(ufunc: np.ufunc) -> Callable[..., Tracer]:
    def handler(
        a: Any,
        axis: Any = None,
        *,
        keepdims: Any = False,
        initial: Any = None,
        where: Any = True,
    ) -> Tracer:
        return reduce(ufunc, a, axis, None, None, keepdims, initial, where)

    return handler


sum_ = handles(np.sum)(_summation(np.add))
max_ = handles(np.max, np.amax)(_selection(np.maximum))
min_ = handles(np.min, np.amin)(_selection(np.minimum))
handles(np.prod)(_summation(np.multiply))
handles(np.any)(_selection(np.logical_or))
handles(np.all)(_selection(np.logical_and))


@handles(np.count_nonzero)
def count_nonzero(a: Any, axis: Any = None, *, keepdims: Any = False) -> Tracer:
    return sum_(lift(a).astype(bool), axis, keepdims=keepdims)


def _position(extremum: Callable[..., Tracer]) -> Callable[..., Tracer]:
    def handler(a: Any, axis: Any = None, *, keepdims: Any = False) -> Tracer:
        a = lift(a)
        if axis is None or not a.ndim:
            flat = handler(a.reshape(-1), 0)
            return Tracer.result(flat.reshape((1,) * a.ndim if keepdims else ()).read())
        # Two plain reductions can run in any order, unlike one that carries an index.
        axis = normalize_axis_index(pinned(axis), a.ndim)
        found = a == extremum(a, axis, keepdims=True)
        if is_float(a.dtype):
            found |= a != a
        indices = iota(a.shape[axis]).reshape(-1, *[1] * (a.ndim - axis - 1))
        return min_(select(found, indices, a.shape[axis]), axis, keepdims=keepdims)

    return handler


handles(np.argmax)(_position(max_))
handles(np.argmin)(_position(min_))


def _widen(a: Any, dtype: Any = None) -> tuple[Any, DType]:
    """`a` in the type that a statistic is computed in, and the type of the result."""
    a = lift(a)
    if dtype is None:
        dtype = a.dtype if is_float(a.dtype) else np.float64
    dtype = supported(dtype)
    if not is_float(dtype):
        raise refusal(f"a statistic in the dtype {dtype} is not supported")
    return a.astype(dtype).astype(accumulator(dtype)), dtype


def _count(a: Tracer, axis: Any) -> int:
    return math.prod(a.shape[i] for i in _axes(axis, a.ndim))


@handles(np.mean)
def mean(a: Any, axis: Any = None, dtype: Any = None, *, keepdims: Any = False) -> Any:
    a, dtype = _widen(a, dtype)
    return (sum_(a, axis, keepdims=keepdims) / _count(a, axis)).astype(dtype)


def _spread(finish: Callable[[Any], Any]) -> Callable[..., Any]:
    def handler(
        a: Any,
        axis: Any = None,
        dtype: Any = None,
        *,
        ddof: Any = 0,
        keepdims: Any = False,
        correction: Any = None,
    ) -> Any:
        a, dtype = _widen(a, dtype)
        deviation = a - mean(a, axis, keepdims=True)
        lost = float(ddof if correction is None else correction)
        total = sum_(deviation * deviation, axis, keepdims=keepdims)
        return finish(total / max(_count(a, axis) - lost, 0)).astype(dtype)

    return handler


handles(np.var)(_spread(lambda variance: variance))
handles(np.std)(_spread(np.sqrt))


@handles(np.linalg.norm)
def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: Any = False) -> Any:
    x, dtype = _widen(x)
    ord, axes = pinned(ord), _axes(axis, x.ndim)
    if len(axes) not in (1, 2) and not (ord is None and axis is None):
        raise ValueError("Improper number of dimensions to norm.")
    result: Any
    if ord is None or ord == (2 if len(axes) == 1 else "fro"):
        result = np.sqrt(sum_(x * x, axes, keepdims=keepdims))
    elif len(axes) == 2:
        if ord not in (1, -1, math.inf, -math.inf):
            raise refusal(f"the matrix norm of order {ord!r} is not supported")
        sums = sum_(abs(x), axes[ord not in (1, -1)], keepdims=True)
        result = (max_ if ord > 0 else min_)(sums, axes, keepdims=keepdims)
    elif isinstance(ord, str):
        raise ValueError(f"Invalid norm order {ord!r} for vectors")
    elif ord == math.inf:
        result = max_(abs(x), axes, keepdims=keepdims, initial=0)
    elif ord == -math.inf:
        result = min_(abs(x), axes, keepdims=keepdims)
    elif ord in (0, 1):
        result = sum_(abs(x) if ord else x != 0, axes, x.dtype, keepdims=keepdims)
    else:
        result = sum_(abs(x) ** ord, axes, keepdims=keepdims) ** (1 / ord)
    return result.astype(dtype)
