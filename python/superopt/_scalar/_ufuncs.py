"""The table of NumPy's ufuncs."""

import math
import operator
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from superopt._scalar import _floats, _integers
from superopt._scalar._casts import cast, fits, lift, strengthen
from superopt._scalar._values import (
    BOOL,
    F32,
    I64,
    U64,
    Value,
    constant,
    op,
    select,
    storage,
)
from superopt._types import DType

Formula = Callable[..., Any]


def _by_kind(f: Formula | str, i: Formula | str, **others: Formula | str) -> Formula:
    """Chooses by NumPy's letter. Without their own, "u" and "b" go with "i"."""
    table = {"f": f, "i": i, "u": others.get("u", i), "b": others.get("b", i)}

    def formula(x: Value, *rest: Value) -> Any:
        entry = table[x.kind]
        return op(entry, x, *rest) if isinstance(entry, str) else entry(x, *rest)

    return formula


def _widened(formula: Formula) -> Formula:
    """Computes 16-bit floats in float32 and rounds once, as NumPy does."""

    def widened(*values: Value) -> Any:
        return formula(*(cast(v, F32) if _is_half(v) else v for v in values))

    return widened


def _is_half(value: Value) -> bool:
    return value.kind == "f" and value.dtype.itemsize == 2


def _extremum(floats: str, which: str) -> Formula:
    signed, unsigned = f"arith.{which}si", f"arith.{which}ui"
    logical = operator.or_ if which == "max" else operator.and_
    return _by_kind(f"arith.{floats}", signed, u=unsigned, b=logical)


def _logical(combine: Formula) -> Formula:
    return lambda *values: combine(*(cast(value, BOOL) for value in values))


def _test(formula: Formula, of_integers: bool) -> Formula:
    return _by_kind(formula, lambda x: constant(of_integers, BOOL))


def _identity(x: Value) -> Value:
    return x


def _sign(x: Value) -> Value:
    rest = x if x.kind == "u" else select(x < 0, -1, select(x.eq(0), 0, x))
    return select(x > 0, 1, rest)


_divmod = _by_kind(_widened(_floats.divmod), _integers.divmod)
_maximum, _minimum = _extremum("maximumf", "max"), _extremum("minimumf", "min")

_COMPARISONS: dict[str, tuple[Formula, Formula]] = {
    "equal": (Value.eq, operator.eq),
    "not_equal": (Value.ne, operator.ne),
    "less": (operator.lt, operator.lt),
    "less_equal": (operator.le, operator.le),
    "greater": (operator.gt, operator.gt),
    "greater_equal": (operator.ge, operator.ge),
}

_FUNCTIONS = "sin cos tan sinh cosh tanh exp exp2 expm1 log log2 log10 log1p sqrt cbrt"
_INVERSES = "sin cos tan tan2 sinh cosh tanh"

