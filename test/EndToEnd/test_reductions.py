"""The sketches for reductions and transposes, on every target, against NumPy.

Most data are small integers, whose sums are exact in any order.
"""

import ctypes
import os

import numpy as np
import pytest
from arrays import DTYPES, integers, shifted, spread
from entries import OK, get_driver, guarded, is_intact
from stages import MINUS_INFINITY, Stages, contract, layer_norm, softmax

from benchmarks.capi import Context, View

CPU_SKETCHES = "inner", "outer", "columns", "panels"
ROW_SKETCHES = "row", *CPU_SKETCHES
SEED = int(os.environ.get("SUPEROPT_TEST_SEED", "0"))


@pytest.fixture
def each(entry, schedules):
    """each(source) compiles it with every sketch, at random or by the heuristic."""

    def compile(source, only=("cross", *ROW_SKETCHES), sampled=True):
        options = "optimize=false", "fp=relaxed"
        seed = len(source) + SEED
        found = schedules(source, *options, samples=int(sampled), seed=seed)
        chosen = {s.split("{")[0]: s for s in found if s.startswith(only)}
        assert chosen
        for schedule in chosen.values():
            print(schedule)
            yield entry(source, *options, f"sketch={schedule}")

    return compile


def check_sums(main, formula, sizes, dtype=np.float32, layout=np.asarray):
    *inputs, initial = (
        integers(*(sizes[s] for s in subscripts), dtype=dtype, seed=seed)
        for seed, subscripts in enumerate(formula.replace("->", ",").split(","))
    )
    total = np.einsum(formula, *(a.astype(np.float64) for a in inputs)) + initial
    main.check([*map(layout, inputs), initial], total.astype(np.int64).astype(dtype))


def compute(main, arguments, shape, dtype=np.float32):
    """The result, which must be the same each time."""
    first, second = guarded(shape, dtype), guarded(shape, dtype)
    for result in first, second:
        assert main.invoke(arguments, [result]) == OK
        assert is_intact(result)
    assert first.tobytes() == second.tobytes()
    return first.astype(np.float64)


@pytest.mark.parametrize("formula", ["ij->i", "ij->j", "ij->", "ijk->ik", "ijk->j"])
def test_dynamic_sums(each, formula):
    shapes = [(3, length, 2) for length in (1, 31, 49, 1185, 4097)]
    shapes += [(0, 4, 2), (4, 0, 2), (4, 2, 0), (4097, 5, 9), (64, 48, 32)]
    for main in each(contract(formula)):
        for shape in [*shapes, (2, 40000, 4), (40000, 32, 1)]:
            check_sums(main, formula, dict(zip("ijk", shape, strict=True)))
        for layout in spread, shifted, np.asfortranarray:
            check_sums(main, formula, dict(i=37, j=300, k=12), layout=layout)


@pytest.mark.parametrize(
    ("formula", "element", "sizes"),
    [
        ("ij->i", "f32", dict(i=5, j=49)),
        ("ij->i", "f16", dict(i=33, j=4097)),
        ("ij->i", "f32", dict(i=1185, j=3)),
        ("ij->i", "f32", dict(i=3, j=0)),
        ("ij->i", "f32", dict(i=0, j=8)),
        ("ij->", "f64", dict(i=331, j=1185)),
        ("ij->j", "i8", dict(i=1185, j=48)),
        ("ijk->ik", "f32", dict(i=3, j=31, k=22)),
        ("ijk->j", "i64", dict(i=31, j=7, k=12)),
        ("ij,j->i", "f32", dict(i=49, j=1185)),
        ("ik,kj->ij", "f32", dict(i=4, j=4, k=20004)),
        ("ik,kj->ij", "f16", dict(i=3, j=40, k=333)),
        ("ik,jk->ij", "i32", dict(i=7, j=5, k=1024)),
    ],
)
def test_static_sums(each, formula, element, sizes):
    for main in each(contract(formula, element, **sizes)):
        check_sums(main, formula, sizes, DTYPES[element])
        check_sums(main, formula, sizes, DTYPES[element], shifted)


def test_dynamic_skinny_products(each):
    for main in each(contract("ik,kj->ij"), ROW_SKETCHES):
        for i, j, k in (4, 4, 4100), (4, 4, 0), (1, 33, 49), (49, 1, 1185):
            check_sums(main, "ik,kj->ij", dict(i=i, j=j, k=k))


def test_half_sums_are_wide(each):
    for main in each(contract("i->", "f16", i=2000)):
        main.check(
            [np.full(2000, 3, np.float16), np.zeros((), np.float16)], np.half(6e3)
        )


@pytest.mark.parametrize(
    ("op", "reference"), [("maximumf", np.max), ("maxnumf", np.nanmax)]
)
def test_maxima(each, op, reference):
    p = Stages(i=1024, j=11)
    source = p.finish(p.reduce(f"arith.{op}", p.argument("ij"), "i", MINUS_INFINITY))
    x = integers(1024, 11) - 9
    np.fill_diagonal(x, np.nan)
    for main in each(source):
        main.check([x], reference(x, 1))


