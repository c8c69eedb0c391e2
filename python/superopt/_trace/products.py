"""Matrix products and `einsum`, as sums over labelled dimensions."""

import string
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from superopt._trace.context import current, handles, supported
from superopt._trace.elementwise import apply
from superopt._trace.graph import Value
from superopt._trace.locations import refusal
from superopt._trace.number import pinned
from superopt._trace.operands import cast, convert, lift, promote
from superopt._trace.reductions import accumulator, combiner, reduce
from superopt._trace.shapes import moveaxis
from superopt._trace.tracer import Tracer, View
from superopt._types import element_type

#: A letter for each dimension, in the order of `einsum`'s integer labels.
_LETTERS = string.ascii_uppercase + string.ascii_lowercase
Factor = tuple[Value, str]


def _unique(labels: str) -> str:
    return "".join(dict.fromkeys(labels))


def _arrange(factor: Factor, wanted: str, sizes: dict[str, int]) -> Value:
    """A transpose or diagonal, without the dimensions of size 1 that are not wanted."""
    value, labels = factor
    subscripts = [wanted.index(label) if label in wanted else "0" for label in labels]
    return current().graph.view(
        value, tuple(sizes[label] for label in wanted), subscripts
    )


def _sum(factor: Factor, wanted: str, sizes: dict[str, int]) -> Value:
    value, labels = factor
    axes = tuple(i for i, label in enumerate(labels) if label not in wanted)
    if axes:
        wide = Tracer(cast(value, accumulator(value.dtype)))
        value = reduce(np.add, wide, axes, wide.dtype).read()
    return _arrange((value, "".join(x for x in labels if x in wanted)), wanted, sizes)


def _multiply(a: Factor, b: Factor, wanted: str, sizes: dict[str, int]) -> Value:
    graph, dtype = current().graph, accumulator(a[0].dtype)
    loops, element = _unique(wanted + a[1] + b[1]), element_type(dtype)
    is_sum = len(loops) > len(wanted)

    def body(x: str, y: str, total: str) -> tuple[list[str], list[str]]:
        lines, factors = [], [x, y]
        for i, (value, _) in enumerate((a, b)):
            if value.dtype != dtype:
                lines += [
                    f"%w{i} = arith.extf {factors[i]} : {value.element} to {element}"
                ]
                factors[i] = f"%w{i}"
        lines += [
            f"%p = {combiner(np.multiply, dtype)} {', '.join(factors)} : {element}"
        ]
        if not is_sum:
            return lines, ["%p"]
        return [*lines, f"%s = {combiner(np.add, dtype)} {total}, %p : {element}"], [
            "%s"
        ]

    shape = tuple(sizes[label] for label in wanted)
    return graph.generic(
        tuple(sizes[label] for label in loops),
        [(value, [loops.index(label) for label in labels]) for value, labels in (a, b)],
        [graph.constant(0, dtype, shape) if is_sum else graph.empty(dtype, shape)],
        range(len(wanted)),
        body,
    )[0]


def _order(factors: Sequence[Factor], wanted: str) -> list[tuple[int, ...]]:
    """The factors to take out at each step. Their product goes to the end."""
    if len(factors) < 3:
        return [tuple(range(len(factors)))]
    spelled = f"{','.join(labels for _, labels in factors)}->{wanted}"
    samples = [np.broadcast_to(0, value.shape) for value, _ in factors]
    return np.einsum_path(spelled, *samples, optimize=("greedy", sys.maxsize))[0][1:]


def _contract(
    operands: Sequence[Tracer], terms: Sequence[str], wanted: str, dtype: Any = None
) -> Tracer:
    if dtype is None:
        dtype = promote(*operands)
    elif not all(np.can_cast(x.dtype, dtype, "same_kind") for x in operands):
        raise TypeError(f"cannot cast the operands to {np.dtype(dtype)}")
    dtype = supported(dtype)
    sizes: dict[str, int] = {}
    for operand, labels in zip(operands, terms, strict=True):
        for label, size in zip(labels, operand.shape, strict=True):
            if sizes.get(label, 1) == 1:
                sizes[label] = size
            if (
                size not in (1, sizes[label])
                or size != operand.shape[labels.index(label)]
            ):
                raise _mismatch(operands)

    factors = []
    for operand, labels in zip(operands, terms, strict=True):
        shape = zip(labels, operand.shape, strict=True)
        kept = _unique("".join(label for label, size in shape if size == sizes[label]))
        factors.append((_arrange((convert(operand, dtype), labels), kept, sizes), kept))
    for step in _order(factors, wanted):
        product, *rest = [factors[i] for i in sorted(step)]
        factors = [factor for i, factor in enumerate(factors) if i not in step]
        while rest:
            factor = rest.pop(0)
            needed = wanted + "".join(labels for _, labels in rest + factors)
            kept = "".join(x for x in _unique(needed) if x in product[1] + factor[1])
            product = _multiply(product, factor, kept, sizes), kept
        factors.append(product)
    return Tracer.result(cast(_sum(factors[0], wanted, sizes), dtype))


