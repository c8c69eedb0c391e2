"""superopt.compile: MLIR text that is called as its signature says."""

import gc
import os
import pickle
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import superopt
from numpy.testing import assert_array_equal
from superopt._program import Program

PRODUCT = """
func.func @main(%a: tensor<?x?xf32>, %b: tensor<?x3xf32>, %s: f32) -> tensor<?x3xf32> {
  %c0 = arith.constant 0 : index
  %m = tensor.dim %a, %c0 : tensor<?x?xf32>
  %start = tensor.splat %s[%m] : tensor<?x3xf32>
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x3xf32>)
                     outs(%start : tensor<?x3xf32>) -> tensor<?x3xf32>
  return %r : tensor<?x3xf32>
}"""

ACCUMULATE = """
func.func @main(%x: memref<?xi32>, %y: memref<?xi32>) {
  linalg.add ins(%x, %y : memref<?xi32>, memref<?xi32>) outs(%y : memref<?xi32>)
  return
}"""

SCALARS = """
func.func @main(%a: i8, %b: i1, %c: index, %d: f16) -> (i8, i1, index, f16) {
  return %a, %b, %c, %d : i8, i1, index, f16
}"""

WAIT = """
func.func @main(%flags: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %_ = memref.atomic_rmw addi %one, %flags[%c0] : (i32, memref<2xi32>) -> i32
  scf.while : () -> () {
    %flag = memref.atomic_rmw maxs %one, %flags[%c1] : (i32, memref<2xi32>) -> i32
    %waits = arith.cmpi sle, %flag, %one : i32
    scf.condition(%waits)
  } do {
    scf.yield
  }
  return
}"""


def integers(*shape):
    return np.random.default_rng(0).integers(-9, 9, shape).astype(np.float32)


@pytest.fixture(scope="module")
def product(target):
    return superopt.compile(PRODUCT, target=target)


@pytest.fixture(scope="module")
def accumulate(target):
    return superopt.compile(ACCUMULATE, target=target)


def test_tensors_of_any_layout(product):
    a, b = integers(5, 4), integers(4, 3)
    expected = a @ b + 2
    for x in (a, a.T.copy().T, a[::-1].copy()[::-1], a.astype(">f4"), a.tolist()):
        result = product(x, b, 2)
        assert result.dtype == np.float32
        assert_array_equal(result, expected)
    assert product(a[:0], b, 2.0).shape == (0, 3)
    assert_array_equal(product(a[:, :0], b[:0], np.float32(2)), np.full((5, 3), 2))


def test_out(product):
    a, b = integers(3, 3), integers(3, 3)[::-1]
    expected = a @ b
    gaps = np.ones((3, 6), np.float32)
    for out in (np.empty((3, 3)), gaps[:, ::2], a):
        assert product(a, b, 0, out=out) is out
        assert_array_equal(out, expected)
    assert (gaps[:, 1::2] == 1).all()


def test_wrong_arguments(product):
    wide = np.ones((5, 4))
    a, b = integers(5, 4), integers(4, 3)
    for error, message, arguments, out in [
        (TypeError, "takes 3 arguments, not 2", (a, b), None),
        (TypeError, "0 must have the dtype float32, not float64", (wide, b, 0), None),
        (ValueError, r"1 must have the shape \(\?, 3\), not \(5, 4\)", (a, a, 0), None),
        (ValueError, r"shapes \(5, 4\) \(2, 3\) \(\)", (a, b[:2], 0), None),
        (TypeError, "2 must be a scalar", (a, b, b), None),
        (ValueError, r"shape \(4, 3\), not \(5, 3\)", (a, b, 0), b.copy()),
        (TypeError, "same_kind", (a, b, 0), np.empty((5, 3), int)),
    ]:
        with pytest.raises(error, match=message):
            product(*arguments, out=out)


