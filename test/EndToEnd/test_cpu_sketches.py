"""The CPU's sketches for reductions, transposes and products, against NumPy.

Most data are small integers, whose sums are exact in any order.
"""

import shutil
import subprocess

import numpy as np
import pytest
from entries import OK
from test_maps import DTYPES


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


def integers(*shape, dtype=np.float32, seed=0):
    generator = np.random.default_rng([seed, *shape])
    return generator.integers(-4, 5, shape).astype(dtype)


def spread(array):
    """The same elements, with no stride of 1 and one that is negative."""
    view = np.zeros((*array.shape, 2), array.dtype)[::-1, ..., 0]
    view[...] = array
    return view


def pitched(array):
    view = np.zeros((*array.shape[:-1], array.shape[-1] + 3), array.dtype)[..., 1:-2]
    view[...] = array
    return view


def tensor(subscripts, sizes, element):
    shape = "".join(f"{sizes.get(s, '?')}x" for s in subscripts)
    return f"tensor<{shape}{element}>"


def generic(inputs, output, types, body, operands, outs):
    loops = list(dict.fromkeys(output + "".join(inputs)))
    maps = (
        f"affine_map<({','.join(loops)}) -> ({','.join(s)})>" for s in [*inputs, output]
    )
    kinds = ('"parallel"' if loop in output else '"reduction"' for loop in loops)
    return f"""linalg.generic {{indexing_maps = [{", ".join(maps)}],
        iterator_types = [{", ".join(kinds)}]}}
        ins({operands} : {", ".join(types[:-1])}) outs({outs} : {types[-1]}) {{
          {body} }} -> {types[-1]}"""


def einsum(formula, body, sizes=(), element="f32", result=None):
    """`main` takes the inputs and the initial values. `body` computes %r from
    %x0, %x1 and the accumulator %sum."""
    *inputs, output = formula.replace("->", ",").split(",")
    sizes, result = dict(sizes), result or element
    types = [tensor(s, sizes, element) for s in inputs] + [
        tensor(output, sizes, result)
    ]
    names = [f"%a{number}" for number in range(len(types))]
    scalars = "".join(f"%x{number}: {element}, " for number in range(len(inputs)))
    block = f"^bb0({scalars}%sum: {result}): {body} linalg.yield %r : {result}"
    op = generic(inputs, output, types, block, ", ".join(names[:-1]), names[-1])
    arguments = ", ".join(f"{n}: {t}" for n, t in zip(names, types, strict=True))
    return f"""func.func @main({arguments}) -> {types[-1]} {{
      %result = {op}
      return %result : {types[-1]}
    }}"""


def check_einsum(
    main, formula, sizes, dtype=np.float32, result=None, layout=np.asarray
):
    *inputs, output = formula.replace("->", ",").split(",")
    arrays = [
        integers(*(sizes[s] for s in subscripts), dtype=dtype, seed=seed)
        for seed, subscripts in enumerate(inputs)
    ]
    initial = integers(*(sizes[s] for s in output), dtype=result or dtype, seed=9)
    total = np.einsum(formula, *(a.astype(np.float64) for a in arrays), optimize=True)
    expected = (total + initial).astype(np.int64).astype(initial.dtype)
    main.check([*map(layout, arrays), initial], expected)


SUM = "%r = arith.addf %x0, %sum : f32"
PRODUCT = "%p = arith.mulf %x0, %x1 : f32  %r = arith.addf %sum, %p : f32"


@pytest.mark.parametrize("formula", ["ij->i", "ij->j", "ij->", "ijk->ik", "ijk->j"])
def test_dynamic_sums(each, formula):
    shapes = [(1, 1, 1), (3, 31, 2), (49, 1185, 3), (4097, 5, 9), (2, 3, 4097)]
    shapes += [(0, 4, 2), (4, 0, 2), (4, 2, 0), (70, 67, 40)]
    for main in each(einsum(formula, SUM)):
        for shape in shapes:
            check_einsum(main, formula, dict(zip("ijk", shape, strict=True)))
        for layout in (spread, pitched, np.asfortranarray):
            check_einsum(main, formula, dict(i=37, j=300, k=11), layout=layout)


@pytest.mark.parametrize("shape", [(5, 49), (1185, 24), (3, 0), (2, 140003)])
def test_static_sums(each, shape):
    sizes = dict(zip("ij", shape, strict=True))
    for main in each(einsum("ij->i", SUM, sizes), samples=0):
        check_einsum(main, "ij->i", sizes)


