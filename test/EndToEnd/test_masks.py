"""Masked vector ops in host code, against NumPy."""

import itertools

import numpy as np
import pytest

X = np.arange(1, 25, dtype=np.int32).reshape(2, 3, 4)
M = "memref<2x3x4xi32>"


@pytest.mark.parametrize("axes", list(itertools.permutations(range(3), 2)))
def test_transfers_along_any_axes(run, axes):
    """The window is 3 x 3, and only the first index of its lower axis is on."""
    map = f"{{permutation_map = affine_map<(d0, d1, d2) -> (d{axes[0]}, d{axes[1]})>}}"
    program = f"""func.func @main(%m: {M}, %n: index, %out: memref<3x3xi32>) {{
      %c0 = arith.constant 0 : index
      %c3 = arith.constant 3 : index
      %pad = arith.constant -1 : i32
      %mask = vector.create_mask %n, %c3 : vector<3x3xi1>
      %v = vector.transfer_read %m[%c0, %c0, %c0], %pad, %mask {map}
          : {M}, vector<3x3xi32>
      vector.transfer_write %v, %out[%c0, %c0] : vector<3x3xi32>, memref<3x3xi32>
      %twice = arith.addi %v, %v : vector<3x3xi32>
      vector.transfer_write %twice, %m[%c0, %c0, %c0], %mask {map}
          : vector<3x3xi32>, {M}
      return
    }}"""
    memory, window = X.copy(), np.full((3, 3), -1, np.int32)
    for lane in np.ndindex(3, 3):
        index = np.zeros(3, int)
        index[list(axes)] = lane
        if index[min(axes)] == 0 and (index < X.shape).all():
            window[lane] = X[tuple(index)]
            memory[tuple(index)] *= 2
    actual = run(program, [X, np.int64(1), window * 0], outputs=2)
    np.testing.assert_array_equal(actual[0], memory)
    np.testing.assert_array_equal(actual[1], window)


def test_a_contraction_with_a_transposed_result(run):
    a, b, c = "vector<2x4xi8>", "vector<4x3xi8>", "vector<3x2xi32>"
    ta, tb, tc = (each.replace("vector", "tensor") for each in (a, b, c))
    program = f"""func.func @main(%a: {ta}, %b: {tb}, %c: {tc}, %n: index) -> {tc} {{
      %c0 = arith.constant 0 : index
      %c3 = arith.constant 3 : index
      %pad = arith.constant 0 : i8
      %zero = arith.constant dense<0> : {c}
      %x = vector.transfer_read %a[%c0, %c0], %pad : {ta}, {a}
      %y = vector.transfer_read %b[%c0, %c0], %pad : {tb}, {b}
      %mask = vector.create_mask %n, %c3, %c3 : vector<2x3x4xi1>
      %z = vector.mask %mask {{ vector.contract {{
        indexing_maps = [affine_map<(i, j, k) -> (i, k)>,
          affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (j, i)>],
        iterator_types = ["parallel", "parallel", "reduction"]}}
        %x, %y, %zero : {a}, {b} into {c} }} : vector<2x3x4xi1> -> {c}
      %all = arith.constant dense<true> : vector<3x2xi1>
      %r = vector.mask %all {{ vector.transfer_write %z, %c[%c0, %c0] : {c}, {tc} }}
          : vector<3x2xi1> -> {tc}
      return %r : {tc}
    }}"""
    x, y = -X[:, 0].astype(np.int8), X[1].T.astype(np.int8)
    expected = (x[:, :3].astype(np.int32) @ y[:3]).T * [1, 0]
    inputs = [x, y, np.zeros((3, 2), np.int32), np.int64(1)]
    np.testing.assert_array_equal(run(program, inputs), expected)


def test_forms_that_upstream_cannot_fold(run):
    program = """func.func @main(%m: memref<2xi64>, %x: i64) -> i64 {
      %c0 = arith.constant 0 : index
      %all = arith.constant dense<true> : vector<2xi1>
      %threes = arith.constant dense<3> : vector<2xindex>
      %bits = vector.bitcast %threes : vector<2xindex> to vector<2xi64>
      vector.mask %all {
        vector.transfer_write %bits, %m[%c0] : vector<2xi64>, memref<2xi64>
      } : vector<2xi1>
      %scalar = vector.broadcast %x : i64 to vector<i64>
      %same = vector.transpose %scalar, [] : vector<i64> to vector<i64>
      %r = vector.extract %same[] : i64 from vector<i64>
      return %r : i64
    }"""
    result, memory = run(program, [np.zeros(2, np.int64), np.int64(7)], outputs=2)
    assert (result, *memory) == (7, 3, 3)
