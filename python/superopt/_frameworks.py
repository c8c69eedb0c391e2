"""What DLPack leaves to each array library: streams, allocation and gradients.

No library is imported before one of its arrays is seen.
"""

import contextlib
import functools
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

Shape = tuple[int, ...]

# Values of `stream` in `__dlpack__`.
NO_WAIT = -1
DEFAULT_STREAM = 1


class Framework:
    """Any library with DLPack. Results are NumPy's, unless it has the array API."""

    #: With a capsule of DLPack's C functions, `export` only checks its argument.
    exchange_api: object = None
    is_mutable = True
    #: Whether `empty` works, and `transpose`.
    allocates = False
    transposes = False
    #: Whether a call waits for the GPU, since the library's stream is unknown.
    waits = True

    def export(self, x: Any) -> object:
        """A capsule whose contents are ready on `stream()`."""
        on_host = x.__dlpack_device__()[0] in (1, 3)
        stream = None if on_host else DEFAULT_STREAM
        try:
            return x.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:
            return x.__dlpack__(stream=stream)

    def stream(self, device: int) -> int:
        return 0

    def empty(self, like: Any, shape: Shape, dtype: str) -> Any:
        """A row-major array on the device of `like`."""
        raise NotImplementedError

    def allocator(self, kind: type, device: str) -> object:
        """None, or a quicker way than `empty` to an array like one of that class:
        a function of the shape, the strides and the `dtype`, for the current
        "cpu" or "cuda" device."""
        return None

    def dtype(self, name: str) -> object:
        """The library's own, for `allocator`. None if it has no such type."""
        return None

    def transpose(self, x: Any, axes: Shape) -> Any:
        raise NotImplementedError

    def note_write(self, x: Any) -> None:
        """Tells the library that a call has written the caller's array."""

    def to_host(self, x: Any) -> Any:
        """What `np.asarray` can take."""
        return np.from_dlpack(x, device="cpu")


class ArrayApi(Framework):
    allocates = True

    def empty(self, like: Any, shape: Shape, dtype: str) -> Any:
        xp = like.__array_namespace__()
        return xp.empty(shape, dtype=getattr(xp, dtype), device=like.device)


class Torch(Framework):
    allocates = transposes = True
    waits = False

    def __init__(self) -> None:
        self._torch = torch = sys.modules["torch"]
        self._forward_ad = torch.autograd.forward_ad
        self._increment_version = torch.autograd.graph.increment_version
        self._dtypes = {
            name: value
            for name, value in vars(torch).items()
            if isinstance(value, torch.dtype)
        }
        self.exchange_api = getattr(torch.Tensor, "__dlpack_c_exchange_api__", None)

    def export(self, x: Any) -> object:
        if x.requires_grad and self._torch.is_grad_enabled():
            raise TypeError(
                "a tensor requires grad, and superopt computes no gradients; "
                "pass tensor.detach(), or call under torch.no_grad()"
            )
        ad = self._forward_ad
        if ad._current_level >= 0 and ad.unpack_dual(x).tangent is not None:
            raise TypeError("a tensor has a tangent, and superopt computes none")
        if x.is_neg():
            raise TypeError("a tensor's sign is pending; pass tensor.resolve_neg()")
        if self.exchange_api:
            return None
        return self._torch.utils.dlpack.to_dlpack(x.detach())

    def stream(self, device: int) -> int:
        return int(self._torch.cuda.current_stream(device).cuda_stream)

    def empty(self, like: Any, shape: Shape, dtype: str) -> Any:
        # A tensor from DLPack's own allocator would ignore `record_stream`.
        # Loose sizes are parsed faster than a tuple.
        return like.new_empty(*(shape or [()]), dtype=self._dtypes[dtype])

    def allocator(self, kind: type, device: str) -> object:
        # The allocator of torch.compile's code skips the dispatcher, and with it
        # the hooks of a subclass. It is private, so it may be missing.
        if kind not in (self._torch.Tensor, self._torch.nn.Parameter):
            return None
        guards = getattr(getattr(self._torch._C, "_dynamo", None), "guards", None)
        return getattr(guards, f"_empty_strided_{device}", None)

    def dtype(self, name: str) -> object:
        return self._dtypes.get(name)

    def transpose(self, x: Any, axes: Shape) -> Any:
        return x.permute(axes)

    def note_write(self, x: Any) -> None:
        # A backward pass that saved the old contents must fail.
        self._increment_version(x)

    def to_host(self, x: Any) -> Any:
        x = x.detach().cpu()
        if x.dtype != self._torch.bfloat16:
            return x.numpy()
        import ml_dtypes

        return x.view(self._torch.int16).numpy().view(ml_dtypes.bfloat16)


