"""Fusion around reductions, products and views, on every target, against NumPy."""

import os

import numpy as np
import pytest
from arrays import random
from entries import OK, guarded
from graphs import Graph

SEEDS = int(os.environ.get("SUPEROPT_FUSION_SEEDS", "24"))


def grow(g, pool):
    """Applies a random op to a recent tensor. Returns None if it does not fit."""

    def pick(options):
        return options[g.random.integers(len(options))]

    def find(shape):
        fitting = [t for t in pool if t.shape == tuple(shape)]
        if fitting and g.random.random() < 0.8:
            return pick(fitting)
        return pick([g.argument, g.constant])(*shape)

    x = pick(pool[-3:])
    rank = x.value.ndim
    loops = "abcdef"[:rank]
    if rank == 0:
        return g.add(",a->a", x, find([6]))
    dim = g.random.integers(rank).item()
    size, rest = x.shape[dim], loops.replace(loops[dim], "")
    others = x.shape[:dim] + x.shape[dim + 1 :]
    shuffled = "".join(g.random.permutation(list(loops)))
    can_grow = x.value.size < 600
    match g.random.integers(13):
        case 0:
            return g.add(f"{loops},{loops}->{loops}", x, find(x.shape))
        case 1:
            return g.add(f"{loops},{rest}->{shuffled}", x, find(others))
        case 2:
            return g.dear(f"{loops}->{pick([loops, shuffled])}", x)
        case 3:
            return g.ramp(x, dim)
        case 4:
            return g.contract(f"{loops}->{rest}", x, initial=pick([None, find(others)]))
        case 5:
            total = g.contract(f"{loops},{loops}->{rest}", x, find(x.shape))
            return g.add(f"{loops},{rest}->{loops}", x, total)
        case 6:
            weights = find([size, pick([1, 4, 6])])
            return g.contract(f"{loops},{loops[dim]}z->{rest}z", x, weights)
        case 7 | 8 if dim + 1 < rank:
            return g.collapse(x, dim)
        case 7 | 8 | 9 if rank < 5:
            return g.expand(x, dim, pick([n for n in range(1, 7) if size % n == 0]))
        case 10 if size > 1 and 1 not in others:
            stride = pick([1, 2])
            return g.slice(x, dim, size % 2, max(size // 2, 1), stride)
        case 11 if can_grow:
            return g.concat(dim, x, find(x.shape))
        case 12 if can_grow:
            return g.pad(x, dim, 2, 3)
    return None


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_graph(entry, seed):
    g = Graph(seed, dynamic=seed % 3 == 2)
    pool = [g.argument(*[(5, 6), (4, 5, 3), (2, 1, 12), (10, 4)][seed % 4])]
    while len(pool) < 10:
        if (tensor := grow(g, pool)) is not None:
            pool.append(tensor)
    options = ["optimize=false", *["schedule-rules=none"] * (seed % 5 == 0)]
    g.check(entry, pool[-1], pool[g.random.integers(1, len(pool))], options=options)


def test_workspace_is_reused(entry):
    g = Graph()
    x, w = g.argument(32, 32), g.argument(32, 32)
    for _ in range(6):
        x = g.contract("ik,kj->ij", x, w)
    main = g.check(entry, x, options=["optimize=false", "sketch=plain"])
    arguments = [np.array(5), *(a.value for a in g.arguments)]
    results = [guarded(x.shape, np.int64)]
    assert main.invoke(arguments, results, workspace_bytes=2 * x.value.nbytes) == OK


def test_views_need_no_workspace(entry):
    g = Graph(dynamic=True)
    x = g.dear("ab->ba", g.collapse(g.argument(5, 2, 6), 0))
    y = g.ramp(g.expand(x, 0, 2), 2)
    z = g.pad(g.concat(1, y, g.dear("abc->abc", g.argument(2, 4, 10))), 0, 1, 1)
    main = g.check(entry, z)
    arguments = [np.array(5), *(a.value for a in g.arguments)]
    assert main.invoke(arguments, [guarded(z.shape, np.int64)], workspace_bytes=0) == OK


@pytest.mark.parametrize("shift", [0, 7, 35])
def test_softmax_on_overlapping_memrefs(entry, shift):
    t = "memref<5x7xf64, strided<[7, 1], offset: ?>>"
    main = entry(f"""func.func @main(%x: {t}, %y: {t}) {{
      linalg.softmax dimension(1) ins(%x : {t}) outs(%y : {t})
      return
    }}""")
    memory = np.linspace(-3, 3, 70) ** 2
    x, y = memory[:35].reshape(5, 7), memory[shift : shift + 35].reshape(5, 7)
    expected = np.exp(x) / np.exp(x).sum(1, keepdims=True)
    assert main.invoke([x, y]) == OK
    np.testing.assert_allclose(y, expected, rtol=1e-14)


def test_product_on_memrefs_updated_in_place(entry):
    t = "memref<6x6xi64>"
    main = entry(f"""func.func @main(%a: {t}, %b: {t}, %c: {t}) {{
      %t = memref.alloc() : {t}
      linalg.add ins(%a, %b : {t}, {t}) outs(%t : {t})
      linalg.mul ins(%c, %c : {t}, {t}) outs(%c : {t})
      linalg.matmul ins(%t, %b : {t}, {t}) outs(%c : {t})
      memref.dealloc %t : {t}
      linalg.sub ins(%c, %a : {t}, {t}) outs(%c : {t})
      return
    }}""")
    a, b, c = random(3, 6, 6, dtype=np.int64)
    expected = c * c + (a + b) @ b - a
    assert main.invoke([a, b, c]) == OK
    np.testing.assert_array_equal(c, expected)


@pytest.mark.parametrize("element", ["f16", "f32"])
def test_plain_sum_is_accurate(entry, element):
    t, r = f"tensor<?x{element}>", f"tensor<{element}>"
    source = f"""func.func @main(%x: {t}, %init: {r}) -> {r} {{
      %r = linalg.reduce {{ arith.addf }} ins(%x : {t}) outs(%init : {r})
          dimensions = [0]
      return %r : {r}
    }}"""
    main = entry(source, "sketch=plain")
    dtype, count = (np.float16, 20000) if element == "f16" else (np.float32, 300001)
    x, result = np.full(count, 0.1, dtype), guarded((), dtype)
    assert main.invoke([x, np.array(5, dtype)], [result]) == OK
    tolerance = max(np.finfo(dtype).eps, 1e-4)
    np.testing.assert_allclose(result, 5 + x.sum(dtype=np.float64), rtol=tolerance)


def test_two_dynamic_factors(entry):
    g = Graph(dynamic=True)
    x = g.add("ab,ab->ab", g.collapse(g.argument(5, 10, 3), 0), g.argument(50, 3))
    g.check(entry, g.ramp(x, 0), g.expand(g.argument(50), 0, 10))


def test_empty_parts(entry):
    g = Graph()
    x, nothing = g.argument(3, 4), g.argument(3, 0)
    flat = g.concat(1, g.argument(0, 0), g.argument(0, 4))
    g.check(entry, g.ramp(g.concat(1, x, nothing), 1), flat, g.pad(nothing, 1, 2, 0))


def test_low_rank_update(entry):
    g = Graph()
    x = g.argument(6, 40)
    thin = g.contract("ik,kj->ij", x, g.argument(40, 3))
    update = g.contract("ik,jk->ij", thin, g.argument(24, 3))
    main = g.contract("ik,kj->ij", x, g.argument(40, 24))
    g.check(entry, g.add("ij,ij->ij", main, update))
