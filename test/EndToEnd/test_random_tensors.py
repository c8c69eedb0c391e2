"""Random tensor programs match NumPy in float64. See docs/testing.md."""

import numpy as np
import pytest
from machine import BIN

from utils.tensor_fuzz.program import assemble, compare, generate, run

# The last once broke the compiler: a slice of a product with no terms.
SEEDS = [*range(24), 69]


@pytest.mark.parametrize("seed", SEEDS)
def test_program(target, seed):
    assert run(BIN, target, seed) is None


@pytest.mark.parametrize("seed", range(24, 42, 2))
def test_program_compiles_for_a_gpu(seed):
    assert assemble(BIN, "sm_90a", seed) is None


def test_the_programs_cover_the_ops_and_types():
    programs = [generate(seed) for seed in SEEDS]
    text = "".join(program.text for program in programs)
    words = [
        "matmul",
        "linalg.contract",
        "linalg.reduce",
        "softmax",
        "linalg.broadcast",
        "linalg.transpose",
        "collapse_shape",
        "expand_shape",
        "extract_slice",
        "concat",
        "xf16",
        "xbf16",
        "?x",
    ]
    assert [word for word in words if word not in text] == []
    assert any(x.size == 0 for program in programs for x in program.inputs)


def test_the_tolerance_catches_a_tenth():
    caught = 0
    for program in map(generate, SEEDS):
        right = [np.asarray(result.value) for result in program.results]
        assert compare(program, right) is None
        caught += compare(program, [np.asarray(x * 1.1) for x in right]) is not None
    assert caught >= 0.75 * len(SEEDS)
