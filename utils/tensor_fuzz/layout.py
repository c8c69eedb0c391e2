"""Ops that only move elements. Each takes the tensor to go on from."""

import math

import numpy as np

from .builder import MAX_ELEMENTS, Builder, Dim, Tensor, sizes, tensor_type, typed
from .reference import Reference

MAX_RANK = 4


def transpose(b: Builder, x: Tensor) -> Tensor | None:
    if x.rank < 2:
        return None
    order = b.random.sample(range(x.rank), x.rank)
    out = b.empty(tuple(x.shape[dim] for dim in order), x.element)
    text = f"linalg.transpose ins({typed(x)}) outs({typed(out)}) permutation = {order}"
    ref = x.reference.move(lambda array: array.transpose(order))
    return b.define(text, out.shape, x.element, ref)


def broadcast(b: Builder, x: Tensor) -> Tensor | None:
    if x.rank == MAX_RANK:
        return None
    at, dim = b.random.randint(0, x.rank), b.new_dim(x.shape)
    if dim.value:
        dim = b.argument((dim,), x.element).shape[0]
    out = b.empty((*x.shape[:at], dim, *x.shape[at:]), x.element)
    text = f"linalg.broadcast ins({typed(x)}) outs({typed(out)}) dimensions = [{at}]"
    ref = x.reference.move(lambda array: np.expand_dims(array, at).repeat(dim.size, at))
    return b.define(text, out.shape, x.element, ref)


def pair_groups(rank: int, at: int) -> list[list[int]]:
    """The dimensions below `rank`, with `at` and the next in one group."""
    return [[at, at + 1] if i == at else [i] for i in range(rank) if i != at + 1]


def collapse(b: Builder, x: Tensor) -> Tensor | None:
    if x.rank < 2:
        return None
    at = b.random.randrange(x.rank - 1)
    outer, inner = x.shape[at : at + 2]
    merged = b.index("muli", outer, inner, outer.size * inner.size)
    shape = (*x.shape[:at], merged, *x.shape[at + 2 :])
    text = (
        f"tensor.collapse_shape {x.name} {pair_groups(x.rank, at)} : {x.type}"
        f" into {tensor_type(shape, x.element)}"
    )
    ref = x.reference.move(lambda array: array.reshape(sizes(shape)))
    return b.define(text, shape, x.element, ref)


def expand(b: Builder, x: Tensor) -> Tensor | None:
    if x.rank in (0, MAX_RANK):
        return None
    at = b.random.randrange(x.rank)
    whole = x.shape[at]
    factor = Dim(b.random.choice([n for n in (1, 2, 3, 4) if whole.size % n == 0]))
    parts = [factor, b.index("divui", whole, factor, whole.size // factor.size)]
    b.random.shuffle(parts)
    shape = (*x.shape[:at], *parts, *x.shape[at + 1 :])
    text = (
        f"tensor.expand_shape {x.name} {pair_groups(len(shape), at)}"
        f" output_shape [{', '.join(dim.operand for dim in shape)}]"
        f" : {x.type} into {tensor_type(shape, x.element)}"
    )
    ref = x.reference.move(lambda array: array.reshape(sizes(shape)))
    return b.define(text, shape, x.element, ref)


def extract_slice(b: Builder, x: Tensor) -> Tensor | None:
    if x.rank == 0 or 0 in sizes(x.shape):
        return None
    at = b.random.randrange(x.rank)
    whole = x.shape[at]
    offset, stride = b.random.randrange(whole.size), b.random.choice((1, 1, 2))
    size = b.random.randint(1, math.ceil((whole.size - offset) / stride))
    part = b.index("subi", whole, Dim(whole.size - size), size)
    shape = (*x.shape[:at], part, *x.shape[at + 1 :])
    offsets = [offset * (dim == at) for dim in range(x.rank)]
    strides = [stride if dim == at else 1 for dim in range(x.rank)]
    extents = ", ".join(dim.operand for dim in shape)
    if part == Dim(1) and b.chance(0.5):
        shape = (*shape[:at], *shape[at + 1 :])
    text = (
        f"tensor.extract_slice {x.name}{offsets} [{extents}] {strides}"
        f" : {x.type} to {tensor_type(shape, x.element)}"
    )
    picked = offset + stride * np.arange(size)
    ref = x.reference.move(lambda array: array.take(picked, at).reshape(sizes(shape)))
    return b.define(text, shape, x.element, ref)


def concat(b: Builder, x: Tensor) -> Tensor | None:
    if x.rank == 0 or x.reference.value.size > MAX_ELEMENTS // 2:
        return None
    at = b.random.randrange(x.rank)
    before, after = x.shape[:at], x.shape[at + 1 :]
    length = x.shape[at] if b.chance(0.5) else b.new_dim((*before, *after))
    parts = [x, b.partner((*before, length, *after), x.element)]
    b.random.shuffle(parts)
    first, second = (part.shape[at] for part in parts)
    shape = (*before, b.index("addi", first, second, first.size + second.size), *after)
    text = (
        f"tensor.concat dim({at}) {parts[0].name}, {parts[1].name}"
        f" : ({parts[0].type}, {parts[1].type}) -> {tensor_type(shape, x.element)}"
    )
    pairs = zip(parts[0].reference, parts[1].reference, strict=True)
    ref = Reference(*(np.concatenate(pair, at) for pair in pairs))
    return b.define(text, shape, x.element, ref)
