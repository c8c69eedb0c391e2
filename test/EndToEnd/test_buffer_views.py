"""Tensors that view buffers, and buffers that get other names, against NumPy."""

import numpy as np
import pytest
from arrays import random
from entries import OK

T, M = "tensor<4xf32>", "memref<4xf32>"


@pytest.mark.parametrize("optimize", ["false", "true"])
def test_a_view_is_read_before_its_buffer_is_written(entry, optimize):
    source = f"""func.func @main(%m: {M}, %x: {T}) -> {T} {{
      %view = bufferization.to_tensor %m restrict : {M} to {T}
      %negated = arith.negf %view : {T}
      bufferization.materialize_in_destination %x in writable %m : ({T}, {M}) -> ()
      %sum = arith.addf %negated, %x : {T}
      return %sum : {T}
    }}"""
    m, x, result = random(3, 4)
    expected = x - m
    assert entry(source, f"optimize={optimize}").invoke([m, x], [result]) == OK
    np.testing.assert_array_equal(result, expected)
    np.testing.assert_array_equal(m, x)


def test_a_view_is_read_before_its_buffer_is_freed(entry):
    main = entry(f"""func.func @main(%a: {M}, %b: {M}) -> {T} {{
      %first = bufferization.clone %a : {M} to {M}
      %x = bufferization.to_tensor %first restrict : {M} to {T}
      %negated = arith.negf %x : {T}
      memref.dealloc %first : {M}
      %second = bufferization.clone %b : {M} to {M}
      %y = bufferization.to_tensor %second restrict : {M} to {T}
      %sum = arith.addf %negated, %y : {T}
      return %sum : {T}
    }}""")
    a, b = random(2, 4)
    main.check([a, b], b - a)


def test_an_argument_as_a_destination_is_not_written(entry):
    main = entry(f"""func.func @main(%x: {T}, %y: {T}) -> {T} {{
      %negated = arith.negf %x : {T}
      %r = bufferization.materialize_in_destination %negated in %y : ({T}, {T}) -> {T}
      return %r : {T}
    }}""")
    x, y = random(2, 4)
    main.check([x, y], -x)
    np.testing.assert_array_equal(y, random(2, 4)[1])


def test_a_stored_buffer_lives_on(run):
    program = f"""func.func @main(%a: {M}, %b: {M}) -> (f32, f32) {{
      %c0 = arith.constant 0 : index
      %box = memref.alloca() : memref<{M}>
      %first = bufferization.clone %a : {M} to {M}
      memref.store %first, %box[] : memref<{M}>
      %second = bufferization.clone %b : {M} to {M}
      %y = memref.load %second[%c0] : {M}
      %loaded = memref.load %box[] : memref<{M}>
      %x = memref.load %loaded[%c0] : {M}
      memref.dealloc %first : {M}
      memref.dealloc %second : {M}
      return %x, %y : f32, f32
    }}"""
    a, b = random(2, 4)
    assert run(program, [a, b], "--optimize=false", outputs=2) == [a[0], b[0]]


@pytest.mark.parametrize("space", ["", ", 1"])
def test_a_buffer_is_freed_by_another_name(run, space):
    m = f"memref<f32{space}>"
    program = f"""func.func @main(%x: f32) -> f32 {{
      %buffer = memref.alloc() : {m}
      %same = memref.distinct_objects %buffer : {m}
      memref.store %x, %same[] : {m}
      %y = memref.load %same[] : {m}
      memref.dealloc %same : {m}
      return %y : f32
    }}"""
    assert run(program, [np.float32(3)], "--optimize=false") == 3


def test_a_writable_view_as_a_destination_is_written(entry):
    main = entry(f"""func.func @main(%m: {M}, %x: {T}) {{
      %view = bufferization.to_tensor %m restrict writable : {M} to {T}
      %unused = bufferization.materialize_in_destination %x in %view : ({T}, {T}) -> {T}
      return
    }}""")
    m, x = random(2, 4)
    assert main.invoke([m, x]) == OK
    np.testing.assert_array_equal(m, x)


def test_a_callee_returns_a_view(run):
    program = f"""func.func private @view(%m: {M}) -> {T} attributes {{no_inline}} {{
      %view = bufferization.to_tensor %m : {M} to {T}
      return %view : {T}
    }}
    func.func @main(%m: {M}, %x: f32) -> {T} {{
      %view = call @view(%m) : ({M}) -> {T}
      %twice = arith.addf %view, %view : {T}
      linalg.fill ins(%x : f32) outs(%m : {M})
      %r = arith.negf %twice : {T}
      return %r : {T}
    }}"""
    result, memory = run(program, [random(4), np.float32(9)], outputs=2)
    np.testing.assert_array_equal(result, -2 * random(4))
    np.testing.assert_array_equal(memory, [9] * 4)


@pytest.mark.parametrize(
    "write",
    [
        f"linalg.fill ins(%x : f32) outs(%m : {M})",
        f"""%all = tensor.splat %x : {T}
            bufferization.materialize_in_destination %all in restrict writable %m
                : ({T}, {M}) -> ()""",
    ],
    ids=["fill", "materialize"],
)
def test_a_callee_returns_a_view_of_a_global(run, write):
    program = f"""memref.global "private" @state : {M} = dense<[1.0, 2.0, 3.0, 4.0]>
    func.func private @view() -> {T} attributes {{no_inline}} {{
      %m = memref.get_global @state : {M}
      %view = bufferization.to_tensor %m : {M} to {T}
      return %view : {T}
    }}
    func.func @main(%x: f32) -> {T} {{
      %view = call @view() : () -> {T}
      %twice = arith.addf %view, %view : {T}
      %m = memref.get_global @state : {M}
      {write}
      %r = arith.negf %twice : {T}
      return %r : {T}
    }}"""
    np.testing.assert_array_equal(run(program, [np.float32(9)]), [-2, -4, -6, -8])
