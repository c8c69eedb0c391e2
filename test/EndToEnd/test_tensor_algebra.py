"""The forms that tensor algebra reaches, and that each of them is right."""

import functools
import math
import operator
import os
import random
import re

import numpy as np
import pytest
from tensor_text import Program

CONTRACTION = re.compile(
    r"rvsdg.contract \S+ by .*? -> \((.*?)\), \S+ by .*? -> \((.*?)\) from \S+ : "
    r"tensor<(.*?)>, tensor<(.*?)>"
)
CANDIDATES = re.compile(r"candidates source \S+ strict (\S+) relaxed \[(.*?)\]")


def multiply_adds(opt, text):
    total = 0
    for lhs, rhs, *types in CONTRACTION.findall(opt(text, "--convert-to-rvsdg")):
        sizes = [size for type in types for size in type.split("x")[:-1]]
        loops = dict(zip(f"{lhs}, {rhs}".split(", "), sizes, strict=True))
        total += math.prod(int(size.replace("?", "1024")) for size in loops.values())
    return total


def chain_optimum(sizes):
    @functools.cache
    def best(i, j):
        splits = range(i + 1, j)
        costs = (
            best(i, k) + best(k, j) + sizes[i] * sizes[k] * sizes[j] for k in splits
        )
        return min(costs, default=0)

    return best(0, len(sizes) - 1)


def assert_close(results, tensors, tolerance=1e-5):
    for result, tensor in zip(results, tensors, strict=True):
        error = np.linalg.norm(result - tensor.value)
        assert error <= tolerance * max(np.linalg.norm(tensor.value), 0.1)


def run_all(run, text, program, results, *flags):
    outputs = run(text, program.inputs(), *flags, outputs=len(results))
    return outputs if len(results) > 1 else [outputs]


@pytest.mark.parametrize("count", [3, 4, 7, 9, 16, 40])
def test_chain_reaches_the_optimum(opt, count):
    draw = random.Random(count)
    sizes = [draw.randint(2, 300) for _ in range(count + 1)]
    p = Program()
    matrices = [p.argument(*sizes[i : i + 2]) for i in range(count)]
    text = p.text(functools.reduce(operator.matmul, matrices))
    optimized = opt(text, "--superopt=fp=relaxed")
    assert multiply_adds(opt, optimized) == chain_optimum(sizes)
    assert opt(text, "--superopt") == opt(text)


def test_chain_in_any_spelling_reaches_the_optimum(opt, run, target):
    draw = random.Random(1)
    sizes = [draw.randint(2, 200) for _ in range(13)]
    p = Program()
    # Each part is a tensor, and whether it holds the transpose.
    parts = []
    for shape in zip(sizes, sizes[1:], strict=False):
        flipped = draw.random() < 0.5
        parts.append((p.argument(*(shape[::-1] if flipped else shape)), flipped))
    while len(parts) > 1:
        at = draw.randrange(len(parts) - 1)
        (a, flip_a), (b, flip_b) = parts[at : at + 2]
        flip = len(parts) > 2 and draw.random() < 0.5
        if flip_a and draw.random() < 0.5:
            a, flip_a = p.transpose(a), False
        lhs, rhs = "km" if flip_a else "mk", "nk" if flip_b else "kn"
        subscripts = f"{rhs},{lhs}->{'nm' if flip else 'mn'}"
        product = p.einsum(subscripts, b, a, generic=draw.random() < 0.5)
        parts[at : at + 2] = [(product, flip)]
    result = parts[0][0]
    optimized = opt(p.text(result), "--superopt=fp=relaxed")
    assert multiply_adds(opt, optimized) == chain_optimum(sizes)
    assert_close([run(optimized, p.inputs(), f"--target={target}")], [result])


N, R = 256, 4


def square(p, count, **options):
    return [p.argument(N, N, **options) for _ in range(count)]


def sum_between(p):
    a, b, c = square(p, 3)
    return [a @ (b + c) @ p.argument(N, R)], 2 * N * N * R


def shared_left(p):
    a, b, c = square(p, 3)
    return [a @ b - a @ c], N**3


def shared_ends(p):
    a, d = p.argument(R, N), p.argument(N, N)
    b, c = square(p, 2)
    return [a @ b @ d + a @ c @ d], 2 * R * N * N


def nothing_shared(p):
    a, b, c, d = square(p, 4)
    return [a @ b + c @ d], 2 * N**3


def accumulated(p):
    a, b, c = square(p, 3)
    return [p.einsum("mk,kn->mn", a, c, into=a @ b)], N**3


def batched_chain(p):
    a, b = p.argument(3, N, N), p.argument(3, N, N)
    return [a @ b @ p.argument(3, N, 1)], 2 * 3 * N * N


def shared_product(p):
    a, b = square(p, 2)
    product = a @ b
    return [product @ p.argument(N), p.argument(N) @ product], 4 * N * N


def row_mean(p):
    x, w = square(p, 2)
    return [p.reduce(x @ w, 1, keep=True) / N], N * N


