"""Ops that the optimizer leaves alone, on every target, against NumPy."""

import numpy as np
import pytest
from arrays import random
from entries import SHAPE_MISMATCH, guarded
from numpy.lib.stride_tricks import sliding_window_view
from stages import generic


def integers(*shape):
    return random(*shape, dtype=np.int64)


def test_convolution_is_checked(entry):
    t = "tensor<?xi64>"
    main = entry(f"""func.func @main(%x: {t}, %w: {t}, %y: {t}) -> {t} {{
      %r = linalg.conv_1d ins(%x, %w : {t}, {t}) outs(%y : {t}) -> {t}
      return %r : {t}
    }}""")
    x, w = np.arange(9), np.array([1, -2, 4])
    main.check([x, w, np.ones(7, np.int64)], np.correlate(x, w) + 1)
    results = [guarded([8], np.int64)]
    assert main.invoke([x, w, np.ones(8, np.int64)], results) == SHAPE_MISMATCH


@pytest.mark.parametrize("window, stride", [(3, 2), (1, 1), (1, 2)])
def test_convolution_and_pooling(entry, window, stride):
    n = (9 - window) // stride + 1
    x_type, w_type = "tensor<2x3x9x9xi64>", f"tensor<4x3x{window}x{window}xi64>"
    t, p = f"tensor<2x4x{n}x{n}xi64>", f"tensor<2x4x{n // 2}x{n // 2}xi64>"
    main = entry(f"""func.func @main(%x: {x_type}, %w: {w_type}, %b: {t}) -> {p} {{
      %c = linalg.conv_2d_nchw_fchw {{strides = dense<{stride}> : tensor<2xi64>}}
          ins(%x, %w : {x_type}, {w_type}) outs(%b : {t}) -> {t}
      %s = arith.muli %c, %b : {t}
      %low = arith.constant dense<-50> : {p}
      %window = tensor.empty() : tensor<2x2xi64>
      %r = linalg.pooling_nchw_max {{strides = dense<2> : tensor<2xi64>}}
          ins(%s, %window : {t}, tensor<2x2xi64>) outs(%low : {p}) -> {p}
      return %r : {p}
    }}""")
    x, w, b = integers(2, 3, 9, 9), integers(4, 3, window, window), integers(2, 4, n, n)
    patches = sliding_window_view(x, (window, window), (2, 3))[:, :, ::stride, ::stride]
    s = (np.einsum("nchwij,fcij->nfhw", patches, w) + b) * b
    pooled = sliding_window_view(s, (2, 2), (2, 3))[:, :, ::2, ::2]
    main.check([x, w, b], pooled.max((4, 5), initial=-50))


def test_overlapping_writes(entry):
    main = entry("""
    func.func @main(%x: tensor<3x5x4xi64>, %y: tensor<3x8xi64>) -> tensor<3x8xi64> {
      %r = linalg.generic {indexing_maps = [affine_map<(b, i, j) -> (b, i, j)>,
                                            affine_map<(b, i, j) -> (b, i + j)>],
                           iterator_types = ["parallel", "reduction", "reduction"]}
          ins(%x : tensor<3x5x4xi64>) outs(%y : tensor<3x8xi64>) {
      ^bb0(%a: i64, %o: i64):
        %s = arith.addi %a, %o : i64
        linalg.yield %s : i64
      } -> tensor<3x8xi64>
      return %r : tensor<3x8xi64>
    }""")
    x, y = integers(3, 5, 4), integers(3, 8)
    expected = y.copy()
    for i in range(5):
        expected[:, i : i + 4] += x[:, i]
    main.check([x, y], expected)


def test_pad_and_concat(entry):
    t = "tensor<?xi64>"
    main = entry(f"""func.func @main(%x: {t}, %k: i64) -> {t} {{
      %p = tensor.pad %x low[1] high[2] {{
      ^bb0(%i: index):
        tensor.yield %k : i64
      }} : {t} to {t}
      %r = tensor.concat dim(0) %p, %x : ({t}, {t}) -> {t}
      return %r : {t}
    }}""")
    x = np.arange(5)
    main.check([x, np.array(7)], np.r_[7, x, 7, 7, x])


