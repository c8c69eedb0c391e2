"""Programs keep their budget, and what a budget never allows, when they run."""

import json

import mpmath
import numpy as np
import pytest

BUDGET = ("--rtol=1e-6", "--atol=1e-6")
LARGEST = float(np.finfo(np.float32).max)


def elementwise(body, attributes=""):
    """A program that maps `body`, which computes %r from %x, over a tensor."""
    return f"""
func.func @main(%in: tensor<?xf32> {attributes}) -> tensor<?xf32> {{
  %out = linalg.generic {{
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}}
      ins(%in : tensor<?xf32>) outs(%in : tensor<?xf32>) {{
  ^bb0(%x: f32, %unused: f32):
    {body}
    linalg.yield %r : f32
  }} -> tensor<?xf32>
  return %out : tensor<?xf32>
}}"""


MISH = """
    %e = math.exp %x : f32
    %softplus = math.log1p %e : f32
    %t = math.tanh %softplus : f32
    %r = arith.mulf %x, %t : f32"""


def floats(*values):
    return np.array(values, np.float32)


def spread(count, largest):
    """Moderate values, where errors peak, and every magnitude up to `largest`."""
    random = np.random.default_rng(count)
    wide = 10 ** random.uniform(-45, np.log10(largest), count)
    choices = [random.uniform(-12, 12, count), wide, -wide, random.normal(size=count)]
    return np.choose(random.integers(4, size=count), choices).astype(np.float32)


def assert_within(out, ref, x, rtol=1e-6, atol=1e-6):
    wrong = ~(np.abs(out - ref) <= atol + rtol * np.abs(ref))
    assert not wrong.any(), f"at {x[wrong][0]}: {out[wrong][0]} for {ref[wrong][0]}"


def gelu(x):
    x = x.astype(np.float64)
    return 0.5 * x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


@pytest.fixture
def run_gelu(run, root, target):
    def call(x):
        program = root / "examples" / "gelu_ufunc.mlir"
        poison = np.full_like(x, np.nan)
        return run(program, [x, poison], f"--target={target}", *BUDGET)

    return call


@pytest.mark.parametrize("length", [0, 1, 7, 100, 300000])
def test_gelu_keeps_its_budget(run_gelu, length):
    x = spread(length, 1e20)
    out = run_gelu(x)
    assert out.shape == x.shape
    assert_within(out, gelu(x), x)


def test_gelu_at_the_extremes(run_gelu):
    far = floats(
        10, 10.5, 1e20, 3e38, LARGEST, -10, -13.24, -1e6, -1e12, -1e20, -LARGEST
    )
    x = np.concatenate([far, np.linspace(-11, -9, 20001, dtype=np.float32)])
    out = run_gelu(np.concatenate([x, floats(np.inf, -np.inf, np.nan)]))
    assert_within(out[:-3], gelu(x), x)
    np.testing.assert_array_equal(out[-3:], floats(np.inf, np.nan, np.nan))


def test_gelu_spends_its_budget_without_a_warning(tool, root, target):
    program = root / "examples" / "gelu_ufunc.mlir"
    flags = f"--target={target}", *BUDGET, "--input=8xf32", "--input=8xf32", "--json"
    process = tool("superopt-run", program, *flags)
    assert (process.returncode, process.stderr) == (0, "")
    report = json.loads(process.stdout)
    assert report["evidence"] == "sampled"
    assert 0 < report["spent"] < 1


def test_mish_keeps_its_budget(run, target):
    x = np.concatenate([floats(100, 1e30, -100), spread(200000, 3e38)])
    out = run(elementwise(MISH), [x], f"--target={target}", *BUDGET)
    wide = x.astype(np.float64)
    assert_within(out, wide * np.tanh(np.logaddexp(0, wide)), x)


@pytest.mark.parametrize("tolerance", [1e-2, 1e-4, 1e-6])
@pytest.mark.parametrize("relative", [False, True])
def test_tanh_keeps_each_budget(run, target, tolerance, relative):
    x = spread(200000, 3e38)
    rtol, atol = (tolerance, 1e-37) if relative else (0, tolerance)
    flags = f"--target={target}", f"--rtol={rtol}", f"--atol={atol}"
    out = run(elementwise("%r = math.tanh %x : f32"), [x], *flags)
    assert_within(out, np.tanh(x.astype(np.float64)), x, rtol, atol)


