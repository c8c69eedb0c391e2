"""Python's constructs, compiled and interpreted. Each test covers several."""

import collections
import enum
import functools
import itertools
import math
import operator

import numpy as np
import pytest
import superopt
from scalars import agree, define

INTS = np.arange(-12, 28, dtype=np.int32)
FLOATS = np.linspace(-3, 3, len(INTS), dtype=np.float32)


def dtypes(function, *types):
    types = tuple(np.dtype(t) if isinstance(t, str) else t for t in types)
    return " ".join(d.name for d in superopt.vectorize(function)._kernel(types).results)


def test_conditions():
    def f(n, x):
        if n < 0:
            a = x
        elif n in (3, 5) or not 7 <= n < 11 < 2 * n:
            a = -x if n % 2 and x > 0 else 1.5
        else:
            a = 0
        match n:
            case 1 | 2:
                b = 10
            case k if k > 20:
                b = k
            case _:
                b = -1
        return a, b, n and 7, n % 3 or n, not x > 0, n not in {1, 4}, n is None

    agree(f, INTS, FLOATS)


def test_loops():
    def first_factor(n):
        for k in range(2, n):
            if n % k == 0:
                return k
        return 1

    def f(n):
        steps, m = 0, abs(n) + 1
        while m != 1:
            steps += 1
            if m % 2:
                m = 3 * m + 1
                continue
            m //= 2
            if steps > 12:
                break
        else:
            steps = -steps
        total = 0
        for i in range(n, -5, -3):
            for j in range(i):
                if j == 7:
                    break
                total += i * j
            else:
                total -= 1
        for i in range(0, 20, n or 1):
            total += i
        for i in range(n, 3, -1 if n > 3 else 2):
            total ^= i
        for last in range(100):
            if last * last > n:
                break
        a, b = 0, 1
        for _ in range(n):
            a, b = b, a + b
        while True:
            n = n // 2 + 1
            if n < 3:
                return steps, total, last, a, n, first_factor(a % 50)

    agree(f, INTS)


def test_a_loop_on_a_path_not_taken_ends():
    def f(n):
        if n > 0:
            while n != 1:
                n -= 1
        return n

    agree(f, INTS.astype(np.int64))


def test_ranges_at_the_ends_of_int64():
    def f(start, stop, step):
        trips = last = 0
        for i in range(start, stop, step):
            trips, last = trips + 1, i
        return trips, last

    top = 2**63 - 1
    rows = [(top - 3, top, 2), (-top - 1, top, 2**62), (top, -top - 1, -top - 1)]
    agree(f, *np.array(rows).T)


def test_reversed_ranges():
    def f(a, b):
        total = 0
        for i in reversed(range(a, b, 3)):
            total = total * 7 % 1001 + i
        for i in reversed(range(a, b, -2)):
            total = total * 7 % 1001 + i
        for i in reversed(range(5000)):
            total = total * 7 % 1001 + i
        return total

    agree(f, INTS, INTS[::-1])


def test_python_ints_beyond_int64():
    def f(u, v, n):
        a, b, n = int(u), int(v), int(n)
        fnv = 0xCBF29CE484222325
        for shift in range(0, 64, 2):
            fnv = (fnv ^ a >> shift & 255) * 0x100000001B3 & 0xFFFFFFFFFFFFFFFF
        low = a & 0xFFFFFFFF
        wide = low * low % 1000003, (low << 32 | low) >> 7, n * a % 2**64 // 10
        divided = a % 10, a // 3, a // b, a % b, a % n, n % b, n // b, a // -2
        others = a > n, n < 2**63, max(a, 7), abs(a), round(u), math.gcd(u, n)
        return fnv, *wide, *divided, *others, a >> 60, float(a), a * 0.5, +a

    edges = [1, 12, 2**32 + 1, 2**63 - 1, 2**63, 2**63 + 12345, 2**64 - 1]
    rows = list(itertools.product(edges, edges, [-(2**63), -7, 18, 2**63 - 1]))
    u, v, n = zip(*rows, strict=True)
    agree(f, np.array(u, np.uint64), np.array(v, np.uint64), np.array(n))


Point = collections.namedtuple("Point", "x y")
ORIGIN = Point(0.5, -1)
TABLE = np.arange(12, dtype=np.float32).reshape(3, 4) ** 2
WEIGHTS = [0.5, -0.25, 2.0]
SETTINGS = {"mode": "fast", "gain": 3}


