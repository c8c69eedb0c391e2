"""What the tests of scalar functions share."""

import warnings

import numpy as np
import superopt


def interpret(function, *arrays):
    """Python's own results on NumPy's scalars, as a list for each output."""
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        rows = [function(*row) for row in zip(*arrays, strict=True)]
    rows = [row if isinstance(row, tuple) else (row,) for row in rows]
    return [list(column) for column in zip(*rows, strict=True)]


def agree(function, *arrays, rtol=0.0, **options):
    """Checks the compiled function against the interpreter, and returns its results."""
    results = superopt.vectorize(function, **options)(*arrays)
    results = results if isinstance(results, tuple) else (results,)
    columns = interpret(function, *arrays)
    for index, (result, column) in enumerate(zip(results, columns, strict=True)):
        if result.dtype.kind == "f":
            expected = np.array(column).astype(result.dtype)
            np.testing.assert_allclose(
                result, expected, rtol, err_msg=f"output {index}"
            )
        else:
            assert result.tolist() == column, f"output {index}"
    return results


def define(source, **names):
    """The function `f` of a source that is in no file."""
    scope = {"np": np, **names}
    exec(source, scope)
    return scope["f"]
