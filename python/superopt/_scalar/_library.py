"""The functions of Python, `math` and NumPy that a scalar function may call."""

import functools
import inspect
import math
import operator
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from superopt._guards import Reads
from superopt._scalar._casts import (
    cast,
    is_number,
    lift,
    retype,
    strengthen,
    weaken,
    wrap,
)
from superopt._scalar._objects import Items, Method, Range, describe
from superopt._scalar._operators import (
    BINARY,
    binary,
    fold,
    is_constant,
    negate,
    number,
    pick,
    settle,
    truth,
    unary,
)
from superopt._scalar._python import as_python
from superopt._scalar._sequences import elements, index
from superopt._scalar._ufuncs import apply
from superopt._scalar._values import F64, I64, Value, convert, op

Rule = Callable[..., Any]


def _one_or_tuple(results: tuple[Value, ...]) -> Any:
    return settle(results[0]) if len(results) == 1 else tuple(map(settle, results))


def _ufunc(ufunc: np.ufunc, *arguments: Any) -> Any:
    return _one_or_tuple(apply(ufunc, [number(each) for each in arguments]))


def _astype(x: Any, dtype: Any) -> Any:
    return settle(cast(number(x), np.dtype(dtype)))


def _view(x: Value, dtype: Any) -> Value:
    x, dtype = strengthen(x), np.dtype(dtype)
    if dtype.itemsize != x.dtype.itemsize or "b" in (x.kind, dtype.kind):
        raise TypeError(f"{describe(x)} cannot be viewed as {dtype}")
    return convert("bitcast", x, dtype)


def _real(x: Any) -> Value:
    """A `math` function keeps a NumPy float's precision, as it does in Numba."""
    value = number(x)
    return value if value.kind == "f" else retype(value, float)


def _math(ufunc: np.ufunc, *arguments: Any) -> Any:
    results = as_python(ufunc, *map(_real, arguments))
    return _one_or_tuple(tuple(r if r.kind == "f" else weaken(r) for r in results))


def _math_op(name: str, arity: int, *arguments: Any) -> Value:
    if len(arguments) != arity:
        raise TypeError(f"{name} takes {arity} operands, not {len(arguments)}")
    values = [_real(each) for each in arguments]
    dtypes = [value.dtype for value in values if not value.is_weak]
    dtype = np.result_type(*dtypes) if dtypes else F64
    result = op(name, *(cast(value, dtype) for value in values))
    return result if dtypes else weaken(result)


def _log(x: Any, base: Any = None, /) -> Any:
    if base is None:
        return _math(np.log, x)
    return binary("/", _math(np.log, x), _math(np.log, base))


def _to_int(name: str, x: Any, /) -> Any:
    value = number(x)
    return settle(retype(op(name, value) if value.kind == "f" else value, int))


def _numpy_round(a: Any, decimals: Any = 0) -> Any:
    value, digits = number(a), index(decimals)
    if isinstance(digits, Value) or abs(digits) > 22:
        raise TypeError("the number of digits must be a constant from -22 to 22")
    if value.kind in "iu" and digits >= 0:
        return strengthen(value)
    if value.kind != "f":
        raise TypeError(f"rounding {describe(a)} to these digits is not supported")
    value = strengthen(value)
    if digits == 0:
        return op("math.roundeven", value)
    scale = 10.0 ** abs(digits)
    if digits > 0:
        return op("math.roundeven", value * scale) / scale
    return op("math.roundeven", value / scale) * scale


def _round(x: Any, ndigits: Any = None) -> Any:
    if ndigits is None:
        return _to_int("math.roundeven", x)
    if number(x).is_weak:
        raise TypeError("rounding a Python number to digits is not supported")
    return _numpy_round(x, ndigits)


def _ldexp(x: Any, n: Any, /) -> Any:
    value = _real(x)
    (result,) = apply(np.ldexp, [strengthen(value), wrap(lift(index(n)), I64)])
    return weaken(result) if value.is_weak else result


def _strong(x: Any) -> Value:
    return strengthen(number(x))


def _of_ints(ufunc: np.ufunc, x: Any, y: Any, /) -> Any:
    return _one_or_tuple(as_python(ufunc, lift(index(x)), lift(index(y))))


def _where(condition: Any, x: Any, y: Any, /) -> Value:
    return _strong(pick(condition, x, y))


def _clip(a: Any, a_min: Any = None, a_max: Any = None) -> Any:
    a = _strong(a) if a_min is None else _ufunc(np.maximum, _strong(a), a_min)
    return a if a_max is None else _ufunc(np.minimum, a, a_max)


def _range(*arguments: Any) -> Range | range:
    bounds = slice(*map(index, arguments))
    start = 0 if bounds.start is None else bounds.start
    parts = (start, bounds.stop, 1 if bounds.step is None else bounds.step)
    return range(*parts) if is_constant(parts) else Range(*parts)


def _reverse(span: Range | range) -> Range | range:
    if isinstance(span, range):
        return span[::-1]
    before = binary("-", span.start, span.step)
    if isinstance(span.step, Value):
        raise TypeError("reversing a range is supported only for a constant step")
    # An empty range ends up with its last item no further than `before`.
    gap = binary("-", binary("-", span.stop, span.start), 1 if span.step > 0 else -1)
    last = binary("+", span.start, binary("*", binary("//", gap, span.step), span.step))
    return Range(last, before, -span.step)


def _type(x: Any, /) -> type:
    if not is_number(x):
        raise TypeError(f"asking the type of {describe(x)} is not supported")
    found = lift(x).type
    return found.type if isinstance(found, np.dtype) else found


