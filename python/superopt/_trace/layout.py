"""The ops that move a tensor's elements and compute nothing."""

import itertools
import math
import operator
from collections.abc import Sequence
from dataclasses import replace

from superopt._trace.graph import Graph, Shape, Value, broadcast_subscripts


def broadcast(graph: Graph, value: Value, shape: Shape) -> Value:
    extra = len(shape) - len(value.shape)
    if extra < 0 or any(
        size not in (1, wanted)
        for size, wanted in zip(value.shape, shape[extra:], strict=True)
    ):
        raise ValueError(f"cannot broadcast the shape {value.shape} to {shape}")
    return graph.view(value, shape, broadcast_subscripts(value.shape, shape))


def transpose(graph: Graph, value: Value, axes: Sequence[int]) -> Value:
    shape = tuple(value.shape[axis] for axis in axes)
    return graph.view(value, shape, [axes.index(axis) for axis in range(len(axes))])


def _groups(shape: Shape, coarse: Shape) -> list[list[int]]:
    """The dimensions of `shape` that make up each of `coarse`, which has no 1."""
    groups: list[list[int]] = [[] for _ in coarse]
    ends = list(itertools.accumulate(coarse, operator.mul))
    if coarse:
        for axis, count in enumerate(itertools.accumulate(shape, operator.mul)):
            groups[next(i for i, end in enumerate(ends) if count <= end)].append(axis)
    return groups


def reshape(graph: Graph, value: Value, shape: Shape) -> Value:
    if value.splat or value.shape == shape:
        return replace(value, shape=shape)
    if 0 in shape:
        return graph.empty(value.dtype, shape)
    # Collapsing no more than it must keeps the other dimensions open to fusion.
    ends = set(itertools.accumulate(value.shape, operator.mul))
    ends &= set(itertools.accumulate(shape, operator.mul))
    coarse = tuple(b // a for a, b in itertools.pairwise(sorted(ends | {1})))
    if value.shape != coarse:
        groups = _groups(value.shape, coarse)
        op = f"tensor.collapse_shape {value.name} {groups} : {value.type} into "
        value = graph.emit(op, value.dtype, coarse)
    if shape != coarse:
        op = f"tensor.expand_shape {value.name} {_groups(shape, coarse)} "
        op += f"output_shape {list(shape)} : {value.type} into "
        value = graph.emit(op, value.dtype, shape)
    return value


def _reverse(graph: Graph, value: Value, ranges: Sequence[range]) -> Value:
    subscripts = [
        f"{len(indices) - 1} - d{axis}" if indices[0] > indices[-1] else axis
        for axis, indices in enumerate(ranges)
    ]
    return graph.view(value, value.shape, subscripts)


def _bounds(ranges: Sequence[range]) -> str:
    offsets = [min(indices[0], indices[-1]) for indices in ranges]
    strides = [abs(indices.step) if len(indices) > 1 else 1 for indices in ranges]
    return f"{offsets} {[len(indices) for indices in ranges]} {strides}"


def extract(graph: Graph, value: Value, ranges: Sequence[range]) -> Value:
    shape = tuple(map(len, ranges))
    if value.splat:
        return replace(value, shape=shape)
    if 0 in shape:
        return graph.empty(value.dtype, shape)
    if shape != value.shape:
        op = f"tensor.extract_slice {value.name}{_bounds(ranges)} : {value.type} to "
        value = graph.emit(op, value.dtype, shape)
    return _reverse(graph, value, ranges)


def _surround(
    graph: Graph, piece: Value, whole: Value, ranges: Sequence[range]
) -> Value:
    starts = [min(indices[0], indices[-1]) for indices in ranges]
    box = [range(i, i + size) for i, size in zip(starts, piece.shape, strict=True)]
    for axis, size in reversed(list(enumerate(whole.shape))):
        sides = range(box[axis].start), range(box[axis].stop, size)
        before, after = (
            extract(graph, whole, [*box[:axis], side, *box[axis + 1 :]])
            for side in sides
        )
        piece = concatenate(graph, [before, piece, after], axis)
        box[axis] = range(size)
    return piece


def insert(graph: Graph, piece: Value, whole: Value, ranges: Sequence[range]) -> Value:
    if 0 in piece.shape:
        return whole
    piece = _reverse(graph, piece, ranges)
    if piece.shape == whole.shape:
        return piece
    is_dense = all(abs(indices.step) == 1 or len(indices) == 1 for indices in ranges)
    if is_dense and 2 * math.prod(piece.shape) > math.prod(whole.shape):
        # A concatenation's pieces are computed in place, and an insertion's is copied.
        return _surround(graph, piece, whole, ranges)
    piece, whole = graph.tensor(piece), graph.tensor(whole)
    op = f"tensor.insert_slice {piece.name} into {whole.name}{_bounds(ranges)} : "
    return graph.emit(f"{op}{piece.type} into ", whole.dtype, whole.shape)


def concatenate(graph: Graph, pieces: Sequence[Value], axis: int) -> Value:
    dtype, first = pieces[0].dtype, pieces[0].shape
    length = sum(piece.shape[axis] for piece in pieces)
    shape = (*first[:axis], length, *first[axis + 1 :])
    pieces = [graph.tensor(piece) for piece in pieces if math.prod(piece.shape)]
    if len(pieces) < 2:
        return pieces[0] if pieces else graph.empty(dtype, shape)
    names = ", ".join(piece.name for piece in pieces)
    types = ", ".join(piece.type for piece in pieces)
    return graph.emit(
        f"tensor.concat dim({axis}) {names} : ({types}) -> ", dtype, shape
    )