ARGMAX = """%index = linalg.index {loop} : index
  %offer = arith.index_cast %index : index to i64
  %wins = arith.cmpf {predicate}, %a, %b : f32
  %key = arith.maximumf %a, %b : f32
  %where = arith.select %wins, %offer, %c : i64"""


@pytest.mark.parametrize(
    ("rows", "predicate", "sizes"),
    [("i", "ogt", {}), ("j", "ogt", dict(i=1185, j=12)), ("i", "oge", dict(j=1185))],
)
def test_argmax_breaks_ties_by_position(each, rows, predicate, sizes):
    axis = int(rows == "i")
    p = Stages(**sizes)
    x = p.argument("ij")
    outputs = [p.fill(MINUS_INFINITY, rows), p.fill(0, rows, "i64")]
    body = ARGMAX.format(loop=axis, predicate=predicate)
    source = p.finish(*p.generic([x], outputs, body, ["%key", "%where"]))
    x = np.random.default_rng(0).integers(-200, 0, (12, 1185)).astype(np.float32)
    x[0] = -np.inf
    where = x.argmax(1) if predicate == "ogt" else 1184 - x[:, ::-1].argmax(1)
    for main in each(source):
        main.check([x if axis else x.T.copy()], x.max(1), where)


MIXED = """%index = linalg.index 1 : index
  %offer = arith.index_cast %index : index to i32
  %nan = arith.cmpf une, %b, %b : f32
  %less = arith.cmpf olt, %b, %a : f32
  %equal = arith.cmpf oeq, %b, %a : f32
  %earlier = arith.cmpi slt, %c, %offer : i32
  %keep = arith.ori %less, %nan : i1
  %tie = arith.andi %equal, %earlier : i1
  %stay = arith.ori %keep, %tie : i1
  %key = arith.select %keep, %b, %a : f32
  %where = arith.select %stay, %c, %offer : i32
  %missing = arith.cmpf uno, %a, %a : f32
  %any = arith.ori %d, %missing : i1
  %less_this = arith.subf %e, %a : f32
  %rest = arith.select %missing, %e, %less_this : f32"""


def test_combiners_of_several_kinds_in_one_body(each):
    p = Stages(i=5, j=333)
    starts = ("0x7F800000", "f32"), (0, "i32"), (0, "i1"), ("5.0", "f32")
    x, outputs = p.argument("ij"), [p.fill(v, "i", element) for v, element in starts]
    source = p.finish(
        *p.generic([x], outputs, MIXED, ["%key", "%where", "%any", "%rest"])
    )
    x = integers(5, 333)
    x[1, [70, 200]] = x[3, -1] = np.nan
    expected = x.min(1), np.int32(x.argmin(1)), np.isnan(x).any(1), 5 - np.nansum(x, 1)
    for main in each(source):
        main.check([x], *expected)


def test_a_body_loads_only_at_its_points(each):
    p = Stages(i=7, j=45, k=9)
    where, table = p.argument("ij", "i32"), p.argument("k")
    body = f"""%at = arith.index_cast %a : i32 to index
      %found = tensor.extract {table.name}[%at] : {p.type(table)}
      %r = arith.addf %b, %found : f32"""
    source = p.finish(*p.generic([where], [p.fill("0.0", "i")], body))
    where, table = integers(7, 45, dtype=np.int32) + 4, integers(9)
    for main in each(source):
        main.check([where, table], table[where].sum(1))


@pytest.mark.parametrize("rows", "ij")
def test_a_combiner_that_is_not_associative_runs_in_order(each, rows):
    p = Stages()
    x = p.argument("ij", "i32")
    body = "%twice = arith.addi %b, %b : i32  %r = arith.xori %twice, %a : i32"
    (digest,) = p.generic([x], [p.fill(1, rows, "i32")], body)
    total = p.reduce("arith.addi", p.apply("arith.xori", x, digest), rows, 0)
    x, expected = integers(20, 28, dtype=np.int32), np.int32(1)
    for column in x.T:
        expected = (expected + expected) ^ column
    sums = (x ^ expected[:, None]).sum(1, dtype=np.int32)
    for main in each(p.finish(digest, total)):
        main.check([x if rows == "i" else x.T.copy()], expected, sums)


def check_softmax(main, rows, length, transposed=False, dtype=np.float32):
    x = np.random.default_rng(length).normal(0, 3, (rows, length))
    x[0, :1024] = x[1] = -np.inf
    x[2] = np.sort(x[2])
    if dtype == np.float32:
        x[3] *= 1e14
    x = np.ascontiguousarray(x.T if transposed else x, dtype)
    axis = int(not transposed)
    with np.errstate(invalid="ignore"):
        wide = x.astype(np.float32)
        powers = np.exp(
            np.float64(wide - wide.max(axis, keepdims=True, initial=-np.inf))
        )
    expected = powers / powers.sum(axis, keepdims=True)
    bounds = dict(rtol=2e-5) if dtype == np.float32 else dict(rtol=1e-3, atol=1e-7)
    for layout in np.asarray, shifted:
        result = compute(main, [layout(x)], x.shape, dtype)
        np.testing.assert_allclose(result, expected, **bounds)
    assert main.invoke([x], [x]) == OK
    np.testing.assert_allclose(x.astype(np.float64), expected, **bounds)


