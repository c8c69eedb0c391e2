"""Calls compiled entries on NumPy views, with their strides and aliasing intact."""

import ctypes
import functools

import numpy as np

from benchmarks.capi import Context, Program, View, make_buffers

OK, SHAPE_MISMATCH, LAYOUT_MISMATCH, WORKSPACE_TOO_SMALL = range(4)
MARGIN = 256
POISON = 0x5A


class Driver:
    """The little of the CUDA driver that moves bytes."""

    def __init__(self):
        self.api = ctypes.CDLL("libcuda.so.1")
        context = ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.addressof(context), 0)
        self.call("cuCtxSetCurrent", context.value)

    def call(self, name, *arguments):
        status = getattr(self.api, name)(*map(ctypes.c_uint64, arguments))
        assert status == 0, f"{name} returned {status}"

    def upload(self, array):
        address = ctypes.c_uint64()
        self.call("cuMemAlloc_v2", ctypes.addressof(address), max(array.nbytes, 1))
        self.call("cuMemcpyHtoD_v2", address.value, array.ctypes.data, array.nbytes)
        return address.value

    def download(self, array, address):
        self.call("cuCtxSynchronize")
        self.call("cuMemcpyDtoH_v2", array.ctypes.data, address, array.nbytes)
        self.call("cuMemFree_v2", address)


get_driver = functools.cache(Driver)


def owner(array):
    while array.base is not None:
        array = array.base
    return array


def guarded(shape, dtype):
    """A poisoned, aligned array between margins that `is_intact` checks."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.full(size + 3 * MARGIN, POISON, np.uint8)
    start = MARGIN + -memory.ctypes.data % 16
    return memory[start : start + size].view(dtype).reshape(shape)


def is_intact(array):
    memory = owner(array)
    start = array.ctypes.data - memory.ctypes.data
    outside = np.r_[memory[:start], memory[start + array.nbytes :]]
    return (outside == POISON).all()


class Entry:
    def __init__(self, library, source, target, options):
        self.library = library
        self.program = Program(self.library, source, [f"target={target}", *options])
        self.is_gpu = target == "cuda"

    def invoke(self, arguments, results=(), workspace_bytes=None):
        """Returns the status. Scalars are 0-d arrays."""
        driver = get_driver() if self.is_gpu else None
        mirrors = {}

        def describe(array, is_scalar=False):
            address = array.ctypes.data
            if driver and not is_scalar:
                memory = owner(array)
                if id(memory) not in mirrors:
                    mirrors[id(memory)] = memory, driver.upload(memory)
                address += mirrors[id(memory)][1] - memory.ctypes.data
            strides = [stride // array.itemsize for stride in array.strides]
            return View(address, array.shape, strides)

        def describe_all(arrays, types):
            pairs = zip(arrays, types, strict=True)
            return make_buffers([describe(a, t.kind == 0) for a, t in pairs])

        functions = self.program.functions
        inputs = describe_all(arguments, self.program.arguments)
        outputs = describe_all(results, self.program.results)
        if workspace_bytes is None:
            workspace_bytes = functions.workspace(inputs)
        workspace = guarded([workspace_bytes], np.uint8)
        address = describe(workspace).address
        context = Context(None, self.library.pool, address, workspace_bytes)
        status = functions.entry(context, inputs, outputs)
        for memory, address in mirrors.values():
            driver.download(memory, address)
        assert is_intact(workspace)
        return status

    def check(self, arguments, *expected):
        """Checks that the results equal `expected`, and nothing else is written."""
        expected = [np.asarray(array) for array in expected]
        results = [guarded(array.shape, array.dtype) for array in expected]
        before = [array.copy() for array in arguments]
        assert self.invoke(arguments, results) == OK
        for result, array in zip(results, expected, strict=True):
            np.testing.assert_array_equal(result, array)
            assert is_intact(result)
        for argument, array in zip(arguments, before, strict=True):
            np.testing.assert_array_equal(argument, array)
