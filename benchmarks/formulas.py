"""The workloads' mathematics, as the peers and the reference compute it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .ops import Array, Ops


@dataclass(frozen=True)
class Formula:
    # Takes `Ops` and then the inputs. On float64 inputs this is the reference.
    arrays: Callable[..., Array]
    # Takes `torch` and then the inputs, and calls PyTorch's own kernels.
    torch_fused: Callable[..., Array] | None = None
    # For Numba: one element, with every literal cast so that nothing widens.
    scalar: Callable[..., Any] | None = None
    # Whether the result depends on a sum.
    summed: bool = False
    # Inputs are N(0, 1), or uniform in their declared range. These are weights,
    # which are scaled by 1/sqrt(k).
    weights: tuple[int, ...] = ()
    # Whether the inputs are the exponentials of those.
    positive: bool = False


GELU_SCALE = math.sqrt(2 / math.pi)


def gelu(xp: Ops, narrow: Array) -> Array:
    x = xp.wide(narrow)
    # NumPy takes many times longer over `x**3`.
    y = 0.5 * x * (1 + xp.tanh(GELU_SCALE * (x + 0.044715 * x * x * x)))
    return xp.cast(y, narrow.dtype)


def gelu_scalar(x: np.float32) -> Any:
    inner = np.float32(GELU_SCALE) * (x + np.float32(0.044715) * x * x * x)
    return np.float32(0.5) * x * (np.float32(1) + np.tanh(inner))


def torch_gelu(torch: Any, x: Array) -> Array:
    return torch.nn.functional.gelu(x, approximate="tanh")


def mish(xp: Ops, narrow: Array) -> Array:
    x = xp.wide(narrow)
    return xp.cast(x * xp.tanh(xp.log1p(xp.exp(x))), narrow.dtype)


def black_scholes(xp: Ops, spot: Array, strike: Array, time: Array) -> Array:
    def normal(d: Array) -> Array:
        return 0.5 * (1 + xp.erf(d / math.sqrt(2)))

    spread = 0.3 * xp.sqrt(time)
    d1 = (xp.log(spot / strike) + 0.065 * time) / spread
    return spot * normal(d1) - strike * xp.exp(-0.02 * time) * normal(d1 - spread)


def haversine(xp: Ops, lat1: Array, lon1: Array, lat2: Array, lon2: Array) -> Array:
    along = xp.sin((lat2 - lat1) / 2) ** 2
    across = xp.cos(lat1) * xp.cos(lat2) * xp.sin((lon2 - lon1) / 2) ** 2
    return 12742 * xp.asin(xp.sqrt(along + across))


def softmax(xp: Ops, narrow: Array) -> Array:
    x = xp.wide(narrow)
    powers = xp.exp(x - xp.row_max(x))
    return xp.cast(powers / xp.row_sum(powers), narrow.dtype)


def layer_norm(xp: Ops, narrow: Array, gain: Array, bias: Array) -> Array:
    x, n = xp.wide(narrow), narrow.shape[-1]
    centered = x - xp.row_sum(x) / n
    deviation = xp.sqrt(xp.row_sum(centered * centered) / n + 1e-5)
    return xp.cast(centered / deviation * xp.wide(gain) + xp.wide(bias), narrow.dtype)


def rms_norm_linear(xp: Ops, narrow: Array, gain: Array, weight: Array) -> Array:
    x = xp.wide(narrow)
    scaled = x / xp.sqrt(xp.row_sum(x * x) / x.shape[-1] + 1e-6) * xp.wide(gain)
    return xp.dot(xp.cast(scaled, narrow.dtype), weight)


GELU = Formula(gelu, torch_gelu, gelu_scalar)
MISH = Formula(mish, lambda torch, x: torch.nn.functional.mish(x))
RSQRT = Formula(
    lambda xp, x: 1 / xp.sqrt(x), lambda torch, x: torch.rsqrt(x), positive=True
)
BLACK_SCHOLES = Formula(black_scholes)
HAVERSINE = Formula(haversine)
SOFTMAX = Formula(softmax, lambda torch, x: torch.softmax(x, -1), summed=True)
LAYER_NORM = Formula(
    layer_norm,
    lambda torch, x, g, b: torch.nn.functional.layer_norm(x, g.shape, g, b, 1e-5),
    summed=True,
)
NORM = Formula(
    lambda xp, x: xp.sqrt(xp.row_sum((x * x).reshape(len(x), -1)))[:, 0],
    lambda torch, x: torch.linalg.vector_norm(x, dim=(1, 2)),
    summed=True,
)
MATMUL = Formula(lambda xp, a, b: xp.dot(a, b), summed=True, weights=(1,))
SHIFTED_BMM = Formula(lambda xp, a, b: xp.dot(a + 1, b) + 1, summed=True, weights=(1,))
LINEAR_GELU = Formula(
    lambda xp, x, w, b: gelu(xp, xp.dot(x, w) + b),
    lambda torch, x, w, b: torch_gelu(torch, torch.addmm(b, x, w)),
    summed=True,
    weights=(1,),
)
CHAIN = Formula(
    lambda xp, a, b, v: xp.dot(xp.dot(a, b), v), summed=True, weights=(1, 2)
)
ROW_SUM = Formula(
    lambda xp, x, w: xp.row_sum(xp.dot(x, w))[:, 0], summed=True, weights=(1,)
)
LORA = Formula(
    lambda xp, x, w, a, b: xp.dot(x, w + xp.dot(a, b)),
    lambda torch, x, w, a, b: x @ torch.addmm(w, a, b),
    summed=True,
    weights=(1, 2, 3),
)
RMS_NORM_LINEAR = Formula(
    rms_norm_linear,
    lambda torch, x, g, w: torch.nn.functional.rms_norm(x, g.shape, g, 1e-6) @ w,
    summed=True,
    weights=(2,),
)