@pytest.mark.parametrize("sampled", [False, True])
@pytest.mark.parametrize(
    ("rows", "length", "element"),
    [(256, 256, "f32"), (5, 4097, "f32"), (7, 9001, "f16")],
)
def test_softmax(each, rows, length, element, sampled):
    for main in each(softmax("i", element, i=rows, j=length), sampled=sampled):
        check_softmax(main, rows, length, dtype=DTYPES[element])


def test_softmax_of_columns(each):
    for main in each(softmax("j", i=1185, j=20)):
        check_softmax(main, 20, 1185, transposed=True)


def test_dynamic_softmax(each):
    for main in each(softmax(), ROW_SKETCHES):
        for length in 0, 1, 31, 1185, 4096, 40001:
            check_softmax(main, 5, length)


@pytest.mark.parametrize("sizes", [dict(j=16), dict(i=9, j=1185), {}])
def test_layer_norm(each, sizes):
    length = sizes.get("j", 2048)
    x = np.random.default_rng(0).normal(size=(9, length)).astype(np.float32)
    x[0] = 100 + np.arange(length) / 1000
    scale, shift = integers(length), integers(length, seed=1)
    centered = x - x.mean(1, np.float64, keepdims=True)
    normal = centered / np.sqrt((centered**2).mean(1, keepdims=True) + 1e-5)
    for main in each(layer_norm(**sizes), ROW_SKETCHES):
        error = abs(
            compute(main, [x, scale, shift], x.shape) - (normal * scale + shift)
        )
        assert error[0].max() < 0.02 and error[1:].max() < 2e-5


def test_results_of_rows_and_of_elements(each):
    p = Stages(i=6, j=3000)
    x, initial = p.argument("ij"), p.argument("i")
    (total,) = p.generic([x], [initial], "%r = arith.addf %a, %b : f32")
    least = p.reduce("arith.minimumf", x, "i", "9.0")
    source = p.finish(total, least, p.apply("arith.addf", x, total))
    x, initial = integers(6, 3000), np.full(6, 5, np.float32)
    total = x.sum(1) + 5
    for main in each(source):
        main.check([x, initial], total, x.min(1), x + total[:, None])


@pytest.mark.parametrize(
    ("formula", "element", "sizes"),
    [
        ("ij->ji", "f32", {}),
        ("ij->ji", "f16", dict(i=136, j=72)),
        ("ijk->kji", "i8", dict(i=131, j=3, k=48)),
        ("ijk->kij", "f64", dict(k=3)),
    ],
)
def test_transposes(each, formula, element, sizes):
    source = contract(formula, element, **sizes)
    for sampled in False, True:
        for main in each(source, "transpose", sampled=sampled):
            for shape in (1, 1, 1), (0, 3, 3), (64, 128, 16), (131, 75, 67):
                actual = dict(zip("ijk", shape, strict=True)) | sizes
                check_sums(main, formula, actual, DTYPES[element])
            check_sums(main, formula, actual, DTYPES[element], spread)


@pytest.mark.parametrize("sizes", [{}, dict(i=3, j=2**30 + 5)])
def test_offsets_beyond_32_bits(entry, target, sizes):
    main, length = entry(contract("ij->i", "i8", **sizes)), 2**30 + 5
    marks = {0: 1, length - 1: 10, length: 2, 2 * length: 3, 3 * length - 1: 30}
    result = np.zeros(3, np.int8)
    if target == "cpu":
        x = np.zeros(3 * length, np.int8)
        x[list(marks)] = list(marks.values())
        assert main.invoke([x.reshape(3, length), result.copy()], [result]) == OK
    else:
        # Copying gigabytes would take long. The workspace follows the input.
        driver, address = get_driver(), ctypes.c_uint64()
        driver.call("cuMemAlloc_v2", ctypes.addressof(address), 13 << 28)
        driver.call("cuMemsetD8_v2", address.value, 0, 13 << 28)
        for offset, value in marks.items():
            driver.call("cuMemsetD8_v2", address.value + offset, value, 1)
        context = Context(None, None, address.value + (25 << 27), 1 << 27)
        initial, output = driver.upload(result), driver.upload(result)
        inputs = [View(address.value, [3, length]), View(initial, [3])]
        main.program.bind(context, inputs, [View(output, [3])])()
        driver.download(result, output)
        for memory in initial, address.value:
            driver.call("cuMemFree_v2", memory)
    np.testing.assert_array_equal(result, [11, 2, 33])
