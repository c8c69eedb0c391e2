"""Parallel loops, vectors and wide switches in host code, run against NumPy."""

import numpy as np
import pytest

X = np.arange(48, dtype=np.int32).reshape(6, 8) * 7 % 23


def test_scf_parallel_with_two_reductions(run):
    program = """
    func.func @main(%m: memref<?x8xi32>) -> (i32, i32) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c8 = arith.constant 8 : index
      %zero = arith.constant 0 : i32
      %n = memref.dim %m, %c0 : memref<?x8xi32>
      %r:2 = scf.parallel (%i, %j) = (%c0, %c1) to (%n, %c8) step (%c1, %c2)
          init (%zero, %zero) -> (i32, i32) {
        %x = memref.load %m[%i, %j] : memref<?x8xi32>
        %again = memref.load %m[%i, %j] : memref<?x8xi32>
        %square = arith.muli %x, %again : i32
        memref.store %square, %m[%i, %j] : memref<?x8xi32>
        scf.reduce(%x, %square : i32, i32) {
        ^bb0(%a: i32, %b: i32):
          %s = arith.addi %a, %b : i32
          scf.reduce.return %s : i32
        }, {
        ^bb0(%a: i32, %b: i32):
          %s = arith.maxsi %a, %b : i32
          scf.reduce.return %s : i32
        }
      }
      return %r#0, %r#1 : i32, i32
    }
    """
    total, largest, memory = run(program, [X], outputs=3)
    expected = X.copy()
    expected[:, 1::2] **= 2
    assert (total, largest) == (X[:, 1::2].sum(), expected[:, 1::2].max())
    np.testing.assert_array_equal(memory, expected)


def test_scf_forall_on_tensors(run):
    program = """
    func.func @main(%t: tensor<6x8xi32>, %k: i32) -> tensor<6x8xi32> {
      %r = scf.forall (%i, %j) = (0, 0) to (6, 8) step (2, 4)
          shared_outs(%out = %t) -> tensor<6x8xi32> {
        %tile = tensor.extract_slice %t[%i, %j] [1, 4] [1, 1]
            : tensor<6x8xi32> to tensor<4xi32>
        %square = arith.muli %k, %k : i32
        %same = arith.andi %square, %square : i32
        %splat = tensor.splat %same : tensor<4xi32>
        %sum = arith.addi %tile, %splat : tensor<4xi32>
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %sum into %out[%i, %j] [1, 4] [1, 1]
              : tensor<4xi32> into tensor<6x8xi32>
        }
      }
      return %r : tensor<6x8xi32>
    }
    """
    expected = X.copy()
    expected[::2] += 9
    np.testing.assert_array_equal(run(program, [X, np.int32(3)]), expected)


@pytest.mark.parametrize(
    "loop",
    [
        "scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c1)",
        "affine.parallel (%i, %j) = (0, 0) to (symbol(%n), symbol(%n))",
    ],
)
def test_parallel_without_a_reduction(run, loop):
    program = f"""
    func.func @main(%from: memref<6x8xi32>, %to: memref<6x8xi32>, %n: index) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      {loop} {{
        %x = memref.load %from[%j, %i] : memref<6x8xi32>
        memref.store %x, %to[%i, %j] : memref<6x8xi32>
      }}
      return
    }}
    """
    expected = -X
    expected[:5, :5] = X[:5, :5].T
    np.testing.assert_array_equal(run(program, [X, -X, np.int64(5)]), expected)


def test_affine_parallel_with_a_reduction(run):
    program = """
    func.func @main(%m: memref<6x8xi32>, %n: index) -> i32 {
      %r = affine.parallel (%i, %j) = (0, 0) to (symbol(%n), 4)
          reduce ("addi") -> i32 {
        %x = affine.load %m[%i, %j] : memref<6x8xi32>
        affine.store %x, %m[%i, 7 - %j] : memref<6x8xi32>
        %y = affine.load %m[%i, 7 - %j] : memref<6x8xi32>
        affine.yield %y : i32
      }
      return %r : i32
    }
    """
    total, memory = run(program, [X, np.int64(5)], outputs=2)
    expected = X.copy()
    expected[:5, :3:-1] = X[:5, :4]
    assert total == X[:5, :4].sum()
    np.testing.assert_array_equal(memory, expected)