_SAME_NAME = (
    "sin cos tan sinh cosh tanh exp exp2 expm1 log2 log10 log1p sqrt cbrt asin acos"
    " atan atan2 asinh acosh atanh pow fabs fmod copysign nextafter degrees radians"
    " modf frexp isnan isinf isfinite"
)

_RULES: dict[Any, Rule] = {
    **{getattr(math, n): partial(_math, getattr(np, n)) for n in _SAME_NAME.split()},
    math.log: _log,
    math.hypot: lambda x, y, *rest: functools.reduce(
        partial(_math, np.hypot), (x, y, *rest)
    ),
    math.erf: partial(_math_op, "math.erf", 1),
    math.erfc: partial(_math_op, "math.erfc", 1),
    math.floor: partial(_to_int, "math.floor"),
    math.ceil: partial(_to_int, "math.ceil"),
    math.trunc: partial(_to_int, "math.trunc"),
    math.ldexp: _ldexp,
    math.gcd: partial(_of_ints, np.gcd),
    math.lcm: partial(_of_ints, np.lcm),
    abs: partial(unary, "abs"),
    pow: partial(binary, "**"),
    divmod: lambda x, y: (binary("//", x, y), binary("%", x, y)),
    round: _round,
    bool: lambda x: settle(weaken(truth(x))),
    int: lambda x: settle(retype(number(x), int)),
    float: lambda x: settle(retype(number(x), float)),
    range: _range,
    type: _type,
    isinstance: lambda x, classes: issubclass(_type(x), classes),
    np.where: _where,
    np.clip: _clip,
    np.round: _numpy_round,
    np.around: _numpy_round,
    _astype: _astype,
    _view: _view,
    operator.neg: partial(unary, "-"),
    **{python: partial(binary, symbol) for symbol, (python, _) in BINARY.items()},
}
if fma := getattr(math, "fma", None):
    _RULES[fma] = partial(_math_op, "math.fma", 3)


def _extremum(symbol: str, items: tuple[Any, ...]) -> Any:
    """An item wins only if it beats those before, so only a first NaN stays."""
    if not items:
        raise ValueError("the sequence is empty")
    return functools.reduce(lambda a, b: pick(binary(symbol, b, a), b, a), items)


def _any(items: Iterable[Any]) -> Any:
    return functools.reduce(lambda found, item: pick(item, True, found), items, False)


#: Their first argument is a sequence's elements.
_SEQUENCE_RULES: dict[Any, Rule] = {
    min: partial(_extremum, "<"),
    max: partial(_extremum, ">"),
    sum: lambda items, start=0: functools.reduce(partial(binary, "+"), items, start),
    any: lambda items: _any(map(truth, items)),
    all: lambda items: negate(_any(map(negate, items))),
    len: len,
    tuple: tuple,
    reversed: lambda items: Items(items[::-1]),
    enumerate: lambda items, start=0: Items(tuple(enumerate(items, start))),
}


def attribute(owner: Any, name: str) -> Any:
    """One of a number."""
    value = lift(owner)
    if name == "real" and value.kind != "b":
        return owner
    if name == "dtype" and not value.is_weak:
        return value.dtype
    if name in ("astype", "view") and not value.is_weak:
        return Method(_astype if name == "astype" else _view, value)
    raise TypeError(f"the attribute {name!r} of {describe(value)} is not supported")


def _find(function: Any) -> Rule | None:
    if isinstance(function, np.ufunc):
        return partial(_ufunc, function)
    if isinstance(function, type) and issubclass(function, np.generic):
        return lambda x: _astype(x, function)
    if type(function).__module__ == "numba.core.types.scalars":
        return lambda x: _astype(x, str(function))
    return next((rule for key, rule in _RULES.items() if key is function), None)


def call(
    function: Any, arguments: list[Any], keywords: dict[str, Any], reads: Reads
) -> Any:
    if function is zip:
        columns = [elements(each, reads) for each in arguments]
        return Items(tuple(zip(*columns, strict=keywords.get("strict", False))))
    if function is reversed and [type(each) for each in arguments] in (
        [range],
        [Range],
    ):
        return _reverse(arguments[0])
    if any(function is key for key in _SEQUENCE_RULES) and arguments:
        if function in (min, max) and len(arguments) > 1:
            arguments = [tuple(arguments)]
        if keywords.keys() - {"start"}:
            raise TypeError(f"these keywords of {describe(function)} are not supported")
        items = elements(arguments[0], reads)
        return _SEQUENCE_RULES[function](items, *arguments[1:], **keywords)
    if function in (np.dtype, np.finfo, np.iinfo) and is_constant(tuple(arguments)):
        return function(*arguments)
    rule = _find(function)
    is_math = getattr(function, "__self__", None) is math
    # Python's `math` would give a NumPy float's result another type than the kernel.
    is_exact = not (is_math and rule and any(map(_is_numpy_float, arguments)))
    if (rule or is_math) and is_exact and not keywords:
        folded = fold(function, arguments)
        if folded is not None:
            return folded
    if rule is None:
        raise TypeError(f"calling {describe(function)} is not supported")
    try:
        inspect.signature(rule).bind(*arguments, **keywords)
    except TypeError as mismatch:
        raise TypeError(f"{describe(function)}: {mismatch}") from None
    return rule(*arguments, **keywords)


def _is_numpy_float(item: Any) -> bool:
    return isinstance(item, np.generic) and item.dtype.kind in "fV"