#: Each formula gets operands of the types of NumPy's loop.
FORMULAS: dict[str, Formula] = {
    **{name: partial(op, f"math.{name}") for name in _FUNCTIONS.split()},
    **{f"arc{name}": partial(op, f"math.a{name}") for name in _INVERSES.split()},
    **{name: formula for name, (formula, _) in _COMPARISONS.items()},
    "add": _by_kind(operator.add, operator.add, b=operator.or_),
    "subtract": operator.sub,
    "multiply": _by_kind(operator.mul, operator.mul, b=operator.and_),
    "divide": operator.truediv,
    "negative": operator.neg,
    "positive": _identity,
    "conjugate": _identity,
    "absolute": abs,
    "fabs": abs,
    "sign": _sign,
    "square": lambda x: x * x,
    "reciprocal": _by_kind(
        lambda x: x.like(1) / x,
        lambda x: cast(lift(1.0) / cast(x, np.dtype(float)), x.dtype),
    ),
    "power": _by_kind("math.powf", _integers.power),
    "float_power": partial(op, "math.powf"),
    "divmod": _divmod,
    "floor_divide": lambda x, y: _divmod(x, y)[0],
    "remainder": lambda x, y: _divmod(x, y)[1],
    "fmod": _by_kind("arith.remf", lambda x, y: _integers.truncating_divmod(x, y)[1]),
    "gcd": _integers.gcd,
    "lcm": _integers.lcm,
    "maximum": _maximum,
    "minimum": _minimum,
    "fmax": _extremum("maxnumf", "max"),
    "fmin": _extremum("minnumf", "min"),
    "clip": lambda x, low, high: _minimum(_maximum(x, low), high),
    "floor": _by_kind("math.floor", _identity),
    "ceil": _by_kind("math.ceil", _identity),
    "trunc": _by_kind("math.trunc", _identity),
    "rint": partial(op, "math.roundeven"),
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "bitwise_xor": operator.xor,
    "invert": operator.invert,
    "left_shift": _integers.left_shift,
    "right_shift": _integers.right_shift,
    "bitwise_count": lambda x: op("math.ctpop", abs(x)),
    "logical_and": _logical(operator.and_),
    "logical_or": _logical(operator.or_),
    "logical_xor": _logical(operator.xor),
    "logical_not": _logical(operator.invert),
    "isnan": _test(lambda x: x.ne(x), False),
    "isinf": _test(lambda x: abs(x).eq(math.inf), False),
    "isfinite": _test(lambda x: abs(x) < math.inf, True),
    "signbit": lambda x: _floats.bits(x) < 0,
    "copysign": _floats.copysign,
    "nextafter": _floats.nextafter,
    "heaviside": _floats.heaviside,
    "modf": _floats.modf,
    "frexp": _widened(_floats.frexp),
    "ldexp": _widened(_floats.ldexp),
    "hypot": _widened(_floats.hypot),
    "logaddexp": _widened(_floats.logaddexp),
    "logaddexp2": _widened(_floats.logaddexp2),
    **dict.fromkeys(("deg2rad", "radians"), _widened(lambda x: x * (math.pi / 180))),
    **dict.fromkeys(("rad2deg", "degrees"), _widened(lambda x: x * (180 / math.pi))),
}

#: Those of `scipy.special`.
_SPECIAL: dict[str, Formula] = {
    "erf": partial(op, "math.erf"),
    "erfc": partial(op, "math.erfc"),
    "expit": lambda x: x.like(1) / (op("math.exp", -x) + 1),
}


def _find(ufunc: np.ufunc) -> Formula:
    name = ufunc.__name__
    for module, table in ("numpy._core.umath", FORMULAS), ("scipy.special", _SPECIAL):
        if name in table and getattr(sys.modules.get(module), name, None) is ufunc:
            return table[name]
    raise TypeError(f"the ufunc {name} is not supported")


def _compare_integers(name: str, x: Value, y: Value) -> Value:
    """Exact, even where no type holds both operands."""
    formula, python = _COMPARISONS[name]
    for a, b in (x, y), (y, x):
        if a.is_weak and fits(a, b.dtype):
            return cast(formula(cast(x, b.dtype), cast(y, b.dtype)), BOOL)
        if a.is_weak and a.constant is not None:
            outside = (a.constant, 0) if a is x else (0, a.constant)
            return constant(python(*outside), BOOL)
    x, y = strengthen(x), strengthen(y)
    common = np.promote_types(x.dtype, y.dtype)
    if common.kind != "f":
        return cast(formula(cast(x, common), cast(y, common)), BOOL)
    is_negative = cast(x if x.kind == "i" else y, I64) < 0
    verdict = python(-1, 0) if x.kind == "i" else python(0, -1)
    return select(is_negative, verdict, formula(cast(x, U64), cast(y, U64)))


def apply(ufunc: np.ufunc, values: Sequence[Value]) -> tuple[Value, ...]:
    """Raises TypeError, ValueError or OverflowError where NumPy would."""
    formula, name = _find(ufunc), ufunc.__name__
    if len(values) != ufunc.nin:
        raise TypeError(f"{name} takes {ufunc.nin} operands, not {len(values)}")
    if name in _COMPARISONS and all(value.kind in "iu" for value in values):
        return (_compare_integers(name, *values),)
    if name.startswith("logical_"):
        values = [cast(value, BOOL) for value in values]
    types = [BOOL if value.type is bool else value.type for value in values]
    if all(value.is_weak for value in values):
        types = [storage(value.type) for value in values]
    loop: tuple[DType, ...] = ufunc.resolve_dtypes((*types, *[None] * ufunc.nout))
    results = formula(*map(cast, values, loop))
    results = results if isinstance(results, tuple) else (results,)
    return tuple(map(cast, results, loop[ufunc.nin :]))