def test_sum_of_gathered_rows(entry):
    t, v, table = "tensor<6x4xi64>", "tensor<4xi64>", "tensor<9x4xi64>"
    body = f"""^bb0(%row: index, %o: i64):
      %j = linalg.index 1 : index
      %e = tensor.extract %squares[%row, %j] : {table}
      linalg.yield %e : i64"""
    main = entry(f"""
    func.func @main(%table: {table}, %rows: tensor<6xindex>, %init: {v}) -> {v} {{
      %squares = arith.muli %table, %table : {table}
      %empty = tensor.empty() : {t}
      %g = {generic("i -> ij", "%rows : tensor<6xindex>", f"%empty : {t}", body, t)}
      %r = linalg.reduce {{ arith.addi }} ins(%g : {t}) outs(%init : {v})
          dimensions = [0]
      return %r : {v}
    }}""")
    values, rows, init = integers(9, 4), np.array([8, 0, 3, 3, 5, 1]), integers(4)
    main.check([values, rows, init], init + (values**2)[rows].sum(0))


@pytest.mark.parametrize("used", ["%r#0", "%r#1"])
def test_maximum_and_its_first_index(entry, used):
    t, v = "tensor<7x40xi64>", "tensor<7xi64>"
    main = entry(f"""func.func @main(%x: {t}) -> {v} {{
      %low = arith.constant dense<-9> : {v}
      %r:2 = linalg.generic {{indexing_maps = [affine_map<(i, j) -> (i, j)>,
          affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
          iterator_types = ["parallel", "reduction"]}}
          ins(%x : {t}) outs(%low, %low : {v}, {v}) {{
      ^bb0(%a: i64, %best: i64, %at: i64):
        %j = linalg.index 1 : index
        %here = arith.index_cast %j : index to i64
        %max = arith.maxsi %a, %best : i64
        %wins = arith.cmpi sgt, %a, %best : i64
        %where = arith.select %wins, %here, %at : i64
        linalg.yield %max, %where : i64, i64
      }} -> ({v}, {v})
      return {used} : {v}
    }}""")
    x = integers(7, 40) % 5
    main.check([x], x.max(1) if used == "%r#0" else x.argmax(1))


def test_single_elements(entry):
    t = "tensor<?xi64>"
    main = entry(f"""
    func.func @main(%x: {t}, %i: index, %k: i64) -> ({t}, tensor<2xi64>) {{
      %c0 = arith.constant 0 : index
      %zero = arith.constant dense<0> : tensor<i64>
      %sum = linalg.reduce {{ arith.addi }} ins(%x : {t}) outs(%zero : tensor<i64>)
          dimensions = [0]
      %total = tensor.extract %sum[] : tensor<i64>
      %chosen = tensor.extract %x[%i] : {t}
      %scale = arith.muli %total, %k : i64
      %scales = linalg.fill ins(%scale : i64) outs(%x : {t}) -> {t}
      %y = arith.muli %x, %scales : {t}
      %z = tensor.insert %chosen into %y[%c0] : {t}
      %pair = tensor.from_elements %k, %total : tensor<2xi64>
      return %z, %pair : {t}, tensor<2xi64>
    }}""")
    x = integers(11)
    expected = np.r_[x[4], x[1:] * x.sum() * 3]
    main.check([x, np.array(4), np.array(3)], expected, np.array([3, x.sum()]))


def test_large_weights(entry):
    w = (integers(300, 500) % 7).astype(np.float32)
    a, b, c = (f"tensor<{shape}xf32>" for shape in ["8x300", "300x500", "8x500"])
    main = entry(f"""func.func @main(%x: {a}, %y: {c}) -> {c} {{
      %w = arith.constant dense_resource<w> : {b}
      %r = linalg.matmul ins(%x, %w : {a}, {b}) outs(%y : {c}) -> {c}
      return %r : {c}
    }}
    {{-# dialect_resources: {{ builtin: {{
      w: "0x04000000{w.tobytes().hex()}" }} }} #-}}""")
    x, y = integers(8, 300).astype(np.float32), integers(8, 500).astype(np.float32)
    for _ in range(2):
        main.check([x, y], x @ w + y)


