"""Approximations made to measure keep their budget when they run, and spend it."""

import math
import re

import ml_dtypes
import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

FLOATS = {
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f32": np.float32,
    "f64": np.float64,
}
erf = np.vectorize(math.erf, otypes=[np.float64])

# An op on %x and %y, its reference, and a narrow and a wide range of %x.
FUNCTIONS = {
    "exp": ("math.exp %x", np.exp, (-1, 2), None),
    "exp2": ("math.exp2 %x", np.exp2, (0, 1), (-12, 12)),
    "expm1": ("math.expm1 %x", np.expm1, (-0.5, 0.5), None),
    "log": ("math.log %x", np.log, (0.5, 2), None),
    "log2": ("math.log2 %x", np.log2, (2, 5), (1e-4, 1e4)),
    "log1p": ("math.log1p %x", np.log1p, (0, 1), None),
    "tanh": ("math.tanh %x", np.tanh, (-1, 1), None),
    "erf": ("math.erf %x", erf, (0, 2), None),
    "sin": ("math.sin %x", np.sin, (-1, 1), (-200, 200)),
    "cos": ("math.cos %x", np.cos, (0, 1), (-200, 200)),
    "atan": ("math.atan %x", np.arctan, (-1, 1), None),
    "asin": ("math.asin %x", np.arcsin, (0, 0.6), None),
    "acos": ("math.acos %x", np.arccos, (-0.5, 0.5), (-1, 1)),
    "sqrt": ("math.sqrt %x", np.sqrt, (1, 2), (0, 1e4)),
    "rsqrt": ("math.rsqrt %x", lambda x: 1 / np.sqrt(x), (1, 2), (1e-4, 1e4)),
    "pow": ("math.powf %x, %y", np.power, (0.5, 2), (1e-2, 1e2)),
    "tan": ("math.tan %x", np.tan, (-1, 1), (-1.5, 1.5)),
    "cbrt": ("math.cbrt %x", np.cbrt, (1, 2), (-1e4, 1e4)),
    "atan2": ("math.atan2 %y, %x", lambda x, y: np.arctan2(y, x), (1, 2), None),
    "div": ("arith.divf %y, %x", lambda x, y: y / x, (1, 2), (1e-4, 1e4)),
}
SECOND = (0.25, 2)


def declare(bounds):
    if bounds is None:
        return ""
    return f"{{superopt.range = [{bounds[0]:.9e}, {bounds[1]:.9e}]}}"


def draw(name, bounds, seed):
    """Uniform in value and in magnitude, with the ends or the special values."""
    rng = np.random.default_rng(seed)
    info = ml_dtypes.finfo(FLOATS[name])
    lo, hi = bounds or (-12, 12)
    largest = max(-lo, hi) if bounds else float(info.max)
    least = float(info.smallest_subnormal)
    spread = np.exp2(rng.uniform(np.log2(least), np.log2(largest), 4000))
    spread[::2] = np.exp2(rng.uniform(-14, min(np.log2(largest), 8), 2000))
    x = np.r_[rng.uniform(lo, hi, 20000), spread, -spread, 0, 1, -1, lo, hi, np.nan]
    x = np.r_[x, np.inf, -np.inf].astype(FLOATS[name]).astype(np.float64)
    if bounds:
        x = np.where((x >= lo) & (x <= hi), x, (lo + hi) / 2)
    return x.astype(FLOATS[name])


def get_shares(out, ref, name, rtol, atol):
    """Each error over its allowance. Infinities and NaN must be the same."""
    rounded = ref.astype(FLOATS[name]).astype(np.float64)
    out = out.astype(np.float64)
    same = (out == rounded) | (np.isnan(out) & np.isnan(ref))
    shares = np.abs(out - ref) / (atol + rtol * np.abs(ref))
    return np.where(same & ~(shares <= 1), 0, np.nan_to_num(shares, nan=np.inf))


