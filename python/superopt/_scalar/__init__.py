"""Scalar Python, and single NumPy operations, as MLIR functions."""

from collections.abc import Sequence

import numpy as np

from superopt._guards import Reads
from superopt._scalar._casts import cast
from superopt._scalar._printer import print_kernel
from superopt._scalar._ufuncs import apply
from superopt._scalar._values import variable
from superopt._types import DType, ScalarKernel, ScalarType


def ufunc_kernel(
    ufunc: np.ufunc, types: Sequence[ScalarType], symbol: str
) -> ScalarKernel:
    """Raises TypeError if there is no such operation."""
    arguments = [variable(type) for type in types]
    return print_kernel(symbol, arguments, apply(ufunc, arguments), Reads().guards())


def cast_kernel(source: ScalarType, target: DType, symbol: str) -> ScalarKernel:
    argument = variable(source)
    return print_kernel(symbol, [argument], [cast(argument, target)], Reads().guards())
