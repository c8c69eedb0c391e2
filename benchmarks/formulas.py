"""The workloads' mathematics, as the peers and the reference compute it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

# An array of NumPy, JAX or PyTorch.
Array = Any


@dataclass(frozen=True)
class Formula:
    # Takes `numpy`, `jax.numpy` or `torch`, and then the inputs. On float64
    # inputs this is also the reference.
    arrays: Callable[..., Array]
    # Takes a generator and a length, and returns the inputs.
    draw: Callable[[np.random.Generator, int], list[NDArray[Any]]]
    # Takes `torch` and then the inputs, and calls PyTorch's own kernel.
    torch_fused: Callable[..., Array] | None = None
    # For Numba: one element, with every literal cast so that nothing widens.
    scalar: Callable[..., Any] | None = None


GELU_SCALE = math.sqrt(2 / math.pi)


def gelu(xp: Any, x: Array) -> Array:
    # NumPy takes many times longer over `x**3`.
    return 0.5 * x * (1 + xp.tanh(GELU_SCALE * (x + 0.044715 * x * x * x)))


def gelu_scalar(x: np.float32) -> Any:
    inner = np.float32(GELU_SCALE) * (x + np.float32(0.044715) * x * x * x)
    return np.float32(0.5) * x * (np.float32(1) + np.tanh(inner))


GELU = Formula(
    arrays=gelu,
    draw=lambda random, n: [random.standard_normal(n, np.float32)],
    torch_fused=lambda torch, x: torch.nn.functional.gelu(x, approximate="tanh"),
    scalar=gelu_scalar,
)

RSQRT = Formula(
    arrays=lambda xp, x: 1 / xp.sqrt(x),
    draw=lambda random, n: [np.exp(random.standard_normal(n, np.float32))],
    torch_fused=lambda torch, x: torch.rsqrt(x),
)
