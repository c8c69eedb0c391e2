"""The types that the front ends and the callers have in common."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

DType = np.dtype[Any]
#: A dtype, or the class of a Python scalar, which is weak in promotion.
ScalarType = DType | type[bool] | type[int] | type[float]


@dataclass(frozen=True)
class ArrayType:
    dtype: DType
    shape: tuple[int, ...]


class Guards(Protocol):
    def hold(self) -> bool: ...


@dataclass(frozen=True)
class ScalarKernel:
    """A scalar function in MLIR, for one set of argument types."""

    #: Private `func.func` definitions, one of which is `@symbol`.
    mlir: str
    symbol: str
    #: What the arguments are cast to. Unsigned types are signless in MLIR.
    arguments: tuple[DType, ...]
    results: tuple[DType, ...]
    guards: Guards


def element_type(dtype: DType) -> str:
    """The MLIR type of an element."""
    if dtype.name == "bfloat16":
        return "bf16"
    if dtype.kind == "b":
        return "i1"
    if dtype.kind in "iuf" and dtype.itemsize <= 8:
        return f"{'f' if dtype.kind == 'f' else 'i'}{8 * dtype.itemsize}"
    raise TypeError(f"the dtype {dtype} is not supported")
