"""Calls of a ufunc, against NumPy's."""

import ctypes
import functools
import gc
import pickle
import sys

import hypothesis.extra.numpy as hnp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from superopt._program import Program
from ufuncs import Wrapped

DTYPES = "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split()  # noqa: SIM905


def examples(count):
    return settings(max_examples=count, derandomize=True, deadline=None, database=None)


@functools.cache
def shared(ufunc, target):
    return Wrapped(ufunc, target=target)


@pytest.fixture(scope="module")
def subtract(target):
    return shared(np.subtract, target)


def numbers(*shape, dtype=np.float32):
    return np.random.default_rng(len(shape)).integers(1, 99, shape).astype(dtype)


def assert_same(actual, expected):
    assert type(actual) is type(expected)
    assert_array_equal(actual, expected, strict=True)


@st.composite
def views(draw, memory, shape):
    """A view of `memory` with any order of axes, steps and offset."""
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 1, -1, 2, -2])) for _ in shape]
    whole = [shape[axis] * abs(step) for axis, step in zip(order, steps, strict=True)]
    start = draw(st.sampled_from([0, 1, 5, 2000]))
    view = memory[start : start + np.prod(whole, dtype=int)].reshape(whole)
    view = view[(*(slice(None, None, step) for step in steps), ...)]
    return view.transpose(np.argsort(order))


SHAPES = hnp.mutually_broadcastable_shapes(num_shapes=2, max_dims=3, max_side=5)


@examples(150)
@given(st.data(), SHAPES)
def test_shapes_and_strides(subtract, data, shapes):
    memory = numbers(3000)
    a, b = (data.draw(views(memory, shape)) for shape in shapes.input_shapes)
    assert_same(subtract(a, b), a - b)


@examples(300)
@given(st.data(), SHAPES)
def test_out_that_overlaps_the_arguments(subtract, data, shapes):
    memory = numbers(3000)
    a, b = (data.draw(views(memory, shape)) for shape in shapes.input_shapes)
    out = data.draw(views(memory, shapes.result_shape))
    if a.shape == out.shape and data.draw(st.booleans()):
        out = a
    before, difference = memory.copy(), a - b
    assert subtract(a, b, out=out) is out
    after = memory.copy()
    memory[:] = before
    out[...] = difference
    assert_array_equal(after, memory)


@examples(30)
@given(st.data(), st.sampled_from(DTYPES), st.sampled_from(DTYPES))
def test_dtypes(target, data, first, second):
    a, b = (data.draw(hnp.arrays(dtype, 37)) for dtype in (first, second))
    if data.draw(st.booleans()):
        b = b[0]
    with np.errstate(all="ignore"):
        assert_same(shared(np.add, target)(a, b), a + b)


def test_bfloat16(target):
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    a = numbers(50, dtype=bfloat16)
    add = shared(np.add, target)
    assert_same(add(a, bfloat16(0.3)), a + bfloat16(0.3))
    assert_same(add(a, bfloat16(1), out=np.empty(50)), (a + 1).astype(float))


def test_scalars(subtract):
    a = numbers(4)
    for x, y in [
        (a, 0.1),
        (2, a),
        (a, np.float64(0.1)),
        (a, np.array(3, ">f4")),
        (np.float32(5), np.array(3, np.float32)),
        (1.5, 0.25),
        ([[1.0], [2.0]], (3.0, 4.0)),
    ]:
        assert_same(subtract(x, y), np.subtract(x, y))
    with pytest.raises(OverflowError):
        subtract(numbers(4, dtype=np.uint8), 256)


def test_arrays_that_compiled_code_cannot_address(subtract):
    a, b = numbers(9), numbers(9)[::-1]
    unaligned = np.zeros(37, np.uint8)[1:].view(np.float32)
    packed = np.zeros(9, "u1,f4")["f1"]
    for odd in (unaligned, packed, np.zeros(9, ">f4")):
        odd[:] = a
        assert_same(subtract(odd, b), a - b)
        assert subtract(a, b, out=odd) is odd
        assert_array_equal(odd, a - b)


def test_empty_and_read_only_arrays(subtract):
    a = numbers(3, 4)
    assert_same(subtract(a[:0], a[0]), a[:0] - a[0])
    assert_same(subtract(a[:, :1], a[0, :0]), a[:, :1] - a[0, :0])
    same = np.broadcast_to(np.float32(3), (3, 4))
    assert_same(subtract(same, same), same - same)


def test_a_result_has_its_arguments_order(subtract):
    a = numbers(2, 3, 4).transpose(2, 0, 1)
    assert subtract(a, a).strides == (a - a).strides


def test_contiguous_arrays_share_one_program():
    negative = Wrapped(np.negative)
    for a in (numbers(7), numbers(2, 3), numbers(2, 1, 3, 4).T, numbers(1), numbers(0)):
        assert_same(negative(a), -a)
    assert_array_equal(
        negative(numbers(8).reshape([2] * 3 + [1] * 61)).ravel(), -numbers(8)
    )
    assert len(negative.compiled) == 1


def test_out(subtract):
    a = numbers(3)
    for dtype in ("f2", "f8", "c8"):
        assert_same(
            subtract(a, a[::-1], np.empty(3, dtype)), (a - a[::-1]).astype(dtype)
        )
    assert_same(subtract(a, a, out=(None,)), a - a)
    assert_array_equal(subtract(a, 1, out=np.empty((2, 3), "f4")), [a - 1, a - 1])
    assert_array_equal(subtract(1.5, 0.25, out=np.empty(40)), np.full(40, 1.25))
    assert_same(subtract(1.5, 0.25, out=np.empty(())), np.array(1.25))


