"""superopt's C API (include/superopt-c), through ctypes."""

import ctypes
import functools
import json
import math
import weakref
from collections.abc import Callable, Sequence
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_void_p
from pathlib import Path
from typing import Any, NamedTuple

Sizes = POINTER(c_int64)


class Context(ctypes.Structure):
    _fields_ = [
        ("stream", c_void_p),
        ("pool", c_void_p),
        ("workspace", c_void_p),
        ("workspaceBytes", c_int64),
    ]


class Buffer(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("sizes", Sizes), ("strides", Sizes)]


class Type(ctypes.Structure):
    _fields_ = [
        ("kind", c_int32),
        ("written", c_int32),
        ("elementType", c_char_p),
        ("rank", c_int64),
        ("sizes", Sizes),
    ]


class Signature(ctypes.Structure):
    _fields_ = [
        ("numArguments", c_int64),
        ("arguments", POINTER(Type)),
        ("numResults", c_int64),
        ("results", POINTER(Type)),
    ]


Buffers = POINTER(Buffer)


class Functions(ctypes.Structure):
    _fields_ = [
        ("entry", ctypes.CFUNCTYPE(c_int32, POINTER(Context), Buffers, Buffers)),
        ("shapes", ctypes.CFUNCTYPE(c_int32, Buffers, Sizes)),
        ("workspace", ctypes.CFUNCTYPE(c_int64, Buffers)),
    ]


PROTOTYPES: dict[str, tuple[Any, list[Any]]] = {
    "superoptGetLastError": (c_char_p, []),
    "superoptCreateThreadPool": (c_void_p, [c_int32]),
    "superoptGetNumThreads": (c_int32, [c_void_p]),
    "superoptDestroyThreadPool": (None, [c_void_p]),
    "superoptCompile": (c_void_p, [c_char_p, POINTER(c_char_p)]),
    "superoptDestroyProgram": (None, [c_void_p]),
    "superoptGetSignature": (POINTER(Signature), [c_void_p]),
    "superoptLoad": (POINTER(Functions), [c_void_p]),
    "superoptGetText": (c_char_p, [c_void_p, c_char_p]),
}


class SuperoptError(Exception):
    pass


class View(NamedTuple):
    """Elements in the target's memory. Without strides they are row-major."""

    address: int
    sizes: Sequence[int]
    strides: Sequence[int] | None = None


def make_buffers(views: Sequence[View]) -> ctypes.Array[Buffer]:
    buffers = (Buffer * len(views))()
    for buffer, (address, sizes, strides) in zip(buffers, views, strict=True):
        if strides is None:
            strides = [math.prod(sizes[dim + 1 :]) for dim in range(len(sizes))]
        buffer.data = address
        buffer.sizes = (c_int64 * len(sizes))(*sizes)
        buffer.strides = (c_int64 * len(strides))(*strides)
    return buffers


class Library:
    """libSuperopt.so. `api` has its functions under their C names."""

    def __init__(self, path: Path) -> None:
        self.api = ctypes.CDLL(str(path.resolve()))
        for name, (result, arguments) in PROTOTYPES.items():
            function = getattr(self.api, name)
            function.restype, function.argtypes = result, arguments

    def last_error(self) -> str:
        return str(self.api.superoptGetLastError().decode(errors="replace"))

    def call(self, name: str, *arguments: object) -> Any:
        """Calls a function that returns null when it fails."""
        result = getattr(self.api, name)(*arguments)
        if not result and result != b"":
            raise SuperoptError(self.last_error())
        return result

    @functools.cached_property
    def pool(self) -> int:
        """A pool of the default number of threads, kept until the process ends."""
        return int(self.call("superoptCreateThreadPool", 0))


class Program:
    """A compiled function. Each option is "key=value"."""

    def __init__(self, library: Library, source: str, options: Sequence[str]) -> None:
        self.library = library
        encoded = (c_char_p * (len(options) + 1))(*(o.encode() for o in options))
        self.handle = library.call("superoptCompile", source.encode(), encoded)
        destroy = weakref.finalize(
            self, library.api.superoptDestroyProgram, self.handle
        )
        destroy.atexit = False  # The CUDA driver may be gone by then.
        signature = library.call("superoptGetSignature", self.handle).contents
        self.arguments: list[Type] = signature.arguments[: signature.numArguments]
        self.results: list[Type] = signature.results[: signature.numResults]

    def text(self, name: str) -> str:
        text = self.library.call("superoptGetText", self.handle, name.encode())
        return str(text.decode())

    def accuracy(self) -> Any:
        return json.loads(self.text("accuracy"))

    @functools.cached_property
    def functions(self) -> Any:
        return self.library.call("superoptLoad", self.handle).contents

    def workspace_bytes(self, arguments: Sequence[View]) -> int:
        return int(self.functions.workspace(make_buffers(arguments)))

    def bind(
        self, context: Context, arguments: Sequence[View], results: Sequence[View]
    ) -> Callable[[], None]:
        """Returns a call of the entry whose structures are all built already."""
        # Without a prototype, ctypes converts nothing at each call.
        entry = ctypes.cast(self.functions.entry, ctypes.CFUNCTYPE(c_int32))
        parts = (context, make_buffers(arguments), make_buffers(results))
        structures = tuple(map(ctypes.byref, parts))

        def call() -> None:
            if status := entry(*structures):
                cause = self.library.last_error()
                raise SuperoptError(f"the entry returned status {status}: {cause}")

        return call
