"""Basic indexing, and assignment to slices and under masks."""

import operator
from typing import Any

import numpy as np

from superopt._trace import layout
from superopt._trace.context import current, handles
from superopt._trace.elementwise import select
from superopt._trace.graph import Value
from superopt._trace.locations import refusal
from superopt._trace.operands import convert, is_weak, lift
from superopt._trace.tracer import Tracer, View


def _basic(item: Any) -> Any:
    if item is None or item is ...:
        return item
    if isinstance(item, slice):
        bounds = (item.start, item.stop, item.step)
        return slice(*(x if x is None else operator.index(x) for x in bounds))
    if isinstance(item, Tracer | np.ndarray | list | tuple | range | bool | np.bool_):
        raise refusal(
            "only integers, slices, None and ... can be indices; for a mask, "
            "use np.where"
        )
    return operator.index(item)


def _view(array: Tracer, key: Any) -> tuple[View, bool]:
    """Also says whether NumPy would return a scalar."""
    graph = current().graph
    items = tuple(map(_basic, key if isinstance(key, tuple) else (key,)))
    # NumPy checks the key and gives the shape, on an array that takes no memory.
    sample = np.broadcast_to(0, array.shape)[items]

    chosen = [item for item in items if item is not None]
    gap = chosen.index(...) if ... in chosen else len(chosen)
    before, after = chosen[:gap], chosen[gap + 1 :]
    chosen = before + [slice(None)] * (array.ndim - len(before + after)) + after
    ranges = [
        range(size)[item] if isinstance(item, slice) else range(size)[item:][:1]
        for item, size in zip(chosen, array.shape, strict=True)
    ]

    def get(whole: Value) -> Value:
        return layout.reshape(graph, layout.extract(graph, whole, ranges), sample.shape)

    def put(piece: Value, whole: Value) -> Value:
        piece = layout.reshape(graph, piece, tuple(map(len, ranges)))
        return layout.insert(graph, piece, whole, ranges)

    return View(array, get, put, key=items), isinstance(sample, np.generic)


@handles("getitem")
def getitem(array: Tracer, key: Any) -> Tracer:
    view, is_scalar = _view(array, key)
    return Tracer.result(view.get(array.read())) if is_scalar else array.view_as(view)


def _assign_masked(array: Tracer, mask: Tracer, value: Value) -> None:
    if mask.shape != array.shape[: mask.ndim]:
        raise IndexError(f"a mask of shape {mask.shape} does not match {array.shape}")
    if value.shape:
        raise refusal("only a scalar can be assigned under a mask; use np.where")
    mask = mask.reshape(mask.shape + (1,) * (array.ndim - mask.ndim))
    array.write(select(mask, Tracer(value), array).read())


@handles("setitem")
def setitem(array: Tracer, key: Any, operand: Any) -> None:
    graph = current().graph
    if not is_weak(operand):
        operand = lift(operand)
    value = convert(operand, array.dtype)
    if isinstance(key, np.ndarray) and key.dtype.kind == "b":
        _assign_masked(array, lift(key), value)
        return
    view, _ = _view(array, key)
    source = operand._view if isinstance(operand, Tracer) else None
    if source and source.base is array and source.key == view.key:
        # This ends `array[key] += ...`, which has written already.
        return
    target = Tracer(view)
    while len(value.shape) > target.ndim and value.shape[0] == 1:
        value = layout.reshape(graph, value, value.shape[1:])
    target.write(layout.broadcast(graph, value, target.shape))
