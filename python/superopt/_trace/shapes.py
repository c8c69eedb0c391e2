"""Transposes, reshapes, broadcasts, and joining and splitting."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from superopt._trace import layout
from superopt._trace.context import current, handles
from superopt._trace.creation import full, sizes
from superopt._trace.graph import Shape, Value
from superopt._trace.locations import refusal
from superopt._trace.number import pinned
from superopt._trace.operands import convert, lift, promote
from superopt._trace.tracer import Tracer, View


def _sample(a: Tracer) -> Any:
    """An array that takes no memory, on which NumPy works out shapes and errors."""
    return np.broadcast_to(np.False_, a.shape)


def _reshaped(a: Tracer, shape: Shape) -> Tracer:
    graph = current().graph
    return a.view_as(
        View(
            a,
            lambda value: layout.reshape(graph, value, shape),
            lambda value, _: layout.reshape(graph, value, a.shape),
            certain=[n for n in shape if n != 1] == [n for n in a.shape if n != 1],
        )
    )


@handles(np.reshape)
def reshape(a: Any, /, shape: Any, order: str = "C") -> Any:
    a = lift(a)
    if order == "F":
        return reshape(a.T, sizes(shape)[::-1]).T
    if order != "C":
        raise refusal(f"the order {order!r} depends on a layout, and is not supported")
    return _reshaped(a, _sample(a).reshape(sizes(shape)).shape)


@handles(np.ravel)
def ravel(a: Any, order: str = "C") -> Tracer:
    flat: Tracer = reshape(a, -1, order)
    # Unlike reshape, it copies whatever is not contiguous.
    return Tracer(View(flat, lambda value: value, certain=False))


@handles(np.expand_dims)
def expand_dims(a: Any, axis: Any) -> Tracer:
    return _reshaped(a, np.expand_dims(_sample(a), pinned(axis)).shape)


@handles(np.squeeze)
def squeeze(a: Any, axis: Any = None) -> Tracer:
    return _reshaped(a, np.squeeze(_sample(a), pinned(axis)).shape)


def _at_least(function: Callable[..., Any]) -> Callable[..., Any]:
    def handler(*arrays: Any) -> Any:
        results = [_reshaped(a, function(_sample(a)).shape) for a in map(lift, arrays)]
        return results[0] if len(results) == 1 else tuple(results)

    return handles(function)(handler)


_at_least_1d, _at_least_2d = _at_least(np.atleast_1d), _at_least(np.atleast_2d)


@handles(np.transpose)
def transpose(a: Any, axes: Any = None) -> Tracer:
    graph, array = current().graph, lift(a)
    axes = range(array.ndim)[::-1] if axes is None else sizes(axes)
    if len(axes) != array.ndim:
        raise ValueError("axes don't match array")
    order = normalize_axis_tuple(axes, array.ndim)
    inverse = [order.index(axis) for axis in range(array.ndim)]
    return array.view_as(
        View(
            array,
            lambda value: layout.transpose(graph, value, order),
            lambda value, _: layout.transpose(graph, value, inverse),
        )
    )


@handles(np.moveaxis)
def moveaxis(a: Any, source: Any, destination: Any) -> Tracer:
    # Each axis of the sample is as long as its number.
    sample = np.empty(range(a.ndim))
    return transpose(a, np.moveaxis(sample, pinned(source), pinned(destination)).shape)


@handles(np.swapaxes)
def swapaxes(a: Any, axis1: Any, axis2: Any) -> Tracer:
    return transpose(a, np.empty(range(a.ndim)).swapaxes(axis1, axis2).shape)


@handles(np.matrix_transpose, np.linalg.matrix_transpose)
def matrix_transpose(x: Any, /) -> Tracer:
    return swapaxes(x, -1, -2)


@handles(np.flip)
def flip(m: Any, axis: Any = None) -> Any:
    axes = normalize_axis_tuple(range(m.ndim) if axis is None else pinned(axis), m.ndim)
    return m[tuple(slice(None, None, -1 if i in axes else 1) for i in range(m.ndim))]


@handles(np.broadcast_to)
def broadcast_to(array: Any, shape: Any) -> Tracer:
    graph, wanted = current().graph, np.broadcast_shapes(sizes(shape))
    return Tracer(
        View(lift(array), lambda value: layout.broadcast(graph, value, wanted))
    )


@handles(np.diagonal)
def diagonal(a: Any, offset: Any = 0, axis1: Any = 0, axis2: Any = 1) -> Tracer:
    offset = operator.index(offset)
    shape = np.diagonal(_sample(a), offset, axis1, axis2).shape
    square = moveaxis(a, (axis1, axis2), (-2, -1))[
        ..., max(-offset, 0) :, max(offset, 0) :
    ]
    subscripts = [*range(len(shape)), len(shape) - 1]

    def get(value: Value) -> Value:
        return current().graph.view(value, shape, subscripts)

    return Tracer(View(square[..., : shape[-1], : shape[-1]], get))


@handles(np.trace)
def trace(
    a: Any, offset: Any = 0, axis1: Any = 0, axis2: Any = 1, dtype: Any = None
) -> Any:
    return diagonal(a, offset, axis1, axis2).sum(-1, dtype)


@handles(np.concatenate)
def concatenate(arrays: Sequence[Any], /, axis: Any = 0) -> Tracer:
    pieces = [lift(array) for array in arrays]
    if axis is None:
        pieces, axis = [piece.reshape(-1) for piece in pieces], 0
    axis = normalize_axis_index(pinned(axis), pieces[0].ndim)
    if len({(p.ndim, p.shape[:axis], p.shape[axis + 1 :]) for p in pieces}) > 1:
        shapes = ", ".join(str(piece.shape) for piece in pieces)
        raise ValueError(f"the shapes {shapes} cannot be joined along axis {axis}")
    dtype = promote(*pieces)
    values = [convert(piece, dtype) for piece in pieces]
    return Tracer(layout.concatenate(current().graph, values, axis))


@handles(np.stack)
def stack(arrays: Sequence[Any], axis: Any = 0) -> Tracer:
    return concatenate([expand_dims(lift(array), axis) for array in arrays], axis)


@handles(np.vstack)
def vstack(tup: Sequence[Any]) -> Tracer:
    return concatenate([_at_least_2d(array) for array in tup])


@handles(np.hstack)
def hstack(tup: Sequence[Any]) -> Tracer:
    pieces = [_at_least_1d(array) for array in tup]
    return concatenate(pieces, min(pieces[0].ndim - 1, 1))


def _along(a: Any, axis: int, start: Any, stop: Any) -> Any:
    return a[(slice(None),) * axis + (slice(start, stop),)]


def _splitter(function: Callable[..., Any]) -> Callable[..., list[Any]]:
    def handler(ary: Any, indices_or_sections: Any, axis: Any = 0) -> list[Any]:
        array = lift(ary)
        axis = normalize_axis_index(pinned(axis), array.ndim)
        parts = function(np.arange(array.shape[axis]), pinned(indices_or_sections))
        bounds = [(part[0], part[-1] + 1) if part.size else (0, 0) for part in parts]
        return [_along(array, axis, *bound) for bound in bounds]

    return handler


handles(np.split)(_splitter(np.split))
handles(np.array_split)(_splitter(np.array_split))


@handles(np.roll)
def roll(a: Any, shift: Any, axis: Any = None) -> Any:
    if axis is None:
        return roll(a.reshape(-1), shift, 0).reshape(a.shape).copy()
    for amount, along in np.broadcast(pinned(shift), pinned(axis)):
        along = normalize_axis_index(along, a.ndim)
        cut = -int(amount) % max(a.shape[along], 1)
        a = concatenate([_along(a, along, cut, None), _along(a, along, 0, cut)], along)
    return a


@handles(np.repeat)
def repeat(a: Any, repeats: Any, axis: Any = None) -> Any:
    if np.iterable(repeats):
        raise refusal("only one count for all elements is supported")
    if axis is None or not a.ndim:
        a, axis = a.reshape(-1), 0
    axis, count = normalize_axis_index(pinned(axis), a.ndim), operator.index(repeats)
    before, size, after = a.shape[:axis], a.shape[axis], a.shape[axis + 1 :]
    copies = broadcast_to(expand_dims(a, axis + 1), (*before, size, count, *after))
    return copies.reshape(*before, size * count, *after).copy()


@handles(np.tile)
def tile(A: Any, reps: Any) -> Any:
    counts = sizes(reps)
    rank = max(A.ndim, len(counts))
    counts, shape = ((1,) * (rank - len(each)) + each for each in (counts, A.shape))
    pairs = list(zip(counts, shape, strict=True))
    spaced = A.reshape([n for size in shape for n in (1, size)])
    copies = broadcast_to(spaced, [n for pair in pairs for n in pair])
    return copies.reshape([count * size for count, size in pairs]).copy()


@handles(np.pad)
def pad(
    array: Any, pad_width: Any, mode: str = "constant", constant_values: Any = 0
) -> Any:
    if mode != "constant" or np.iterable(constant_values):
        raise refusal("only padding with one constant is supported")
    for axis, widths in enumerate(np.broadcast_to(pinned(pad_width), (array.ndim, 2))):
        shapes = [(*array.shape[:axis], n, *array.shape[axis + 1 :]) for n in widths]
        before, after = (full(each, constant_values, array.dtype) for each in shapes)
        array = concatenate([before, array, after], axis)
    return array


@handles(np.diff)
def diff(a: Any, n: Any = 1, axis: Any = -1) -> Any:
    if n < 0:
        raise ValueError("the order of a difference cannot be negative")
    axis = normalize_axis_index(pinned(axis), a.ndim)
    step = np.not_equal if a.dtype.kind == "b" else np.subtract
    for _ in range(n):
        a = step(_along(a, axis, 1, None), _along(a, axis, None, -1))
    return a


handles(np.shape)(lambda a: a.shape)
handles(np.ndim)(lambda a: a.ndim)
handles(np.size)(lambda a, axis=None: np.size(_sample(a), pinned(axis)))
