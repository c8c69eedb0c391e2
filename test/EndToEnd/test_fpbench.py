"""The FPBench harness converts programs faithfully, and its check can fail."""

import math

import numpy as np
import pytest

from benchmarks import fpbench
from benchmarks.capi import Program
from benchmarks.fpcheck import Expectation
from benchmarks.fpcore import read_cores

TEXT = """
; A comment (with a bracket.
(FPCore (x y) :name "pieces" :pre (and (< 0 x 4) (>= y 1/2) (< x y))
  (let ([s (+ x y)]) (if (< x 1) (- s) (/ (sqrt s) 2))))
(FPCore (x) :name "gap" (- (sqrt (+ x 1)) (sqrt x)))
(FPCore (x) :name "loop" (while (< i 3) ([i 0 (+ i 1)]) x))
"""
PIECES, GAP, LEFT_OUT = read_cores(TEXT)


def test_conversion(run):
    assert LEFT_OUT == "loop: it has while"
    assert PIECES.ranges == [(5e-324, math.nextafter(4, 0)), (0.5, math.inf)]
    out = run(PIECES.to_mlir(), [np.array([0.5, 2]), np.array([1.0, 7])])
    np.testing.assert_array_equal(out, [-1.5, 1.5])


@pytest.mark.parametrize(
    ("x", "value", "admitted"),
    [
        (3, (2 - math.sqrt(3)) * (1 + 0.9e-6), True),
        (3, (2 - math.sqrt(3)) * (1 + 1.1e-6), False),
        (3, math.nan, False),
        (-2, 0, False),
        (math.inf, 0, False),
        # The source misses the budget here, so its own error bound counts.
        (1e20, 1e-6, True),
        (1e20, 1e-4, False),
    ],
)
def test_the_rule(x, value, admitted):
    assert Expectation(GAP, [x]).admits(value, rtol=1e-6) == admitted


def test_a_wrong_program_is_caught(library):
    samples = fpbench.draw_samples(PIECES, np.random.default_rng(0), 50)
    source = PIECES.to_mlir()
    strict = Program(library, source, [])
    loose = Program(library, source, ["rtol=1e-3"])
    assert not fpbench.check(PIECES, [strict, loose, strict, strict], samples)
    wrong = Program(library, source.replace("arith.addf", "arith.subf"), [])
    assert len(fpbench.check(PIECES, [strict, strict, wrong, wrong], samples)) == 2


def test_a_budget_holds_where_the_source_meets_it_by_luck(library):
    (core,) = read_cores("(FPCore (x) (+ (- (exp x) 2) (exp (- x))))")
    settings = ["fp=strict", *(f"rtol={rtol}" for rtol in fpbench.BUDGETS)]
    programs = [Program(library, core.to_mlir(), [setting]) for setting in settings]
    samples = np.array([[-3.6230563299092326e-07, *np.linspace(-1e-6, 1e-6, 200)]])
    assert not fpbench.check(core, programs, samples)