@pytest.mark.parametrize("formula", ["ij->i", "ij->j"])
def test_long_sums_are_accurate(each, formula):
    length = 1 << 21
    x = np.full((2, length) if formula == "ij->i" else (length, 2), 0.1, np.float32)
    exact = float(x[0, 0]) * length
    block = np.cumsum(np.full(4096, x[0, 0]))[-1]
    nested = np.cumsum(np.full(length // 4096, block))[-1]
    for main in each(einsum(formula, SUM), samples=0):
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
    source = einsum("ij->i", f"%r = arith.{op} %x0, %sum : {element}", element=element)
    for main in each(source, only=("inner", "outer")):
        result = np.empty_like(expected)
        assert main.invoke([x, np.full_like(result, -sign * np.inf)], [result]) == OK
        np.testing.assert_array_equal(result, expected)
        assert (np.signbit(result) == np.signbit(expected))[2 * length :].all()


def test_a_combiner_that_is_not_associative_runs_in_order(each):
    body = "%d = arith.addi %sum, %sum : i32  %r = arith.xori %d, %x0 : i32"
    x, initial = integers(21, 77, dtype=np.int32), integers(77, dtype=np.int32)
    expected = initial
    for row in x:
        expected = (expected + expected) ^ row
    for main in each(einsum("ij->j", body, element="i32")):
        main.check([x, initial], expected)


def softmax(axis):
    return f"""func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {{
      %y = linalg.softmax dimension({axis}) ins(%x : tensor<?x?xf32>)
          outs(%x : tensor<?x?xf32>) -> tensor<?x?xf32>
      return %y : tensor<?x?xf32>
    }}"""


@pytest.mark.parametrize(
    ("axis", "schedule"),
    [
        (1, "inner"),
        (1, "inner{hold=50}"),
        (1, "outer{parts=4,panel=2,depth=64}"),
        (0, "columns{hold=50,unroll=2}"),
        (0, "panels{parts=4}"),
    ],
)
def test_softmax(entry, axis, schedule):
    main = entry(softmax(axis), f"sketch={schedule}")
    for rows, length in [(3, 1), (5, 49), (37, 1185)]:
        x = np.random.default_rng(length).normal(0, 3, (rows, length))
        x[0, :1024] = x[1] = -np.inf
        x = np.ascontiguousarray(x if axis else x.T, np.float32)
        with np.errstate(invalid="ignore"):
            powers = np.exp(np.float64(x - x.max(axis, keepdims=True)))
        expected = powers / powers.sum(axis, keepdims=True)
        for source, result in [(x, np.empty_like(x)), (spread(x), spread(x)), (x, x)]:
            assert main.invoke([source], [result]) == OK
            np.testing.assert_allclose(result, expected, rtol=2e-6)


@pytest.mark.parametrize(
    ("formula", "body", "sketch"),
    [
        ("ij->", SUM, "outer"),
        ("ij->j", SUM, "panels"),
        ("ij,jk->ik", PRODUCT, "packed"),
    ],
)
def test_results_do_not_depend_on_threads(run, monkeypatch, formula, body, sketch):
    *inputs, output = formula.replace("->", ",").split(",")
    sizes = dict(i=1100, j=600, k=40)
    generator = np.random.default_rng(0)
    arrays = [
        np.asarray(generator.normal(size=[sizes[s] for s in subscripts]), np.float32)
        for subscripts in [*inputs, output]
    ]
    results = []
    for threads in "1", "5":
        monkeypatch.setenv("SUPEROPT_NUM_THREADS", threads)
        results.append(run(einsum(formula, body, sizes), arrays, f"--sketch={sketch}"))
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize(
    ("formula", "element"), [("ij->ji", "f32"), ("ijk->kji", "i16")]
)
def test_transposes(each, formula, element):
    kind = "f" if "f" in element else "i"
    body = f"%r = arith.add{kind} %x0, %sum : {element}"
    for main in each(einsum(formula, body, element=element), "transpose", samples=2):
        for shape in [(1, 1, 1), (0, 3, 3), (64, 128, 16), (131, 75, 67)]:
            sizes = dict(zip("ijk", shape, strict=True))
            check_einsum(main, formula, sizes, DTYPES[element])
        check_einsum(main, formula, sizes, DTYPES[element], layout=spread)


@pytest.mark.parametrize("formula", ["mk,kn->mn", "km,nk->mn", "bmlk,kbln->bnm"])
def test_dynamic_products(each, formula):
    shapes = [(1, 1, 1), (4, 4, 512), (1, 300, 70), (70, 1, 33), (267, 290, 275)]
    shapes += [(4, 4, 0), (0, 4, 4), (4, 0, 4)]
    only = "" if formula == "mk,kn->mn" else ("packed", "cblas")
    for main in each(einsum(formula, PRODUCT), only):
        for m, n, k in shapes:
            check_einsum(main, formula, dict(m=m, n=n, k=k, b=2, l=2))
        for layout in (spread, pitched, np.asfortranarray):
            check_einsum(main, formula, dict(m=13, n=35, k=50, b=2, l=3), layout=layout)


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
    body, factors = "", "%x0, %x1"
    if cast:
        body = "".join(
            f"%y{i} = arith.{cast} %x{i} : {element} to {result} " for i in (0, 1)
        )
        factors = "%y0, %y1"
    body += f"""%p = arith.mul{kind} {factors} : {result}
        %r = arith.add{kind} %sum, %p : {result}"""
    sizes = dict(m=45, n=51, k=330)
    source = einsum("mk,nk->mn", body, sizes, element, result)
    main = entry(source, "sketch=packed")
    check_einsum(main, "mk,nk->mn", sizes, DTYPES[element], DTYPES[result])


def test_a_deep_product_sets_its_sums_aside(entry):
    main = entry(einsum("mk,kn->mn", PRODUCT), "sketch=packed{block_k=16,block_m=12}")
    for k in (16 * 4096, 16 * 4096 + 1, 16 * 8192 + 50):
        check_einsum(main, "mk,kn->mn", dict(m=15, n=3, k=k))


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
