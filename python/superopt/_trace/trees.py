"""Takes nested tuples, lists and dicts apart into leaves, and puts them together."""

from collections.abc import Iterator
from types import MethodType
from typing import Any

import numpy as np

from superopt import _native
from superopt._trace.context import PLAIN_ARRAYS, is_foreign


class Fixed:
    """An argument that is no array or number: a trace holds for this one alone."""

    def __init__(self, value: Any) -> None:
        self.value = value
        plain = int | str | bytes | range | np.dtype | MethodType | type
        self.by_value = isinstance(value, plain)
        self._key = (type(value), value) if self.by_value else id(value)

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fixed) and self._key == other._key


def _is_sequence(kind: type) -> bool:
    is_named = issubclass(kind, tuple) and hasattr(kind, "_make")
    return kind is tuple or kind is list or is_named


def describe(item: Any, leaves: list[Any]) -> Any:
    """A hashable form of an argument, whose arrays and numbers go to `leaves`."""
    kind = type(item)
    if kind is np.ndarray:
        leaves.append(item)
        return item.dtype, item.shape
    if kind is float or kind is int:
        leaves.append(item)
        return kind
    if item is None or kind is bool or kind is str:
        return item
    if _is_sequence(kind):
        return kind, *[describe(each, leaves) for each in item]
    if kind is dict:
        return kind, *[(Fixed(k), describe(v, leaves)) for k, v in item.items()]
    if kind is slice:
        return kind, describe((item.start, item.stop, item.step), leaves)
    if isinstance(item, np.number | np.bool_) or kind.__name__ == "bfloat16":
        leaves.append(item)
        return kind
    if isinstance(item, np.ndarray) and kind not in PLAIN_ARRAYS:
        raise TypeError(f"{kind.__name__} is not a plain array")
    if kind in PLAIN_ARRAYS or is_foreign(item):
        leaves.append(item)
        return _native.describe(item)
    if getattr(kind, "__array_ufunc__", None):
        raise TypeError(f"{kind.__name__} is not a plain array; pass np.asarray(array)")
    return Fixed(item)


def objects(description: Any) -> Iterator[Any]:
    if isinstance(description, Fixed):
        yield description.value
    elif isinstance(description, tuple):
        for part in description:
            yield from objects(part)


def outline(description: Any) -> Any:
    """Equal for arguments that differ only in which instances of a class they are."""
    if isinstance(description, Fixed) and not description.by_value:
        return getattr(description.value, "__code__", type(description.value))
    if type(description) is tuple:
        return tuple(map(outline, description))
    return description


def flatten(item: Any) -> Iterator[Any]:
    kind = type(item)
    if kind is slice:
        yield from flatten((item.start, item.stop, item.step))
    elif kind is dict or _is_sequence(kind):
        for each in item.values() if kind is dict else item:
            yield from flatten(each)
    else:
        yield item


def rebuild(item: Any, leaves: Iterator[Any]) -> Any:
    """A copy of `item` with other leaves, in the order of `flatten`."""
    kind: Any = type(item)
    if kind is slice:
        return slice(*rebuild((item.start, item.stop, item.step), leaves))
    if kind is dict:
        return {key: rebuild(value, leaves) for key, value in item.items()}
    if _is_sequence(kind):
        return getattr(kind, "_make", kind)([rebuild(each, leaves) for each in item])
    return next(leaves)
