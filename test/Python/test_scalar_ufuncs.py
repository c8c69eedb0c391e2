"""Every ufunc and cast against NumPy, at the edges of each dtype."""

import itertools
import os

import numpy as np
import pytest
import superopt
from scalars import define
from superopt._scalar._ufuncs import FORMULAS

ALL = ["bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
ALL += ["float16", "bfloat16", "float32", "float64"]
#: The others take the same formulas. SUPEROPT_ALL_DTYPES=1 tests them too.
SOME = ["bool", "int8", "uint8", "int64", "float16", "bfloat16", "float32", "float64"]
NAMES = ALL if os.environ.get("SUPEROPT_ALL_DTYPES") else SOME

INEXACT = ("sin", "cos", "tan", "arc", "exp", "log", "cbrt", "hypot", "power", "float_")
ANGLES = ("deg2rad", "rad2deg", "degrees", "radians")
#: NumPy's choice between zeros of either sign depends on the processor or dtype.
EITHER_ZERO = ("maximum", "minimum", "fmax", "fmin", "nextafter", "sign")


def dtype_named(name):
    if name == "bfloat16":
        return np.dtype(pytest.importorskip("ml_dtypes").bfloat16)
    return np.dtype(name)


def limits(dtype):
    module = pytest.importorskip("ml_dtypes") if dtype.kind == "V" else np
    return module.finfo(dtype)


def edges(dtype):
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        small = [0, 1, 2, 3, 6, 45, info.bits - 1, info.bits, -1, -2, -7]
        near = [info.min, info.min + 1, info.max, info.max - 1, info.max // 2 + 1]
        return np.array([n for n in small + near if n >= info.min], dtype)
    info = limits(dtype)
    values = [0, 0.1, 0.5, 1, 1.5, 2.5, 3, 41, 300, np.inf]
    values += map(float, (info.smallest_subnormal, info.smallest_normal, info.max))
    return np.array([*values, *(-float(v) for v in values), np.nan]).astype(dtype)


def grid(*arrays):
    return [each.ravel() for each in np.meshgrid(*arrays)]


def compare(expressions, x, y, target="cpu"):
    """Compiles all that NumPy takes as one function. Each is named by its key."""
    expected = {}
    for name, text in expressions.items():
        try:
            with np.errstate(all="ignore"):
                result = eval(text, {"np": np, "x": x, "y": y})
        except TypeError:
            continue
        expected[name] = result if isinstance(result, tuple) else (result,)
    calls = [("*" if len(r) > 1 else "") + expressions[n] for n, r in expected.items()]
    f = define(f"def f(x, y): return {', '.join(calls)}")
    results = iter(superopt.vectorize(f, target=target)(x, y))
    faults = []
    for name, arrays in expected.items():
        for want, got in zip(arrays, results, strict=False):
            assert got.dtype == want.dtype, name
            if (wrong := ~matches(name, got, want)).any():
                faults.append(
                    (name, x[wrong][:3], y[wrong][:3], got[wrong][:3], want[wrong][:3])
                )
    assert not faults, "\n".join(map(str, faults))


def matches(name, got, want):
    if want.dtype.kind in "biu":
        return got == want
    info = limits(want.dtype)
    with np.errstate(all="ignore"):
        got, want = got.astype(np.float64), want.astype(np.float64)
        good = got == want
        if name not in EITHER_ZERO:
            good &= np.signbit(got) == np.signbit(want)
        if name.startswith(INEXACT + ANGLES):
            ulps = 6 if info.bits > 16 else 1
            ulp = np.maximum(
                abs(want) * float(info.eps), float(info.smallest_subnormal)
            )
            good |= np.isfinite(want) & (abs(got - want) <= ulps * ulp)
    return good | (np.isnan(got) & np.isnan(want))


@pytest.mark.parametrize("name", NAMES)
def test_ufuncs(name, target):
    dtype = dtype_named(name)
    expressions = {}
    for key in FORMULAS.keys() - {"clip"}:
        ufunc = getattr(np, key)
        # On integers, a function of floats is a cast and then the floats' formula.
        takes_integers = any(loop[0] in "?bl" for loop in ufunc.types)
        if takes_integers or dtype.kind in "fV":
            expressions[key] = f"np.{key}({'x, y' if ufunc.nin == 2 else 'x'})"
    if dtype.kind == "i":
        expressions["power"] = "np.power(x, np.maximum(y, 0))"
    if dtype.kind in "fV":
        expressions["ldexp"] = (
            "np.ldexp(x, np.int32(np.fmax(np.fmin(y * 7, 4e3), -4e3)))"
        )
    x, y = grid(edges(dtype), edges(dtype))
    compare(dict(sorted(expressions.items())), x, y, target)


def test_mixed_integers_compare_exactly():
    x, y = grid(edges(np.dtype("i8")), edges(np.dtype("u8")))
    pairs = ["x {} y", "y {} x", "np.int8(x) {} 200", "y {} -1", "2**64 {} y"]
    symbols = ["<", "<=", "==", "!=", ">", ">="]
    texts = [pair.format(symbol) for pair, symbol in itertools.product(pairs, symbols)]
    compare(
        {
            text: text
            for text in [
                *texts,
                "x + y",
                "y // 3",
                "x % -3",
                "x // 8",
                "x % 8",
                "y // 2**63",
            ]
        },
        x,
        y,
    )


def test_casts():
    dtypes = [dtype_named(name) for name in ALL]
    sources = [dtype_named(name) for name in NAMES]
    arrays = [np.resize(edges(dtype), 27) for dtype in sources]
    names = [f"x{index}" for index in range(len(sources))]
    casts = [f"{name}.astype(D[{i}])" for name in names for i in range(len(dtypes))]
    f = define(f"def f({', '.join(names)}): return {', '.join(casts)}", D=tuple(dtypes))
    results = superopt.vectorize(f)(*arrays)
    pairs = itertools.product(arrays, dtypes)
    for got, (array, dtype) in zip(results, pairs, strict=True):
        with np.errstate(all="ignore"):
            want, exact = array.astype(dtype), array.astype(np.float64)
        good = matches("cast", got, want)
        if array.dtype.kind in "fV" and dtype.kind in "iu":
            # Beyond int32, NumPy's scalar and vector loops differ for the unsigned.
            good |= (dtype.kind == "u") & ~(abs(exact) < 2**31)
            if array.dtype.kind == "V":
                # ml_dtypes has its own idea of what is out of range.
                info = np.iinfo(dtype)
                good |= ~((info.min <= exact) & (exact <= info.max))
        assert good.all(), (array.dtype, dtype, array[~good], got[~good], want[~good])


def test_floats_near_the_ends_of_integers():
    x = np.array(
        [2**31 - 1, 2**31, -(2**31) - 1, 2**32 - 1, 2**63, 2**64 - 2048], float
    )
    f = superopt.vectorize(lambda x: (np.int32(x), np.int64(x), np.uint64(abs(x))))
    with np.errstate(all="ignore"):
        np.testing.assert_equal(f(x), f.__wrapped__(x))


def test_scipy():
    special = pytest.importorskip("scipy.special")
    f = superopt.vectorize(
        lambda x: (special.erf(x), special.erfc(x), special.expit(x))
    )
    x = np.linspace(-5, 5, 50)
    np.testing.assert_allclose(f(x), f.__wrapped__(x), rtol=1e-14)
