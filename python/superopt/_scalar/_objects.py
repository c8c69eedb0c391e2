"""What a variable holds during compilation, and how two such things become one.

It is a Value, if it is a number that only the running kernel knows; a tuple or a Record
of such things; or else the Python object itself.
"""

import enum
from collections.abc import Callable
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from superopt._guards import same
from superopt._scalar._casts import fits, is_number, lift, retype
from superopt._scalar._values import BOOL, F64, I64, U64, Value, select
from superopt._types import ScalarType


class Record:
    """A dataclass whose fields may hold Values."""


@dataclass(frozen=True)
class Range(Record):
    start: Any
    stop: Any
    step: Any


@dataclass(frozen=True)
class Counter(Record):
    """The iterator of a range that stays a loop."""

    next: Any
    left: Any
    step: Any
    bounds: tuple[float, float]


@dataclass(frozen=True)
class Items(Record):
    """The iterator of a loop that is unrolled, or one that `zip` or the like gave."""

    rest: tuple[Any, ...]


@dataclass(frozen=True)
class Keywords(Record):
    names: tuple[str, ...]
    values: tuple[Any, ...]

    def as_dict(self) -> dict[str, Any]:
        return dict(zip(self.names, self.values, strict=True))


@dataclass(frozen=True)
class Method(Record):
    function: Any
    owner: Any


@dataclass(frozen=True, eq=False)
class Variable:
    """A local variable of one call."""

    name: str


@dataclass(frozen=True)
class Closure(Record):
    code: CodeType
    #: The function whose globals it has.
    home: FunctionType
    defaults: tuple[Any, ...] = ()
    keywords: Keywords = Keywords((), ())
    #: Python's cells, or Variables if it was made during compilation.
    cells: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Conflict:
    """What paths that disagree leave behind. It is an error only if it is used."""

    first: str
    second: str

    def explain(self, subject: str) -> TypeError:
        return TypeError(
            f"{subject} is {self.first} on one path and {self.second} on another"
        )


def describe(item: Any) -> str:
    if isinstance(item, int) and not -(2**63) <= item < 2**63:
        return "an int of more than 64 bits"
    if is_number(item):
        type_ = lift(item).type
        name = type_.name if isinstance(type_, np.dtype) else type_.__name__
    elif isinstance(item, tuple):
        name = f"tuple of {len(item)}"
    elif item is None:
        return "None"
    elif isinstance(item, Closure):
        return item.code.co_name
    elif isinstance(item, Record):
        name = {Range: "range", Keywords: "dict", Method: "method"}.get(
            type(item), "iterator"
        )
    elif callable(item) and hasattr(item, "__name__"):
        return str(item.__name__)
    elif isinstance(item, enum.Enum):
        return f"{type(item).__name__}.{item.name}"
    else:
        name = "array" if isinstance(item, np.ndarray) else type(item).__name__
    return f"{'an' if name[0] in 'aeioAEIO' else 'a'} {name}"


def _parts(item: Any) -> tuple[Any, ...] | None:
    if isinstance(item, Record):
        return tuple(vars(item).values())
    return item if isinstance(item, tuple) else None


def _rebuild(item: Any, parts: list[Any]) -> Any:
    if all(new is old for new, old in zip(parts, _parts(item) or (), strict=True)):
        return item
    return type(item)(*parts) if isinstance(item, Record) else tuple(parts)


def transform(item: Any, change: Callable[[Value], Value]) -> Any:
    if isinstance(item, Value):
        return change(item)
    return _rebuild(item, [transform(part, change) for part in _parts(item) or ()])


def combine(first: Any, second: Any, numbers: Callable[[Any, Any], Any]) -> Any:
    """Applies `numbers` where the two differ. If nothing changes, it is `first`."""
    if same(first, second) or isinstance(first, Conflict):
        return first
    if isinstance(second, Conflict):
        return second
    if is_number(first) and is_number(second):
        if common_type(lift(first), lift(second)) is not None:
            return numbers(first, second)
    elif type(first) is type(second):
        ours, theirs = _parts(first), _parts(second)
        if ours is not None and theirs is not None and len(ours) == len(theirs):
            parts = [combine(a, b, numbers) for a, b in zip(ours, theirs, strict=True)]
            is_torn = isinstance(first, Record) and any(map(has_conflict, parts))
            if not is_torn:
                return _rebuild(first, parts)
    return Conflict(describe(first), describe(second))


def has_conflict(item: Any) -> bool:
    return isinstance(item, Conflict) or any(map(has_conflict, _parts(item) or ()))


def common_type(x: Value, y: Value) -> ScalarType | None:
    """NumPy's promotion, except that no integer is cut short or becomes inexact for
    the sake of another integer."""
    if x.is_weak and not y.is_weak:
        x, y = y, x
    if y.is_weak and (x.is_weak or (x.dtype == BOOL and y.kind != "b")):
        widest: ScalarType = max(x, y, key=lambda each: "biuf".index(each.kind)).type
        is_huge = any(map(_exceeds, (x, y))) and not (fits(x, U64) and fits(y, U64))
        return None if is_huge and widest is int else widest
    if y.is_weak:
        if x.kind == "f" or y.kind == "b":
            return x.type
        if y.kind == "f":
            return F64
        if fits(y, x.dtype) or (x.dtype == U64 and y.bounds[0] >= 0):
            return x.type if not _exceeds(y) or fits(y, x.dtype) else None
        return None if x.dtype == U64 or _exceeds(y) else I64
    try:
        common = np.promote_types(x.dtype, y.dtype)
    except TypeError:
        return None
    return None if common.kind == "f" and "f" not in (x.kind, y.kind) else common


def _exceeds(value: Value) -> bool:
    return value.type is int and value.constant is not None and not fits(value, I64)


def _hull(*bounds: tuple[float, float]) -> tuple[float, float]:
    return min(least for least, _ in bounds), max(most for _, most in bounds)


def choose(condition: Value, then: Any, otherwise: Any) -> Any:
    """`then if condition else otherwise`, for anything."""

    def numbers(first: Any, second: Any) -> Value:
        x, y = lift(first), lift(second)
        common = common_type(x, y)
        assert common is not None
        ints = [b for v in (x, y) if (b := v.bounds if v.type is int else v.int_bounds)]
        x, y = retype(x, common), retype(y, common)
        node = select(condition, x, y).node
        if isinstance(common, np.dtype):
            has_ints = ints and common.kind in "iu" and common.itemsize < 4
            return Value(common, node, int_bounds=_hull(*ints) if has_ints else None)
        return Value(
            common, node, bounds=_hull(x.bounds, y.bounds), choice=(condition, x, y)
        )

    if condition.constant is not None:
        return then if condition.constant else otherwise
    return combine(then, otherwise, numbers)
