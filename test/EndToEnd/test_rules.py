"""Rewritten programs still compute what NumPy does."""

import numpy as np
import pytest

SPECIAL = [0.0, -0.0, 1.0, -2.0, 1e-45, -1e-38, 3e38, np.inf, -np.inf, np.nan]


def elementwise(body, element):
    """Maps `body`, which computes %r from %x, over a tensor."""
    tensor = f"tensor<?x{element}>"
    return f"""
    #id = affine_map<(i) -> (i)>
    func.func @main(%t: {tensor}) -> {tensor} {{
      %out = linalg.generic {{indexing_maps = [#id, #id],
                              iterator_types = ["parallel"]}}
          ins(%t : {tensor}) outs(%t : {tensor}) {{
      ^bb0(%x: {element}, %unused: {element}):
        {body}
        linalg.yield %r : {element}
      }} -> {tensor}
      return %out : {tensor}
    }}"""


def chain(steps, element):
    """Applies each (op, constant) to the result of the one before."""
    names = ["%x", *(f"%v{i}" for i in range(len(steps) - 1)), "%r"]
    body = "".join(
        f"%c{i} = arith.constant {constant} : {element}\n"
        f"{names[i + 1]} = {op} {names[i]}, %c{i} : {element}\n"
        for i, (op, constant) in enumerate(steps)
    )
    return elementwise(body, element)


def floats():
    bits = np.random.default_rng(1).integers(2**32, size=4000, dtype=np.uint32)
    return np.concatenate([np.float32(SPECIAL), bits.view(np.float32)])


@np.errstate(all="ignore")
def test_strict_floats_keep_their_bits(run, target):
    steps = [
        ("arith.mulf", 1.0),
        ("arith.addf", 0.0),
        ("arith.divf", 8.0),
        ("arith.mulf", -1.0),
        ("arith.subf", 0.0),
        ("arith.divf", 3.0),
        ("arith.addf", -0.0),
    ]
    x = floats()
    expected = -((x + np.float32(0)) / np.float32(8)) / np.float32(3)
    result = run(chain(steps, "f32"), [x], f"--target={target}")
    np.testing.assert_array_equal(result, expected)
    assert (np.signbit(result) == np.signbit(expected))[~np.isnan(expected)].all()


def test_integer_constants_wrap(run, target):
    steps = [
        ("arith.addi", 100),
        ("arith.addi", 100),
        ("arith.muli", 19),
        ("arith.muli", 27),
        ("arith.andi", -1),
        ("arith.divsi", 2),
    ]
    x = np.arange(-128, 128, dtype=np.int8)
    expected = np.trunc((x + np.int8(100) + np.int8(100)) * 19 * 27 / 2)
    result = run(chain(steps, "i8"), [x], f"--target={target}")
    np.testing.assert_array_equal(result, expected)


@pytest.mark.parametrize("exponent", [-1, 0, 3, 4])
@np.errstate(all="ignore")
def test_strict_powers_keep_their_bound(run, target, exponent):
    x = floats()
    expected = np.float32(np.float64(x) ** exponent)
    program = chain([("math.powf", float(exponent))], "f32")
    result = run(program, [x], f"--target={target}")
    numbers = ~np.isnan(expected)
    np.testing.assert_array_equal(np.isnan(result), ~numbers)
    np.testing.assert_array_max_ulp(result[numbers], expected[numbers], maxulp=3)
    assert (np.signbit(result) == np.signbit(expected))[numbers].all()