def _mismatch(operands: Sequence[Tracer]) -> ValueError:
    shapes = " and ".join(str(operand.shape) for operand in operands)
    return ValueError(f"the shapes {shapes} do not match in a product")


@handles(np.matmul, np.linalg.matmul)
def matmul(a: Any, b: Any, /, *, dtype: Any = None) -> Tracer:
    a, b = lift(a), lift(b)
    if not (a.ndim and b.ndim) or a.shape[-1] != b.shape[-min(b.ndim, 2)]:
        raise _mismatch([a, b])
    row, column = "x" * (a.ndim > 1), "y" * (b.ndim > 1)
    batch = _LETTERS[: max(a.ndim, b.ndim, 2) - 2]
    terms = [(batch + row + "z")[-a.ndim :], (batch + "z" + column)[-b.ndim :]]
    if dtype is None:
        dtype = np.matmul.resolve_dtypes((a.dtype, b.dtype, None))[2]
    return _contract([a, b], terms, batch + row + column, dtype)


@handles(np.tensordot, np.linalg.tensordot)
def tensordot(a: Any, b: Any, axes: Any = 2) -> Tracer:
    a, b, axes = lift(a), lift(b), pinned(axes)
    left, right = axes if np.iterable(axes) else (range(-axes, 0), range(axes))
    left, right = (
        normalize_axis_tuple(left, a.ndim),
        normalize_axis_tuple(right, b.ndim),
    )
    if [a.shape[i] for i in left] != [b.shape[i] for i in right]:
        raise _mismatch([a, b])
    first = _LETTERS[: a.ndim]
    second = "".join(
        first[left[right.index(i)]] if i in right else _LETTERS[a.ndim + i]
        for i in range(b.ndim)
    )
    wanted = "".join(x for x in first + second if (x in first) != (x in second))
    return _contract([a, b], [first, second], wanted)


@handles(np.dot)
def dot(a: Any, b: Any) -> Tracer:
    a, b = lift(a), lift(b)
    return tensordot(a, b, (-1, -min(b.ndim, 2)) if a.ndim and b.ndim else 0)


@handles(np.inner)
def inner(a: Any, b: Any, /) -> Tracer:
    a, b = lift(a), lift(b)
    return tensordot(a, b, (-1, -1) if a.ndim and b.ndim else 0)


@handles(np.vdot)
def vdot(a: Any, b: Any, /) -> Tracer:
    return dot(lift(a).ravel(), lift(b).ravel())


@handles(np.vecdot, np.linalg.vecdot)
def vecdot(a: Any, b: Any, /, *, axis: Any = -1) -> Any:
    a, b = moveaxis(lift(a), axis, -1), moveaxis(lift(b), axis, -1)
    if a.shape[-1] != b.shape[-1]:
        raise _mismatch([a, b])
    return einsum("...i,...i", a, b)


@handles(np.outer)
def outer(a: Any, b: Any) -> Any:
    return apply(np.multiply, lift(a).reshape(-1, 1), lift(b).reshape(-1))


def _spell(labels: Sequence[Any]) -> str:
    if not all(label is ... or 0 <= label < len(_LETTERS) for label in labels):
        raise ValueError(f"an einsum label is not in the range [0, {len(_LETTERS)})")
    return "".join("..." if label is ... else _LETTERS[label] for label in labels)


def _parse(subscripts: str, operands: Sequence[Tracer]) -> tuple[list[str], str]:
    """The labels of the operands and of the result, with letters for an ellipsis."""
    # NumPy checks the spelling, on one element of each operand.
    np.einsum(subscripts, *(np.zeros((1,) * operand.ndim) for operand in operands))
    inputs, arrow, wanted = subscripts.replace(" ", "").partition("->")
    terms = inputs.split(",")
    spare = "".join(letter for letter in _LETTERS if letter not in inputs)
    hidden = [
        x.ndim - len(t.replace("...", "")) for x, t in zip(operands, terms, strict=True)
    ]
    if max(hidden) > len(spare):
        raise refusal(f"an einsum may have at most {len(_LETTERS)} dimensions")
    batch = spare[: max(hidden)]
    if not arrow:
        wanted = "..." + "".join(x for x in _LETTERS if inputs.count(x) == 1)
    terms = [
        t.replace("...", batch[len(batch) - n :])
        for t, n in zip(terms, hidden, strict=True)
    ]
    return terms, wanted.replace("...", batch)


@handles(np.einsum)
def einsum(*arguments: Any, dtype: Any = None, optimize: Any = False) -> Tracer:
    if isinstance(arguments[0], str):
        subscripts, given = arguments[0], arguments[1:]
    else:
        subscripts = ",".join(_spell(labels) for labels in pinned(arguments[1::2]))
        given = arguments[:-1:2]
        if len(arguments) % 2:
            subscripts += f"->{_spell(pinned(arguments[-1]))}"
    operands = [lift(operand) for operand in given]
    terms, wanted = _parse(subscripts, operands)
    result = _contract(operands, terms, wanted, dtype)
    if len(terms) == 1 and wanted and set(terms[0]) == set(wanted):
        # With nothing to sum, NumPy may return a view.
        return operands[0].view_as(
            View(operands[0], lambda _: result.read(), certain=False)
        )
    return result
