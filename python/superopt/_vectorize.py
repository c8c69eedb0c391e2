"""`vectorize`: a scalar Python function as a ufunc."""

import functools
import inspect
from collections.abc import Callable
from types import FunctionType
from typing import Any, SupportsIndex, Unpack, overload

from superopt._loops import Nest, Operand
from superopt._options import Options, Ranges
from superopt._scalar._compiler import compile_kernel
from superopt._scalar._signatures import Definition, Signature, parse
from superopt._scalar._source import text_of
from superopt._types import ScalarKernel, ScalarType
from superopt._ufunc import Ufunc


class VectorizeOptions(Options, total=False):
    ranges: Ranges
    #: Numba's. `fastmath` means `fp="relaxed"`, and the others change nothing.
    fastmath: bool
    boundscheck: bool
    identity: Any
    nogil: bool
    nopython: bool


def _names_its_parameters(function: Any) -> bool:
    is_function = isinstance(function, FunctionType)
    return is_function and not function.__code__.co_flags & inspect.CO_VARARGS


def _parameters(function: FunctionType) -> tuple[str, ...]:
    """A keyword-only parameter keeps its default, so it is no operand."""
    # A decorator may change the parameters, unless it only passes them on.
    function = inspect.unwrap(function, stop=_names_its_parameters)
    signature = inspect.signature(function, follow_wrapped=False)
    names = []
    for name, parameter in signature.parameters.items():
        if parameter.kind is parameter.VAR_POSITIONAL:
            raise TypeError(f"a ufunc has a fixed number of operands, so no *{name}")
        if parameter.kind < parameter.VAR_POSITIONAL:
            names.append(name)
    if not names:
        raise TypeError(f"{function.__name__}() must have a positional parameter")
    return tuple(names)


class Vectorized(Ufunc):
    __qualname__: str
    __wrapped__: Any

    def __init__(
        self,
        function: FunctionType,
        signatures: tuple[Signature, ...],
        options: Options,
        ranges: Ranges | None,
    ) -> None:
        if not isinstance(function, FunctionType):
            raise TypeError(f"expected a Python function, not {function!r}")
        super().__init__(function.__name__, _parameters(function), options, ranges)
        functools.update_wrapper(self, function, updated=())
        self._signatures = signatures
        self._kernels: dict[str, ScalarKernel] = {}
        for signature in signatures:
            if len(signature.arguments) != self.nin:
                raise TypeError(
                    f"the signature {signature} does not fit {self.__name__}"
                    f"({', '.join(self._parameters)})"
                )
            # As in Numba, a signature shows the function's errors at once.
            self._kernel(signature.arguments)
        if len(signatures) == 1:
            operands = (Operand(t, False, (0,)) for t in signatures[0].arguments)
            self._latest = Nest("cpu", tuple(operands), (1,), (0,), (1,))

    @property
    def _definition(self) -> Definition:
        return Definition(self.__wrapped__, self._signatures)

    def _kernel(self, types: tuple[ScalarType, ...]) -> ScalarKernel:
        # A dtype equals Python's `float`, which promotes differently.
        key = repr(types)
        kernel = self._kernels.get(key)
        if kernel is None or not kernel.guards.hold():
            self._python = text_of(inspect.unwrap(self.__wrapped__))
            kernel = compile_kernel(self._definition, types, "kernel")
            self._kernels[key] = kernel
        return kernel

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        # An old protocol would ask the half-built copy for its function.
        if int(protocol) < 4 and self._has_its_name():
            return self.__qualname__
        return super().__reduce_ex__(protocol)

    def __getstate__(self) -> dict[str, Any]:
        state = {**super().__getstate__(), "_kernels": {}}
        if self._has_its_name():
            # pickle finds a function by its name, which this object has taken.
            self.__wrapped__.__qualname__ = f"{self.__qualname__}.__wrapped__"
        return state

    def __repr__(self) -> str:
        return f"<superopt.vectorize {self.__name__}>"


@overload
def vectorize(
    function: Callable[..., Any], /, **options: Unpack[VectorizeOptions]
) -> Vectorized: ...
@overload
def vectorize(
    signatures: str | list[Any] | tuple[Any, ...] = (),
    /,
    **options: Unpack[VectorizeOptions],
) -> Callable[[Callable[..., Any]], Vectorized]: ...
def vectorize(first: Any = (), /, **options: Any) -> Any:
    """Compiles a function of scalars into one that maps it over arrays, like a ufunc.

    Used bare, or with options alone, it compiles for the types of each call. Given
    signatures such as `"float32(float32)"`, it takes the types that cast safely to one.
    `ranges` maps a parameter's name to the (low, high) that its values keep to.
    """
    ranges = options.pop("ranges", None)
    if options.pop("fastmath", False):
        options.setdefault("fp", "relaxed")
    for name in ("boundscheck", "identity", "nogil", "nopython"):
        options.pop(name, None)
    if options.get("target") == "parallel":
        options["target"] = "cpu"
    rest: Any = options
    if callable(first) and not hasattr(first, "return_type"):
        return Vectorized(first, (), rest, ranges)
    given = first if isinstance(first, list | tuple) else [first]
    signatures = tuple(map(parse, given))
    return lambda function: Vectorized(function, signatures, rest, ranges)
