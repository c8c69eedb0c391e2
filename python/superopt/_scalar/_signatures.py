"""Signatures as Numba spells them, and the choice among them."""

import ast
import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import FunctionType
from typing import Any

import numpy as np

from superopt._scalar._values import kind, storage
from superopt._types import DType, ScalarType, element_type

_ALIASES = {"boolean": "bool", "float_": "float32", "byte": "uint8", "char": "int8"}


@dataclass(frozen=True)
class Signature:
    arguments: tuple[DType, ...]
    #: None if they are left to inference.
    results: tuple[DType, ...] | None

    def __str__(self) -> str:
        return f"({', '.join(map(str, self.arguments))})"


@dataclass(frozen=True)
class Definition:
    """What `vectorize` was given. Without signatures it takes any types."""

    function: FunctionType
    signatures: tuple[Signature, ...]


def _dtype(name: str) -> DType:
    if name == "bfloat16":
        name = importlib.import_module("ml_dtypes").bfloat16
    dtype = np.dtype(_ALIASES.get(name, name))
    element_type(dtype)
    return dtype


def _parse_types(node: ast.expr) -> tuple[DType, ...]:
    match node:
        case ast.Name(name) | ast.Attribute(attr=name):
            return (_dtype(name),)
        case ast.Tuple(items) | ast.List(items):
            return tuple(dtype for item in items for dtype in _parse_types(item))
        case ast.Call(ast.Name("Tuple"), [items]):
            return _parse_types(items)
        case ast.Call(ast.Name("UniTuple"), [item, ast.Constant(int(count))]):
            return _parse_types(item) * count
    raise TypeError(f"{ast.unparse(node)} is not a scalar type")


def _convert_types(item: Any) -> tuple[DType, ...]:
    """Of Numba's objects, NumPy's, or names."""
    if isinstance(item, tuple) or hasattr(item, "types"):
        items = getattr(item, "types", item)
        return tuple(dtype for each in items for dtype in _convert_types(each))
    return (_dtype(str(np.dtype(item) if isinstance(item, type) else item)),)


def parse(signature: Any) -> Signature:
    try:
        if isinstance(signature, tuple):
            return Signature(_convert_types(signature), None)
        if hasattr(signature, "return_type"):
            results = _convert_types(signature.return_type)
            return Signature(_convert_types(signature.args), results)
        if not isinstance(signature, str):
            raise TypeError('expected a string such as "float32(float32)"')
        node = ast.parse(signature.strip(), mode="eval").body
        if isinstance(node, ast.Call) and not node.keywords:
            arguments = _parse_types(ast.Tuple(node.args))
            return Signature(arguments, _parse_types(node.func))
        return Signature(_parse_types(node), None)
    except (SyntaxError, TypeError) as error:
        raise TypeError(f"bad signature {signature!r}: {error}") from None


def _accepts(dtype: DType, given: ScalarType) -> bool:
    if isinstance(given, np.dtype):
        return bool(np.can_cast(given, dtype))
    return given is bool or kind(dtype) in ("iuf" if given is int else "f")


def _equals(dtype: DType, given: ScalarType) -> bool:
    return not isinstance(given, np.dtype) or given == dtype


def _takes(
    signature: Signature,
    types: Sequence[ScalarType],
    test: Callable[[DType, ScalarType], bool],
) -> bool:
    wanted = signature.arguments
    return len(wanted) == len(types) and all(map(test, wanted, types))


def resolve(signatures: Sequence[Signature], types: Sequence[ScalarType]) -> Signature:
    """An exact match, or else as in NumPy the first to which the types cast safely."""
    dtypes = tuple(map(storage, types))
    # A Python number adapts to the arrays. Alone, it has 64 bits if it can.
    has_arrays = any(isinstance(each, np.dtype) for each in types)
    for attempt in [types] if has_arrays else [dtypes, types]:
        fitting = [s for s in signatures if _takes(s, attempt, _accepts)]
        if fitting:
            return next((s for s in fitting if _takes(s, attempt, _equals)), fitting[0])
    given = ", ".join(str(getattr(each, "__name__", each)) for each in types)
    known = ", ".join(map(str, signatures))
    raise TypeError(f"({given}) casts safely to none of the signatures {known}")
