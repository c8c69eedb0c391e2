"""The CPU's products, and what only its reductions do, against NumPy.

Most data are small integers, whose sums are exact in any order.
"""

import shutil
import subprocess

import numpy as np
import pytest
from arrays import DTYPES, integers, spread
from entries import OK
from stages import Stages, contract, softmax
from test_reductions import check_softmax, check_sums


@pytest.fixture
def target():
    return "cpu"


@pytest.fixture
def each(entry, schedules):
    """each(source) compiles it with every sketch, by the heuristic and at random."""

    def compile(source, only="", samples=1):
        options = "optimize=false"
        found = schedules(source, options, samples=samples, seed=len(source))
        for schedule in found:
            if schedule != "plain" and schedule.startswith(only):
                print(schedule)
                yield entry(source, options, f"sketch={schedule}")

    return compile


def pitched(array):
    view = np.zeros((*array.shape[:-1], array.shape[-1] + 3), array.dtype)[..., 1:-2]
    view[...] = array
    return view


@pytest.mark.parametrize("formula", ["ij->i", "ij->j"])
def test_long_sums_are_accurate(each, formula):
    length = 1 << 21
    x = np.full((2, length) if formula == "ij->i" else (length, 2), 0.1, np.float32)
    exact = float(x[0, 0]) * length
    block = np.cumsum(np.full(4096, x[0, 0]))[-1]
    nested = np.cumsum(np.full(length // 4096, block))[-1]
    for main in each(contract(formula), samples=0):
        result = np.empty(2, np.float32)
        assert main.invoke([x, np.zeros(2, np.float32)], [result]) == OK
        assert np.abs(result - exact).max() <= 4 * abs(float(nested) - exact)


@pytest.mark.parametrize(
    ("op", "element"), [("maximumf", "f32"), ("minimumf", "f64"), ("maximumf", "f16")]
)
def test_extrema_keep_nan_and_the_sign_of_zero(each, op, element):
    sign, length = (1 if op == "maximumf" else -1), 133
    # For each place: a NaN of each sign, the only +0, and the best of bad values.
    x = np.full((4, length, length), -3.0)
    x[2] = -0.0
    for rows, special in zip(x, [np.nan, -np.nan, 0.0, -2.0], strict=True):
        np.fill_diagonal(rows, special)
    x = np.r_[x.reshape(-1, length), np.full((1, length), -0.0)]
    expected = np.r_[np.repeat([np.nan, np.nan, 0.0, -2.0], length), -0.0]
    x, expected = ((a * sign).astype(DTYPES[element]) for a in (x, expected))
    p = Stages()
    body = f"%r = arith.{op} %a, %b : {element}"
    operands = [p.argument("ij", element)], [p.argument("i", element)]
    for main in each(p.finish(*p.generic(*operands, body)), ("inner", "outer"), 0):
        result = np.empty_like(expected)
        assert main.invoke([x, np.full_like(result, -sign * np.inf)], [result]) == OK
        np.testing.assert_array_equal(result, expected)
        assert (np.signbit(result) == np.signbit(expected))[2 * length :].all()


def hits(length):
    """A row for each place of the first hit, some with later ones, and one without."""
    later = np.random.default_rng(length).random((length + 1, length)) < 0.01
    return np.eye(length + 1, length, dtype=bool) | np.triu(later)


@pytest.mark.parametrize(
    ("element", "arms", "missed", "sizes"),
    [
        ("i8", "%p, %m", 2**63 - 1, {}),
        ("f32", "%m, %p", 700, dict(j=700)),
        ("f32", "%p, %m", 300, dict(j=700)),
    ],
)
def test_the_first_hit(each, element, arms, missed, sizes):
    p = Stages(**sizes)
    compare = "cmpi ne" if element == "i8" else "cmpf une"
    body = f"""%zero = arith.constant {0 if element == "i8" else 0.0} : {element}
               %m = arith.constant {missed} : i64
               %found = arith.{compare}, %a, %zero : {element}
               %index = linalg.index 1 : index
               %p = arith.index_cast %index : index to i64
               %offer = arith.select %found, {arms} : i64
               %r = arith.minsi %offer, %b : i64"""
    operands = [p.argument("ij", element)], [p.argument("i", "i64")]
    for main in each(p.finish(*p.generic(*operands, body)), ("inner", "outer"), 0):
        for length in sizes.values() or [0, 1, 128, 129, 700]:
            found = hits(length)
            x = (found if arms == "%p, %m" else ~found).astype(DTYPES[element])
            expected = np.where(found, np.arange(length), missed).min(1, initial=999)
            for layout in x, spread(x):
                main.check([layout, np.full(length + 1, 999)], expected)


@pytest.mark.parametrize("op", ["ori", "andi"])
def test_any_and_all(each, op):
    p = Stages()
    operands = [p.argument("ij", "i1")], [p.argument("i", "i1")]
    source = p.finish(*p.generic(*operands, f"%r = arith.{op} %a, %b : i1"))
    hit = op == "ori"
    for main in each(source, ("inner", "outer"), 0):
        for length in 0, 128, 129, 700:
            found, initial = hits(length), np.full(length + 1, not hit)
            main.check([found == hit, initial], found.any(1) == hit)


@pytest.mark.parametrize(
    ("rows", "schedule"),
    [("i", "inner{hold=50}"), ("j", "columns{hold=50,unroll=2}")],
)
def test_a_row_longer_than_what_is_held(entry, rows, schedule):
    main = entry(softmax(rows), f"sketch={schedule}")
    for length in 49, 50, 1185:
        check_softmax(main, 37, length, transposed=rows == "j")


@pytest.mark.parametrize(
    ("formula", "sketch"),
    [("ij->", "outer"), ("ij->j", "panels"), ("ij,jk->ik", "packed")],
)
def test_results_do_not_depend_on_threads(run, monkeypatch, formula, sketch):
    sizes = dict(i=1100, j=600, k=40)
    generator = np.random.default_rng(0)
    arrays = [
        np.asarray(generator.normal(size=[sizes[s] for s in subscripts]), np.float32)
        for subscripts in formula.replace("->", ",").split(",")
    ]
    results = []
    for threads in "1", "5":
        monkeypatch.setenv("SUPEROPT_NUM_THREADS", threads)
        results.append(run(contract(formula, **sizes), arrays, f"--sketch={sketch}"))
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize(
    ("formula", "element", "sizes"),
    [
        ("ik,kj->ij", "f32", dict(j=4)),
        ("ik,kj->ij", "f64", dict(i=3, j=2)),
        ("kj,j->j", "i16", dict(j=8)),
    ],
)
def test_narrow_rows(each, formula, element, sizes):
    for main in each(contract(formula, element, **sizes), ("columns", "panels"), 0):
        for k in 0, 3, 64, 4099:
            check_sums(main, formula, dict(i=7, k=k) | sizes, DTYPES[element])


@pytest.mark.parametrize("sketch", ["outer", "inner", "plain"])
def test_the_sketches_of_rfactor(entry, root, sketch):
    source = (root / "benchmarks/workloads/matmul_4x4x512_f32.mlir").read_text()
    a, b = integers(4, 512), integers(512, 4)
    entry(source, "schedule-rules=rfactor", f"sketch={sketch}").check([a, b], a @ b)


@pytest.mark.parametrize("formula", ["mk,kn->mn", "km,nk->mn", "bmlk,kbln->bnm"])
def test_dynamic_products(each, formula):
    shapes = [(1, 1, 1), (4, 4, 512), (1, 300, 70), (70, 1, 33), (267, 290, 275)]
    shapes += [(9, 5, 5000), (4, 4, 0), (0, 4, 4), (4, 0, 4)]
    for main in each(contract(formula), ("packed", "by_size", "cblas")):
        for m, n, k in shapes:
            check_sums(main, formula, dict(m=m, n=n, k=k, b=2, l=2))
        for layout in spread, pitched, np.asfortranarray:
            check_sums(main, formula, dict(m=13, n=35, k=50, b=2, l=3), layout=layout)


@pytest.mark.parametrize(
    ("element", "result", "cast"),
    [
        ("f64", "f64", ""),
        ("f16", "f16", ""),
        ("bf16", "f32", "extf"),
        ("i8", "i32", "extsi"),
    ],
)
def test_product_types(entry, element, result, cast):
    kind = "f" if "f" in element else "i"
    body = f"%p = arith.mul{kind} %a, %b : {result}"
    if cast:
        body = f"""%x = arith.{cast} %a : {element} to {result}
                   %y = arith.{cast} %b : {element} to {result}
                   %p = arith.mul{kind} %x, %y : {result}"""
    body += f" %r = arith.add{kind} %c, %p : {result}"
    p = Stages(m=45, n=51, k=330)
    factors = [p.argument("mk", element), p.argument("nk", element)]
    source = p.finish(*p.generic(factors, [p.argument("mn", result)], body))
    a, b, c = integers(45, 330), integers(51, 330), integers(45, 51)
    arguments = [*(x.astype(DTYPES[element]) for x in (a, b)), c.astype(DTYPES[result])]
    expected = (a @ b.T + c).astype(DTYPES[result])
    entry(source, "sketch=packed").check(arguments, expected)


def test_a_deep_product_sets_its_sums_aside(entry):
    main = entry(contract("mk,kn->mn"), "sketch=packed{block_k=16,block_m=12}")
    for k in (16 * 4096, 16 * 4096 + 1, 16 * 8192 + 50):
        check_sums(main, "mk,kn->mn", dict(m=15, n=3, k=k))


def test_a_prologue_that_is_not_vectorizable(entry):
    p = Stages(m=20, n=30, k=9)
    a, divisors, b, c = (p.argument(s, "i32") for s in ("mk", "mk", "kn", "mn"))
    body = "%p = arith.muli %a, %b : i32  %r = arith.addi %c, %p : i32"
    (product,) = p.generic([p.apply("arith.divui", a, divisors), b], [c], body)
    a, b, c = (integers(*s, dtype=np.int32) for s in ((20, 9), (9, 30), (20, 30)))
    main = entry(p.finish(product), "sketch=packed")
    main.check([a + 50, a + 5, b, c], (a + 50) // (a + 5) @ b + c)


def test_a_dynamic_product_with_a_wider_epilogue(entry):
    p = Stages()
    body = "%p = arith.mulf %a, %b : f32  %r = arith.addf %c, %p : f32"
    factors = [p.argument("mk"), p.argument("nk")]
    (product,) = p.generic(factors, [p.fill("0.0", "mn")], body)
    wide = p.map("%r = arith.extf %a : f32 to f64", product, element="f64")
    main = entry(p.finish(wide), "optimize=false", "sketch=by_size")
    for rows in 3, 30:
        a, b = integers(rows, 50), integers(21, 50)
        main.check([a, b], np.float64(a @ b.T))


SHIFTED = """
func.func @main(%a: tensor<33x70xf32>, %b: tensor<70x21xf32>) -> tensor<33x21xf32> {
  %ones = arith.constant dense<1.0> : tensor<33x70xf32>
  %shifted = arith.addf %a, %ones : tensor<33x70xf32>
  %zeros = arith.constant dense<0.0> : tensor<33x21xf32>
  %product = linalg.matmul ins(%shifted, %b : tensor<33x70xf32>, tensor<70x21xf32>)
      outs(%zeros : tensor<33x21xf32>) -> tensor<33x21xf32>
  %result = math.absf %product : tensor<33x21xf32>
  return %result : tensor<33x21xf32>
}"""


def test_prologue_and_epilogue(each):
    a, b = integers(33, 70), integers(70, 21)
    for main in each(SHIFTED, samples=0):
        main.check([a, b], np.abs((a + 1) @ b))


# It sets the first element alone, to a number that shows its arguments.
FAKE_CBLAS = """
void cblas_dgemm(void) {}
void cblas_sgemm(int order, int ta, int tb, int m, int n, int k, float alpha, float *a,
                 int lda, float *b, int ldb, float beta, float *c, int ldc) {
  c[0] = a[0] + 10 * alpha + beta + 100 * (m + 100 * (n + lda - k));
}"""


def test_cblas_is_opened_at_run_time(run, monkeypatch, tmp_path):
    a, b = np.ones((33, 70), np.float32), integers(70, 21)
    monkeypatch.setenv("SUPEROPT_CBLAS", str(tmp_path / "libfake.so"))
    result = run(SHIFTED, [a, b], "--sketch=cblas")
    np.testing.assert_array_equal(result, np.abs((a + 1) @ b))

    if not shutil.which("cc"):
        pytest.skip("unsupported: no C compiler")
    command = ["cc", "-xc", "-", "-shared", "-fPIC", "-o", tmp_path / "libfake.so"]
    subprocess.run(command, input=FAKE_CBLAS, text=True, check=True)
    assert run(SHIFTED, [a, b], "--sketch=cblas")[0, 0] == 213312
