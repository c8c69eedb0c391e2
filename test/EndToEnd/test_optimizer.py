"""What the optimizer does to control flow and to tensors, run against NumPy."""

import numpy as np
import pytest

f32 = np.float32

BRANCH_IN_LOOP = """
func.func private @step(%acc: f32, %x: f32, %i: index) -> f32 {
  %two = arith.constant 2 : index
  %zero = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %parity = arith.remui %i, %two : index
  %even = arith.cmpi eq, %parity, %zero : index
  cf.cond_br %even, ^add, ^subtract
^add:
  %square = arith.mulf %x, %x : f32
  %same = arith.mulf %square, %one : f32
  %sum = arith.addf %acc, %same : f32
  return %sum : f32
^subtract:
  %again = arith.mulf %x, %x : f32
  %half = arith.divf %acc, %x : f32
  %difference = arith.subf %half, %again : f32
  return %difference : f32
}

func.func @main(%x: f32, %n: index) -> f32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %r = scf.for %i = %zero to %n step %one iter_args(%acc = %x) -> f32 {
    %next = func.call @step(%acc, %x, %i) : (f32, f32, index) -> f32
    scf.yield %next : f32
  }
  return %r : f32
}
"""


@pytest.mark.parametrize("trips", [0, 1, 9])
def test_inlined_branch_in_a_loop(run, trips):
    x = expected = f32(1.7)
    for i in range(trips):
        expected = expected / x - x * x if i % 2 else expected + x * x
    assert run(BRANCH_IN_LOOP, [x, np.int64(trips)]) == expected


def test_a_trap_stays_behind_its_guard(run):
    program = """
    func.func @main(%a: i32, %b: i32, %n: index) -> i32 {
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %r = scf.for %i = %zero to %n step %one iter_args(%acc = %a) -> i32 {
        %abs = math.absi %a : i32
        %rest = arith.remsi %abs, %b : i32
        %sum = arith.addi %acc, %rest : i32
        scf.yield %sum : i32
      }
      return %r : i32
    }
    """
    assert run(program, [np.int32(-7), np.int32(0), np.int64(0)]) == -7
    assert run(program, [np.int32(-7), np.int32(4), np.int64(3)]) == 2


def test_tuples_and_effects_keep_their_meaning(run):
    program = """
    func.func @main(%m: memref<i32>, %b: i32) -> (i32, i32) {
      %a = memref.load %m[] : memref<i32>
      %low, %0 = arith.mului_extended %a, %b : i32
      %1, %high = arith.mului_extended %a, %b : i32
      memref.store %high, %m[] : memref<i32>
      %c = memref.load %m[] : memref<i32>
      %next, %2 = arith.mului_extended %c, %b : i32
      return %low, %next : i32, i32
    }
    """
    a, b = 2_000_000_011, 1_000_003
    outputs = run(program, [np.int32(a), np.int32(b)], outputs=3)
    high = a * b >> 32
    expected = [a * b % 2**32, high * b % 2**32, high]
    assert [int(output) % 2**32 for output in outputs] == expected


@pytest.mark.parametrize("rows", [0, 1, 37])
def test_views_survive_a_rewrite(run, target, rows):
    program = """
    func.func @main(%a: tensor<?x8xf32>, %b: tensor<8xf32>, %s: f32)
        -> tensor<8x?xf32> {
      %c0 = arith.constant 0 : index
      %two = arith.constant 2.0 : f32
      %n = tensor.dim %a, %c0 : tensor<?x8xf32>
      %small = linalg.square ins(%b : tensor<8xf32>) outs(%b : tensor<8xf32>)
          -> tensor<8xf32>
      %empty = tensor.empty(%n) : tensor<8x?xf32>
      %r = linalg.generic {
          indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>,
                           affine_map<(i, j) -> (j, i)>],
          iterator_types = ["parallel", "parallel"]}
          ins(%a, %small : tensor<?x8xf32>, tensor<8xf32>)
          outs(%empty : tensor<8x?xf32>) {
      ^bb0(%x: f32, %y: f32, %o: f32):
        %scale = arith.addf %s, %two : f32
        %square = math.powf %x, %two : f32
        %sum = arith.addf %square, %y : f32
        %product = arith.mulf %sum, %scale : f32
        linalg.yield %product : f32
      } -> tensor<8x?xf32>
      return %r : tensor<8x?xf32>
    }
    """
    random = np.random.default_rng(0)
    a, b = random.standard_normal((rows, 8), f32), random.standard_normal(8, f32)
    output = run(program, [a, b, f32(0.3)], f"--target={target}")
    np.testing.assert_array_equal(output, ((a * a + b * b) * (f32(0.3) + f32(2))).T)


def test_the_error_of_a_sum_survives_relaxed_algebra(run):
    program = """
    func.func @main(%a: f32, %b: f32) -> f32 {
      %sum = arith.addf %a, %b : f32
      %taken = arith.subf %sum, %a : f32
      %error = arith.subf %b, %taken : f32
      return %error : f32
    }
    """
    assert run(program, [f32(1e8), f32(1)], "--fp=relaxed") == 1
