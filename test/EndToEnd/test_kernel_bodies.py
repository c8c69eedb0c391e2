"""Control flow, calls and other scalar code inside the body of a kernel."""

import math
import shutil

import numpy as np
import pytest
from scalar_cases import CASES, assert_same_bits

TABLE = np.arange(16, dtype=np.int32) ** 2
CALLEES = """
func.func private @first_factor(%n: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %small = arith.cmpi slt, %n, %c2 : i32
  cf.cond_br %small, ^none, ^try(%c2 : i32)
^none:
  return %c0 : i32
^try(%d: i32):
  %rest = arith.remsi %n, %d : i32
  %divides = arith.cmpi eq, %rest, %c0 : i32
  %next = arith.addi %d, %c1 : i32
  cf.cond_br %divides, ^found, ^try(%next : i32)
^found:
  return %d : i32
}
func.func private @total(%table: memref<16xi32>, %n: index) -> i32 {
  %zero = arith.constant 0 : i32
  %r = affine.for %i = 0 to min affine_map<()[n] -> (n, 16)>()[%n]
      iter_args(%s = %zero) -> i32 {
    %t = affine.load %table[%i] : memref<16xi32>
    %u = arith.addi %s, %t : i32
    affine.yield %u : i32
  }
  return %r : i32
}
func.func private @sort(%a: i32, %b: i32) -> (i32, i32) {
  %wide = arith.extsi %a : i32 to i64
  cf.switch %wide : i64, [default: ^compare, 4294967296: ^same, 5: ^same]
^same:
  return %a, %a : i32, i32
^compare:
  %less = arith.cmpi slt, %a, %b : i32
  cf.cond_br %less, ^keep, ^swap
^keep:
  return %a, %b : i32, i32
^swap:
  return %b, %a : i32, i32
}
"""

# Each body computes %r from %x and %y, and may use %c0 to %c15 and %table.
BODIES = {
    "nested_branches": (
        """%negative = arith.cmpi slt, %x, %c0 : i32
           %r = scf.if %negative -> i32 {
             %less = arith.cmpi slt, %x, %y : i32
             %s = scf.if %less -> i32 {
               %t = arith.divsi %y, %x : i32
               scf.yield %t : i32
             } else {
               scf.yield %y : i32
             }
             scf.yield %s : i32
           } else {
             %s = arith.muli %x, %y : i32
             scf.yield %s : i32
           }""",
        lambda x, y: x * y if x >= 0 else int(y / x) if x < y else y,
    ),
    "switch": (
        """%i = arith.index_cast %y : i32 to index
           %r = scf.index_switch %i -> i32
           case -1 { scf.yield %c3 : i32 }
           case 4294967298 { scf.yield %c1 : i32 }
           case 3 { scf.yield %y : i32 }
           default { scf.yield %x : i32 }""",
        lambda x, y: {-1: 3, 3: y}.get(y, x),
    ),
    "counted_loop": (
        """%r = scf.for %i = %c0 to %y step %c2 iter_args(%s = %x) -> i32 : i32 {
             %p = arith.muli %i, %x : i32
             %t = arith.xori %s, %p : i32
             scf.yield %t : i32
           }""",
        lambda x, y: np.bitwise_xor.reduce([x, *(i * x for i in range(0, y, 2))]),
    ),
    "while_loop": (
        """%a0 = math.absi %x : i32
           %b0 = math.absi %y : i32
           %r, %zero = scf.while (%a = %a0, %b = %b0) : (i32, i32) -> (i32, i32) {
             %more = arith.cmpi ne, %b, %c0 : i32
             scf.condition(%more) %a, %b : i32, i32
           } do {
           ^bb0(%a: i32, %b: i32):
             %rest = arith.remui %a, %b : i32
             scf.yield %b, %rest : i32, i32
           }""",
        math.gcd,
    ),
    "early_returns": (
        "%r = func.call @first_factor(%x) : (i32) -> i32",
        lambda x, y: next((d for d in range(2, x + 1) if x % d == 0), 0),
    ),
    "callee_with_a_switch": (
        """%low, %high = func.call @sort(%x, %y) : (i32, i32) -> (i32, i32)
           %r = arith.subi %high, %low : i32""",
        lambda x, y: 0 if x == 5 else abs(x - y),
    ),
    "affine_callee": (
        """%n = arith.index_cast %x : i32 to index
           %r = func.call @total(%table, %n) : (memref<16xi32>, index) -> i32""",
        lambda x, y: TABLE[: max(x, 0)].sum(),
    ),
    "several_results": (
        """%low, %high = arith.mulsi_extended %x, %y : i32
           %sum, %carry = arith.addui_extended %x, %y : i32, i1
           %r = arith.select %carry, %high, %low : i32""",
        lambda x, y: x * y >> 32 if x % 2**32 + y % 2**32 >= 2**32 else x * y,
    ),
    "local_vectors": (
        """%weights = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
           %v = vector.broadcast %x : i32 to vector<4xi32>
           %w = vector.insert %y, %v[2] : i32 into vector<4xi32>
           %p = arith.muli %w, %weights : vector<4xi32>
           %r = vector.reduction <add>, %p : vector<4xi32> into i32""",
        lambda x, y: 7 * x + 3 * y,
    ),
    "guarded_load": (
        """%inside = arith.cmpi ule, %x, %c15 : i32
           %r = scf.if %inside -> i32 {
             %i = arith.index_cast %x : i32 to index
             %t = memref.load %table[%i] : memref<16xi32>
             scf.yield %t : i32
           } else {
             scf.yield %y : i32
           }""",
        lambda x, y: TABLE[x] if 0 <= x < 16 else y,
    ),
    "affine_loop_of_loads": (
        """%r = affine.for %i = 0 to 16 iter_args(%s = %y) -> i32 {
             %t = affine.load %table[15 - %i] : memref<16xi32>
             %u = arith.minsi %t, %x : i32
             %v = arith.addi %s, %u : i32
             affine.yield %v : i32
           }""",
        lambda x, y: y + np.minimum(TABLE, x).sum(),
    ),
    "guarded_division": (
        """%defined = arith.cmpi ne, %y, %c0 : i32
           %r = scf.if %defined -> i32 {
             %q = arith.floordivsi %x, %y : i32
             scf.yield %q : i32
           } else {
             scf.yield %c0 : i32
           }""",
        lambda x, y: x // y if y else 0,
    ),
}


