"""The stand-in for an array, with NumPy's views and in-place updates."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from superopt._trace.context import HANDLERS, current
from superopt._trace.graph import Shape, Value
from superopt._trace.locations import refusal
from superopt._trace.symbolic import Symbolic, dispatch
from superopt._types import DType

_MAY_SHARE = (
    "this array may share memory with one that was updated in place, depending on "
    "their layout; use .copy() on the reshaped one"
)


@dataclass(frozen=True)
class View:
    base: "Tracer"
    #: The view's elements, from the base's.
    get: Callable[[Value], Value]
    #: The base's new elements, from the view's new ones and the base's old ones.
    put: Callable[[Value, Value], Value] | None = None
    #: False if NumPy makes a view or a copy, depending on the base's strides.
    certain: bool = True
    #: Equal for two views of the same elements of a base.
    key: object = None


class Tracer(Symbolic, NDArrayOperatorsMixin):
    def __init__(self, source: Value | View, *, frozen: bool = False) -> None:
        super().__init__()
        self._view = source if isinstance(source, View) else None
        #: The base's value when `_value` was taken from it.
        self._seen: Value | None = None
        if isinstance(source, View):
            self._seen = source.base.read()
            source = source.get(self._seen)
        self._value = source
        #: Whether the memory is the caller's.
        self._frozen = frozen
        self._unknown = False
        #: Whether NumPy would have an immutable scalar here, and not an array.
        self.is_scalar = False

    @staticmethod
    def result(value: Value) -> "Tracer":
        """A computed value, which is a scalar if it has no dimensions."""
        tracer = Tracer(value)
        tracer.is_scalar = not value.shape
        return tracer

    def view_as(self, view: View) -> "Tracer":
        return Tracer(view.get(self.read())) if self.is_scalar else Tracer(view)

    def read(self) -> Value:
        current(self._trace)
        if self._unknown:
            raise refusal(_MAY_SHARE)
        if self._view and (base := self._view.base.read()) is not self._seen:
            if not self._view.certain:
                raise refusal(_MAY_SHARE)
            self._seen, self._value = base, self._view.get(base)
        return self._value

    def write(self, value: Value | None) -> None:
        """None stands for elements that may or may not have changed."""
        self.read()
        if self.is_scalar:
            raise TypeError("a NumPy scalar cannot be written to")
        if self._frozen:
            raise refusal(
                "a jit function cannot write to an argument or a captured array; "
                "update a .copy(), and return it"
            )
        view = self._view
        if view and view.certain:
            if not view.put:
                raise ValueError("assignment destination is read-only")
            view.base.write(value and view.put(value, view.base.read()))
            return
        if view:
            view.base.write(None)
            self._view = None
        self._value, self._unknown = value or self._value, not value

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that `isinstance` takes the branch that it takes without tracing."""
        return self.dtype.type if self.is_scalar else np.ndarray

    @property
    def shape(self) -> Shape:
        return self._value.shape

    @property
    def dtype(self) -> DType:
        return self._value.dtype

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def T(self) -> Any:
        return self.transpose()

    @property
    def mT(self) -> Any:
        return dispatch(np.matrix_transpose, self)

    def transpose(self, *axes: Any) -> Any:
        return dispatch(np.transpose, self, axes[0] if len(axes) == 1 else axes or None)

    def reshape(self, *shape: Any, **keywords: Any) -> Any:
        wanted = shape[0] if len(shape) == 1 else shape
        return dispatch(np.reshape, self, wanted, **keywords)

    def flatten(self, order: str = "C") -> Any:
        return dispatch(np.ravel, self, order).copy()

    def fill(self, value: Any) -> None:
        self[...] = value

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of unsized object")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        return HANDLERS["getitem"](self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        HANDLERS["setitem"](self, key, value)

    def __pow__(self, exponent: Any) -> Any:
        return HANDLERS["**"](self, exponent)

    def __ipow__(self, exponent: Any) -> Any:
        return HANDLERS["**"](self, exponent, out=(self,))

    def __copy__(self, memo: object = None) -> Any:
        return self.copy()

    __deepcopy__ = __copy__

    def __repr__(self) -> str:
        return f"<traced array of shape {self.shape} and dtype {self.dtype}>"

    def __bool__(self) -> NoReturn:
        raise refusal(
            "a branch or loop cannot depend on an array's elements; use np.where, "
            "or move it into a superopt.vectorize function"
        )

    def _concrete(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise refusal(
            "this needs an array's elements, which are not known while the function "
            "is traced; use NumPy's functions and .astype, and leave out np.asarray"
        )

    __array__ = __int__ = __float__ = __complex__ = __index__ = _concrete
    item = tolist = __contains__ = _concrete

    def __getattr__(self, name: str) -> Any:
        if name in _METHODS:
            function = getattr(np, name)
            return lambda *rest, **keywords: dispatch(function, self, *rest, **keywords)
        if not name.startswith("_") and hasattr(np.ndarray, name):
            raise refusal(f"the array attribute {name!r} is not supported")
        raise AttributeError(f"a traced array has no attribute {name!r}")


_METHODS = {"all", "any", "argmax", "argmin", "astype", "clip", "copy", "diagonal"}
_METHODS |= {"dot", "max", "mean", "min", "prod", "ravel", "repeat", "round"}
_METHODS |= {"squeeze", "std", "sum", "swapaxes", "trace", "var"}


def _in_place(update: Callable[[Tracer, Any], Any]) -> Callable[[Tracer, Any], Any]:
    # For a scalar, Python falls back to the plain operator and rebinds the name.
    return lambda self, x: NotImplemented if self.is_scalar else update(self, x)


for _name in vars(NDArrayOperatorsMixin):
    if _name.startswith("__i") and _name != "__invert__":
        setattr(Tracer, _name, _in_place(getattr(Tracer, _name)))
