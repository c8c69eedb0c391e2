"""Tuples, and the lists, dicts and arrays that a function has captured."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from superopt._guards import MISSING, Reads
from superopt._scalar._casts import cast, is_number, plain, strengthen, weaken
from superopt._scalar._objects import Items, Keywords, describe
from superopt._scalar._operators import binary, is_constant, number, pick, settle
from superopt._scalar._values import (
    I64,
    U64,
    Value,
    constant,
    look_up,
    needs_unsigned,
    op,
    select,
)

#: Each element of a sequence becomes code.
MAX_ELEMENTS = 1024
#: A computed index selects among this many constants, which can be vectorized.
MAX_SELECTED = 16
#: An array that is indexed becomes data, which each call compares with the original.
MAX_TABLE = 65536


def elements(item: Any, reads: Reads) -> tuple[Any, ...]:
    if isinstance(item, Items):
        return item.rest
    is_array = type(plain(item)) is np.ndarray and item.ndim > 0
    if not (is_array or isinstance(item, tuple | list | range)):
        raise TypeError(f"expected a sequence of known length, not {describe(item)}")
    if (item.size if is_array else len(item)) > MAX_ELEMENTS:
        raise ValueError(f"a sequence may have at most {MAX_ELEMENTS} elements")
    if is_array:
        return tuple(reads.array(item))
    return reads.items(item) if isinstance(item, list) else tuple(item)


def index(item: Any) -> Any:
    """As `operator.index`."""
    value = number(item)
    if value.kind == "f" or (value.kind == "b" and not value.is_weak):
        raise TypeError(f"expected an integer, not {describe(item)}")
    if value.constant is not None:
        return int(value.constant)
    return binary("+", value, 0) if value.kind == "b" else settle(weaken(value))


def contains(container: Any, item: Any, reads: Reads) -> Any:
    if isinstance(plain(container), str) and isinstance(item, str):
        return item in container
    if isinstance(container, set | frozenset | dict):
        container = reads.items(container)
    found: Any = False
    for each in elements(container, reads):
        found = pick(binary("==", item, each), True, found)
    return found


def _search(items: Sequence[Any], position: Value, start: int, stop: int) -> Any:
    if stop - start == 1:
        return items[start]
    middle = (start + stop) // 2
    halves = (
        _search(items, position, start, middle),
        _search(items, position, middle, stop),
    )
    return pick(binary("<", position, middle), *halves)


def _position(key: Any, size: int) -> Value:
    """An index that turns out to be out of range gives the nearest element."""
    if size == 0:
        raise IndexError("the sequence is empty")
    position = index(key)
    if not isinstance(position, Value):
        return constant(range(size)[position], I64)
    at = strengthen(position)
    # The bounds are not trusted with memory, since an int may have wrapped.
    if at.kind == "i":
        at = op(
            "arith.maxsi",
            select(at < 0, at + size, at) if position.bounds[0] < 0 else at,
            0,
        )
    return cast(op("arith.minui", at, size - 1), I64)


def _choose(items: Sequence[Any], position: Value, reads: Reads) -> Any:
    if all(isinstance(item, tuple | list | np.ndarray) for item in items):
        rows = [elements(item, reads) for item in items]
        if len(set(map(len, rows))) == 1:
            columns = zip(*rows, strict=True)
            return tuple(_choose(column, position, reads) for column in columns)
    if len(items) > MAX_SELECTED and len(kinds := set(map(type, items))) == 1:
        if isinstance(items[0], np.generic) and is_number(items[0]):
            return look_up(np.array(items), position)
        if kinds == {float}:
            return weaken(look_up(np.array(items), position))
        if kinds == {int}:
            bounds = min(items), max(items)
            table = np.array(items, U64 if needs_unsigned(*bounds) else I64)
            return Value(int, look_up(table, position).node, bounds=bounds)
    return _search(items, position, 0, len(items))


def _element(array: np.ndarray[Any, Any], keys: tuple[Any, ...], reads: Reads) -> Any:
    """`array[keys]`, where some key is computed."""
    if len(keys) > array.ndim:
        raise IndexError(f"the array has {array.ndim} axes, not {len(keys)}")
    if any(isinstance(key, slice) for key in keys):
        raise TypeError("a slice beside a computed index is not supported")
    if array.size > MAX_TABLE:
        raise ValueError(f"a table may have at most {MAX_TABLE} elements")
    at = constant(0, I64)
    for key, size in zip(keys, array.shape, strict=False):
        at = at * size + _position(key, size)
    rows = reads.array(array).reshape(-1, *array.shape[len(keys) :])
    if rows.ndim > 1:
        return _choose(elements(rows, reads), at, reads)
    if len(rows) <= MAX_SELECTED or not is_number(rows[0]):
        return _choose(tuple(rows), at, reads)
    return look_up(rows.astype(rows.dtype.newbyteorder("=")), at)


def subscript(container: Any, key: Any, reads: Reads) -> Any:
    if isinstance(plain(container), Keywords | dict):
        if not is_constant(key):
            raise TypeError("a dict's key must be a constant")
        if isinstance(container, Keywords):
            found = container.as_dict().get(key, MISSING)
        else:
            found = reads.item(container, key)
        if found is MISSING:
            raise LookupError(f"there is no key {key!r}")
        return found
    if type(container) is np.ndarray:
        keys = key if isinstance(key, tuple) else (key,)
        if any(isinstance(each, Value) for each in keys):
            return _element(container, keys, reads)
        if not all(isinstance(each, slice) or is_constant(each) for each in keys):
            raise TypeError("an array's index must be an integer or a slice")
        return reads.array(container)[key]
    items = elements(container, reads)
    if isinstance(key, slice):
        return items[key]
    if not isinstance(position := index(key), Value):
        return items[position]
    return _choose(items, _position(key, len(items)), reads)
