"""NumPy in float64, with a bound on what rounding may do in any order of the sums."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

Array = np.ndarray[Any, Any]

UNIT_ROUNDOFF = {"f32": 2.0**-24, "f16": 2.0**-11, "bf16": 2.0**-8}
SMALLEST = {"f32": 2.0**-126, "f16": 2.0**-24, "bf16": 2.0**-126}


def round_to(values: Array, type: str) -> Array:
    """In the format of superopt-run's files, which hold a bf16 as an f32."""
    if type == "bf16":
        bits = np.array(values, np.float32).view(np.uint32)
        return np.array(bits & np.uint32(0xFFFF0000)).view(np.float32)
    return np.array(values, np.float16 if type == "f16" else np.float32)


class Reference(NamedTuple):
    value: Array
    # What the value would be if nothing cancelled in its sums.
    magnitude: Array
    error: Array

    @staticmethod
    def exact(values: Array) -> "Reference":
        value = np.array(values, np.float64)
        return Reference(value, np.abs(value), np.zeros_like(value))

    def move(self, rearrange: Callable[[Array], Array]) -> "Reference":
        return Reference(*map(rearrange, self))

    def rounded(self, type: str, ulps: float = 1) -> "Reference":
        lost = ulps * (UNIT_ROUNDOFF[type] * self.magnitude + SMALLEST[type])
        return self._replace(error=self.error + lost)

    def apply(self, function: Callable[[Array], Array]) -> "Reference":
        """For a monotonic function."""
        value = function(self.value)
        reach = [function(self.value + sign * self.error) - value for sign in (-1, 1)]
        return Reference(value, np.abs(value), np.maximum(*np.abs(reach)))


def add(a: Reference, b: Reference, sign: int = 1) -> Reference:
    return Reference(
        a.value + sign * b.value, a.magnitude + b.magnitude, a.error + b.error
    )


def multiply(
    a: Reference, b: Reference, product: Callable[[Array, Array], Array] = np.multiply
) -> Reference:
    return Reference(
        product(a.value, b.value),
        product(a.magnitude, b.magnitude),
        product(a.error, b.magnitude + b.error) + product(a.magnitude, b.error),
    )


def choose(a: Reference, b: Reference, pick: np.ufunc) -> Reference:
    value = pick(a.value, b.value)
    return Reference(value, np.abs(value), np.maximum(a.error, b.error))


def accumulated(total: Reference, terms: int, type: str) -> Reference:
    """Sums are taken in f32, but their terms and their result may be narrower."""
    return total.rounded("f32", math.sqrt(terms)).rounded(type, 2)
