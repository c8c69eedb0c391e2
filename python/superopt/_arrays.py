"""What the front ends ask about an argument, whichever library it comes from."""

import functools
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from superopt import _native
from superopt._frameworks import framework_of
from superopt._types import ArrayType, DType

#: The device number of the CPU. Those of GPUs count from 0.
HOST = -1


@functools.cache
def dtype_named(name: str) -> DType:
    if name != "bfloat16":
        return np.dtype(name)
    try:
        import ml_dtypes
    except ImportError as error:
        raise TypeError("bfloat16 needs the package ml_dtypes") from error
    dtype: DType = np.dtype(ml_dtypes.bfloat16)
    return dtype


def type_of(x: Any) -> ArrayType | type[bool] | type[int] | type[float]:
    if not isinstance(x, np.generic):
        for weak in (bool, int, float):
            if isinstance(x, weak):
                return weak
    name, shape, _ = _native.describe(x)
    return ArrayType(dtype_named(name), shape)


def device_of(x: Any) -> Literal["cpu", "cuda"]:
    on_host = not framework_of(type(x)) or _native.describe(x)[2] == HOST
    return "cpu" if on_host else "cuda"


def to_numpy(x: Any) -> NDArray[Any]:
    """A copy in host memory, with the axes in the same order where that can be."""
    framework = framework_of(type(x))
    array = np.asarray(framework.to_host(x) if framework else x)
    return array.astype(array.dtype.newbyteorder("="))


def check_cast(result: str, out: Any) -> None:
    """Refuses an `out` that a ufunc would not store a `result` in."""
    source = dtype_named(result)
    if isinstance(out, np.ndarray):
        target = out.dtype
    else:
        target = dtype_named(_native.describe(out)[0])
    # NumPy does not know that bfloat16 is of the kind of its floats.
    kinds = [np.float32 if t.name == "bfloat16" else t for t in (source, target)]
    if not np.can_cast(kinds[0], kinds[1], "same_kind"):
        raise TypeError(
            f"cannot cast a result from {source} to {target} "
            "with the casting rule 'same_kind'"
        )
