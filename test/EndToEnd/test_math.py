"""Every math op keeps its documented bound and C's special cases."""

import math
from fractions import Fraction

import ml_dtypes
import mpmath
import numpy as np
import pytest

FLOATS = {
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f32": np.float32,
    "f64": np.float64,
}
ULPS = {"f16": 0.501, "bf16": 0.501, "f32": 4, "f64": 4}

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
each_float = pytest.mark.parametrize("name", FLOATS)


def by_mpmath(precise, plain):
    """A long double function, from mpmath where f64 is too short for the job."""

    def one(x):
        if x == 0 or not abs(x) < 30:
            return np.longdouble(plain(x))
        with mpmath.workprec(70):
            return np.longdouble(str(precise(float(x))))

    def function(x):
        each = one if x.dtype == np.longdouble else plain
        return np.array([each(value) for value in x], x.dtype)

    return function


def round_away(x):
    return np.copysign(np.where(abs(x) % 1 >= 0.5, np.ceil(abs(x)), abs(x) // 1), x)


INEXACT = {
    "acos": np.arccos,
    "acosh": np.arccosh,
    "asin": np.arcsin,
    "asinh": np.arcsinh,
    "atan": np.arctan,
    "atanh": np.arctanh,
    "cbrt": np.cbrt,
    "cos": np.cos,
    "cosh": np.cosh,
    "erf": by_mpmath(mpmath.erf, math.erf),
    "erfc": by_mpmath(mpmath.erfc, math.erfc),
    "exp": np.exp,
    "exp2": np.exp2,
    "expm1": np.expm1,
    "log": np.log,
    "log10": np.log10,
    "log1p": np.log1p,
    "log2": np.log2,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sin": np.sin,
    "sinh": np.sinh,
    "tan": np.tan,
    "tanh": np.tanh,
}
EXACT = {
    "absf": np.abs,
    "ceil": np.ceil,
    "floor": np.floor,
    "round": lambda x: np.where(np.isinf(x), x, round_away(x)),
    "roundeven": np.rint,
    "sqrt": np.sqrt,
    "trunc": np.trunc,
}


def widen(x):
    wide = x.astype(np.float64)
    return wide.astype(np.longdouble) if x.dtype == np.float64 else wide


def specials(name):
    info = ml_dtypes.finfo(FLOATS[name])
    values = [0, 0.5, 1, 1.5, 2, 2.5, 3, 1 + float(info.eps), 0.5 - float(info.eps) / 4]
    values += [info.smallest_subnormal, info.smallest_normal, info.max, np.inf]
    values = np.array(values, np.float64)
    return np.concatenate([values, -values, [np.nan]]).astype(FLOATS[name])


def samples(name, count, seed=0):
    """Uniform in bits, uniform on several ranges, and near 1."""
    rng = np.random.default_rng(seed)
    dtype = np.dtype(FLOATS[name])
    parts = [np.frombuffer(rng.bytes(2 * count * dtype.itemsize), dtype)]
    parts += [rng.uniform(-end, end, count) for end in (1, 10, 150, 1100)]
    parts += [1 + rng.normal(size=count) * 10 ** rng.uniform(-7, -1, count)]
    values = np.concatenate([part.astype(dtype) for part in parts])
    # Quiet NaNs only: C's pow treats the others differently.
    values[np.isnan(values)] = np.nan
    return rng.permutation(values)


def grid(*axes):
    return [axis.ravel() for axis in np.meshgrid(*axes)]


@pytest.fixture
def evaluate(run, target):
    """Maps ops over inputs. An op is (text that defines %r from %x0..., type)."""

    def call(ops, inputs):
        def tensor(element):
            return f"tensor<{len(inputs[0][0])}x{element}>"

        count = len(inputs)
        types = ", ".join(tensor(element) for _, element in inputs)
        names = ", ".join(f"%a{i}" for i in range(count))
        arguments = ", ".join(f"%a{i}: {tensor(t)}" for i, (_, t) in enumerate(inputs))
        scalars = ", ".join(f"%x{i}: {t}" for i, (_, t) in enumerate(inputs))
        maps = ", ".join(["affine_map<(i) -> (i)>"] * (count + 1))
        results = ", ".join(tensor(element) for _, element in ops)
        program = f"func.func @main({arguments}) -> ({results}) {{\n"
        for i, (text, element) in enumerate(ops):
            program += f"""
              %e{i} = tensor.empty() : {tensor(element)}
              %y{i} = linalg.generic
                  {{indexing_maps = [{maps}], iterator_types = ["parallel"]}}
                  ins({names} : {types}) outs(%e{i} : {tensor(element)}) {{
              ^bb0({scalars}, %out: {element}):
                {text}
                linalg.yield %r : {element}
              }} -> {tensor(element)}"""
        values = ", ".join(f"%y{i}" for i in range(len(ops)))
        program += f"\n  return {values} : {results}\n}}\n"
        arrays = [x.astype(np.float32) if t == "bf16" else x for x, t in inputs]
        return run(program, arrays, f"--target={target}", outputs=len(ops))

    return call


def find_misses(label, name, got, reference, ulps, *inputs):
    """Describes the first result that is over `ulps` from `reference`, if any."""
    info = ml_dtypes.finfo(FLOATS[name])
    got = got.astype(reference.dtype)
    exponent = np.where(reference == 0, info.minexp, np.frexp(reference)[1] - 1)
    exponent = np.clip(exponent, info.minexp, info.maxexp - 1)
    ulp = np.ldexp(np.ones_like(reference), exponent - info.nmant)
    # Infinity counts as the number after the largest.
    end = np.ldexp(reference.dtype.type(1), info.maxexp)
    error = abs(np.clip(got, -end, end) - np.clip(reference, -end, end)) / ulp
    good = (error <= ulps) & (np.signbit(got) == np.signbit(reference))
    good &= ~np.isinf(reference) | (got == reference)
    good |= np.isnan(got) & np.isnan(reference)
    return [
        f"{label}{[x[i] for x in inputs]} = {got[i]}, not {reference[i]}: "
        f"{error[i]} ulp, {(~good).sum()} misses"
        for i in np.flatnonzero(~good)[:1]
    ]


@each_float
def test_unary(evaluate, name):
    if name in ("f16", "bf16"):
        x = np.arange(1 << 16, dtype=np.uint16).view(FLOATS[name])
    else:
        count = 300 if name == "f64" else 20000
        x = np.concatenate([specials(name), samples(name, count)])
    references = INEXACT | EXACT
    ops = [(f"%r = math.{op} %x0 : {name}", name) for op in references]
    ops += [(f"%r, %c = math.sincos %x0 : {name}", name)]
    ops += [(f"%s, %r = math.sincos %x0 : {name}", name)]
    results = evaluate(ops, [(x, name)])
    misses = []
    for op, got in zip([*references, "sin", "cos"], results, strict=True):
        ulps = 0.5 if op in EXACT else ULPS[name]
        misses += find_misses(op, name, got, references[op](widen(x)), ulps, x)
    assert not misses


@each_float
def test_binary(evaluate, name):
    x, y = grid(specials(name), specials(name))
    x = np.concatenate([x, samples(name, 1000, seed=1)])
    y = np.concatenate([y, samples(name, 1000, seed=2)])
    a, b = widen(x), widen(y)
    cases = {
        "math.atan2 %x0, %x1": (np.arctan2(a, b), ULPS[name]),
        "math.powf %x0, %x1": (np.power(a, b), ULPS[name]),
        "math.copysign %x0, %x1": (np.copysign(a, b), 0),
        "arith.remf %x0, %x1": (np.fmod(a, b), 0),
        "arith.mulf %x0, %x1": (a * b, 0.5),
        "arith.divf %x0, %x1": (a / b, 0.5),
    }
    ops = [(f"%r = {text} : {name}", name) for text in cases]
    for n in (-64, -7, -2, -1, 0, 1, 2, 3, 4, 5, 16, 63):
        constant = f"%n = arith.constant {n}.0 : {name}\n"
        ops.append((f"{constant}%r = math.powf %x0, %n : {name}", name))
        cases[f"power {n}"] = (np.power(a, np.full_like(a, n)), 4)
    results = evaluate(ops, [(x, name), (y, name)])
    misses = []
    for (text, (reference, ulps)), got in zip(cases.items(), results, strict=True):
        misses += find_misses(text, name, got, reference, ulps, x, y)
    assert not misses


@each_float
def test_classification_and_clamp(evaluate, name):
    x = specials(name)
    wide = widen(x)
    least = float(ml_dtypes.finfo(FLOATS[name]).smallest_normal)
    cases = {
        "isnan": np.isnan(wide),
        "isinf": np.isinf(wide),
        "isfinite": np.isfinite(wide),
        "isnormal": np.isfinite(wide) & (abs(wide) >= least),
    }
    ops = [
        (f"%p = math.{op} %x0 : {name}\n%r = arith.extui %p : i1 to i32", "i32")
        for op in cases
    ]
    clamp = f"""%lo = arith.constant -1.0 : {name}
                %hi = arith.constant 2.0 : {name}
                %r = math.clampf %x0 to [%lo, %hi] : {name}"""
    results = evaluate([*ops, (clamp, name)], [(x, name)])
    for got, want in zip(results, [*cases.values(), np.clip(wide, -1, 2)], strict=True):
        np.testing.assert_array_equal(got, want)


@each_float
def test_float_to_integer_power(evaluate, name):
    """Exponents that the float type cannot hold keep their parity and value."""
    eps = float(ml_dtypes.finfo(FLOATS[name]).eps)
    bases = np.concatenate([specials(name), np.array([1 - eps], FLOATS[name])])
    exponents = [0, 1, 2, 7, 100, 2049, 2**24 + 1, 2**28 + 15, 2**59 + 63, 2**63 - 1]
    x, n = grid(bases, np.array([*exponents, *(-n for n in exponents)]))
    short = n.astype(np.int32)
    ops = [(f"%r = math.fpowi %x0, %x1 : {name}, i64", name)]
    ops += [(f"%r = math.fpowi %x0, %x2 : {name}, i32", name)]
    results = evaluate(ops, [(x, name), (n, "i64"), (short, "i32")])
    for got, power in zip(results, [n, short], strict=True):
        reference = widen(x).astype(np.longdouble) ** power.astype(np.longdouble)
        misses = find_misses("fpowi", name, got, reference, ULPS[name], x, power)
        assert not misses


def round_exactly(name, value):
    """The float of type `name` that is nearest to a fraction, ties to even."""
    info = ml_dtypes.finfo(FLOATS[name])
    value = Fraction(value)
    # The denominator is a power of two.
    exponent = abs(value.numerator).bit_length() - value.denominator.bit_length()
    ulp = Fraction(2) ** (max(exponent, info.minexp) - info.nmant)
    rounded = round(value / ulp) * ulp
    if abs(rounded) > Fraction(float(info.max)):
        return math.inf if rounded > 0 else -math.inf
    return float(rounded)


@each_float
def test_fma_rounds_once(evaluate, name):
    info = ml_dtypes.finfo(FLOATS[name])
    drawn = [widen(samples(name, 300, seed)) for seed in range(3)]
    drawn = [np.where(np.isfinite(x), x, 1) for x in drawn]
    # Products that lie halfway between two floats, and an addend that decides.
    tiny = float(info.smallest_subnormal)
    ties = grid(1 + np.array([1, 3]) * float(info.eps), [1.5, 1536], [-tiny, 0, tiny])
    inputs = [np.append(*p).astype(FLOATS[name]) for p in zip(drawn, ties, strict=True)]
    op = f"%r = math.fma %x0, %x1, %x2 : {name}"
    got = evaluate([(op, name)], [(x, name) for x in inputs])
    exact = ([Fraction(float(value)) for value in x] for x in inputs)
    want = [round_exactly(name, a * b + c) for a, b, c in zip(*exact, strict=True)]
    np.testing.assert_array_equal(got, want)


@pytest.mark.parametrize("name", ["f16", "bf16"])
def test_conversions_round_once(evaluate, name):
    info = ml_dtypes.finfo(FLOATS[name])
    # Ties and their neighbours, in every binade.
    tie, nudge, power = grid(
        np.outer([1, -1], 1 + np.array([0, 0.5, 1.5]) * float(info.eps)).ravel(),
        [0, 2**-20, -(2**-20), 2**-45, -(2**-45)],
        np.arange(info.minexp - info.nmant - 2, min(info.maxexp + 1, 128)),
    )
    x = np.ldexp(tie + nudge, power)
    single = x.astype(np.float32)
    n = np.where(abs(x) < 2**62, x, 0).astype(np.int64) + np.sign(nudge).astype(int)
    ops = [
        (f"%r = arith.truncf %x0 : f64 to {name}", name),
        (f"%r = arith.truncf %x1 : f32 to {name}", name),
        (f"%r = arith.sitofp %x2 : i64 to {name}", name),
        (f"%r = arith.uitofp %x2 : i64 to {name}", name),
    ]
    results = evaluate(ops, [(x, "f64"), (single, "f32"), (n, "i64")])
    for got, source in zip(results, [x, single, n, n.view(np.uint64)], strict=True):
        want = [round_exactly(name, value) for value in source.tolist()]
        np.testing.assert_array_equal(got, want)


@pytest.mark.parametrize("bits", [32, 64])
def test_integers(evaluate, bits):
    top = 2 ** (bits - 1)
    values = [1, -1, 2, -2, 3, -7, 12, 31, 64, 12345, top - 1, 1 - top]
    x, n = grid(values, [0, *values])
    x, n = [*x.tolist(), 0, 0], [*n.tolist(), 0, 5]

    def power(x, n):
        if n < 0:
            return x ** (n % 2) if abs(x) == 1 else 0
        return (pow(x, n, 2 * top) + top) % (2 * top) - top

    cases = {
        "ipowi %x0, %x1": power,
        "absi %x0": lambda x, _: abs(x),
        "ctlz %x0": lambda x, _: bits - (x % (2 * top)).bit_length(),
        "cttz %x0": lambda x, _: (x & -x).bit_length() - 1 if x else bits,
        "ctpop %x0": lambda x, _: (x % (2 * top)).bit_count(),
    }
    name = f"i{bits}"
    ops = [(f"%r = math.{text} : {name}", name) for text in cases]
    results = evaluate(ops, [(np.array(v, f"int{bits}"), name) for v in (x, n)])
    for reference, got in zip(cases.values(), results, strict=True):
        assert got.tolist() == list(map(reference, x, n))


def test_result_does_not_depend_on_position(evaluate):
    """The tail of a loop gives the same bits as its vector body."""
    x = np.tile(np.random.default_rng(0).uniform(0.1, 9, 7).astype(np.float32), 41)
    ops = [(f"%r = math.{op} %x0 : f32", "f32") for op in ("sin", "tan", "cbrt", "exp")]
    for got in evaluate(ops, [(x, "f32")]):
        np.testing.assert_array_equal(got, np.tile(got[:7], 41))
