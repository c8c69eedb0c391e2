"""1 / sqrt(x) under fp=relaxed is right at every length."""

import numpy as np

from benchmarks.capi import Context, Program, View

LENGTHS = range(256, 7680 + 1, 256)
SPECIAL = np.array([0, np.inf, -1, np.nan, 1e-45, 1e-39, 3.4e38], np.float32)
GUARD = 64


def compile_rsqrt(library, target, length):
    source = f"""
    !v = tensor<{length}xf32>
    func.func @main(%x: !v) -> !v {{
      %one = arith.constant 1.0 : f32
      %r = linalg.map ins(%x : !v) outs(%x : !v) (%in: f32, %out: f32) {{
        %root = math.sqrt %in : f32
        %quotient = arith.divf %one, %root : f32
        linalg.yield %quotient : f32
      }}
      return %r : !v
    }}
    """
    program = Program(library, source, [f"target={target}", "fp=relaxed"])
    if target == "cuda":
        assert "rsqrt.approx" in program.text("ptx")
    return program


def check(program, place, length):
    random = np.random.default_rng(length)
    x = np.exp(random.uniform(-80, 80, length)).astype(np.float32)
    x[random.choice(length, len(SPECIAL), replace=False)] = SPECIAL
    given, out = place(x), place(np.full(length + GUARD, -7, np.float32))
    views = [View(given.address, [length]), View(out.address, [length])]
    program.bind(Context(pool=program.library.pool), views[:1], views[1:])()

    with np.errstate(all="ignore"):
        reference = 1 / np.sqrt(x.astype(np.float64))
    # Four times the bound of the source, which rounds twice.
    np.testing.assert_allclose(out.read()[:length], reference, rtol=4 * 2 * 2**-24)
    np.testing.assert_array_equal(out.read()[length:], -7)


def test_static_lengths(library, target, place):
    for length in LENGTHS:
        check(compile_rsqrt(library, target, length), place, length)


def test_dynamic_lengths(library, target, place):
    program = compile_rsqrt(library, target, "?")
    for length in LENGTHS:
        check(program, place, length)