def test_several_outputs(target):
    divide = shared(np.divmod, target)
    a, b = numbers(50, dtype=np.int32), numbers(50, dtype=np.int32)[::-1].copy()
    quotient, remainder = np.divmod(a, b)
    assert_array_equal(divide(a, b), (quotient, remainder))
    out = np.empty(50, np.int32)
    first, second = divide(a, b, out=(None, out))
    assert second is out
    assert_array_equal((first, second), (quotient, remainder))
    assert_array_equal(divide(a, b, out), (quotient, remainder))
    with pytest.raises(ValueError, match="one entry for each result"):
        divide(a, b, out=out)
    divide(a, b, out, out)
    assert_array_equal(out, remainder)
    divide(a, b, b, a)
    assert_array_equal((b, a), (quotient, remainder))


def test_a_refused_call_writes_nothing(subtract):
    a, out = numbers(3), np.zeros(3, np.float32)
    with_units = type("Quantity", (np.ndarray,), {"__array_ufunc__": print})
    for error, message, arguments, given_out in [
        (TypeError, r"subtract\(\) takes 2 arguments, not 1", (a,), out),
        (TypeError, "both by position and by keyword", (a, a, out), out),
        (ValueError, r"shapes \(3,\) \(2,\) \(3,\)", (a, a[:2]), out),
        (ValueError, r"shapes \(3,\) \(3,\) \(1,\)", (a, a), out[:1]),
        (ValueError, "one entry for each result", (a, a), (out, out)),
        (ValueError, "read-only", (a, a), np.broadcast_to(out, 3)),
        (TypeError, "must be an array, not list", (a, a), [0, 0, 0]),
        (TypeError, "float32 to int32", (a, a), out.view(np.int32)),
        (TypeError, "complex64 is not supported", (a, a + 1j), out),
        (TypeError, "object is not supported", (a, None), out),
        (TypeError, "<U1 is not supported", (a, "1"), out),
        (TypeError, "mask", (a, np.ma.masked_less(a, 50)), out),
        (TypeError, "arithmetic of its own", (a, a.view(with_units)), out),
        (
            ValueError,
            "too large",
            (np.broadcast_to(a[0], (2**40, 1)), np.broadcast_to(a[0], 2**40)),
            None,
        ),
    ]:
        with pytest.raises(error, match=message):
            subtract(*arguments, out=given_out)
    with pytest.raises(TypeError, match="no keyword 'where'"):
        subtract(a, a, out=out, where=True)
    assert not out.any()


def test_a_warning_of_the_compiler_names_the_call():
    with pytest.warns(RuntimeWarning, match="budget cannot be met") as caught:
        Wrapped(np.sqrt, rtol=1e-12)(numbers(3))
    assert caught[0].filename == __file__


def test_ranges(target):
    tanh = Wrapped(np.tanh, {"a": (0, 1)}, rtol=1e-6, target=target)
    a = np.linspace(0, 1, 1001, dtype=np.float32)
    assert_allclose(tanh(a), np.tanh(a.astype(float)), rtol=1e-6)
    assert "superopt.range = [0.0" in tanh._specialize().source


@pytest.mark.parametrize(
    "dtype, ends, written",
    [
        ("f8", (None, 2), "[unit, 2.0"),
        ("f4", (0, 0.1), f", {float(np.float32(0.1)):.17e}]"),
        ("u1", (None, 100), "[0.0"),
        ("u1", (0, 200), None),
    ],
)
def test_a_range_holds_for_the_elements_as_mlir_reads_them(dtype, ends, written):
    source = Wrapped(np.negative, {"a": ends})._specialize(np.ones(2, dtype)).source
    assert written in source if written else "superopt.range" not in source


@pytest.mark.parametrize(
    "ranges", [{"c": (0, 1)}, {"a": (1, 0)}, {"a": (0, np.nan)}, {"a": ("0]", 1)}]
)
def test_wrong_ranges(ranges):
    with pytest.raises((TypeError, ValueError), match="'[ac]'"):
        Wrapped(np.negative, ranges)


def test_a_specialization_runs_on_its_arguments():
    a, b = numbers(4, 3, 2).T, numbers(2, 1, 1, dtype=np.int8)
    specialization = Wrapped(np.subtract)._specialize(a, b)
    program = Program(specialization.source, specialization.options)
    result = program(*specialization.arguments)
    assert_array_equal(np.sort(result, axis=None), np.sort(a - b, axis=None))


def test_a_ufunc_that_has_run_can_be_pickled(subtract):
    a = numbers(3)
    subtract(a, a)
    assert_same(pickle.loads(pickle.dumps(subtract))(a, a), a - a)


def heap_bytes():
    class Info(ctypes.Structure):
        _fields_ = [("fields", ctypes.c_size_t * 10)]

    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = Info
    return mallinfo().fields[7]


def test_many_calls_leak_nothing():
    subtract = shared(np.subtract, "cpu")
    a, wide = numbers(3), np.empty(3)

    def measure(rounds):
        for _ in range(rounds):
            subtract(a, 1)
            subtract(a, a, out=a)
            subtract(a.astype(">f4"), np.float32(1), out=wide)
            subtract(1.5, 0.25)
            with pytest.raises(ValueError):
                subtract(a, a[:2])
        gc.collect()
        references = [sys.getrefcount(x) for x in (a, a.dtype, wide, subtract)]
        return references, sys.getallocatedblocks(), heap_bytes()

    before, after = measure(100), measure(10000)
    assert after[0] == before[0]
    assert after[1] - before[1] < 1000
    assert after[2] - before[2] < 100000
