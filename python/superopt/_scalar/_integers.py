"""Integer ufuncs that are more than one op. None traps or gives poison."""

from superopt._scalar._values import BOOL, Value, op, repeat, select


def truncating_divmod(x: Value, y: Value) -> tuple[Value, Value]:
    """C's quotient and remainder. By zero both are 0, and by -1 the quotient wraps."""
    signed = x.kind == "i"
    sign = "s" if signed else "u"
    if y.constant is not None and y.constant > 0:
        return op(f"arith.div{sign}i", x, y), op(f"arith.rem{sign}i", x, y)
    divisor = select(y.eq(0) | y.eq(-1) if signed else y.eq(0), 1, y)
    quotient = op(f"arith.div{sign}i", x, divisor)
    if signed:
        quotient = select(y.eq(-1), -x, quotient)
    return select(y.eq(0), 0, quotient), op(f"arith.rem{sign}i", x, divisor)


def divmod(x: Value, y: Value) -> tuple[Value, Value]:
    if y.constant is not None and y.constant > 0 and y.constant.bit_count() == 1:
        return x >> int(y.constant).bit_length() - 1, x & int(y.constant) - 1
    quotient, rest = truncating_divmod(x, y)
    if x.kind == "u":
        return quotient, rest
    is_above = rest.ne(0) & ((rest ^ y) < 0)
    return select(is_above, quotient - 1, quotient), select(is_above, rest + y, rest)


def power(x: Value, y: Value) -> Value:
    if y.constant is not None and y.constant < 0:
        raise ValueError("integers to negative integer powers are not allowed")
    if x.kind == "u":
        # The op would take the top bit for a sign. Powers repeat with a period that
        # divides a quarter of the type's range, so a smaller exponent serves.
        quarter = 2 ** (8 * x.dtype.itemsize - 2)
        y = select(y >= 2 * quarter, y & (quarter - 1) | quarter, y)
    return op("math.ipowi", x, y)


def _is_short(count: Value) -> Value:
    return op("arith.cmpi ult,", count, 8 * count.dtype.itemsize, result=BOOL)


def left_shift(x: Value, count: Value) -> Value:
    return select(_is_short(count), x << (count & (8 * x.dtype.itemsize - 1)), 0)


def right_shift(x: Value, count: Value) -> Value:
    shifted = x >> select(_is_short(count), count, 8 * x.dtype.itemsize - 1)
    return shifted if x.kind == "i" else select(_is_short(count), shifted, 0)


def gcd(x: Value, y: Value) -> Value:
    def step(a: Value, b: Value) -> tuple[Value, list[Value]]:
        rest = op("arith.remui", a, select(b.eq(0), 1, b))
        return rest.ne(0), [select(b.eq(0), a, b), rest]

    return repeat([abs(x), abs(y)], step)[0]


def lcm(x: Value, y: Value) -> Value:
    divisor = gcd(x, y)
    return op("arith.divui", abs(x), select(divisor.eq(0), 1, divisor)) * abs(y)
