"""Tuples, and the lists, dicts and arrays that a function has captured."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from superopt._guards import MISSING, Reads
from superopt._scalar._casts import weaken
from superopt._scalar._objects import Items, Keywords, describe
from superopt._scalar._operators import binary, is_constant, number, pick, settle
from superopt._scalar._values import Value

#: Each element of a sequence becomes code.
MAX_ELEMENTS = 1024


def elements(item: Any, reads: Reads) -> tuple[Any, ...]:
    if isinstance(item, Items):
        return item.rest
    is_array = type(item) is np.ndarray and item.ndim > 0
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


def _search(items: Sequence[Any], position: Value, start: int, stop: int) -> Any:
    if stop - start == 1:
        return items[start]
    middle = (start + stop) // 2
    halves = (
        _search(items, position, start, middle),
        _search(items, position, middle, stop),
    )
    return pick(binary("<", position, middle), *halves)


def subscript(container: Any, key: Any, reads: Reads) -> Any:
    """An index that turns out to be out of range gives the nearest element."""
    if isinstance(container, Keywords | dict):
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
        if all(isinstance(each, int | slice) for each in keys):
            return reads.array(container)[key]
        if len(keys) > 1:
            rows = [subscript(r, keys[1:], reads) for r in elements(container, reads)]
            return subscript(tuple(rows), index(keys[0]), reads)
        (key,) = keys
    items = elements(container, reads)
    if isinstance(key, slice):
        return items[key]
    position = index(key)
    if not isinstance(position, Value):
        return items[position]
    if not items:
        raise IndexError("the sequence is empty")
    if position.bounds[0] < 0:
        wrapped = binary("+", position, len(items))
        position = pick(binary("<", position, 0), wrapped, position)
    return _search(items, position, 0, len(items))
