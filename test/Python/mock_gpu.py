"""Calls on the mock CUDA driver, whose memory is the host's and whose kernels do
nothing. test_frameworks.py runs this in a process of its own."""

import contextlib
import ctypes
import os
import sys
import types

import numpy as np
import pytest
import superopt
from numpy.testing import assert_array_equal
from test_frameworks import SMALL, SQUARE_TWICE
from test_program import ACCUMULATE
from ufuncs import Wrapped

driver = ctypes.CDLL("libcuda.so.1")
driver.mockGetLastStream.restype = ctypes.c_void_p
capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Foreign:
    """A NumPy array that DLPack shows as one on a GPU."""

    def __init__(self, array, device=0):
        self.array, self.device = array, device

    def __dlpack_device__(self):
        return 2, self.device

    def __dlpack__(self, stream):
        self.stream = stream
        capsule = self.array.__dlpack__()
        tensor = capsule_pointer(capsule, b"dltensor")
        (ctypes.c_int32 * 2).from_address(tensor + 8)[:] = self.__dlpack_device__()
        return capsule


class CuPyArray(Foreign):
    pass


def current_context():
    context = ctypes.c_void_p()
    driver.cuCtxGetCurrent(ctypes.byref(context))
    return context.value


def empty(shape, dtype):
    device = ctypes.c_int()
    assert driver.cuCtxGetDevice(ctypes.byref(device)) == 0
    allocated.append(dtype)
    return CuPyArray(np.empty(shape, dtype), device.value)


allocated = []
stream = types.SimpleNamespace(ptr=77, is_capturing=lambda: False)
sys.modules["cupy"] = types.SimpleNamespace(
    ndarray=CuPyArray,
    empty=empty,
    cuda=types.SimpleNamespace(get_current_stream=lambda: stream),
)


@contextlib.contextmanager
def failing(function):
    os.environ["MOCK_CUDA_FAIL"] = f"{function}:2"
    try:
        yield
    finally:
        del os.environ["MOCK_CUDA_FAIL"]


A = np.arange(8, dtype=np.float32)
add, square_twice = Wrapped(np.add), superopt.compile(SQUARE_TWICE)


def check_the_callers_stream_and_device():
    add(CuPyArray(A), 1)
    context, launches = current_context(), driver.mockCountLaunches()
    with failing("cuStreamSynchronize"):
        result = add(CuPyArray(A, device=1), 1)
    assert (type(result), result.device, result.array.shape) == (CuPyArray, 1, (8,))
    assert driver.mockCountLaunches() == launches + 1
    assert (driver.mockGetLastStream(), driver.mockGetLastDevice()) == (77, 1)
    assert current_context() == context


def check_the_callers_allocator():
    allocated.clear()
    with failing("cuMemAlloc_v2"):
        square_twice(CuPyArray(SMALL))
    assert allocated == ["float32", "uint8"]


def check_a_traced_function_neither_copies_nor_waits():
    layer = types.SimpleNamespace(weights=CuPyArray(SMALL), shift=1.0)
    function = superopt.jit(
        lambda x, s: ((x * s) @ layer.weights + layer.shift, x.max())
    )
    with failing("cuStreamSynchronize"):
        for layer.shift in (1.0, 2.0):
            product, largest = function(CuPyArray(SMALL), 0.5)
            assert (product.array.shape, largest.array.shape) == (SMALL.shape, ())
            assert driver.mockGetLastStream() == 77


def check_an_unknown_library_is_waited_for():
    x, out = Foreign(A), Foreign(A.copy())
    assert add(x, 1, out=out) is out
    assert (x.stream, driver.mockGetLastStream()) == (1, None)
    with failing("cuStreamSynchronize"), pytest.raises(RuntimeError):
        add(x, 1, out=out)


def check_arrays_that_do_not_go_together():
    with pytest.raises(ValueError, match="two GPUs, 0 and 1"):
        add(CuPyArray(A), CuPyArray(A, device=1))
    with pytest.raises(TypeError, match="two libraries"):
        add(CuPyArray(A), Foreign(A))
    with pytest.raises(ValueError, match="target is a CPU"):
        Wrapped(np.add, target="cpu")(CuPyArray(A), 1)


def check_copies_of_host_arrays():
    accumulate = superopt.compile(ACCUMULATE, target="cuda")
    memory = np.arange(100, dtype=np.int32)
    for x, y in [(memory[:40], memory[60:]), (memory[:60], memory[40:])]:
        accumulate(x, y)
        assert_array_equal(memory, np.arange(100))

    gaps = np.ones((8, 2), np.float32)
    Wrapped(np.add, target="cuda")(A, 1, out=gaps[::-1, 0])
    assert (gaps[:, 1] == 1).all()


def check_failures_and_leaks():
    add = Wrapped(np.add, target="cuda")
    add(A, A)
    live = driver.mockCountLiveObjects()
    for function in (
        "cuMemAlloc_v2",
        "cuMemcpyHtoDAsync_v2",
        "cuLaunchKernelEx",
        "cuMemcpyDtoHAsync_v2",
    ):
        with failing(function), pytest.raises(RuntimeError, match="out of memory"):
            add(A, A)
    for _ in range(1000):
        assert add(A, A).shape == A.shape
    assert driver.mockCountLiveObjects() == live


def check_a_graph_keeps_its_kernels():
    for x, kept in [(A, 0), (CuPyArray(A), 1)]:
        live = driver.mockCountLiveObjects()
        Wrapped(np.negative, target="cuda")(x)
        assert driver.mockCountLiveObjects() == live + kept


for name, check in list(globals().items()):
    if name.startswith("check_"):
        check()