@pytest.mark.parametrize(
    ("body", "reference"),
    [
        (
            "%r = vector.transpose %v, [1, 0] : vector<4x4xf32> to vector<4x4xf32>",
            lambda v: v.T,
        ),
        (
            """%r = vector.contract {indexing_maps = [
                     affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                     affine_map<(i, j, k) -> (i, j)>],
                   iterator_types = ["parallel", "parallel", "reduction"]} %v, %v, %v
                   : vector<4x4xf32>, vector<4x4xf32> into vector<4x4xf32>""",
            lambda v: v @ v + v,
        ),
        (
            """%row = vector.extract %v[2] : vector<4xf32> from vector<4x4xf32>
               %sums = vector.multi_reduction <add>, %v, %row [1]
                   : vector<4x4xf32> to vector<4xf32>
               %r = vector.outerproduct %row, %sums : vector<4xf32>, vector<4xf32>""",
            lambda v: np.outer(v[2], v.sum(1) + v[2]),
        ),
        (
            """%s = vector.extract_strided_slice %v
                   {offsets = [1, 1], sizes = [2, 2], strides = [1, 1]}
                   : vector<4x4xf32> to vector<2x2xf32>
               %f = vector.fma %s, %s, %s : vector<2x2xf32>
               %r = vector.insert_strided_slice %f, %v
                   {offsets = [0, 0], strides = [1, 1]}
                   : vector<2x2xf32> into vector<4x4xf32>""",
            lambda v: np.block([[v[1:3, 1:3] * (v[1:3, 1:3] + 1), v[:2, 2:]], [v[2:]]]),
        ),
        (
            """%a, %b = vector.deinterleave %v : vector<4x4xf32> -> vector<4x2xf32>
               %r = vector.interleave %b, %a : vector<4x2xf32> -> vector<4x4xf32>""",
            lambda v: v[:, [1, 0, 3, 2]],
        ),
        (
            """%r, %last = vector.scan <add>, %v, %zeros
                   {inclusive = true, reduction_dim = 1 : i64}
                   : vector<4x4xf32>, vector<4xf32>""",
            lambda v: v.cumsum(1),
        ),
    ],
    ids=["transpose", "contract", "reduce", "slices", "interleave", "scan"],
)
def test_vectors_of_two_dimensions(run, body, reference):
    program = f"""
    func.func @main(%m: memref<?x?xf32>, %i: index) {{
      %pad = arith.constant 1.0 : f32
      %zeros = arith.constant dense<0.0> : vector<4xf32>
      %v = vector.transfer_read %m[%i, %i], %pad : memref<?x?xf32>, vector<4x4xf32>
      {body}
      vector.transfer_write %r, %m[%i, %i] : vector<4x4xf32>, memref<?x?xf32>
      return
    }}
    """
    expected = np.pad(np.float32(X), (0, 1), constant_values=1)
    expected[3:7, 3:7] = reference(expected[3:7, 3:7])
    result = run(program, [np.float32(X), np.int64(3)])
    np.testing.assert_array_equal(result, expected[:-1, :-1])


@pytest.mark.parametrize(
    ("flag", "expected"), [(1, 10), (2**32 + 1, 20), (2**33 + 1, 40), (-(2**40), 30)]
)
def test_a_switch_compares_all_64_bits(run, flag, expected):
    def arm(label, number):
        constant = f"%c = arith.constant {number} : i32"
        return f"{label} {{ {constant}\n scf.yield %c : i32 }}"

    program = f"""
    func.func @main(%flag: index) -> i32 {{
      %r = scf.index_switch %flag -> i32
      {arm("case 1", 10)} {arm(f"case {2**32 + 1}", 20)} {arm(f"case {-(2**40)}", 30)}
      {arm("default", 40)}
      return %r : i32
    }}
    """
    assert run(program, [np.int64(flag)]) == expected


@pytest.mark.parametrize("flag", [False, True])
def test_a_region_with_two_exits(run, flag):
    program = """
    func.func @main(%t: tensor<6x8xi32>, %flag: i1) -> tensor<6x8xi32> {
      %r = scf.execute_region -> tensor<6x8xi32> {
        cf.cond_br %flag, ^square, ^keep
      ^square:
        %square = arith.muli %t, %t : tensor<6x8xi32>
        scf.yield %square : tensor<6x8xi32>
      ^keep:
        scf.yield %t : tensor<6x8xi32>
      }
      return %r : tensor<6x8xi32>
    }
    """
    np.testing.assert_array_equal(
        run(program, [X, np.bool_(flag)]), X * X if flag else X
    )


def test_vector_broadcasts_and_inserted_reads(run):
    program = """
    func.func @main(%m: memref<6x8xi32>) {
      %c0 = arith.constant 0 : index
      %c2 = arith.constant 2 : index
      %pad = arith.constant 0 : i32
      %row = vector.load %m[%c0, %c0] : memref<6x8xi32>, vector<8xi32>
      %rows = vector.broadcast %row : vector<8xi32> to vector<4x8xi32>
      %block = vector.transfer_read %m[%c2, %c2], %pad
          : memref<6x8xi32>, vector<4x8xi32>
      %changed = vector.insert %row, %block[1] : vector<8xi32> into vector<4x8xi32>
      %sum = arith.addi %rows, %changed : vector<4x8xi32>
      vector.transfer_write %sum, %m[%c2, %c0] : vector<4x8xi32>, memref<6x8xi32>
      return
    }
    """
    block = np.pad(X[2:, 2:], [(0, 0), (0, 2)])
    block[1] = X[0]
    np.testing.assert_array_equal(run(program, [X]), [*X[:2], *(X[0] + block)])


def test_an_atomic_with_a_body_in_a_forall_without_loops(run):
    program = """
    func.func @main(%m: memref<6x8xi32>, %k: i32) {
      %c1 = arith.constant 1 : index
      scf.forall () in () {
        %old = memref.generic_atomic_rmw %m[%c1, %c1] : memref<6x8xi32> {
        ^bb0(%x: i32):
          %y = arith.muli %x, %k : i32
          memref.atomic_yield %y : i32
        }
      }
      return
    }
    """
    expected = X.copy()
    expected[1, 1] *= 5
    np.testing.assert_array_equal(run(program, [X, np.int32(5)]), expected)


@pytest.mark.parametrize("lanes", [1, 3, 4, 7])
def test_a_product_of_sign_extended_bits(run, lanes):
    vector, bits = f"vector<{lanes}xi32>", f"vector<{lanes}xi1>"
    program = f"""
    func.func @main(%x: i32) -> i32 {{
      %steps = arith.constant dense<{list(range(lanes))}> : {vector}
      %all = vector.broadcast %x : i32 to {vector}
      %above = arith.cmpi sgt, %all, %steps : {vector}
      %signs = arith.extsi %above : {bits} to {vector}
      %r = vector.reduction <mul>, %signs : {vector} into i32
      return %r : i32
    }}
    """
    for x in lanes, lanes - 1:
        assert run(program, [np.int32(x)]) == np.prod(-1 * (x > np.arange(lanes)))
