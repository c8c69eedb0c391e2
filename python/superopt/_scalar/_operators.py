"""Python's operators, on numbers as NumPy 2 mixes them."""

import enum
import operator
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from superopt._scalar._casts import cast, is_number, lift, plain, retype, weaken
from superopt._scalar._objects import Conflict, choose, describe
from superopt._scalar._python import as_python, bounds_of
from superopt._scalar._values import BOOL, Value

BINARY: dict[str, tuple[Callable[..., Any], np.ufunc]] = {
    "+": (operator.add, np.add),
    "-": (operator.sub, np.subtract),
    "*": (operator.mul, np.multiply),
    "/": (operator.truediv, np.divide),
    "//": (operator.floordiv, np.floor_divide),
    "%": (operator.mod, np.remainder),
    "**": (operator.pow, np.power),
    "&": (operator.and_, np.bitwise_and),
    "|": (operator.or_, np.bitwise_or),
    "^": (operator.xor, np.bitwise_xor),
    "<<": (operator.lshift, np.left_shift),
    ">>": (operator.rshift, np.right_shift),
    "==": (operator.eq, np.equal),
    "!=": (operator.ne, np.not_equal),
    "<": (operator.lt, np.less),
    "<=": (operator.le, np.less_equal),
    ">": (operator.gt, np.greater),
    ">=": (operator.ge, np.greater_equal),
}
_UNARY: dict[str, tuple[Callable[..., Any], np.ufunc]] = {
    "+": (operator.pos, np.positive),
    "-": (operator.neg, np.negative),
    "~": (operator.invert, np.invert),
    "abs": (abs, np.absolute),
}


def is_constant(item: Any) -> bool:
    """Whether it is known now, and cannot change."""
    if isinstance(item, tuple):
        return all(map(is_constant, item))
    plain = str | enum.Enum | np.dtype | type | range | None
    return isinstance(item, plain) or (is_number(item) and not isinstance(item, Value))


def fold(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    """Python's own result, or None if the kernel has to compute it. That includes an
    error such as a division by zero, which may lie on a path that is never taken."""
    if not all(is_constant(plain(each)) for each in arguments):
        return None
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            result = function(*arguments)
    except (ArithmeticError, ValueError):
        return None
    return result if is_constant(result) else None


def number(item: Any) -> Value:
    if not is_number(item):
        raise TypeError(f"expected a real number, not {describe(item)}")
    return lift(item)


def truth(item: Any) -> Value:
    if isinstance(item, Value):
        return cast(item, BOOL)
    if not (is_constant(item) or isinstance(item, tuple)):
        raise TypeError(f"{describe(item)} cannot be a condition")
    return cast(lift(bool(plain(item))), BOOL)


def settle(value: Value) -> Any:
    """A constant as the scalar that it is."""
    return value if value.constant is None else value.constant


def pick(condition: Any, then: Any, otherwise: Any) -> Any:
    result = choose(truth(condition), then, otherwise)
    if isinstance(result, Conflict):
        raise result.explain("the result")
    return result


def _integer_power(x: Value, y: Value) -> tuple[Value, Value]:
    """Python gives a float for a negative exponent, and else an int."""
    if y.bounds[1] < 0:
        return retype(x, float), y
    if y.bounds[0] < 0 and x.constant not in (1, -1):
        raise TypeError(
            "a power of ints is an int or a float by the exponent's sign, which is not"
            " known here; make the base a float or a NumPy integer"
        )
    return x, y


def binary(symbol: str, left: Any, right: Any) -> Any:
    if symbol not in BINARY:
        raise TypeError(f"the operator {symbol} is not supported")
    python, ufunc = BINARY[symbol]
    left, right = plain(left), plain(right)
    if symbol == "+" and isinstance(left, tuple) and isinstance(right, tuple):
        return left + right
    if (folded := fold(python, (left, right))) is not None:
        return folded
    x, y = number(left), number(right)
    if symbol == "%" and x.type is int and y.type is int and y.constant == 2**64:
        return binary("&", x, 2**64 - 1)
    if symbol == "**" and all(v.is_weak and v.kind != "f" for v in (x, y)):
        x, y = _integer_power(x, y)
    (result,) = as_python(ufunc, x, y)
    if result.type is int:
        result = replace(result, bounds=bounds_of(symbol, x, y))
    elif result.kind in "iu" and all(v.type is int or v.int_bounds for v in (x, y)):
        result = replace(result, int_bounds=bounds_of(symbol, x, y))
    return settle(result)


def unary(symbol: str, operand: Any) -> Any:
    python, ufunc = _UNARY[symbol]
    if (folded := fold(python, (operand,))) is not None:
        return folded
    x = number(operand)
    (result,) = as_python(ufunc, x)
    if result.type is not int:
        return result
    least, most = x.bounds
    bounds = {
        "+": (least, most),
        "-": (-most, -least),
        "~": (-most - 1, -least - 1),
        "abs": (0, max(most, -least)),
    }
    return replace(result, bounds=bounds[symbol])


def negate(operand: Any) -> Any:
    condition = truth(operand)
    return weaken(~condition) if condition.constant is None else not condition.constant
