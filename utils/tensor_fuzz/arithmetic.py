"""Maps, reductions and products. Each takes the tensor to go on from."""

import functools
import math

import numpy as np

from . import reference
from .builder import Builder, Dim, Shape, Tensor, affine_map, sizes, typed
from .reference import Array, Reference

LOOPS = "ijklmnop"
NAMED_PRODUCTS = {
    "ij,jk->ik": "matmul",
    "ij,j->i": "matvec",
    "j,jk->k": "vecmat",
    "j,j->": "dot",
    "lij,ljk->lik": "batch_matmul",
    "lij,lj->li": "batch_matvec",
}
OTHER_PRODUCTS = (
    *("ij,kj->ik", "ji,jk->ik", "ij,jk->ki", "ij,ij->i", "ij,ij->", "i,k->ik"),
    *("lij,jk->lik", "lij,lkj->lik", "ijm,jmk->ik", "ilj,ljk->ikl", "limj,jk->limk"),
)


def map_elements(b: Builder, x: Tensor, body: list[str], ref: Reference) -> Tensor:
    loops = LOOPS[: x.rank]
    out = b.empty(x.shape, x.element)
    return b.generic(loops, [(x, loops), (out, loops)], body, ref)


def function(b: Builder, x: Tensor) -> Tensor:
    is_small = np.all(x.reference.magnitude + x.reference.error < 4)
    name = "exp" if is_small and b.chance(0.6) else "tanh"
    ref = x.reference.apply(getattr(np, name)).rounded(x.element, 8)
    if b.chance(0.5):
        return b.named(name, [x], b.empty(x.shape, x.element), ref)
    return map_elements(b, x, [f"%r = math.{name} %a : {x.element}"], ref)


def with_constant(b: Builder, x: Tensor) -> Tensor:
    number = b.random.choice((0.5, -2.0, 3.0, 1.0))
    c = Reference.exact(np.array(number))
    op, ref = b.random.choice(
        [
            ("addf", reference.add(x.reference, c)),
            ("mulf", reference.multiply(x.reference, c)),
            ("divf", reference.multiply(x.reference, c.apply(np.reciprocal))),
            ("maximumf", reference.choose(x.reference, c, np.maximum)),
        ]
    )
    body = [f"%r = arith.{op} %a, {b.scalar(number, x.element)} : {x.element}"]
    return map_elements(b, x, body, ref.rounded(x.element))


def combine(b: Builder, x: Tensor, y: Tensor, subscripts: str) -> Tensor:
    """`y` has some of the dimensions of `x`, in any order, and perhaps unit ones."""
    loops, type = LOOPS[: x.rank], x.element

    def spread(array: Array) -> Array:
        kept = subscripts.replace("0", "")
        array = array.reshape([x.shape[loops.index(loop)].size for loop in kept])
        array = np.einsum(f"{kept}->{''.join(sorted(kept))}", array)
        return np.expand_dims(array, [i for i, c in enumerate(loops) if c not in kept])

    first, second = x.reference, y.reference.move(spread)
    name, op, ref = b.random.choice(
        [
            *[("add", "addf", reference.add(first, second))] * 2,
            *[("mul", "mulf", reference.multiply(first, second))] * 2,
            ("sub", "subf", reference.add(first, second, -1)),
            ("min", "minimumf", reference.choose(first, second, np.minimum)),
        ]
    )
    body = [f"%r = arith.{op} %a, %b : {type}"]
    if b.chance(0.15):
        one = Reference.exact(np.array(1.0))
        square = reference.add(reference.multiply(second, second), one).rounded(type, 2)
        scale = square.apply(lambda s: 1 / np.sqrt(np.maximum(s, 1))).rounded(type, 8)
        ref = reference.multiply(first, scale)
        body = [
            f"%s = arith.mulf %b, %b : {type}",
            f"%t = arith.addf %s, {b.scalar(1.0, type)} : {type}",
            f"%u = math.sqrt %t : {type}",
            f"%r = arith.divf %a, %u : {type}",
        ]
    out, ref = b.empty(x.shape, type), ref.rounded(type)
    if subscripts == loops and len(body) == 1 and b.chance(0.5):
        return b.named(name, [x, y], out, ref)
    return b.generic(loops, [(x, loops), (y, subscripts), (out, loops)], body, ref)


def binary(b: Builder, x: Tensor) -> Tensor:
    dims = list(range(x.rank))
    if b.chance(0.5):
        dims = b.random.sample(dims, b.random.randint(0, x.rank))
    y = b.partner(tuple(x.shape[dim] for dim in dims), x.element)
    return combine(b, x, y, "".join(LOOPS[dim] for dim in dims))


def cast(b: Builder, x: Tensor) -> Tensor | None:
    if b.narrow == "f32":
        return None
    op, to = ("truncf", b.narrow) if x.element == "f32" else ("extf", "f32")
    loops, out = LOOPS[: x.rank], b.empty(x.shape, to)
    body = [f"%r = arith.{op} %a : {x.element} to {to}"]
    return b.generic(loops, [(x, loops), (out, loops)], body, x.reference.rounded(to))


