"""Conversions between numbers, as NumPy makes them."""

import enum
from types import FunctionType
from typing import Any, TypeVar

import numpy as np

from superopt._guards import is_library
from superopt._scalar._values import (
    F32,
    I32,
    I64,
    U64,
    UNBOUNDED,
    Value,
    constant,
    convert,
    kind,
    select,
    storage,
)
from superopt._types import DType, ScalarType, element_type

T = TypeVar("T")
_OPERATORS = {name for name in dir(int) + dir(list) if name.startswith("__")} - (
    set(dir(object)) - {"__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__"}
)


def is_number(item: Any) -> bool:
    if isinstance(item, np.generic):
        return item.dtype.kind in "biuf" or item.dtype.name == "bfloat16"
    return isinstance(item, Value | int | float)


def plain(item: T) -> T:
    """Refuses a subclass whose own operators would be mistaken for its base's."""
    if isinstance(item, int | float | str | tuple | list | dict | set | enum.Enum):
        for base in type(item).__mro__:
            for name, method in () if is_library(base) else vars(base).items():
                is_own = isinstance(method, FunctionType) and not is_library(method)
                if is_own and name in _OPERATORS:
                    raise TypeError(f"{base.__name__}.{name} is not supported")
    return item


def lift(number: Any) -> Value:
    """The value of a Python or NumPy scalar."""
    if isinstance(number, Value):
        return number
    if not is_number(number):
        raise TypeError(f"expected a real number, not a {type(number).__name__}")
    if isinstance(plain(number), np.generic):
        return constant(number, number.dtype)
    if isinstance(number, bool):
        return Value(bool, constant(number, storage(bool)).node, number, (0, 1))
    if isinstance(number, float):
        return Value(float, constant(number, storage(float)).node, float(number))
    # An int of any size may yet become a float. `cast` refuses the wrapped one.
    node = constant((number + 2**63) % 2**64 - 2**63, I64).node
    return Value(int, node, int(number), (int(number), int(number)))


def weaken(value: Value) -> Value:
    """The value as a Python bool, int or float."""
    python: Any = {"b": bool, "f": float}.get(value.kind, int)
    return value if value.is_weak else retype(value, python)


def strengthen(value: Value) -> Value:
    """The value as a NumPy scalar."""
    return cast(value, value.dtype)


def retype(value: Value, type: ScalarType) -> Value:
    if value.type is type:
        return value
    result = cast(value, U64 if type is int and value.dtype == U64 else storage(type))
    if isinstance(type, np.dtype):
        return result
    if result.constant is not None:
        return lift(type(result.constant))
    bounds = value.bounds if value.type is int else UNBOUNDED
    if type is bool or value.kind == "b":
        bounds = (0, 1)
    elif value.kind in "iu" and value.dtype != I64:
        bounds = (np.iinfo(value.dtype).min, np.iinfo(value.dtype).max)
    choice = value.choice if value.is_weak and type is float else None
    return Value(type, result.node, bounds=bounds, choice=choice)


def cast(value: Value, dtype: DType) -> Value:
    """As `astype`. A constant Python int must fit, though."""
    element_type(dtype)
    # Choices are cast leaf by leaf, so that `1.0 if c else 2.0` needs no float64.
    done: dict[Value, Value] = {}
    pending = [value]
    while pending:
        top = pending[-1]
        if top.choice is None or top.dtype == dtype:
            done[pending.pop()] = _cast(top, dtype)
        elif missing := [arm for arm in top.choice[1:] if arm not in done]:
            pending += missing
        else:
            condition, then, otherwise = top.choice
            done[pending.pop()] = select(condition, done[then], done[otherwise])
    return done[value]


def _cast(value: Value, dtype: DType) -> Value:
    source, target = value.kind, kind(dtype)
    if value.constant is not None and not (source == "f" and target in "iu"):
        if value.is_weak:
            number = value.constant
            if target in "iu" and not fits(value, dtype):
                raise OverflowError(f"the integer {number} does not fit {dtype}")
            return constant(float(number) if target == "f" else number, dtype)
        with np.errstate(all="ignore"):
            return constant(value.constant.astype(dtype), dtype)
    if value.dtype == dtype:
        return Value(dtype, value.node)
    if target == "b":
        return value.ne(0)
    wider = dtype.itemsize > value.dtype.itemsize or source == "b"
    if target == "f":
        # ml_dtypes rounds twice, and MLIR has no op between the 16-bit floats.
        halves = source == "f" and dtype.itemsize == value.dtype.itemsize
        if halves or (dtype.kind == "V" and value.dtype != F32):
            return _cast(_cast(value, F32), dtype)
        if source == "f":
            return convert("extf" if wider else "truncf", value, dtype)
        return convert("sitofp" if source == "i" else "uitofp", value, dtype)
    if source == "f":
        return _truncate(value, dtype)
    if wider:
        return convert("extsi" if source == "i" else "extui", value, dtype)
    if dtype.itemsize < value.dtype.itemsize:
        return convert("trunci", value, dtype)
    return Value(dtype, value.node)


def wrap(value: Value, dtype: DType) -> Value:
    """The bits of a Python int, as another 64-bit type."""
    return cast(strengthen(value), dtype)


def fits(value: Value, dtype: DType) -> bool:
    """Whether a Python int is known to be within an integer type."""
    limits = np.iinfo(dtype)
    return limits.min <= value.bounds[0] and value.bounds[1] <= limits.max


def _truncate(value: Value, dtype: DType) -> Value:
    """Out of range MLIR gives poison. NumPy gives what x86 does: the least int32 or
    int64, cut to size."""
    if value.dtype.itemsize < 4:
        value = _cast(value, F32)
    if dtype == U64:
        is_high = value >= 2.0**63
        low = _cast(_truncate(select(is_high, value - 2.0**63, value), I64), U64)
        return select(is_high, low ^ 2**63, low)
    wide = I32 if np.can_cast(dtype, I32) else I64
    least = np.iinfo(wide).min
    inside = (value >= float(least)) & (value < -float(least))
    return _cast(convert("fptosi", select(inside, value, float(least)), wide), dtype)