def column_sum_of_transposes(p):
    x, w = square(p, 2)
    product = p.einsum("km,nk->mn", x, w, generic=True)
    return [p.reduce(product * 0.5, 0)], N * N


def sum_with_bias(p):
    x, w = square(p, 2)
    return [p.reduce(x @ w + p.argument(N), 1)], N * N


def weighted_total(p):
    a, b = square(p, 2)
    vector = p.argument(N)
    return [p.reduce(p.reduce(a @ b * vector, 1), 0)], N * N + N


def low_rank_update(p):
    x, (w,) = p.argument(R, N, element="f16"), square(p, 1, element="f16")
    a, b = p.argument(R, N, element="f16"), p.argument(N, R, element="f16")
    merged = p.cast(p.cast(w, "f32") + (b @ a) * 0.25, "f16")
    return [x @ p.transpose(merged)], R * N * N + 2 * R * R * N


def low_rank_update_in_batches(p):
    x, (w,) = p.argument(2, R, N), square(p, 1)
    merged = w + p.argument(N, R) @ p.argument(R, N)
    return [x @ p.broadcast(merged, 0, 2)], 2 * (R * N * N + 2 * R * R * N)


def through_reshapes(p):
    x, (a, b) = p.argument(4, N // 4, N), (p.argument(N, N), p.argument(N, R))
    hidden = p.expand(p.collapse(x) @ a, 4)
    return [p.expand(p.collapse(hidden) @ b, 4)], 2 * N * N * R


def through_casts(p):
    a, b = square(p, 2)
    return [p.hide_sizes(a @ b) @ p.argument(N)], 2 * N * N


def sum_of_reshaped_product(p):
    x, (w,) = p.argument(4, N // 4, N), square(p, 1)
    return [p.reduce(p.expand(p.collapse(x) @ w, 4), 2)], N * N


def last_row(p):
    x, w = square(p, 2)
    return [p.slice(p.map("math.tanh", x @ w), 0, N - 1, 1)], N * N


def constant_weights(p):
    return [p.argument(N, 64) @ p.constant(64, 64) @ p.constant(64, 48)], N * 64 * 48


@pytest.mark.parametrize(
    "build",
    [
        sum_between,
        shared_left,
        shared_ends,
        nothing_shared,
        accumulated,
        batched_chain,
        shared_product,
        row_mean,
        column_sum_of_transposes,
        sum_with_bias,
        weighted_total,
        low_rank_update,
        low_rank_update_in_batches,
        through_reshapes,
        through_casts,
        sum_of_reshaped_product,
        last_row,
        constant_weights,
    ],
)
def test_cheapest_form(opt, run, target, build):
    p = Program()
    results, cheapest = build(p)
    optimized = opt(p.text(*results), "--superopt=fp=relaxed")
    assert multiply_adds(opt, optimized) <= cheapest
    assert_close(run_all(run, optimized, p, results, f"--target={target}"), results)


def test_dynamic_chain_is_reordered_by_its_static_sizes(opt, run, target):
    p = Program(dynamic={37, 41})
    a, b = p.argument(37, 41), p.argument(41, 37)
    result = (a * p.argument(41)) @ b @ p.argument(37, 2)
    optimized = opt(p.text(result), "--superopt=fp=relaxed")
    assert "-> tensor<?x?xf32>" not in optimized
    assert_close([run(optimized, p.inputs(), f"--target={target}")], [result])


@pytest.mark.parametrize("length", [0, 37])
def test_scales_stay_in_sums_that_may_be_empty(run, target, length):
    p = Program(dynamic={length})
    x, values = p.argument(64, length), p.argument(16, length)
    powers = p.map("math.exp", x)
    total = p.reduce(powers, 1, keep=True)
    with np.errstate(divide="ignore"):
        inverse = p.map("arith.divf", 1.0, p.reduce(x * x, 1, keep=True))
    results = [
        p.einsum("mk,nk->mn", powers / total, values),
        p.reduce(x * inverse, 1),
    ]
    flags = "--fp=relaxed", f"--target={target}"
    assert_close(run_all(run, p.text(*results), p, results, *flags), results)


def test_products_of_a_large_operand_are_joined(opt, run, target):
    p = Program()
    x = p.argument(8192, 512)
    results = [x @ p.argument(512, width) for width in (2, 3, 2)]
    optimized = opt(p.text(*results), "--superopt=fp=relaxed target=sm_90a")
    assert optimized.count("linalg.matmul") == 1
    assert_close(run_all(run, optimized, p, results, f"--target={target}"), results)
    assert "tensor.concat" not in opt(p.text(*results), "--superopt=target=sm_90a")


def grow(p, draw, shape, depth, pool):
    """A random expression of the given shape."""

    def sub(*shape):
        return grow(p, draw, shape, depth - 1, pool)

    def operand(*shape):
        return p.hide_sizes(sub(*shape)) if draw.random() < 0.15 else sub(*shape)

    def pick():
        return draw.choice([1, 2, 3, 5, 7, 12])

    rank = len(shape)
    if pool.get(shape) and draw.random() < 0.25:
        return draw.choice(pool[shape])
    axis = draw.randrange(rank) if rank else 0
    rest = shape[:axis] + shape[axis + 1 :]
    static = not p.dynamic & set(shape)
    kinds = ["product"] * 4 + ["add", "add", "multiply", "scale", "divide", "tanh"]
    kinds += ["reduce"] * 2 * (rank < 3) + ["broadcast", "transpose"] * (rank > 0)
    kinds += ["slice", "concat", "reshape"] * (rank > 0 and static)
    kind = draw.choice(kinds) if depth > 0 else "leaf"
    if kind == "product":
        sizes = dict(zip("abc", shape, strict=False)) | {"k": pick()}
        sides = {n: draw.choice(["l", "r", "l", "r", "lr"]) for n in "abc"[:rank]}
        loops = [[n for n in sizes if side in sides.get(n, "lr")] for side in "lr"]
        lhs, rhs = ("".join(draw.sample(own, len(own))) for own in loops)
        if max(len(lhs), len(rhs)) > 3:
            return sub(*shape)
        a, b = (operand(*(sizes[n] for n in own)) for own in (lhs, rhs))
        into = draw.choice([lambda: 0.0] * 4 + [lambda: 1.5, lambda: sub(*shape)])()
        subscripts = f"{lhs},{rhs}->{'abc'[:rank]}"
        result = p.einsum(subscripts, a, b, generic=draw.random() < 0.3, into=into)
    elif kind in ("add", "multiply", "divide"):
        smaller = [draw.choice([n, n, 1]) for n in shape[draw.randint(0, rank) :]]
        a, b = operand(*shape), sub(*draw.choice([shape, smaller]))
        if kind == "divide":
            result = a / (b * b + 1.0)
        else:
            ops = [operator.add, operator.sub] if kind == "add" else [operator.mul]
            result = draw.choice(ops)(*draw.sample([a, b], 2))
    elif kind == "scale":
        result = draw.choice([operator.mul, operator.truediv])(sub(*shape), -2.5)
    elif kind == "tanh":
        result = p.map(draw.choice(["math.tanh", "arith.negf"]), sub(*shape))
    elif kind == "reduce":
        keep = rank > 0 and shape[axis] == 1
        source = operand(*shape[:axis], pick(), *shape[axis + keep :])
        op = draw.choice(["arith.addf"] * 3 + ["arith.maximumf"])
        result = p.reduce(
            source, axis, op=op, keep=keep, start=draw.choice([0, 0, 0.5])
        )
    elif kind == "broadcast":
        p.argument(shape[axis])
        result = p.broadcast(sub(*rest), axis, shape[axis])
    elif kind == "transpose":
        order = draw.sample(range(rank), rank)
        result = p.transpose(sub(*(shape[order.index(d)] for d in range(rank))), *order)
    elif kind == "slice":
        whole = sub(*shape[:axis], 2 * shape[axis] + 2, *shape[axis + 1 :])
        result = p.slice(
            whole, axis, draw.randint(0, 2), shape[axis], draw.randint(1, 2)
        )
    elif kind == "concat" and shape[axis] in (2, 3, 4):
        a, b = (sub(*shape[:axis], n, *shape[axis + 1 :]) for n in (1, shape[axis] - 1))
        result = p.concat(a, b, axis)
    elif kind == "reshape" and rank > 1 and shape[0] * shape[1] not in p.dynamic:
        result = p.expand(sub(shape[0] * shape[1], *shape[2:]), shape[0])
    else:
        result = (p.constant if static and draw.random() < 0.3 else p.argument)(*shape)
    pool.setdefault(shape, []).append(result)
    return result


@pytest.mark.parametrize("seed", range(int(os.environ.get("SUPEROPT_TENSOR_SEEDS", 6))))
def test_every_candidate_is_right(opt, run, seed):
    """Validation would hide a wrong rule, so this runs what is proposed to it."""
    draw = random.Random(seed)
    p = Program(seed, dynamic={5, 7} if seed % 3 == 2 else ())
    pool = {}
    shapes = [draw.choices([1, 2, 3, 5, 7, 12], k=draw.randint(0, 3)) for _ in range(2)]
    results = [grow(p, draw, tuple(shape), 4, pool) for shape in shapes]
    passes = ["--convert-to-rvsdg", "--convert-rvsdg-to-eqsat=fp=relaxed"]
    # Random costs also reach the forms that are never the cheapest.
    extract = f"--eqsat-extract=stress={'random' if seed % 2 else 'none'} seed={seed}"
    proposed = opt(p.text(*results), *passes, "--eqsat-saturate", extract)

    def get_forms(match):
        return [match[1], *match[2].split(", ")]

    counts = [len(get_forms(match)) for match in CANDIDATES.finditer(proposed)]
    for number in range(max(counts, default=1)):

        def keep_one(match, number=number):
            form = get_forms(match)[number % len(get_forms(match))]
            return f"candidates source {form} strict {form} relaxed []"

        passes = ["--superopt-select", "--rvsdg-fold-tensors", "--convert-rvsdg-to-scf"]
        text = opt(CANDIDATES.sub(keep_one, proposed), *passes)
        assert_close(run_all(run, text, p, results), results, 1e-4)