def test_budget_holds_over_a_whole_range(run, target):
    x = np.linspace(-3, 5, 200001, dtype=np.float32)
    program = elementwise("%r = math.exp %x : f32", "{superopt.range = [-3.0, 5.0]}")
    out = run(program, [x], f"--target={target}", "--rtol=1e-3")
    assert_within(out, np.exp(x.astype(np.float64)), x, rtol=1e-3, atol=0)


@pytest.mark.parametrize("function", ["log1p", "expm1"])
def test_small_arguments_keep_their_digits(run, target, function):
    x = floats(1e-10, -1e-10, 1e-30, 1e-5, 0.3)
    program = elementwise(f"%r = math.{function} %x : f32")
    out = run(program, [x], f"--target={target}", "--rtol=1e-6")
    ref = np.array([float(getattr(mpmath, function)(float(value))) for value in x])
    assert_within(out, ref, x, atol=0)


def test_a_decision_does_not_move(run, target):
    body = """
    %c = arith.constant 41.0 : f32
    %quotient = arith.divf %x, %c : f32
    %r = math.floor %quotient : f32"""
    counts = np.arange(1, 10001, dtype=np.float32)
    out = run(elementwise(body), [41 * counts], f"--target={target}", *BUDGET)
    np.testing.assert_array_equal(out, counts)


ROUNDINGS = {
    "plain": """
    %sum = arith.addf %x, %c : f32
    %r = arith.subf %sum, %c : f32""",
    "signed": """
    %signed = math.copysign %c, %x : f32
    %sum = arith.addf %x, %signed : f32
    %r = arith.subf %sum, %signed : f32""",
    "biased": """
    %bias = arith.constant 127.0 : f32
    %biased = arith.constant 12583039.0 : f32
    %sum = arith.addf %x, %biased : f32
    %field = arith.subf %sum, %c : f32
    %r = arith.subf %field, %bias : f32""",
    "scaled": """
    %four = arith.constant 4.0 : f32
    %quarter = arith.constant 0.25 : f32
    %offset = arith.constant -50331648.0 : f32
    %sum = arith.addf %x, %c : f32
    %multiple = math.fma %sum, %four, %offset : f32
    %r = arith.mulf %multiple, %quarter : f32""",
}


@pytest.mark.parametrize("form", ROUNDINGS)
def test_rounding_by_a_large_constant_stays(run, target, form):
    body = "%c = arith.constant 12582912.0 : f32" + ROUNDINGS[form]
    out = run(elementwise(body), [floats(2.7, -0.6)], f"--target={target}", *BUDGET)
    np.testing.assert_array_equal(out, floats(3, -1))


def test_rounding_through_a_narrow_type_stays(run, target):
    body = """
    %half = arith.truncf %x : f32 to f16
    %r = arith.extf %half : f16 to f32"""
    out = run(elementwise(body), [floats(0.1)], f"--target={target}", *BUDGET)
    np.testing.assert_array_equal(out, floats(0.0999755859375))


def test_cancellation_gets_no_worse(run, target):
    body = """
    %one = arith.constant 1.0 : f32
    %next = arith.addf %x, %one : f32
    %a = math.sqrt %next : f32
    %b = math.sqrt %x : f32
    %r = arith.subf %a, %b : f32"""
    x = np.concatenate([floats(1e8), np.linspace(0, 2000, 100001, dtype=np.float32)])
    out = run(elementwise(body), [x], f"--target={target}", "--rtol=1e-5")
    wide = x.astype(np.float64)
    ref = 1 / (np.sqrt(wide + 1) + np.sqrt(wide))
    source_error = np.abs(np.sqrt(x + np.float32(1)) - np.sqrt(x) - ref)
    assert abs(out[0] - ref[0]) <= source_error[0]
    met = source_error <= 1e-5 * ref
    assert_within(out[met], ref[met], x[met], rtol=1e-5, atol=0)


def test_a_reshaped_result_spends_and_keeps_its_budget(run, target):
    program = """
func.func @main(%x: tensor<100x200xf32>) -> tensor<20000xf32> {
  %t = math.tanh %x : tensor<100x200xf32>
  %r = tensor.collapse_shape %t [[0, 1]] : tensor<100x200xf32> into tensor<20000xf32>
  return %r : tensor<20000xf32>
}"""
    x = spread(20000, 3e38)
    out = run(program, [x.reshape(100, 200)], f"--target={target}", "--atol=1e-2")
    ref = np.tanh(x.astype(np.float64))
    assert_within(out, ref, x, rtol=0, atol=1e-2)
    assert np.abs(out - ref).max() > 1e-6
