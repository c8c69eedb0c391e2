"""What `jit` traces, against NumPy. One function has many results, to compile less."""

import hypothesis.extra.numpy as hnp
import hypothesis.strategies as st
import ml_dtypes
import numpy as np
import pytest
import superopt
from hypothesis import Phase, given, settings

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning:numpy")

DTYPES = [
    "bool",
    "int8",
    "uint8",
    "int32",
    "uint64",
    "int64",
    "float16",
    "float32",
    "float64",
]
RTOL = {"float16": 4e-3, "bfloat16": 3e-2, "float32": 2e-5, "float64": 1e-12}


def examples(count):
    return settings(
        max_examples=count,
        deadline=None,
        derandomize=True,
        database=None,
        phases=[Phase.generate],
    )


def data(shape, dtype="float32", seed=0):
    values = np.random.default_rng(seed).uniform(-4, 4, shape)
    if np.dtype(dtype).kind in "ub":
        values = np.floor(abs(values))
    return np.asarray(values).astype(dtype)


def agree(function, *arguments, **options):
    with np.errstate(all="ignore"):
        expected = function(*arguments)
    actual = superopt.jit(function, **options)(*arguments)
    for index, (got, wanted) in enumerate(zip(actual, expected, strict=True)):
        got, wanted, name = np.asarray(got), np.asarray(wanted), f"result {index}"
        assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape), name
        if rtol := RTOL.get(wanted.dtype.name):
            got, wanted = got.astype(float), wanted.astype(float)
            scale = np.max(abs(wanted), where=np.isfinite(wanted), initial=0)
            np.testing.assert_allclose(got, wanted, rtol, rtol * scale, err_msg=name)
        else:
            np.testing.assert_array_equal(got, wanted, err_msg=name)


@st.composite
def strided(draw, shape, dtypes=DTYPES):
    """An array whose axes are in any order in memory, with gaps and reversals."""
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 2, -1])) for _ in shape]
    whole = [shape[axis] * abs(steps[axis]) for axis in order]
    array = data(whole, draw(st.sampled_from(dtypes)), draw(st.integers(0, 99)))
    key = tuple(slice(None, None, step) for step in steps)
    return array.transpose(np.argsort(order))[(*key, ...)]


@examples(8)
@given(st.data())
def test_promotion_and_broadcasting(source):
    shapes = hnp.mutually_broadcastable_shapes(num_shapes=2, max_dims=3, min_side=0)
    a, b = (source.draw(strided(s)) for s in source.draw(shapes).input_shapes)

    def function(a, b, n, s):
        return (
            a + b,
            a * 2 - b * n,
            a / 4 + s,
            np.float32(2) * a,
            np.where(a > b, a, 1.5),
            np.clip(b, 1, n),
            (a < 300) & (b > -n),
            *divmod(a, 3),
            np.exp(b),
            a**2,
            (a * a).astype(np.int16),
        )

    agree(function, a, b, 3, 0.1)


@examples(8)
@given(st.data())
def test_reductions(source):
    shape = source.draw(hnp.array_shapes(min_dims=1, max_dims=3, max_side=4))
    axes = source.draw(st.none() | hnp.valid_tuple_axes(len(shape)))
    axis = source.draw(st.sampled_from([None, 0, -1]))

    def function(x, keepdims):
        names = ["sum", "prod", "mean", "max", "min", "var", "std", "any", "all"]
        return [
            *(getattr(x, name)(axes, keepdims=keepdims) for name in names),
            np.argmax(x, axis, keepdims=keepdims),
            x.argmin(axis),
            np.linalg.norm(x, axis=axis, keepdims=keepdims),
            np.sum(x, axes, np.float64),
        ]

    agree(function, source.draw(strided(shape)), source.draw(st.booleans()))


@examples(10)
@given(st.data())
def test_indexing(source):
    shape = source.draw(
        hnp.array_shapes(min_dims=1, max_dims=3, min_side=3, max_side=6)
    )
    indices = hnp.basic_indices(shape, allow_newaxis=True)
    first, second = source.draw(indices), source.draw(indices)

    def function(x):
        y = x * 2
        view = y[second]
        y[first] = x[first] + 7
        y[second] *= 3
        return x[first], (x + 1)[second].T, y, view

    agree(function, source.draw(strided(shape, ["int32", "float32"])))


@examples(8)
@given(st.data())
def test_einsum(source):
    sizes = {label: source.draw(st.integers(1, 4)) for label in "ijkl"}
    terms = source.draw(st.lists(st.text("ijkl", max_size=3), min_size=1, max_size=4))
    labels = source.draw(st.permutations(sorted(set("".join(terms)))))
    wanted = "".join(labels[: source.draw(st.integers(0, 3))])
    dtypes = ["bool", "int32", "float32", "float64"]
    operands = [source.draw(strided([sizes[x] for x in t], dtypes)) for t in terms]
    inputs = ",".join(terms)
    agree(
        lambda *x: (np.einsum(f"{inputs}->{wanted}", *x), np.einsum(inputs, *x)),
        *operands,
    )