@pytest.mark.parametrize(
    "name, is_wide, rtol, atol",
    [
        ("f32", False, 1e-3, 1e-30),
        ("f32", True, 1e-5, 1e-30),
        ("f32", True, 1e-3, 1e-3),
        ("f64", False, 1e-9, 1e-300),
        ("f64", True, 1e-7, 1e-7),
        ("f16", False, 4e-3, 1e-7),
        ("bf16", False, 2e-2, 1e-30),
    ],
)
def test_each_function(run, target, name, is_wide, rtol, atol):
    tensor = f"tensor<?x{name}>"
    arguments, body = [f"%y: {tensor} {declare(SECOND)}"], ""
    inputs = [draw(name, SECOND, seed=0)]
    for key, (text, _, *ranges) in FUNCTIONS.items():
        arguments.append(f"%x_{key}: {tensor} {declare(ranges[is_wide])}")
        body += f"  %{key} = {text.replace('%x', f'%x_{key}')} : {tensor}\n"
        inputs.append(draw(name, ranges[is_wide], seed=len(inputs)))
    results = ", ".join(f"%{key}" for key in FUNCTIONS)
    types = ", ".join([tensor] * len(FUNCTIONS))
    program = f"""func.func @main({", ".join(arguments)}) -> ({types}) {{
{body}  return {results} : {types}
}}"""
    files = [x.astype(np.float32) if name == "bf16" else x for x in inputs]
    flags = f"--target={target}", f"--rtol={rtol}", f"--atol={atol}"
    outputs = run(program, files, *flags, outputs=len(FUNCTIONS))

    y, *xs = (x.astype(np.float64) for x in inputs)
    worst = {}
    for (key, (text, function, *_)), x, out in zip(
        FUNCTIONS.items(), xs, outputs, strict=True
    ):
        ref = function(x, y) if "%y" in text else function(x)
        shares = get_shares(out, ref, name, rtol, atol)
        at = shares.argmax()
        assert shares[at] <= 1, f"{key}({x[at]}) = {out[at]}"
        worst[key] = shares.max()
    # A GPU's f32 estimates are fast and much more accurate than asked.
    if target == "cpu" or name == "f64":
        assert sum(share > 0.003 for share in worst.values()) >= 12, worst


GELU = """
  %half = arith.constant 0.5 : f32
  %one = arith.constant 1.0 : f32
  %k = arith.constant 0.044715 : f32
  %c = arith.constant 0.7978845608028654 : f32
  %three = arith.constant 3.0 : f32
  %cube = math.powf %x, %three : f32
  %term = arith.mulf %k, %cube : f32
  %sum = arith.addf %x, %term : f32
  %inner = arith.mulf %c, %sum : f32
  %t = math.tanh %inner : f32
  %gate = arith.addf %one, %t : f32
  %halved = arith.mulf %half, %x : f32
  %r = arith.mulf %halved, %gate : f32"""

EXACT_GELU = """
  %half = arith.constant 0.5 : f32
  %one = arith.constant 1.0 : f32
  %c = arith.constant 0.7071067811865476 : f32
  %inner = arith.mulf %c, %x : f32
  %t = math.erf %inner : f32
  %gate = arith.addf %one, %t : f32
  %halved = arith.mulf %half, %x : f32
  %r = arith.mulf %halved, %gate : f32"""


def mapped(body, name, bounds):
    tensor = f"tensor<?x{name}>"
    return f"""
func.func @main(%in: {tensor} {declare(bounds)}) -> {tensor} {{
  %out = linalg.map ins(%in : {tensor}) outs(%in : {tensor}) (%x: {name}, %o: {name}) {{
    {body}
    linalg.yield %r : {name}
  }}
  return %out : {tensor}
}}"""


def test_gelu_on_the_unit_interval(run, target):
    x = np.r_[draw("f32", (0, 1), seed=1), np.linspace(0, 1, 10**6, dtype=np.float32)]
    flags = f"--target={target}", "--rtol=1e-6", "--atol=1e-8"
    out = run(mapped(GELU, "f32", (0, 1)), [x], *flags)
    x = x.astype(np.float64)
    ref = 0.5 * x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))
    assert get_shares(out, ref, "f32", 1e-6, 1e-8).max() <= 1


