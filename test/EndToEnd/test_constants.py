"""Dense constants, splats and changes of type or shape, on every target."""

import numpy as np
import pytest
from arrays import DTYPES, random
from entries import SHAPE_MISMATCH, guarded
from stages import generic


@pytest.mark.parametrize("element", ["i8", "index", "bf16", "f32", "f64"])
def test_bias(entry, element):
    x = random(300, 12, dtype=DTYPES[element])
    bias = random(12, dtype=DTYPES[element])
    is_float = "f" in element
    elements = [(float if is_float else int)(value) for value in bias]
    t, v = f"tensor<?x12x{element}>", f"tensor<12x{element}>"
    body = f"""^bb0(%a: {element}, %b: {element}, %o: {element}):
      %s = arith.add{"f" if is_float else "i"} %a, %b : {element}
      linalg.yield %s : {element}"""
    main = entry(f"""func.func @main(%x: {t}) -> ({t}, {v}) {{
      %v = arith.constant dense<{elements}> : {v}
      %r = {generic("ij, j -> ij", f"%x, %v : {t}, {v}", f"%x : {t}", body, t)}
      return %r, %v : {t}, {v}
    }}""")
    main.check([x], x + bias, bias)


def test_masks_resources_and_slices(entry):
    t = "tensor<3xf32>"
    main = entry(f"""func.func @main(%x: {t}, %at: index) -> {t} {{
      %m = arith.constant dense<[true, false, true]> : tensor<3xi1>
      %w = arith.constant dense_resource<w> : tensor<4xf32>
      %s = tensor.extract_slice %w[%at] [3] [1] : tensor<4xf32> to {t}
      %r = arith.select %m, %s, %x : tensor<3xi1>, {t}
      return %r : {t}
    }}
    {{-# dialect_resources: {{ builtin: {{
      w: "0x040000000000803F000000400000404000008040" }} }} #-}}""")
    x = random(3)
    for at in range(2):
        main.check([x, np.array(at)], np.float32([1 + at, x[1], 3 + at]))


def test_table_lookup(entry):
    t = "tensor<?xi64>"
    body = """^bb0(%a: i64, %o: i64):
      %i = arith.index_cast %a : i64 to index
      %r = memref.load %table[%i] : memref<4xi64>
      linalg.yield %r : i64"""
    main = entry(f"""
    memref.global constant @"odd.name" : memref<4xi64> = dense<[2, 3, 5, 7]>
    func.func @main(%x: {t}) -> {t} {{
      %table = memref.get_global @"odd.name" : memref<4xi64>
      %r = {generic("i -> i", f"%x : {t}", f"%x : {t}", body, t)}
      return %r : {t}
    }}""")
    x = np.arange(1001) % 4
    main.check([x], np.array([2, 3, 5, 7])[x])


def test_chosen_constant(entry):
    t = "tensor<2xi64>"
    main = entry(
        f"""func.func @main(%x: {t}, %c: i1) -> {t} {{
      %k = arith.constant dense<[3, 4]> : {t}
      %s = scf.if %c -> {t} {{ scf.yield %k : {t} }} else {{ scf.yield %x : {t} }}
      %r = arith.muli %s, %x : {t}
      return %r : {t}
    }}""",
        "optimize=false",
    )
    x = np.array([5, 6])
    main.check([x, np.array(True)], x * [3, 4])
    main.check([x, np.array(False)], x * x)


def test_splats_and_bitcasts(entry):
    main = entry("""
    func.func @main(%k: f32, %n: index) -> (tensor<?xi32>, tensor<f32>) {
      %s = tensor.splat %k[%n] : tensor<?xf32>
      %b = tensor.bitcast %s : tensor<?xf32> to tensor<?xi32>
      %e = tensor.from_elements %k : tensor<f32>
      return %b, %e : tensor<?xi32>, tensor<f32>
    }""")
    k = random()
    main.check([k, np.array(37)], np.full(37, k).view(np.int32), k)


def test_reshape_is_checked(entry):
    main = entry("""
    func.func @main(%x: tensor<?xf32>, %m: i64, %n: i64) -> tensor<?x?xf32> {
      %shape = tensor.from_elements %m, %n : tensor<2xi64>
      %r = tensor.reshape %x(%shape) : (tensor<?xf32>, tensor<2xi64>) -> tensor<?x?xf32>
      return %r : tensor<?x?xf32>
    }""")
    x, four = random(12), np.array(4)
    main.check([x, np.array(3), four], x.reshape(3, 4))
    assert main.invoke([x, four, four], [guarded((4, 4), np.float32)]) == SHAPE_MISMATCH
