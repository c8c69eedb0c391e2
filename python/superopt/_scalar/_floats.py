"""Float ufuncs that MLIR has no op for, on float32 and float64."""

import math

import numpy as np

from superopt._scalar._casts import cast
from superopt._scalar._values import I32, Value, convert, op, select


def bits(x: Value) -> Value:
    return convert("bitcast", x, np.dtype(f"i{x.dtype.itemsize}"))


def copysign(x: Value, y: Value) -> Value:
    return op("math.copysign", x, y)


def divmod(x: Value, y: Value) -> tuple[Value, Value]:
    """Python's. The quotient comes from the exact remainder, as `floor(x / y)` may be
    one too great."""
    rest = op("arith.remf", x, y)
    is_above = rest.ne(0) & ((y < 0) ^ (rest < 0))
    near = (x - rest) / y
    near = select(is_above, near - 1, near)
    floor = op("math.floor", near)
    quotient = select(near - floor > 0.5, floor + 1, floor)
    quotient = select(near.eq(0), copysign(x.like(0), x / y), quotient)
    rest = select(rest.eq(0), copysign(x.like(0), y), select(is_above, rest + y, rest))
    return select(y.eq(0), x / y, quotient), rest


def modf(x: Value) -> tuple[Value, Value]:
    whole = op("math.trunc", x)
    return copysign(select(abs(x).eq(math.inf), 0, x - whole), x), whole


def hypot(x: Value, y: Value) -> Value:
    """Scaled by a power of two where a square would overflow or underflow."""
    limit, factor = (
        (2.0**40, 2.0**90) if x.dtype.itemsize == 4 else (2.0**400, 2.0**600)
    )
    most = op("arith.maxnumf", abs(x), abs(y))

    def scale(huge: float) -> Value:
        return select(most > limit, huge, select(most < 1 / limit, 1 / huge, x.like(1)))

    inward = scale(1 / factor)
    x, y = x * inward, y * inward
    length = op("math.sqrt", x * x + y * y) * scale(factor)
    return select(most.eq(math.inf), most, length)


def logaddexp(x: Value, y: Value) -> Value:
    tail = op("math.log1p", op("math.exp", -abs(x - y)))
    return select(x.eq(y), x + math.log(2), op("arith.maximumf", x, y) + tail)


def logaddexp2(x: Value, y: Value) -> Value:
    tail = op("math.log1p", op("math.exp2", -abs(x - y))) * math.log2(math.e)
    return select(x.eq(y), x + 1, op("arith.maximumf", x, y) + tail)


def heaviside(x: Value, y: Value) -> Value:
    return select(x.eq(0), y, select(x < 0, 0, select(x > 0, 1, x)))


def nextafter(x: Value, y: Value) -> Value:
    """Serves the 16-bit types too."""
    code = bits(x)
    moved = select((x < y) ^ (code < 0), code + 1, code - 1)
    moved = select(x.eq(0), bits(copysign(x, y)) + 1, moved)
    result = select(x.eq(y), y, convert("bitcast", moved, x.dtype))
    return select(x.ne(x), x, select(y.ne(y), y, result))


def ldexp(x: Value, n: Value) -> Value:
    info = np.finfo(x.dtype)
    top = info.maxexp - 1
    n = op("arith.minsi", op("arith.maxsi", n, -3 * top), 3 * top)
    n = cast(n, np.dtype(f"i{x.dtype.itemsize}"))
    # A step down stops short of the subnormals, so that only the last one rounds.
    down = info.minexp + info.nmant + 1
    for _ in range(2):
        step = select(n > top, top, select(n < info.minexp, down, n.like(0)))
        x, n = x * _power_of_two(step, x), n - step
    return x * _power_of_two(op("arith.maxsi", n, info.minexp), x)


def _power_of_two(n: Value, model: Value) -> Value:
    info = np.finfo(model.dtype)
    return convert("bitcast", (n + (info.maxexp - 1)) << info.nmant, model.dtype)


def frexp(x: Value) -> tuple[Value, Value]:
    info = np.finfo(x.dtype)
    is_tiny = abs(x) < float(info.smallest_normal)
    code = bits(select(is_tiny, x * 2.0**info.nmant, x))
    field = (2 * info.maxexp - 1) << info.nmant
    exponent = cast((code & field) >> info.nmant, I32) + info.minexp
    exponent = select(is_tiny, exponent - info.nmant, exponent)
    fraction = convert("bitcast", code & ~field | bits(x.like(0.5)), x.dtype)
    is_plain = x.ne(0) & (abs(x) < math.inf)
    return select(is_plain, fraction, x), select(is_plain, exponent, 0)
