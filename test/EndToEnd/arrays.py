"""Seeded test data, and views of it with awkward layouts."""

import ml_dtypes
import numpy as np

DTYPES = {
    "i8": np.int8,
    "i16": np.int16,
    "i32": np.int32,
    "i64": np.int64,
    "index": np.int64,
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f32": np.float32,
    "f64": np.float64,
}


def random(*shape, dtype=np.float32):
    generator = np.random.default_rng(list(shape))
    return np.array(generator.normal(0, 20, shape)).astype(dtype)


def integers(*shape, dtype=np.float32, seed=0):
    generator = np.random.default_rng([seed, *shape])
    return np.asarray(generator.integers(-4, 5, shape), dtype)


def spread(array):
    """The same elements, with no stride of 1 and one that is negative."""
    view = np.zeros((*array.shape, 2), array.dtype)[::-1][..., 0]
    view[...] = array
    return view


def shifted(array):
    """The same elements, from one element into a buffer."""
    view = np.zeros(array.size + 1, array.dtype)[1:].reshape(array.shape)
    view[...] = array
    return view