class CuPy(Framework):
    """The extension has made the arrays' device the current one."""

    allocates = transposes = True
    waits = False

    def __init__(self) -> None:
        self._cupy = sys.modules["cupy"]
        self._captured: list[Any] = []

    def export(self, x: Any) -> object:
        return x.__dlpack__(stream=NO_WAIT)

    def stream(self, device: int) -> int:
        return int(self._cupy.cuda.get_current_stream().ptr)

    def empty(self, like: Any, shape: Shape, dtype: str) -> Any:
        array = self._cupy.empty(shape, dtype)
        stream = self._cupy.cuda.get_current_stream()
        # CuPy's pool would hand out again what a graph goes on using.
        if stream.ptr and stream.is_capturing():
            self._captured.append(array)
        return array

    def transpose(self, x: Any, axes: Shape) -> Any:
        return x.transpose(axes)

    def to_host(self, x: Any) -> Any:
        return x.get(order="A")


class Jax(Framework):
    """JAX shows no stream, and would reuse an argument's memory under a kernel that
    it does not know of. So a call waits."""

    is_mutable = False
    allocates = True

    def __init__(self) -> None:
        self._jax = sys.modules["jax"]

    @contextlib.contextmanager
    def _concretely(self) -> Iterator[None]:
        """Results have NumPy's dtypes, and memory even while JAX traces."""
        jax = self._jax
        home = jax if hasattr(jax, "enable_x64") else jax.experimental
        with home.enable_x64(True), jax.ensure_compile_time_eval():
            yield

    def empty(self, like: Any, shape: Shape, dtype: str) -> Any:
        (device,) = like.devices()
        with self._concretely():
            return self._jax.numpy.zeros(shape, dtype, device=device)

    def to_host(self, x: Any) -> Any:
        return x


@functools.cache
def _the(framework: type[Framework]) -> Framework:
    return framework()


def _is_a(kind: type, module: str, name: str) -> bool:
    base = getattr(sys.modules.get(module), name, None)
    return base is not None and base in kind.__mro__


def framework_of(kind: type) -> Framework | None:
    """None for what NumPy converts."""
    if _is_a(kind, "numpy.ma", "MaskedArray"):
        raise TypeError("a masked array would lose its mask; pass array.filled()")
    if _is_a(kind, "jax.core", "Tracer"):
        raise TypeError("a JAX tracer has no values; call through jax.pure_callback")
    if issubclass(kind, np.ndarray):
        if kind.__array_ufunc__ is not np.ndarray.__array_ufunc__:
            raise TypeError(
                f"a {kind.__name__} has arithmetic of its own, which would be lost; "
                "pass np.asarray(array)"
            )
        return None
    if not hasattr(kind, "__dlpack__"):
        return None
    if _is_a(kind, "torch", "Tensor"):
        plain = sys.modules["torch"].Tensor.__torch_dispatch__
        if getattr(kind, "__torch_dispatch__", plain) is not plain:
            raise TypeError(f"a {kind.__name__} is not a tensor in plain memory")
        return _the(Torch)
    if _is_a(kind, "cupy", "ndarray"):
        return _the(CuPy)
    if kind.__module__.partition(".")[0] in ("jax", "jaxlib"):
        return _the(Jax)
    return _the(ArrayApi if hasattr(kind, "__array_namespace__") else Framework)
