"""What the CPU back end runs outside map kernels."""

import ctypes

import numpy as np
import pytest
from entries import OK, SHAPE_MISMATCH, WORKSPACE_TOO_SMALL, guarded, is_intact


@pytest.fixture
def target():
    return "cpu"


def i64(value):
    return np.array(value, np.int64)


def test_recursion_and_branches(entry):
    main = entry("""func.func @main(%n: i64) -> i64 {
      %one = arith.constant 1 : i64
      %small = arith.cmpi sle, %n, %one : i64
      cf.cond_br %small, ^done, ^more
    ^done:
      return %one : i64
    ^more:
      %m = arith.subi %n, %one : i64
      %f = func.call @main(%m) : (i64) -> i64
      %r = arith.muli %f, %n : i64
      return %r : i64
    }""")
    main.check([i64(10)], i64(3628800))


def test_what_upstream_folds_wrongly(entry):
    source = """func.func @main(%x: index, %y: i32, %z: i64) -> (index, i8, i64) {
      %a = arith.index_cast %x : index to i8
      %b = arith.index_cast %a : i8 to index
      %c = arith.trunci %y : i32 to i16
      %d = arith.trunci %c overflow<nuw> : i16 to i8
      %k = arith.constant 1189465982 : i64
      %e = arith.ceildivsi %z, %k : i64
      return %b, %d, %e : index, i8, i64
    }"""
    arguments = [i64(256), np.array(65536, np.int32), i64(-(2**63))]
    main = entry(source, "optimize=false")
    main.check(arguments, i64(0), np.int8(0), i64(-7754212542))


def test_affine_loops_globals_and_constants(entry):
    main = entry("""
    memref.global "private" constant @weights : memref<3xi64> = dense<[2, 3, 5]>
    func.func @main(%x: memref<?xi64, strided<[?], offset: ?>>, %at: index) -> i64 {
      %table = arith.constant dense<[10, 20, 30]> : tensor<3xi64>
      %weights = memref.get_global @weights : memref<3xi64>
      %sum = memref.alloca() : memref<i64>
      %first = tensor.extract %table[%at] : tensor<3xi64>
      memref.store %first, %sum[] : memref<i64>
      affine.for %i = 0 to 6 {
        %a = affine.load %x[%i] : memref<?xi64, strided<[?], offset: ?>>
        %w = affine.load %weights[%i mod 3] : memref<3xi64>
        %s = affine.load %sum[] : memref<i64>
        %p = arith.muli %a, %w : i64
        %t = arith.addi %s, %p : i64
        affine.store %t, %sum[] : memref<i64>
      }
      %r = memref.load %sum[] : memref<i64>
      return %r : i64
    }""")
    x = np.arange(12)[::-2]
    main.check([x, i64(1)], 20 + x @ [2, 3, 5, 2, 3, 5])


def test_matmul_in_a_loop(entry):
    t = "tensor<?x?xi64>"
    main = entry(f"""func.func @main(%a: {t}, %x: {t}, %n: index) -> {t} {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %five = arith.constant 5 : i64
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%y = %x) -> {t} {{
        %f = linalg.fill ins(%five : i64) outs(%y : {t}) -> {t}
        %p = linalg.matmul ins(%a, %y : {t}, {t}) outs(%f : {t}) -> {t}
        scf.yield %p : {t}
      }}
      return %r : {t}
    }}""")
    a, x = np.arange(16).reshape(4, 4), np.arange(12).reshape(3, 4).T
    main.check([a, x, i64(2)], a @ (a @ x + 5) + 5)
    results = [guarded((4, 3), np.int64)]
    assert main.invoke([a[:, :3], x, i64(2)], results) == SHAPE_MISMATCH


class MallocInfo(ctypes.Structure):
    _fields_ = [("counts", ctypes.c_size_t * 10)]


def heap_bytes():
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = MallocInfo
    counts = mallinfo().counts
    return counts[4] + counts[7]


def test_tensors_of_unforeseen_size_are_freed(entry):
    t = "tensor<?xi64>"
    main = entry(f"""func.func @main(%x: {t}, %limit: index) -> i64 {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %r = scf.while (%y = %x) : ({t}) -> {t} {{
        %n = tensor.dim %y, %c0 : {t}
        %more = arith.cmpi ult, %n, %limit : index
        scf.condition(%more) %y : {t}
      }} do {{ ^bb0(%y: {t}):
        %d = arith.addi %y, %y : {t}
        %z = tensor.concat dim(0) %d, %y : ({t}, {t}) -> {t}
        scf.yield %z : {t}
      }}
      %e = tensor.extract %r[%c1] : {t}
      return %e : i64
    }}""")
    main.check([np.arange(2), i64(2)], i64(1))
    before = heap_bytes()
    main.check([np.arange(2), i64(2**19)], i64(2**18))
    assert heap_bytes() - before < 2**20


def test_tensors_through_branches_affine_loops_and_recursion(entry):
    t = "tensor<4xi64>"
    main = entry(f"""func.func @main(%x: {t}, %n: i64) -> {t} {{
      %zero = arith.constant 0 : i64
      %one = arith.constant 1 : i64
      %done = arith.cmpi eq, %n, %zero : i64
      cf.cond_br %done, ^exit(%x : {t}), ^more
    ^more:
      %y = affine.for %i = 0 to 3 iter_args(%a = %x) -> {t} {{
        %b = arith.addi %a, %a : {t}
        affine.yield %b : {t}
      }}
      %m = arith.subi %n, %one : i64
      %z = func.call @main(%y, %m) : ({t}, i64) -> {t}
      %s = arith.addi %z, %x : {t}
      cf.br ^exit(%s : {t})
    ^exit(%r: {t}):
      return %r : {t}
    }}""")
    x = np.arange(4)
    main.check([x, i64(0)], x)
    main.check([x, i64(2)], 73 * x)


