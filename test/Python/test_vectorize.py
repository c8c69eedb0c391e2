"""The decorator, and the programs that it is for."""

import functools
import math
import pickle

import numpy as np
import pytest
import superopt
from scalars import agree
from superopt._program import Program


def gelu(a):
    dt = np.float32
    inner = np.sqrt(dt(2) / dt(np.pi)) * (a + dt(0.044715) * a**3)
    return dt(0.5) * a * (dt(1) + np.tanh(inner))


def exact_gelu(a):
    a = a.astype(np.float64)
    return 0.5 * a * (1 + np.tanh(math.sqrt(2 / math.pi) * (a + 0.044715 * a**3)))


def text(function, name, *arguments):
    specialization = function._specialize(*arguments)
    return Program(specialization.source, specialization.options).text(name)


UNIT = np.random.default_rng(0).random(300000, np.float32)
#: No float32 is within rtol of half the least subnormal.
UNDERFLOW = pytest.mark.filterwarnings("ignore:.*cannot be met.*e-45")


@UNDERFLOW
def test_gelu_keeps_its_budget(target):
    f = superopt.vectorize(
        ["float32(float32)"], target=target, rtol=1e-6, ranges={"a": (0, 1)}
    )(gelu)
    out = np.empty_like(UNIT)
    assert f(UNIT, out=out) is out
    assert np.allclose(out, exact_gelu(UNIT), rtol=1e-6, atol=0)


@UNDERFLOW
def test_gelu_compiles_for_a_gpu_that_is_not_there():
    f = superopt.vectorize(gelu, target="sm_90a", rtol=1e-6, ranges={"a": (0, 1)})
    assert ".target sm_90a" in text(f, "ptx", UNIT)


def test_loops_compile_for_a_gpu_that_is_not_there():
    def f(x):
        while x > 1:
            x = math.log(x) if int(x) % 3 else x / 2
        return x

    assert "bra" in text(superopt.vectorize(f, target="sm_90a"), "ptx", UNIT)


def test_mandelbrot(target):
    def escape(re, im):
        x = y = 0.0
        n = 0
        while n < 100 and x * x + y * y <= 4:
            x, y = x * x - y * y + re, 2 * x * y + im
            n += 1
        return n

    re, im = np.mgrid[-2:1:25j, -1:1:25j].astype(np.float32).reshape(2, -1)
    (counts,) = agree(escape, re, im, target=target)
    assert counts.dtype == np.int64 and len(set(counts)) > 10


def test_branches_are_approximated():
    def selu(x):
        if x > 0:
            return 1.0507 * x
        return 1.7581 * (math.exp(x) - 1)

    f = superopt.vectorize(selu, rtol=1e-3, atol=1e-3, target="x86-64-v3")
    optimized = text(f, "optimized", UNIT).partition("@main")[2]
    assert "math.fma" in optimized and "math.exp " not in optimized
    assert "scf.if" not in optimized


def test_lazy_types_follow_numpy():
    f = superopt.vectorize(lambda x, y: x * y + 1)
    halves, octets = np.ones(3, np.float16), np.full(3, 200, np.uint8)
    for x, y in (halves, 2.0), (halves, np.float64(2)), (octets, 2):
        np.testing.assert_array_equal(f(x, y), x * y + 1, strict=True)


def test_a_python_int_must_fit_the_array():
    f = superopt.vectorize(lambda x, k: x // k + k)
    octets = np.array([200], np.uint8)
    assert f(octets, 7).tolist() == [35]
    with pytest.raises(OverflowError):
        f(octets, 256)
    assert superopt.vectorize(lambda x, k: x < k)(octets, 256).tolist() == [True]


def test_signatures_choose_and_cast():
    @superopt.vectorize(["f8(f8, f8)", "f4(f4, f4)", "int32(int64, int64)"])
    def total(x, y):
        return x + y

    def dtype(x, y):
        return total._kernel((x, y)).results[0]

    f4, i2, i8 = map(np.dtype, ("f4", "i2", "i8"))
    assert dtype(f4, f4) == "f4" and dtype(i2, i2) == "f8" and dtype(f4, float) == "f4"
    result = total(np.array([2**32 + 1]), np.array([1]))
    assert result.dtype == "i4" and result.tolist() == [2]
    assert dtype(i8, int) == "i4" and dtype(float, float) == "f8"


def test_one_signature_needs_no_call():
    f = superopt.vectorize("f4(f2)", target="sm_90a")(lambda x: x + 1)
    specialization = f._specialize()
    assert "@main(%arg0: tensor<?xf16>)" in specialization.source
    assert specialization.options["target"] == "sm_90a"


def test_an_unsafe_cast_is_refused():
    f = superopt.vectorize("float32(float32)")(lambda x: x)
    with pytest.raises(TypeError, match=r"\(float64\) casts safely to none"):
        f(np.ones(2))


@pytest.mark.parametrize(
    "signature", ["UniTuple(f4, 2)(f4)", "Tuple((f4, f4))(f4)", "(f4,)", (np.float32,)]
)
def test_signatures_of_several_results(signature):
    f = superopt.vectorize([signature])(lambda x: (x, -x))
    assert f._kernel((np.dtype("f2"),)).results == (np.dtype("f4"),) * 2


@pytest.mark.parametrize(
    "signature", ["f4(f4", "f4(f4[:])", "c8(c8)", "f4(f4, f4)", "print(1)", 3]
)
def test_bad_signatures(signature):
    with pytest.raises(TypeError, match="signature"):
        superopt.vectorize([signature])(lambda x: x)


def test_numbas_objects():
    numba = pytest.importorskip("numba")
    pair = numba.types.UniTuple(numba.boolean, 2)
    f = superopt.vectorize(pair(numba.uint8))(lambda x: (x, x > 1))
    kernel = f._kernel((np.dtype("u1"),))
    assert kernel.arguments == ("u1",) and kernel.results == ("?", "?")
    helper = numba.njit(lambda x: x + 1)
    assert superopt.vectorize(lambda x: 2 * helper(x))(3) == 8
    narrow = numba.njit("int8(int64)")(lambda x: x + 1)
    f = superopt.vectorize(lambda x: (narrow(x), numba.uint8(x)))
    assert f(383) == (-128, 127)


def test_numbas_keywords():
    f = superopt.vectorize(nopython=True, target="parallel", fastmath=True)(gelu)
    assert f._options == {"target": "cpu", "fp": "relaxed"}
    with pytest.raises(TypeError, match="unknown option 'forceobj'"):
        superopt.vectorize(gelu, forceobj=True)


@superopt.vectorize
def doubled(x):
    """Twice as much."""
    return 2 * x


class Space:
    @staticmethod
    @superopt.vectorize
    @functools.wraps(lambda x, y: None, assigned=())
    def halved(x):
        return x / 2


def test_it_looks_and_pickles_like_the_function():
    assert (doubled.__name__, doubled.__doc__) == ("doubled", "Twice as much.")
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        assert pickle.loads(pickle.dumps(doubled, protocol))(3) == 6
        assert pickle.loads(pickle.dumps(Space.halved, protocol))(3) == 1.5