def test_a_long_polynomial_on_scalars_takes_estrins_scheme(run, tool, tmp_path):
    program = f"""func.func @main(%x: f64 {declare((-1, 2))}) -> f64 {{
      %r = math.exp %x : f64
      return %r : f64
    }}"""
    for x in -1, 0.3, 2:
        out = run(program, [np.float64(x)], "--rtol=1e-10")
        assert out == pytest.approx(math.exp(x), rel=1e-10, abs=0)
    flag = "--superopt=rtol=1e-10 target=x86-64-v3"
    text = tool("superopt-opt", tmp_path / "program.mlir", flag).stdout
    # No other scheme has the fourth power.
    assert len(re.findall(r"arith.mulf (%\w+), \1 ", text)) >= 2


def test_erf_saturates_exactly_where_that_matters(run, target):
    x = draw("f32", None, seed=2)
    x = x[np.isfinite(x)]
    flags = f"--target={target}", "--rtol=1e-4", "--atol=1e-4"
    out = run(mapped(EXACT_GELU, "f32", None), [x], *flags)
    x = x.astype(np.float64)
    shares = get_shares(out, x * (1 + erf(x / np.sqrt(2))) / 2, "f32", 1e-4, 1e-4)
    assert 0.03 < shares.max() <= 1


def test_many_functions_share_one_budget(run, target):
    body = "%sum0 = arith.constant 0.0 : f64"
    for k in range(24):
        body += f"""
        %k{k} = arith.constant {k + 1.5} : f64
        %angle{k} = arith.mulf %x, %k{k} : f64
        %sine{k} = math.sin %angle{k} : f64
        %sum{k + 1} = arith.addf %sum{k}, %sine{k} : f64"""
    body = body.replace("%sum24", "%r")
    x = np.linspace(-3, 3, 50001)
    out = run(mapped(body, "f64", (-3, 3)), [x], f"--target={target}", "--atol=1e-7")
    ref = sum(np.sin(x * (k + 1.5)) for k in range(24))
    assert 1e-10 < np.abs(out - ref).max() <= 1e-7


def test_a_relative_budget_holds_next_to_a_root(run, target):
    body = """
    %c = arith.constant 0.3 : f64
    %s = math.sin %x : f64
    %r = arith.subf %s, %c : f64"""
    offsets = np.geomspace(1e-11, 1e-1, 2000)
    x = math.asin(0.3) + np.r_[offsets, -offsets]
    out = run(mapped(body, "f64", (0, 1)), [x], f"--target={target}", "--rtol=1e-3")
    ref = np.sin(x.astype(np.longdouble)) - 0.3
    assert (np.abs(out - ref) <= 1e-3 * np.abs(ref)).all()


def test_an_absolute_budget_holds_next_to_a_pole(run, target):
    body = """
    %e = math.exp %x : f64
    %r = math.tan %e : f64"""
    offsets = np.geomspace(1e-5, 1e-1, 2000)
    x = math.log(2.5 * math.pi) + np.r_[offsets, -offsets]
    out = run(mapped(body, "f64", (0, 9)), [x], f"--target={target}", "--atol=1e-3")
    assert np.abs(out - np.tan(np.exp(x.astype(np.longdouble)))).max() <= 1e-3


@pytest.mark.parametrize("function", ["rcp", "rsqrt"])
def test_the_f64_estimates_of_a_gpu_keep_the_assumed_bound(run, target, function):
    if target != "cuda":
        pytest.skip("unsupported: only a GPU has them")
    # They read the upper half of the operand, so these are the worst cases.
    upper = (np.arange(1 << 21, dtype=np.uint64) + (0x3FF << 20)) << np.uint64(32)
    x = np.r_[upper, upper + np.uint64(0xFFFFFFFF)].view(np.float64)
    body = f'%r = superopt.approx "{function}.approx.ftz.f64"(%x) : f64'
    out = run(mapped(body, "f64", None), [x], "--target=cuda")
    error = np.abs(out * (x if function == "rcp" else np.sqrt(x)) - 1).max()
    assert 2.0**-22 < error <= 2.0**-18
