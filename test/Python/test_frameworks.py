"""Arrays of PyTorch, JAX and CuPy, on the CPU and on a GPU if there is one."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import superopt
from numpy.testing import assert_array_equal
from superopt import _arrays
from superopt._types import ArrayType
from ufuncs import Wrapped

A = np.arange(12, dtype=np.float32).reshape(3, 4)

# Its two kernels need a workspace between them.
SQUARE_TWICE = """
!t = tensor<64x64xf32>
func.func @main(%a: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %b = linalg.matmul ins(%a, %a : !t, !t) outs(%zero : !t) -> !t
  %c = linalg.matmul ins(%b, %b : !t, !t) outs(%zero : !t) -> !t
  return %c : !t
}"""
SMALL = np.random.default_rng(0).integers(-1, 2, (64, 64)).astype(np.float32)


@pytest.fixture(scope="module")
def add():
    return Wrapped(np.add)


@pytest.fixture(scope="module")
def square_twice():
    return superopt.compile(SQUARE_TWICE)


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def jax():
    return pytest.importorskip("jax")


def test_torch(torch, target, add):
    a = torch.tensor(A, device=target)
    for x, y in [(a, a), (a.T, a.T), (a[:, ::2], 1), (a[0, 0], a), (a[:0], a[0])]:
        result = add(x, y)
        assert result.device == a.device
        assert result.stride() == (x + y).stride()
        assert torch.equal(result, x + y)
    assert torch.equal(add(A, a), a + a)
    assert add(a[1, 1], 1).item() == 6
    assert torch.equal(add(a[0], a[:1]), a[0] + a[:1])
    assert _arrays.type_of(a) == ArrayType(A.dtype, A.shape)
    assert _arrays.device_of(a) == target


@pytest.mark.parametrize("name", ["bool", "uint8", "int64", "float16", "bfloat16"])
def test_torch_dtypes(torch, target, add, name):
    a = torch.tensor(A, device=target).to(getattr(torch, name))
    result = add(a, a)
    assert result.dtype == a.dtype
    assert torch.equal(result, a + a)
    assert _arrays.to_numpy(a).dtype.name == name


def test_torch_subclasses_get_their_own_results(torch, target, add):
    class Tagged(torch.Tensor):
        pass

    a = torch.tensor(A, device=target).T
    result = add(a.as_subclass(Tagged), 1)
    assert type(result) is Tagged
    assert result.stride() == a.stride()
    assert torch.equal(result, a + 1)
    assert type(add(torch.nn.Parameter(a, requires_grad=False), 1)) is torch.Tensor


def test_torch_out(torch, target, add):
    a = torch.arange(9.0, device=target)
    assert add(a, a, out=a) is a
    add(a[:-1], a[1:], out=a[1:])
    assert a.tolist() == [0, *range(2, 34, 4)]
    assert torch.equal(add(a, a, out=a.double()), 2 * a.double())
    with torch.inference_mode():
        assert torch.equal(add(a, a, out=torch.empty_like(a)), a + a)


def test_torch_gradients_are_never_lost(torch, add):
    weight, a = torch.nn.Parameter(torch.ones(3)), torch.ones(3)
    for call in (lambda: add(weight, a), lambda: add(a, a, out=weight)):
        with pytest.raises(TypeError, match="requires grad"):
            call()
    with torch.no_grad():
        assert add(weight, a).tolist() == [2, 2, 2]
    forward = torch.autograd.forward_ad
    with forward.dual_level(), pytest.raises(TypeError, match="tangent"):
        add(forward.make_dual(a, a), a)

    loss = (weight * a).sum()
    add(a, a, out=a)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_torch_tensors_that_are_not_their_memory(torch, add):
    a = torch.ones(3)
    for x in (
        a.to_sparse(),
        a.to("meta"),
        torch.complex(a, a),
        torch.complex(a, a).conj().imag,
    ):
        with pytest.raises((TypeError, BufferError, RuntimeError)):
            add(x, a)
    with pytest.raises((BufferError, RuntimeError)):
        torch.vmap(add)(a, a)


def test_torch_program(torch, target, square_twice):
    result = square_twice(torch.tensor(SMALL, device=target))
    assert_array_equal(result.cpu(), np.linalg.matrix_power(SMALL, 4))


def test_jax(jax, target, add, square_twice):
    try:
        device = jax.devices(target)[0]
    except RuntimeError:
        pytest.skip("unsupported: JAX has no GPU")
    a = jax.device_put(A, device)
    results = [add(a, a), add(a[0], 1), add(a[1, 1], a[1, 1]), add(a, np.float64(0.1))]
    expected = [A + A, A[0] + 1, A[1, 1] * 2, A + np.float64(0.1)]
    for result, values in zip(results, expected, strict=True):
        assert result.devices() == {device}
        assert_array_equal(np.asarray(result), values, strict=True)
    # Results are written into new arrays of zeros, which nothing else may share.
    assert not any(jax.numpy.zeros(x.shape, device=device).any() for x in results)
    result = square_twice(jax.device_put(SMALL, device))
    assert_array_equal(result, np.linalg.matrix_power(SMALL, 4))
    assert_array_equal(jax.jit(lambda x: x + add(a, a))(a), 3 * A)
    with pytest.raises(ValueError, match="read-only"):
        add(a, a, out=a)
    with pytest.raises(TypeError, match="tracer"):
        jax.jit(lambda x: add(x, x))(a)


class Exporter:
    """An array of a library that has nothing but DLPack."""

    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__

    __dlpack__ = None


def test_any_other_library(add):
    out = np.zeros((4, 3), np.float32)
    assert_array_equal(add(Exporter(A[::-1]), A), A[::-1] + A, strict=True)
    add(A, A, out=Exporter(out.T))
    assert_array_equal(out.T, A + A)
    with pytest.raises(ValueError, match="read-only"):
        add(A, A, out=Exporter(np.broadcast_to(out.T, A.shape)))


def test_on_the_mock_driver(build):
    mock = build / "lib" / "mock"
    if not (mock / "libcuda.so.1").exists():
        pytest.skip("unsupported: this build has no mock driver")
    script = Path(__file__).with_name("mock_gpu.py")
    environment = {**os.environ, "LD_LIBRARY_PATH": str(mock)}
    subprocess.run([sys.executable, script], env=environment, check=True)


def test_cuda_torch_stream(gpu, torch, add):
    a = torch.zeros(1 << 20, device="cuda")
    add(a, a)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        # On any other stream, the sum would overtake the ones.
        torch.cuda._sleep(10**9)
        a.fill_(1)
        result = add(a, a)
        assert not torch.cuda.current_stream().query()
        assert (result == 2).all()


def test_cuda_torch_graph(gpu, torch, square_twice):
    a = torch.zeros(64, 64, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        # The graph outlives this function, whose first call it captures.
        result = square_twice(Wrapped(np.negative)(a))
    for values in (SMALL, SMALL.T):
        a.copy_(torch.tensor(values))
        graph.replay()
        assert_array_equal(result.cpu(), np.linalg.matrix_power(values, 4))


def test_cuda_torch_graph_of_a_traced_function(gpu, torch):
    def plain(x, scale):
        return (x * scale + A[0]).sum(0)

    x, graph = torch.zeros(3, 4, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = superopt.jit(plain)(x, 2.0)
    x.copy_(torch.tensor(A))
    graph.replay()
    assert_array_equal(result.cpu(), plain(A, 2.0))


def test_cuda_torch_second_gpu(gpu, torch, add):
    if torch.cuda.device_count() < 2:
        pytest.skip("unsupported: one GPU")
    a = torch.tensor(A, device="cuda:1")
    assert torch.equal(add(a, a), a + a)
    assert torch.cuda.current_device() == 0
    with pytest.raises(ValueError, match="two GPUs"):
        add(a, a.to("cuda:0"))


def test_cuda_cupy(gpu, add, square_twice):
    cupy = pytest.importorskip("cupy")
    a = cupy.asarray(A)
    for x, y in [(a, a), (a.T, a.T), (a[::-1, ::-2], 1), (a[0], a)]:
        assert_array_equal(add(x, y).get(), (x + y).get())

    b, out = cupy.zeros((64, 64), "f4"), cupy.empty((64, 64), "f4")
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        square_twice(b, out=out)
        stream.begin_capture()
        square_twice(b, out=out)
        graph = stream.end_capture()
        b.set(SMALL)
        graph.launch()
        assert_array_equal(out.get(), np.linalg.matrix_power(SMALL, 4))
