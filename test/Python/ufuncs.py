"""Ufuncs for the tests of calls, which do not depend on the scalar front end."""

import numpy as np
from superopt import _scalar
from superopt._ufunc import Ufunc


class Wrapped(Ufunc):
    """One of NumPy's ufuncs, with its promotion. `compiled` lists the kernels."""

    def __init__(self, ufunc, ranges=None, **options):
        super().__init__(ufunc.__name__, ("a", "b")[: ufunc.nin], options, ranges)
        self.ufunc = ufunc
        self.compiled = []

    def _kernel(self, types):
        self.compiled.append(types)
        types = tuple("?" if t is bool else t for t in types)
        types = tuple(t if isinstance(t, type) else np.dtype(t) for t in types)
        loop = self.ufunc.resolve_dtypes(types + (None,) * self.ufunc.nout)
        return _scalar.ufunc_kernel(self.ufunc, loop[: self.nin], "kernel")