def kernel(name, types, body, captured=""):
    """Maps `body` over tensors of `types`, the last of which is the result's."""
    *inputs, result = [f"tensor<?x{type}>" for type in types]
    tensors = [f"%t{i}" for i in range(len(inputs))]
    arguments = ", ".join(map(": ".join, zip(tensors, inputs, strict=True)))
    names = [*["%x", "%y", "%z"][: len(inputs)], "%unused"]
    elements = ", ".join(map(": ".join, zip(names, types, strict=True)))
    maps = ", ".join(["affine_map<(i) -> (i)>"] * len(types))
    return f"""
    func.func @{name}({arguments}{captured}) -> {result} {{
      %axis = arith.constant 0 : index
      %size = tensor.dim %t0, %axis : {inputs[0]}
      %empty = tensor.empty(%size) : {result}
      %out = linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel"]}}
          ins({", ".join(tensors)} : {", ".join(inputs)}) outs(%empty : {result}) {{
      ^bb0({elements}):
        {body}
        linalg.yield %r : {types[-1]}
      }} -> {result}
      return %out : {result}
    }}"""


def integer_kernel(name, body):
    constants = "".join(f"%c{n} = arith.constant {n} : i32\n" for n in (0, 1, 2, 3, 15))
    return kernel(name, ["i32"] * 3, constants + body, ", %table: memref<16xi32>")


@pytest.mark.parametrize("name", BODIES)
def test_bodies(run, target, name):
    body, reference = BODIES[name]
    x, y = np.mgrid[-20:41, -5:14].reshape(2, -1).astype(np.int32)
    expected = np.int32(list(map(reference, x.tolist(), y.tolist())))
    program = CALLEES + integer_kernel("main", body)
    assert_same_bits(run(program, [x, y, TABLE], f"--target={target}"), expected)


@pytest.mark.parametrize("name", CASES)
def test_scalar_cases(run, target, name):
    case = CASES[name]
    # Enough for whole vectors and a tail.
    *inputs, expected = [np.resize(column, 133) for column in case.columns()]
    program = kernel("main", case.types, case.body)
    assert_same_bits(run(program, inputs, f"--target={target}"), expected)


def test_an_atomic_sum_keeps_subnormals(run, target):
    body = """%r = memref.atomic_rmw addf %x, %sum[] : (f32, memref<f32>) -> f32"""
    program = kernel("main", ["f32"] * 2, body, ", %sum: memref<f32>")
    terms = np.full(1000, 2**-149, np.float32)
    inputs = [terms, np.zeros((), np.float32)]
    partial, total = run(program, inputs, f"--target={target}", outputs=2)
    assert total == terms.sum()
    assert_same_bits(np.sort(partial), np.cumsum(terms) - terms)


@pytest.mark.skipif(not shutil.which("ptxas"), reason="unsupported: no ptxas")
def test_every_body_assembles_for_a_gpu(tool, tmp_path):
    kernels = [integer_kernel(name, body) for name, (body, _) in BODIES.items()]
    kernels += [kernel(name, case.types, case.body) for name, case in CASES.items()]
    (tmp_path / "all.mlir").write_text(CALLEES + "".join(kernels))
    flag = "--superopt-to-nvvm=target=sm_90a format=bin"
    process = tool("superopt-opt", tmp_path / "all.mlir", flag)
    assert process.returncode == 0, process.stderr
    assert process.stdout.count('bin = "\\7FELF') >= len(kernels)
