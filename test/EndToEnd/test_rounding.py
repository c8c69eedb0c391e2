"""`arith.truncf` with each rounding mode, against exact arithmetic."""

from fractions import Fraction

import numpy as np
import pytest

TYPES = {"f16": np.float16, "f32": np.float32, "f64": np.float64}
MODES = ["to_nearest_even", "to_nearest_away", "downward", "upward", "toward_zero"]


def rounded(x, dtype, mode):
    nearest = dtype(x)
    if mode == "to_nearest_even" or np.isnan(x) or float(nearest) == float(x):
        return nearest
    is_above = float(nearest) > float(x)
    other = np.nextafter(nearest, dtype(-np.inf if is_above else np.inf))
    below, above = (other, nearest) if is_above else (nearest, other)
    if mode == "to_nearest_away":
        is_tie = np.isfinite([below, above]).all() and 2 * Fraction(float(x)) == sum(
            Fraction(float(end)) for end in (below, above)
        )
        return (above if x > 0 else below) if is_tie else nearest
    goes_up = mode == "upward" or (mode == "toward_zero" and x < 0)
    return above if goes_up else below


def samples(wide, narrow):
    """Narrow numbers, the ties between them, and what lies beside both."""
    info = np.finfo(narrow)
    tiny = info.smallest_subnormal
    points = np.array([0, tiny, 2 * tiny, info.tiny, 1, 1.1, 3.3, 2], narrow)
    ties = (points.astype(wide) + np.nextafter(points, narrow(np.inf))) / 2
    x = np.concatenate([points, ties, [info.max, 2 * wide(info.max)]], dtype=wide)
    x = np.concatenate([x, np.nextafter(x, wide(0)), np.nextafter(x, wide(np.inf))])
    return np.concatenate([x, -x, [np.inf, -np.inf, np.nan]], dtype=wide)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    "wide, narrow", [("f32", "f16"), ("f64", "f32"), ("f64", "f16")]
)
def test_modes(run, target, wide, narrow, mode):
    source, result = f"tensor<?x{wide}>", f"tensor<?x{narrow}>"
    program = f"""func.func @main(%x: {source}) -> {result} {{
      %r = arith.truncf %x {mode} : {source} to {result}
      return %r : {result}
    }}"""
    x = samples(TYPES[wide], TYPES[narrow])
    with np.errstate(over="ignore"):
        expected = np.array([rounded(each, TYPES[narrow], mode) for each in x])
    actual = run(program, [x], f"--target={target}")
    np.testing.assert_array_equal(actual, expected, strict=True)
    np.testing.assert_array_equal(np.signbit(actual[:-1]), np.signbit(x[:-1]))


def test_a_sum_rounds_at_each_step(run, target):
    program = """func.func @main(%x: memref<64xf32>, %sum: memref<f16>) {
      linalg.reduce ins(%x : memref<64xf32>) outs(%sum : memref<f16>) dimensions = [0]
          (%term: f32, %partial: f16) {
        %wide = arith.extf %partial : f16 to f32
        %next = arith.addf %wide, %term : f32
        %narrow = arith.truncf %next upward : f32 to f16
        linalg.yield %narrow : f16
      }
      return
    }"""
    inputs = [np.full(64, 1e-4, np.float32), np.float16(100)]
    step = np.spacing(np.float16(100))
    assert run(program, inputs, f"--target={target}") == 100 + 64 * step