def test_two_edges_to_one_block(entry):
    t = "tensor<4xi64>"
    source = f"""func.func @main(%x: {t}, %c: i1) -> {t} {{
      %y = arith.addi %x, %x : {t}
      cf.cond_br %c, ^exit(%y : {t}), ^exit(%x : {t})
    ^exit(%r: {t}):
      return %r : {t}
    }}"""
    main, x = entry(source, "optimize=false"), np.arange(4)
    main.check([x, np.array(True)], 2 * x)
    main.check([x, np.array(False)], x)


def test_kernels_in_a_forall(entry):
    row = "memref<?xi64, strided<[1], offset: ?>>"
    main = entry(f"""func.func @main(%x: memref<?x?xi64>, %n: index) {{
      scf.forall (%i) in (%n) {{
        %k = arith.index_cast %i : index to i64
        %row = memref.subview %x[%i, 0] [1, %i] [1, 1] : memref<?x?xi64> to {row}
        linalg.fill ins(%k : i64) outs(%row : {row})
      }}
      return
    }}""")
    x = np.zeros((9, 9), np.int64)
    assert main.invoke([x, i64(9)]) == OK
    np.testing.assert_array_equal(x, np.tril(np.indices(x.shape)[0], -1))
    assert main.invoke([x, i64(10)]) == SHAPE_MISMATCH


def test_softmax(entry):
    t = "tensor<?x?xf64>"
    main = entry(f"""func.func @main(%x: {t}) -> {t} {{
      %r = linalg.softmax dimension(1) ins(%x : {t}) outs(%x : {t}) -> {t}
      return %r : {t}
    }}""")
    x, result = np.linspace(-3, 3, 35).reshape(5, 7), guarded((5, 7), np.float64)
    assert main.invoke([x], [result]) == OK
    expected = np.exp(x) / np.exp(x).sum(1, keepdims=True)
    np.testing.assert_allclose(result, expected, rtol=1e-14)


def test_growing_tensor_in_a_loop_is_refused_before_it_is_written(entry):
    t = "tensor<?xi64>"
    source = f"""func.func @main(%x: {t}, %y: tensor<64xi64>, %n: index) -> {t} {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %r = scf.for %i = %c0 to %c1 step %c1 iter_args(%p = %x) -> {t} {{
        %e = tensor.empty(%n) : {t}
        %s = linalg.copy ins(%y : tensor<64xi64>) outs(%e : {t}) -> {t}
        scf.yield %s : {t}
      }}
      return %r : {t}
    }}"""
    result = guarded([40], np.int64)
    arguments = [np.arange(40), np.arange(64), i64(64)]
    assert entry(source, "optimize=false").invoke(arguments, [result]) == SHAPE_MISMATCH
    assert is_intact(result)


def test_source_from_windows(entry):
    source = "\ufefffunc.func @main(%x: i64) -> i64 {\r\n  return %x : i64\r\n}\r\n"
    entry(source).check([i64(3)], i64(3))


def test_failed_check_in_recursion_is_a_status(entry):
    t = "memref<?xi64>"
    main = entry(f"""func.func private @down(%x: {t}, %y: {t}, %n: i64) -> {t} {{
      %one = arith.constant 1 : i64
      %last = arith.cmpi sle, %n, %one : i64
      %r = scf.if %last -> {t} {{
        linalg.add ins(%x, %y : {t}, {t}) outs(%y : {t})
        scf.yield %y : {t}
      }} else {{
        %m = arith.subi %n, %one : i64
        %s = func.call @main(%x, %y, %m) : ({t}, {t}, i64) -> i64
        scf.yield %y : {t}
      }}
      return %r : {t}
    }}
    func.func @main(%x: {t}, %y: {t}, %n: i64) -> i64 {{
      %c0 = arith.constant 0 : index
      %r = call @down(%x, %y, %n) : ({t}, {t}, i64) -> {t}
      %first = memref.load %r[%c0] : {t}
      return %first : i64
    }}""")
    result = i64(0)
    assert main.invoke([np.full(4, 2), np.full(4, 3), i64(5)], [result]) == OK
    assert result == 5
    arguments = [np.full(3, 2), np.full(4, 3), i64(5)]
    assert main.invoke(arguments, [result]) == SHAPE_MISMATCH


def test_workspace_size_does_not_wrap(entry):
    t = "memref<?x?xi64>"
    source = f"""func.func @main(%m: index, %n: index, %k: i64) -> i64 {{
      %c0 = arith.constant 0 : index
      %t = memref.alloc(%m, %n) : {t}
      linalg.fill ins(%k : i64) outs(%t : {t})
      %r = memref.load %t[%c0, %c0] : {t}
      return %r : i64
    }}"""
    main = entry(source, "optimize=false")
    main.check([i64(3), i64(50), i64(7)], i64(7))
    for m, n in [(2**61, 1), (2**32, 2**32), (2**63 - 1, 2**63 - 1)]:
        status = main.invoke([i64(m), i64(n), i64(7)], [i64(0)], workspace_bytes=4096)
        assert status == WORKSPACE_TOO_SMALL