@pytest.mark.parametrize("dtype", ["float16", "float32", "uint8"])
def test_products(dtype):
    def function(t, m, v):
        return (
            t @ m,
            t[:, None] @ t.mT,
            v @ m,
            m.T @ v,
            v @ v,
            np.dot(t, m),
            np.dot(t, t.mT),
            np.outer(v, m),
            np.inner(t, v),
            np.vecdot(t, v),
            np.tensordot(t, m[:, :3], ([1, 2], [1, 0])),
            np.einsum("...k,...k->...", t, v[None, None]),
            np.einsum(t, [0, ..., 2], m, [2, 1], [1, ...]),
            np.matmul(t, m, dtype=np.float32),
            t[..., :0] @ m[:0],
        )

    agree(function, data((2, 3, 4), dtype), data((4, 5), dtype), data(4, dtype))


@pytest.mark.parametrize("fp", ["strict", "relaxed"])
def test_shapes(fp):
    def function(x, v):
        return (
            x.transpose(1, 2, 0) + 1,
            np.moveaxis(x, 0, -1).reshape(-1, 6),
            x.reshape(4, 1, 6, order="F"),
            x.swapaxes(0, 2).ravel(),
            np.squeeze(np.expand_dims(x, (0, 2)), 0),
            x[:1, :1, :1].reshape(()),
            np.broadcast_to(v, (2, 4)),
            np.concatenate([x, x[:, :0], np.ones((2, 1, 4), np.int8), -x], axis=1),
            np.stack([v, v[::-1]], axis=-1),
            np.vstack([v, x[0]]),
            np.hstack([v, 1.0]),
            *np.split(x * 2, [1, 3], axis=2),
            *np.array_split(v, 3),
            np.flip(x, (0, 2)),
            np.roll(x, 5, 1),
            np.repeat(x, 2, 1),
            np.diagonal(x, 1, 1, 2),
            np.tile(v, (2, 3)),
            np.pad(x[0], ((1, 0), (2, 1)), constant_values=5),
            np.diff(x, 2),
            np.trace(x),
            np.triu(x, 1),
            np.zeros_like(x, int),
            np.full_like(v, 2.5, shape=(2, 2)) + np.ones(2, like=x),
            v * [1, 2, 3, 4],
            sum(x),
            v,
        )

    agree(function, data((2, 3, 4)), data(4), fp=fp)


def test_nan_and_ties():
    nan, inf = np.nan, np.inf
    x = np.array([[1, nan, 5, nan], [2, 7, 7, -inf], [-inf] * 4, [0, -0.0, inf, 0]])
    agree(
        lambda x: (
            x.max(1),
            x.min(0),
            x.argmax(1),
            x.argmin(1),
            x.argmax(),
            x.any(0),
            np.clip(x, 0, 3),
            x**0.5,
        ),
        x,
    )


def test_empty_and_masked_reductions():
    def function(x, e):
        norms = [np.linalg.norm(x, order, 1) for order in (0, 1, 3, np.inf, -np.inf)]
        return (
            e.sum(0),
            e.prod(),
            e.max(1),
            e.all(0),
            e.min(0, initial=3),
            x.sum(1, where=x > 0, initial=2),
            x.var(0, ddof=1),
            np.add.reduce(x),
            np.subtract.outer(x[0], x[1]),
            np.count_nonzero(x > 0, axis=0),
            np.round(x, 1),
            np.linalg.norm(x, 1),
            *norms,
        )

    agree(function, data((3, 5)), data((0, 3)))


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_sixteen_bit_sums_accumulate_in_f32(dtype):
    ones = np.ones((8192, 2), dtype)
    function = superopt.jit(lambda x: (x.sum(0), (x * 16).mean(0), x.T @ x[:, 0]))
    total, mean, product = function(ones)
    assert total.dtype == mean.dtype == dtype
    assert [list(total), list(mean), list(product)] == [
        [8192] * 2,
        [16] * 2,
        [8192] * 2,
    ]


def test_updates_are_seen_through_views():
    def function(x):
        y = x + 1
        row, flipped, element, copy = y[1], y.T[::-1], y[0, 0], y.copy()
        row += 10
        flipped[0] *= 2
        y[1:] += y[:-1]
        y[:, :0:-1] = x[:, 1:] * y[:, 1:]
        y[y < 0] = -1
        np.multiply(y, 3, out=y, where=x > 0)
        total = alias = x.sum()
        total += 1
        product = (x @ x.T).reshape(-1)
        product -= 1
        counts = np.zeros_like(x, np.int8)
        counts += x > 0
        counts[0] = 2.9
        return y, row, flipped, element, copy, total, alias, product, counts

    agree(function, data((3, 4)))