def test_sequences():
    def f(n, x):
        horner = 0
        for weight in reversed(WEIGHTS):
            horner = horner * x + weight
        for i, (u, v) in enumerate(zip(WEIGHTS, TABLE[1, 1:], strict=True), 1):
            if u * x > 1:
                break
            horner += i * v
        pair = (x, n) if n > 3 else (-x, 2)
        (a, b), *rest = pair, x, 1
        scaled = [w * x for w in WEIGHTS if w > 0]
        gain = SETTINGS["gain"] if SETTINGS["mode"] == "fast" else print(x)
        lookups = TABLE[n % 3, n % 4], WEIGHTS[n % 6 - 3], TABLE[-1][0], ORIGIN.x
        return (horner, a, b, len(rest), sum(scaled), max(scaled), gain, *lookups)

    agree(f, INTS, FLOATS)


def test_tables(target):
    crc = np.arange(256, dtype=np.uint32) * np.uint32(2654435761)
    cube = np.arange(3000, dtype=">f4").reshape(10, 20, 15)
    flags, halves = crc[:40] % 3 == 0, list(FLOATS.astype(np.float16))
    seeds, thirds = [2**64 - 1 - k for k in range(19)], [k / 3 for k in range(40)]
    nested = [[1, 2], (3, 4.5)]

    def f(n, x):
        h = np.uint32(n)
        for _ in range(n):
            h = crc[h & 255] ^ h >> 8
        *_, last = TABLE[n % 3]
        rows = TABLE[n % 3][n % 4], nested[n % 2][n // 2 % 2], TABLE.T[n % 4, 1], last
        lists = seeds[n % 19] % 10, thirds[n] * x, halves[n], flags[n]
        return h, cube[n % 10, n % 40 - 20, -2], *rows, *lists

    agree(f, INTS, FLOATS, target=target)
    nearest = superopt.vectorize(lambda n: (crc[n], crc[int(n) * 4]), target=target)
    for results in nearest(np.array([-(2**40), -257, 256, 2**40])):
        assert results.tolist() == crc[[0, 0, -1, -1]].tolist()


class Level(enum.IntEnum):
    LOW, HIGH = 1, 5


def test_constants_of_other_kinds():
    primes, names = {2, 3, 5}, {7: "seven"}

    def f(n, x):
        members = n in primes, n in names, "as" in SETTINGS["mode"], "gain" in SETTINGS
        bits = (x.view(np.int32) >> 1).view(np.float32)
        return *members, bits, n * Level.HIGH.value, n == Level.LOW, operator.sub(x, n)

    agree(f, INTS, FLOATS)


def test_a_function_may_be_entered_again():
    def integrate(g, end):
        total = 0
        for i in range(20):
            total += g(end * i / 20)
        return total

    def chebyshev(n, x):
        return x**n if n < 2 else 2 * x * chebyshev(n - 1, x) - chebyshev(n - 2, x)

    def f(x):
        return integrate(lambda u: integrate(lambda v: u - v, x), x), chebyshev(5, x)

    agree(f, FLOATS)


def logged(function):
    @functools.wraps(function)
    def wrapper(*arguments, **keywords):
        return function(*arguments, **keywords)

    return wrapper


@logged
def affine(x, scale=2, *, shift=None):
    return x * scale if shift is None else x * scale + shift


class Line:
    def __init__(self, slope):
        self.slope = slope

    def __call__(self, x):
        return self.at(x) + 1

    def at(self, x):
        return self.slope * x


def test_calls():
    line, thrice = Line(3), functools.partial(affine, scale=3)
    narrow = superopt.vectorize("int8(int32)")(lambda n: n * 20)

    def adder(k):
        return lambda x: x + k

    def f(n, x):
        from math import floor

        calls = 0

        def counted(y, by=n):
            nonlocal calls
            calls += 1
            return y * by

        if n > 4:
            x = counted(counted(x), by=2).astype(np.float32)
        helpers = affine(x), affine(x, shift=x), thrice(x), line(x), adder(n)(calls)
        return (*helpers, narrow(n), floor(x), type(x)(0.1), x.dtype.type(n))

    agree(logged(f), INTS, FLOATS)


def test_builtins():
    def f(n, x, y):
        numbers = int(x), float(n), bool(x), round(x), round(x, 1), abs(n), pow(n, 2)
        python = int(n) // 5, int(n) % -5, int(n) / 4, float(x) // 0.7, float(x) % -0.7
        flags = (
            bool(n) + bool(x),
            bool(n) & (not x > 0),
            (-1) ** int(n),
            2 ** abs(int(n)),
        )
        numpy = np.where(n, x, 1), np.clip(x, -1, 2), np.round(x * 100, -1)
        extremes = (
            min(x, y),
            max(y, x),
            min(n, 3, 2 * n),
            any((n > 9, x < -2)),
            all([n, x > 0]),
        )
        return (*numbers, *python, *flags, *numpy, *extremes, *divmod(n, -7))

    agree(f, INTS, FLOATS, np.where(INTS % 3, FLOATS[::-1], np.nan))


def test_math():
    unary = (
        "sin cos tan sinh cosh tanh exp exp2 expm1 log log2 log10 log1p sqrt cbrt asin"
        " acos atan asinh atanh erf erfc fabs degrees radians floor ceil trunc isnan"
        " isinf isfinite"
    )
    binary = "atan2 pow fmod copysign hypot log nextafter"
    calls = [f"math.{name}(x)" for name in unary.split()]
    calls += [f"math.{name}(x, 0.3)" for name in binary.split()]
    calls += ["math.acosh(x + 1)", "*math.modf(x * 9)", "*math.frexp(x)"]
    calls += ["math.ldexp(x, int(n))", "math.gcd(n, 12)"]
    calls += ["math.lcm(n, 12)", "math.sqrt(abs(n))", "x * math.gamma(4) + math.pi"]
    f = define(f"def f(n, x): return {', '.join(calls)}", math=math)
    agree(f, INTS, np.linspace(0.05, 0.95, len(INTS)), rtol=2e-15)


def test_inferred_types():
    def accumulate(n, x):
        total = count = 0
        wide = np.float32(0)
        for i in range(n):
            for _ in range(i):
                total += x
                wide += np.float64(x)
                count += 1
        return total, wide, count

    def sign(n):
        return 1 if n > 0 else -1 if n < 0 else n, 1000 if n else n, 0.5 if n else n

    def functions(n, x):
        return math.exp(x), math.exp(n) * x, float(x), math.floor(x), np.exp(n), n / n

    assert dtypes(accumulate, "i4", "f2") == "float16 float64 int64"
    assert dtypes(sign, "i1") == "int8 int64 float64"
    assert (
        dtypes(functions, "i2", "f4") == "float32 float32 float64 int64 float32 float64"
    )
    assert dtypes(lambda x, y: x * y, "f4", float) == "float32"


def test_a_python_counter_outgrows_the_narrow_type_that_it_meets():
    def f(n):
        before = after = wrapped = 0
        for i in range(300):
            before += 1
            if i == 290 and n > 20:
                before = after = n
            after -= 1
            if i % 3 == n:
                wrapped = wrapped * 31 + n
        return before, after, wrapped

    results = agree(f, INTS.astype(np.int8))
    assert [result.dtype for result in results] == ["i8", "i8", "i1"]


def test_python_floats_need_no_float64():
    f = superopt.vectorize(lambda x: x * (0.1 if x > 0 else 2 if x < -1 else 0.3))
    assert "f64" not in f._kernel((np.dtype("f4"),)).mlir


def test_short_ranges_are_unrolled():
    def series(terms):
        def f(x):
            total = 0
            for k in range(terms):
                total += x / (k + 1)
            return total

        return superopt.vectorize(f)._kernel((np.dtype("f4"),)).mlir

    assert "scf.while" not in series(8)
    assert "scf.while" in series(1000)


def test_a_loop_branches_around_costly_functions():
    def f(n, x):
        total = 0
        for i in range(n):
            total += math.sin(x * i) if i % 8 == 7 else x
        return total, math.exp(x) if n > 0 else x

    agree(f, INTS, FLOATS.astype(float), rtol=1e-14)
    assert superopt.vectorize(f)._kernel((int, float)).mlir.count("scf.if") == 1


def test_what_python_raises_for_does_not_trap():
    def f(n):
        zero = int(n) - int(n)
        trips = 0
        for _ in range(0, 5, zero):
            trips += 1
        return 7 // zero, 7 % zero, 1 / zero, math.sqrt(-1 - zero), trips, (1, 2)[n]

    result = [each.item() for each in superopt.vectorize(f)(np.array([9]))]
    np.testing.assert_equal(result, [0, 0, np.inf, np.nan, 0, 2])


def test_branches_around_library_calls():
    def f(n, x):
        y, z = x, -x
        if n % 13 == 0:
            y = math.sin(x)
            z = y * 2 if x > 0 else math.cos(y)
        elif n > 20:
            y = math.atan(x) % 0.01
        return y, z

    def looping(n, x):
        if n > 20:
            for _ in range(n):
                x = math.cos(x)
        return f(n, x)

    for function in f, looping:
        agree(function, INTS, FLOATS.astype(float), rtol=1e-11)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_remainders_next_to_a_multiple(dtype):
    rng, info = np.random.default_rng(0), np.finfo(dtype)
    exponents = rng.integers(info.minexp - info.nmant, info.maxexp - 60, 20000)
    y = np.ldexp(rng.uniform(-2, 2, 20000), exponents).astype(dtype)
    x = y * np.rint(2 ** rng.uniform(-1, info.nmant + 4, 20000)).astype(dtype)
    x = np.concatenate([x, -x, np.nextafter(x, 0), np.nextafter(x, 2 * x)])
    y = np.tile(y, 4)
    results = superopt.vectorize(lambda x, y: (np.fmod(x, y), x % y, x // y))(x, y)
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(results, [np.fmod(x, y), x % y, x // y])