def test_memrefs_are_written_in_place(accumulate):
    x, y = np.arange(5, dtype=np.int32), np.ones(5, np.int32)
    assert accumulate(x, y) is None
    assert_array_equal(y, x + 1)
    accumulate(y, y)
    assert_array_equal(y, 2 * x + 2)


def test_a_write_is_never_lost_in_a_copy(accumulate):
    x = np.arange(4, dtype=np.int32)
    for error, message, y in [
        (TypeError, "must be an array", [0, 0, 0, 0]),
        (ValueError, "read-only", np.broadcast_to(x, 4)),
        (ValueError, "byte order", x.astype(">i4")),
        (ValueError, "strides", np.zeros(8, np.int32)[::2]),
    ]:
        with pytest.raises(error, match=message):
            accumulate(x, y)


def test_scalars():
    dtypes = tuple(map(np.dtype, ["u1", "?", "i8", "f2"]))
    program = Program(SCALARS, {}, results=dtypes)
    results = program(np.uint8(200), True, 2**40, 0.1)
    assert results == (200, True, 2**40, np.float16(0.1))
    assert tuple(map(type, results)) == tuple(dtype.type for dtype in dtypes)
    for wide in (300, np.int64(300)):
        with pytest.raises(OverflowError):
            program(wide, True, 0, 0)
    with pytest.raises(TypeError, match="argument 0 must be int8, not float"):
        program(1.5, True, 0, 0)
    with pytest.raises(TypeError, match="argument 1 must be bool, not int"):
        program(1, 2, 0, 0)


@pytest.mark.parametrize(
    "source, options, message",
    [
        ("func.func @main(", {}, "<source>:1:"),
        (SCALARS + "\0 rest", {}, "NUL"),
        (SCALARS, {"entry": "other"}, "no function 'other'"),
        (SCALARS, {"target": "z80"}, "z80"),
    ],
)
def test_compile_errors(source, options, message):
    with pytest.raises(superopt.CompileError, match=message):
        superopt.compile(source, **options)


def test_a_named_target_needs_no_hardware():
    assert ".entry" in Program(ACCUMULATE, {"target": "sm_80"}).text("ptx")


def test_other_threads_run_during_a_call():
    # The function returns only after Python has seen that it began.
    wait = superopt.compile(WAIT)
    flags = np.zeros(2, np.int32)
    thread = threading.Thread(target=wait, args=(flags,))
    thread.start()
    while not flags[0]:
        assert thread.is_alive()
    flags[1] = 2
    thread.join()


def test_calls_from_several_threads(product):
    b = integers(64, 3)
    rows = [integers(50 + i, 64) for i in range(40)]
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda a: product(a, b, 0), rows)
        for a, result in zip(rows, results, strict=True):
            assert_array_equal(result, a @ b)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_call_after_a_fork():
    accumulate = superopt.compile(ACCUMULATE)
    x, y = np.ones(1 << 20, np.int32), np.zeros(1 << 20, np.int32)
    accumulate(x, y)
    if not (child := os.fork()):
        try:
            accumulate(x, y)
        finally:
            os._exit(0 if (y == 2).all() else 1)
    assert os.waitpid(child, 0)[1] == 0


def test_exit_while_daemon_threads_call():
    script = f"""if True:
        import threading, numpy as np, superopt
        accumulate, started = superopt.compile({ACCUMULATE!r}), threading.Barrier(4)
        def work():
            x = np.zeros(1000, np.int32)
            accumulate(x, x)
            started.wait()
            while True:
                accumulate(x, x)
        for _ in range(3):
            threading.Thread(target=work, daemon=True).start()
        started.wait()
    """
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)


def test_pickling_and_no_arrays_are_kept(accumulate):
    copy = pickle.loads(pickle.dumps(accumulate))
    x, y = np.ones(3, np.int32), np.ones(3, np.int32)
    copy(x, y)
    assert_array_equal(y, 2)
    reference = weakref.ref(y)
    del y
    gc.collect()
    assert reference() is None
