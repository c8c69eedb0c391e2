"""New arrays: `zeros_like` and its kin, and NumPy's constructors with `like=`."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from superopt._trace import layout
from superopt._trace.context import current, handles, supported
from superopt._trace.graph import Shape
from superopt._trace.operands import convert, lift
from superopt._trace.tracer import Tracer


def sizes(shape: Any) -> Shape:
    return tuple(map(operator.index, shape if np.iterable(shape) else [shape]))


def iota(size: int) -> Tracer:
    graph = current().graph
    lines = ["%i = linalg.index 0 : index", "%r = arith.index_cast %i : index to i64"]
    empty = graph.empty(np.dtype(np.int64), (size,))
    return Tracer(
        graph.generic((size,), [], [empty], [0], lambda _: (lines, ["%r"]))[0]
    )


@handles(np.full)
def full(shape: Any, fill_value: Any, dtype: Any = None, order: str = "C") -> Tracer:
    dtype = lift(fill_value).dtype if dtype is None else supported(dtype)
    shape = np.broadcast_shapes(sizes(shape))
    return Tracer(layout.broadcast(current().graph, convert(fill_value, dtype), shape))


@handles(np.full_like)
def full_like(
    a: Any, fill_value: Any, dtype: Any = None, order: str = "K", *, shape: Any = None
) -> Tracer:
    a = lift(a)
    return full(
        a.shape if shape is None else shape,
        fill_value,
        a.dtype if dtype is None else dtype,
    )


def _filled(number: int) -> Callable[..., Tracer]:
    def handler(shape: Any, dtype: Any = None, order: str = "C") -> Tracer:
        return full(shape, number, np.dtype(dtype))

    return handler


def _filled_like(number: int) -> Callable[..., Tracer]:
    def handler(
        a: Any, dtype: Any = None, order: str = "K", *, shape: Any = None
    ) -> Tracer:
        return full_like(a, number, dtype, shape=shape)

    return handler


handles(np.zeros, np.empty)(_filled(0))
handles(np.ones)(_filled(1))
handles(np.zeros_like, np.empty_like)(_filled_like(0))
handles(np.ones_like)(_filled_like(1))


@handles(np.copy)
def copy(a: Any, order: str = "K") -> Any:
    return lift(a).astype(a.dtype)


def _triangle(keeps: np.ufunc) -> Callable[..., Any]:
    def handler(m: Any, k: Any = 0) -> Any:
        m = lift(m)
        offsets = iota(m.shape[-1]) - iota(m.shape[-min(m.ndim, 2)])[:, None]
        return np.where(keeps(offsets, k), m, m.dtype.type(0))

    return handler


handles(np.tril)(_triangle(np.less_equal))
handles(np.triu)(_triangle(np.greater_equal))