def test_pack_and_unpack(entry):
    t, p = "tensor<5x6xi64>", "tensor<3x2x2x3xi64>"
    tiles = "inner_dims_pos = [0, 1] inner_tiles = [2, 3]"
    main = entry(f"""func.func @main(%x: {t}, %k: i64) -> ({p}, {t}) {{
      %empty = tensor.empty() : {p}
      %p = linalg.pack %x padding_value(%k : i64) {tiles} into %empty : {t} -> {p}
      %ramp = tensor.generate {{
      ^bb0(%a: index, %b: index, %c: index, %d: index):
        %n = arith.index_cast %d : index to i64
        tensor.yield %n : i64
      }} : {p}
      %s = arith.addi %p, %ramp : {p}
      %u = linalg.unpack %s {tiles} into %x : {p} -> {t}
      return %p, %u : {p}, {t}
    }}""")
    x = integers(5, 6)
    packed = np.r_[x, np.full((1, 6), 9)].reshape(3, 2, 2, 3).swapaxes(1, 2)
    main.check([x, np.array(9)], packed, x + np.arange(6) % 3)


def test_padding_must_not_be_negative(entry):
    t = "tensor<?xi64>"
    main = entry(f"""func.func @main(%x: tensor<5xi64>, %n: index) -> {t} {{
      %zero = arith.constant 0 : i64
      %r = tensor.pad %x low[%n] high[1] {{
      ^bb0(%i: index):
        tensor.yield %zero : i64
      }} : tensor<5xi64> to {t}
      return %r : {t}
    }}""")
    x = integers(5)
    main.check([x, np.array(2)], np.pad(x, (2, 1)))
    results = [guarded([5], np.int64)]
    assert main.invoke([x, np.array(-1)], results) == SHAPE_MISMATCH


def test_views_of_one_element(entry):
    s = "tensor<i64>"
    main = entry(f"""func.func @main(%x: tensor<?xi64>) -> {s} {{
      %unranked = tensor.cast %x : tensor<?xi64> to tensor<*xi64>
      %ranked = tensor.cast %unranked : tensor<*xi64> to tensor<?xi64>
      %scalar = tensor.collapse_shape %ranked [] : tensor<?xi64> into {s}
      %empty = tensor.empty() : {s}
      %packed = linalg.pack %scalar inner_dims_pos = [] inner_tiles = []
          into %empty : {s} -> {s}
      %r = arith.muli %packed, %scalar : {s}
      return %r : {s}
    }}""")
    main.check([np.array([7])], np.array(49))
    results = [np.zeros((), np.int64)]
    assert main.invoke([integers(2)], results) == SHAPE_MISMATCH


def test_softmax_of_a_tensor_into_a_memref(run, target):
    t, m = "tensor<2x3xf32>", "memref<2x3xf32>"
    program = f"""func.func @main(%x: {t}, %y: {m}) {{
      linalg.softmax dimension(1) ins(%x : {t}) outs(%y : {m})
      return
    }}"""
    x = random(2, 3) / 16
    expected = np.exp(x) / np.exp(x).sum(1, keepdims=True)
    actual = run(program, [x, x], f"--target={target}")
    np.testing.assert_allclose(actual, expected, rtol=1e-6)


def test_a_branch_decides_the_size_of_a_result(entry):
    t = "tensor<?xi64>"
    main = entry(f"""func.func @main(%x: {t}, %y: {t}, %first: i1) -> {t} {{
      %either = scf.if %first -> {t} {{
        %twice = arith.addi %x, %x : {t}
        scf.yield %twice : {t}
      }} else {{
        scf.yield %y : {t}
      }}
      %r = arith.muli %either, %either : {t}
      return %r : {t}
    }}""")
    x, y = integers(3), integers(70)
    main.check([x, y, np.array(True)], 4 * x * x)
    main.check([x, y, np.array(False)], y * y)
