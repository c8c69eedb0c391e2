"""Arithmetic on Python's own numbers.

An int has 64 bits. Its bounds tell whether they are signed, so that it is exact
wherever they prove that it fits either int64 or uint64.
"""

import math

import numpy as np

from superopt._scalar import _integers
from superopt._scalar._casts import retype, strengthen, weaken, wrap
from superopt._scalar._ufuncs import apply
from superopt._scalar._values import U64, Value, select

_LOGICAL = (np.bitwise_and, np.bitwise_or, np.bitwise_xor)
#: The low bits of their results depend only on the low bits of their operands.
_MODULAR = (*_LOGICAL, np.add, np.subtract, np.multiply, np.left_shift, np.power)


def _magnitude(x: Value) -> Value:
    return wrap(abs(strengthen(x)), U64)


def _divmod(x: Value, y: Value) -> tuple[Value, Value]:
    x, y = strengthen(x), strengthen(y)
    quotient, rest = _integers.divmod(_magnitude(x), _magnitude(y))
    signs_differ = (x < 0) ^ (y < 0)
    is_above = signs_differ & rest.ne(0)
    rest = select(is_above, _magnitude(y) - rest, rest)
    quotient = select(is_above, ~quotient, select(signs_differ, -quotient, quotient))
    return quotient, select(y < 0, -rest, rest)


def _beyond_int64(ufunc: np.ufunc, x: Value, y: Value) -> tuple[Value, ...]:
    if ufunc in _MODULAR:
        return apply(ufunc, [wrap(x, U64), wrap(y, U64)])
    if ufunc is np.right_shift:
        return apply(ufunc, [strengthen(x), wrap(y, x.dtype)])
    if ufunc in (np.gcd, np.lcm):
        return apply(ufunc, [_magnitude(x), _magnitude(y)])
    if ufunc in (np.floor_divide, np.remainder):
        return (_divmod(x, y)[ufunc is np.remainder],)
    return apply(ufunc, [x, y])


def as_python(ufunc: np.ufunc, *values: Value) -> tuple[Value, ...]:
    """Python numbers give Python numbers, and their bools count as ints."""
    if not all(value.is_weak for value in values):
        return apply(ufunc, values)
    if ufunc not in _LOGICAL:
        values = tuple(retype(v, int) if v.type is bool else v for v in values)
    kinds = {value.kind for value in values}
    if "u" not in kinds or "f" in kinds:
        results = apply(ufunc, values)
    elif len(values) == 1:
        results = apply(ufunc, [strengthen(values[0])])
    else:
        results = _beyond_int64(ufunc, *values)
    return tuple(map(weaken, results))


def _bounds(symbol: str, x: Value, y: Value) -> tuple[float, float]:
    (a, b), (c, d) = x.int_bounds or x.bounds, y.int_bounds or y.bounds
    if symbol == "+":
        return a + c, b + d
    if symbol == "-":
        return a - d, b - c
    if symbol == "&" and max(a, c) >= 0:
        return 0, min(b if a >= 0 else math.inf, d if c >= 0 else math.inf)
    if symbol == "%" and c >= 0:
        return 0, max(d - 1, 0)
    if symbol == ">>" and a >= 0:
        return 0, b if b == math.inf else int(b) >> int(max(c, 0))
    if a >= 0 and c >= 0:
        if symbol == "*":
            return a * c, b and d and b * d
        if symbol == "//":
            return 0, b if b == math.inf else b // max(c, 1)
        if symbol in ("|", "^") and max(b, d) < math.inf:
            return 0, 2 ** int(max(b, d)).bit_length() - 1
        if symbol == "<<" and d < 64:
            return 0, b * 2**d
    return -math.inf, math.inf


def bounds_of(symbol: str, x: Value, y: Value) -> tuple[float, float]:
    """Those of `x symbol y`, kept to 64 bits so that they cannot grow without end."""
    least, most = _bounds(symbol, x, y)
    return (
        -math.inf if least < -(2**63) else min(least, 2**63),
        math.inf if most >= 2**64 else max(most, -(2**63)),
    )
