"""Programs at the limits of docs/limits.md compile, and those beyond are refused."""

import numpy as np
import pytest

from benchmarks import capi


def nested(depth):
    """In the generic form, which has the most brackets."""
    opening = """memref.store %p, %flag[] : memref<i1>
    "scf.if"(%p) ({
    """
    closing = "scf.yield }, {}) : (i1) -> ()\n"
    return f"""func.func @main(%p: i1, %flag: memref<i1>) {{
    {opening * depth} func.call @main(%p, %flag) : (i1, memref<i1>) -> ()
    {closing * depth} return }}"""


def test_the_deepest_regions(library):
    assert "call @main" in capi.Program(library, nested(1024), []).text("optimized")


def test_what_only_looks_like_a_bracket(run):
    odd = 'affine_set<(d) : (d >= 0, d <= 5)>, (i1) -> i1, "\\"[", // ((\n'
    program = f"""func.func @main(%x: i32) -> i32 attributes {{a = [{odd * 2200} 1]}} {{
      return %x : i32
    }}"""
    assert run(program, [np.int32(7)]) == 7


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (nested(1025), ":2051:5: regions nest at most 1024 deep"),
        (nested(20_000), "brackets nest at most 2112 deep"),
        ("module attributes {a.b = " + "[" * 10**6, ":1:2137: brackets nest"),
        ("!t = " + "tuple<(i1) -> " * 10**5, "brackets nest"),
    ],
    ids=["regions", "more regions", "attribute", "type"],
)
@pytest.mark.parametrize("optimize", ["true", "false"])
def test_deep_nesting_is_refused(library, source, message, optimize):
    with pytest.raises(capi.SuperoptError, match=message):
        capi.Program(library, source, [f"optimize={optimize}"])


def test_the_highest_rank(run):
    x = np.arange(24, dtype="f4").reshape(2, *[1] * 61, 3, 4)
    source, result = (f"tensor<{'x'.join(map(str, a.shape))}xf32>" for a in (x, x.T))
    program = f"""func.func @main(%x: {source}) -> {result} {{
      %empty = tensor.empty() : {result}
      %t = linalg.transpose ins(%x : {source}) outs(%empty : {result})
          permutation = {list(range(63, -1, -1))}
      return %t : {result}
    }}"""
    output = run(program, [np.asfortranarray(x)])
    np.testing.assert_array_equal(output, x.T, strict=True)


@pytest.mark.parametrize(
    ("sizes", "message"),
    [
        ([1] * 65, "at most 64 dimensions, not 65"),
        ([2**32, 2**32], r"multiply to more than 2\^56"),
        ([0, "?", 2**28, 2**28 + 1], r"multiply to more than 2\^56"),
    ],
)
def test_large_types_are_refused(library, sizes, message):
    type = f"memref<{'x'.join(map(str, sizes))}xf32>"
    with pytest.raises(capi.SuperoptError, match=f":1:17: .*{message}"):
        capi.Program(library, f"func.func @main(%x: {type}) {{ return }}", [])


SUMS = """
func.func @main(%x: tensor<?x?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %sums = linalg.reduce { arith.addf } ins(%x : tensor<?x?xf32>)
      outs(%y : tensor<?xf32>) dimensions = [0]
  return %sums : tensor<?xf32>
}"""


@pytest.mark.parametrize("grain", [1, 2**62 - 1])
def test_extreme_decisions(run, grain):
    x = np.arange(50 * 70, dtype="f4").reshape(50, 70)
    sketch = f"panels{{panel=65536,depth=1048576,parts=256,grain={grain}}}"
    output = run(SUMS, [x, x[0]], f"--sketch={sketch}")
    np.testing.assert_array_equal(output, x.sum(0) + x[0])


@pytest.mark.parametrize(
    ("decision", "message"),
    [
        ("depth=1048577", "'depth' must be at most 1048576"),
        (f"grain={2**63 - 1}", "'grain' must be at most"),
        (f"grain={2**63}", "with positive N"),
    ],
)
def test_larger_decisions_are_refused(library, decision, message):
    with pytest.raises(capi.SuperoptError, match=message):
        capi.Program(library, SUMS, [f"sketch=panels{{{decision}}}"])
