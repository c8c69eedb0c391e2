"""Affine loop nests stay affine, and keep their results bit for bit."""

import numpy as np
import pytest

from benchmarks import polybench


def gemm(n, alpha, beta, c, a, b):
    c *= beta
    for k in range(n):
        c += np.outer(alpha * a[:, k], b[k])
    return [c]


def jacobi(n, steps, a, b):
    for s, t in [(a, b), (b, a)] * int(steps):
        row = s[1:-1, 1:-1] + s[1:-1, :-2] + s[1:-1, 2:]
        t[1:-1, 1:-1] = 0.2 * (row + s[2:, 1:-1] + s[:-2, 1:-1])
    return [a, b]


def lu(n, a):
    for k in range(n):
        a[k + 1 :, k] /= a[k, k]
        a[k + 1 :, k + 1 :] -= np.outer(a[k + 1 :, k], a[k, k + 1 :])
    return [a]


def floyd_warshall(n, path):
    for k in range(n):
        path = np.minimum(path, path[:, [k]] + path[k])
    return [path]


@pytest.mark.parametrize("reference", [gemm, jacobi, lu, floyd_warshall])
def test_kernel(run, opt, reference):
    path = polybench.FOLDER / f"{reference.__name__}.mlir"
    # Without the source to fall back on, every kernel makes the round trip.
    round_trip = ["--convert-to-rvsdg", "--convert-rvsdg-to-scf"]
    for flags in (["--superopt"], round_trip):
        optimized = opt(path, *flags)
        for op in ("affine.for", "affine.store"):
            assert optimized.count(op) == path.read_text().count(op)
        assert "memref.load" not in optimized

        inputs = polybench.make_inputs(reference.__name__, 19)
        expected = reference(*(array.copy() for array in inputs))
        outputs = run(optimized, inputs, "--optimize=false", outputs=len(expected))
        np.testing.assert_array_equal(np.squeeze(outputs), np.squeeze(expected))


def test_floyd_warshall_loses_its_branch_and_repeated_loads(opt):
    path = polybench.FOLDER / "floyd_warshall.mlir"
    optimized = opt(path, "--superopt")
    assert optimized.count("affine.load") == 3
    assert "scf.if" not in optimized


def test_the_benchmark_compares_both_builds(library):
    times, agree = polybench.measure(library, "lu", 24)
    assert agree and len(times) == 2