def start(b: Builder, shape: Shape, element: str) -> Tensor:
    """What a sum is added to."""
    if b.chance(0.15):
        return b.partner(shape, element)
    return b.fill(shape, element, 0.0 if b.chance(0.85) else 5.0)


def reduce(b: Builder, x: Tensor) -> Tensor | None:
    if x.rank == 0:
        return None
    dims = sorted(b.random.sample(range(x.rank), b.random.randint(1, min(x.rank, 2))))
    keeps, loops = b.chance(0.4), LOOPS[: x.rank]
    kept = [dim for dim in range(x.rank) if keeps or dim not in dims]
    shape = tuple(Dim(1) if dim in dims else x.shape[dim] for dim in kept)
    subscripts = "".join("0" if dim in dims else loops[dim] for dim in kept)
    if b.chance(0.75):
        op, out = "addf", start(b, shape, x.element)
        total = x.reference.move(lambda a: a.sum(tuple(dims), keepdims=keeps))
        terms = math.prod(x.shape[dim].size for dim in dims)
        ref = reference.add(total, out.reference)
        ref = reference.accumulated(ref, terms, x.element)
    else:
        op, out = (
            b.random.choice(("maximumf", "maxnumf")),
            b.fill(shape, x.element, -8.0),
        )
        ref = x.reference.move(lambda a: a.max(tuple(dims), initial=-8, keepdims=keeps))
        ref = Reference(ref.value, np.abs(ref.value), np.maximum(ref.error, 0))

    if keeps or b.chance(0.5):
        body = [f"%r = arith.{op} %a, %b : {x.element}"]
        y = b.generic(loops, [(x, loops), (out, subscripts)], body, ref)
    else:
        text = f"linalg.reduce {{ arith.{op} }} ins({typed(x)}) outs({typed(out)})"
        y = b.define(f"{text} dimensions = {dims}", shape, x.element, ref)
    return combine(b, x, y, subscripts) if b.chance(0.5) else y


def softmax(b: Builder, x: Tensor) -> Tensor | None:
    if x.rank == 0 or x.element != "f32":
        return None
    dim = b.random.randrange(x.rank)

    def greatest(array: Array) -> Array:
        return np.asarray(array.max(dim, initial=-np.inf, keepdims=True))

    powers = np.exp(x.reference.value - greatest(x.reference.value))
    value = powers / powers.sum(dim, keepdims=True)
    shift = greatest(x.reference.rounded("f32", 2).error)
    ref = Reference(value, value, value * np.expm1(np.minimum(2 * shift, 9)))
    ref = reference.accumulated(ref.rounded("f32", 16), x.shape[dim].size, "f32")
    return b.named(f"softmax dimension({dim})", [x], b.empty(x.shape, "f32"), ref)


def product(b: Builder, x: Tensor) -> Tensor | None:
    side = b.random.randrange(2)
    choices = [
        formula
        for formula in (*NAMED_PRODUCTS, *NAMED_PRODUCTS, *OTHER_PRODUCTS)
        if len(formula.split("->")[0].split(",")[side]) == x.rank
    ]
    if not choices:
        return None
    formula = b.random.choice(choices)
    *factors, result = formula.replace("->", ",").split(",")
    dims, other = dict(zip(factors[side], x.shape, strict=True)), factors[1 - side]
    for loop in other:
        if loop not in dims:
            dims[loop] = b.new_dim([dims[known] for known in result if known in dims])
    terms = math.prod(dim.size for loop, dim in dims.items() if loop not in result)
    y = b.partner(tuple(dims[loop] for loop in other), x.element, max(terms, 1) ** -0.5)
    dims |= zip(other, y.shape, strict=True)
    inputs = [y, x] if side else [x, y]

    type = "f32" if b.chance(0.7) else x.element
    out = start(b, tuple(dims[loop] for loop in result), type)
    contract = functools.partial(np.einsum, formula)
    ref = reference.multiply(inputs[0].reference, inputs[1].reference, contract)
    ref = reference.accumulated(reference.add(ref, out.reference), terms, type)
    assert ref.value.shape == sizes(out.shape)

    loops = "".join(b.random.sample(list(dims), len(dims)))
    if formula in NAMED_PRODUCTS and b.chance(0.7):
        return b.named(NAMED_PRODUCTS[formula], inputs, out, ref)
    if len(result) < len(loops) and b.chance(0.5):
        maps = ", ".join(affine_map(loops, each) for each in (*factors, result))
        return b.named(f"contract indexing_maps = [{maps}]", inputs, out, ref)
    body = [f"%p = arith.mulf %a, %b : {type}", f"%r = arith.addf %c, %p : {type}"]
    if type != x.element:
        body[:1] = [
            f"%x = arith.extf %a : {x.element} to {type}",
            f"%y = arith.extf %b : {x.element} to {type}",
            f"%p = arith.mulf %x, %y : {type}",
        ]
    operands = [*zip(inputs, factors, strict=True), (out, result)]
    return b.generic(loops, operands, body, ref)
