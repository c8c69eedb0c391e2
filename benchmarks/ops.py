"""One spelling for the array functions of NumPy, JAX and PyTorch."""

import math
from typing import Any

import numpy as np

# An array of NumPy, JAX or PyTorch.
Array = Any


class Ops:
    """`numpy`, `jax.numpy` or `torch`, with what the three spell differently."""

    def __init__(self, xp: Any) -> None:
        self.xp = xp
        self.is_torch = xp.__name__ == "torch"

    def __getattr__(self, name: str) -> Any:
        return getattr(self.xp, name)

    def cast(self, x: Array, dtype: Any) -> Array:
        if x.dtype == dtype:
            return x
        return x.to(dtype) if self.is_torch else x.astype(dtype)

    def wide(self, x: Array) -> Array:
        """As f32, if it has 16 bits."""
        return self.cast(x, self.xp.float32) if x.dtype.itemsize == 2 else x

    def erf(self, x: Array) -> Array:
        if self.is_torch:
            return self.xp.erf(x)
        if self.xp is np:
            return np.vectorize(math.erf, [x.dtype])(x)
        import jax

        return jax.lax.erf(x)

    def row_sum(self, x: Array) -> Array:
        return self.xp.sum(x, axis=-1, keepdims=True)

    def row_max(self, x: Array) -> Array:
        return self.xp.amax(x, axis=-1, keepdims=True)

    def dot(self, a: Array, b: Array) -> Array:
        return a @ b


class InOrder(Ops):
    """Takes sums as the numerics' source does: in order, in nested blocks."""

    BLOCK = 4096

    def row_sum(self, x: Array) -> Array:
        if x.shape[-1] > self.BLOCK:
            blocks = x.reshape(*x.shape[:-1], -1, self.BLOCK)
            return self.row_sum(self.row_sum(blocks)[..., 0])
        return sum(x[..., k : k + 1] for k in range(x.shape[-1]))

    def dot(self, a: Array, b: Array) -> Array:
        a, b = self.wide(a), self.wide(b)
        if a.shape[-1] > self.BLOCK:
            rows = a.reshape(len(a), -1, self.BLOCK).swapaxes(0, 1)
            parts = self.dot(rows, b.reshape(-1, self.BLOCK, b.shape[-1]))
            return self.row_sum(self.xp.moveaxis(parts, 0, -1))[..., 0]
        steps = range(a.shape[-1])
        return sum(a[..., k : k + 1] * b[..., k : k + 1, :] for k in steps)
