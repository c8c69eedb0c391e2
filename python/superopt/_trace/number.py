"""The stand-in for a scalar argument.

Its arithmetic goes on the tape, so it is Python's own and a new value needs no new
kernel. Whatever asks for the value itself, as an axis or `math.sqrt` does, gets it,
and the trace then holds for that value alone.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from superopt._trace.context import HANDLERS, current, is_foreign
from superopt._trace.symbolic import Symbolic


def _is_number(operand: Any) -> bool:
    if type(operand) is np.ndarray:
        return not operand.shape
    return isinstance(operand, Number) or issubclass(
        type(operand), int | float | np.generic
    )


class Number(Symbolic):
    def __init__(self, slot: int) -> None:
        super().__init__()
        self.slot = slot
        self._value = self._trace.tape.values[slot]

    def observe(self, question: Callable[[Any], Any]) -> Any:
        return current(self._trace).tape.observe(question, self.slot)

    def pin(self) -> Any:
        # Unlike ==, this tells the zeros apart and finds NaN equal to itself.
        self.observe(repr)
        return self._value

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """For `isinstance`. A real subclass would give its value to C unnoticed."""
        return type(self._value)

    def __bool__(self) -> bool:
        return bool(self.observe(bool))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        getattr(self._value, name)
        return getattr(self.pin(), name)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(self.pin(), dtype)

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any
    ) -> Any:
        plain = method == "__call__" and ufunc.nout == 1 and not keywords
        if plain and all(map(_is_number, inputs)):
            return _compute(ufunc, *inputs)
        if not plain and not _holds_tracer([inputs, keywords]):
            return getattr(ufunc, method)(*pinned(inputs), **pinned(keywords))
        return super().__array_ufunc__(ufunc, method, *inputs, **keywords)

    def __array_function__(
        self,
        function: Callable[..., Any],
        types: object,
        arguments: Sequence[Any],
        keywords: dict[str, Any],
    ) -> Any:
        if function in HANDLERS and _holds_tracer([arguments, keywords]):
            return super().__array_function__(function, types, arguments, keywords)
        return function(*pinned(arguments), **pinned(keywords))


def pinned(item: Any) -> Any:
    """`item` with the value of each Number in it."""
    if isinstance(item, Number):
        return item.pin()
    if type(item) in (tuple, list):
        return type(item)(map(pinned, item))
    if type(item) is dict:
        return {key: pinned(value) for key, value in item.items()}
    return item


def _holds_tracer(item: Any) -> bool:
    if type(item) in (tuple, list, dict):
        return any(map(_holds_tracer, item.values() if type(item) is dict else item))
    return isinstance(item, Symbolic) and not isinstance(item, Number)


def _compute(function: Callable[..., Any], *operands: Any) -> Number:
    tape = current().tape
    slots = []
    for operand in operands:
        if isinstance(operand, Number):
            current(operand._trace)
            slots.append(operand.slot)
        else:
            slots.append(
                tape.constant(operand[()] if type(operand) is np.ndarray else operand)
            )
    result = Number(tape.compute(function, *slots))
    if function is operator.pow:
        # Only a power's type depends on values: 2 ** -1 is a float.
        result.observe(type)
    return result


def _binary(function: Callable[..., Any], reflected: bool) -> Callable[..., Any]:
    def method(self: Number, other: Any) -> Any:
        if _is_number(other):
            return _compute(function, *((other, self) if reflected else (self, other)))
        if isinstance(other, Symbolic):
            return NotImplemented
        if isinstance(other, np.ndarray) or is_foreign(other):
            other, mine = HANDLERS["lift"](other), self
        else:
            mine = self.pin()
        return function(other, mine) if reflected else function(mine, other)

    return method


def _unary(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self: _compute(function, self)


def _pinning(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *rest: function(self.pin(), *pinned(rest))


def _define_operators() -> None:
    arithmetic = "add sub mul truediv floordiv mod pow lshift rshift and or xor"
    for name in arithmetic.split():
        function = getattr(operator, f"__{name}__")
        setattr(Number, f"__{name}__", _binary(function, reflected=False))
        setattr(Number, f"__r{name}__", _binary(function, reflected=True))
    for name in ("lt", "le", "eq", "ne", "gt", "ge"):
        setattr(
            Number, f"__{name}__", _binary(getattr(operator, name), reflected=False)
        )
    for name in ("neg", "pos", "abs", "invert"):
        setattr(Number, f"__{name}__", _unary(getattr(operator, name)))
    conversions: list[Callable[..., Any]] = [int, float, complex, operator.index, hash]
    conversions += [round, math.floor, math.ceil, math.trunc, divmod, str, repr, format]
    for function in conversions:
        setattr(Number, f"__{function.__name__}__", _pinning(function))
    setattr(Number, "__rdivmod__", _pinning(lambda b, a: divmod(a, b)))  # noqa: B010


_define_operators()
