"""Calls of `jit` functions: whole programs, arguments, staleness and errors."""

import functools
import math
import pickle
import re
import sys
from collections import namedtuple
from types import ModuleType, SimpleNamespace

import numpy as np
import pytest
import superopt
from superopt import CompileError, _guards, _jit
from superopt._program import Program


def data(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape, np.float32)


def close(actual, expected, tolerance=1e-5):
    assert actual.dtype == expected.dtype
    np.testing.assert_allclose(actual, expected, 0, tolerance * abs(expected).max())


def compiled(function, *arguments):
    specialization = function._specialize(*arguments)
    return Program(specialization.source, specialization.options)


@pytest.fixture
def compilations(monkeypatch):
    sources = []

    def record(source, *rest, **keywords):
        sources.append(source)
        return Program(source, *rest, **keywords)

    monkeypatch.setattr(_jit, "Program", record)
    return sources


def shifted(a, b):
    return (a + 1.0) @ b + 1.0


def softmax(x):
    e = np.exp(x - x.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


def chain(a, b, v):
    return a @ b @ v


def escape_time(cx, cy):
    x = y = 0.0
    n = 0
    while n < 50 and x * x + y * y <= 4.0:
        x, y = x * x - y * y + cx, 2.0 * x * y + cy
        n += 1
    return n


def mandelbrot(vectorize):
    escape = vectorize(escape_time)
    return lambda xs, ys: escape(xs[None, :] - 0.5, ys[:, None]).astype(np.float32)


GRID = np.linspace(-1.5, 1.5, 40), np.linspace(-1.0, 1.0, 30)
PROGRAMS = {
    "shifted": (shifted, (data(2, 48, 40), data(2, 40, 56)), {}),
    "softmax": (softmax, (30 * data(33, 100),), {"fp": "relaxed"}),
    "chain": (chain, (data(64, 48), data(48, 80), data(80)), {"fp": "relaxed"}),
    "mandelbrot": (mandelbrot(superopt.vectorize), GRID, {}),
}


def reference(name):
    function, arguments, _ = PROGRAMS[name]
    return (mandelbrot(np.vectorize) if name == "mandelbrot" else function)(*arguments)


@pytest.mark.parametrize("name", PROGRAMS)
def test_programs(name, target):
    function, arguments, options = PROGRAMS[name]
    close(superopt.jit(target=target, **options)(function)(*arguments), reference(name))


@pytest.mark.parametrize("name", PROGRAMS)
def test_programs_on_torch_cuda_tensors(name, gpu):
    torch = pytest.importorskip("torch")
    function, arguments, options = PROGRAMS[name]
    tensors = [torch.from_numpy(argument).cuda() for argument in arguments]
    result = superopt.jit(function, **options)(*tensors)
    assert result.is_cuda
    close(result.cpu().numpy(), reference(name))


def test_captured_arrays_with_torch_cuda_tensors(gpu):
    torch = pytest.importorskip("torch")
    x, weights = (torch.from_numpy(data(n, 32)).cuda() for n in (8, 16))
    bias = data(16)
    function = superopt.jit(lambda x, s: x @ (weights * s).T + bias)
    for scale in (1.0, 3.0):
        weights += 1
        expected = x.cpu().numpy() @ (weights.cpu().numpy() * scale).T + bias
        close(function(x, scale).cpu().numpy(), expected)


@pytest.mark.parametrize("name", PROGRAMS)
def test_programs_compile_for_hopper(name):
    function, arguments, options = PROGRAMS[name]
    program = compiled(superopt.jit(function, target="sm_90a", **options), *arguments)
    assert ".target sm_90a" in program.text("ptx")


@pytest.mark.parametrize("library", ["torch", "jax.numpy"])
def test_results_are_of_the_arguments_kind(library):
    weights = data(20, 20)
    x = pytest.importorskip(library).asarray(data(3, 20))
    result = superopt.jit(lambda s, x: softmax(s * x @ weights))(0.5, x)
    assert type(result) is type(x)
    close(np.asarray(result), softmax(0.5 * data(3, 20) @ weights))


@pytest.mark.parametrize("fp", ["strict", "relaxed"])
def test_only_a_relaxed_chain_is_reordered(fp):
    function = superopt.jit(chain, fp=fp)
    optimized = compiled(function, *PROGRAMS["chain"][1]).text("optimized")
    assert ("tensor<64x80xf32>" in optimized) == (fp == "strict")


def layer_norm(x, gain, bias):
    wide = x.astype(np.float32)
    centred = wide - wide.mean(-1, keepdims=True)
    scaled = centred / np.sqrt(wide.var(-1, keepdims=True) + 1e-5)
    return (scaled * gain + bias).astype(x.dtype)


def haversine(lat1, lon1, lat2, lon2):
    a = np.sin((lat2 - lat1) / 2) ** 2
    a += np.cos(lat1) * np.cos(lat2) * np.sin((lon2 - lon1) / 2) ** 2
    return 12742 * np.arcsin(np.sqrt(a))


ANGLES = dict.fromkeys(["lat1", "lon1", "lat2", "lon2"], (0.25, 1.25))


@pytest.mark.parametrize(
    ("workload", "function", "options", "ranges"),
    [
        ("softmax_256x256_f32", softmax, {"fp": "relaxed"}, None),
        ("layernorm_32768x4096_bf16", layer_norm, {"fp": "relaxed"}, None),
        ("chain_1024_f32", chain, {"fp": "relaxed"}, None),
        ("shifted_bmm_2x1024_f32", shifted, {}, None),
        ("haversine_1024_f32", haversine, {"atol": 1e-2}, ANGLES),
    ],
)
def test_kernels_are_those_of_the_workloads(root, workload, function, options, ranges):
    import ml_dtypes

    source = (root / "benchmarks" / "workloads" / f"{workload}.mlir").read_text()
    dtypes = {"f32": np.float32, "bf16": ml_dtypes.bfloat16}
    arguments = [
        np.broadcast_to(dtypes[element](0), [*map(int, shape.split("x"))])
        for shape, element in re.findall(r"%arg\d: tensor<([\dx]+)x(\w+)>", source)
    ]
    options = {**options, "target": "sm_90a"}
    traced = compiled(superopt.jit(function, ranges=ranges, **options), *arguments)
    assert traced.text("schedules") == Program(source, options).text("schedules")


def test_scalars_change_without_compiling(compilations):
    def step(x, rate, count, *, floor=0.0):
        assert isinstance(rate, float) and isinstance(x, np.ndarray)
        if rate > 0:
            x = x * (1 - rate**count) / np.sqrt(np.float32(2) * count)
        return np.maximum(x, floor) + count

    function, x = superopt.jit(step), data(10)
    for rate, count in [(0.9, 1), (0.5, 2), (0.25, 30)]:
        close(function(x, rate, count, floor=-rate), step(x, rate, count, floor=-rate))
    assert len(compilations) == 1
    close(function(x, -1.0, 2, floor=0.5), step(x, -1.0, 2, floor=0.5))


def test_scalars_whose_value_is_needed(compilations):
    def total(x, axis, scale):
        return x.sum(axis)[: axis + 1] * math.copysign(1, scale), axis + 1

    function, x = superopt.jit(total), data(3, 4)
    for axis, scale in [(0, 0.0), (1, 0.0), (0, -0.0), (1, 0.0), (0, 7.0)]:
        actual, expected = function(x, axis, scale), total(x, axis, scale)
        close(actual[0], expected[0])
        assert actual[1] == expected[1]
    assert len(compilations) == 3


def test_what_python_computes_from_a_float_stops_compiling(compilations):
    def scaled(x, scale):
        return x / math.sqrt(scale) + np.float32(scale) + 0.25

    function, x = superopt.jit(scaled), data(10)
    for scale in (2.0, 3.0, 5.0, 2.0, 7.0):
        close(function(x, scale), scaled(x, scale))
    assert len(compilations) == 2
    assert "2.5e-01" in compilations[1]


@pytest.mark.parametrize("size", [None, 3, 1000])
def test_random_numbers_are_refused(size):
    generator = np.random.default_rng(0)
    function = superopt.jit(lambda x: x + generator.normal(size=size))
    with pytest.raises(CompileError, match="two runs"):
        function(data(1))


def test_scalars_raise_as_in_numpy():
    function, x = superopt.jit(lambda x, n: x + 600 // n), np.arange(3, dtype=np.int8)
    assert list(function(x, 6)) == [100, 101, 102]
    with pytest.raises(OverflowError):
        function(x, 2)
    with pytest.raises(ZeroDivisionError):
        function(x, 0)


@pytest.mark.parametrize("divisors", [(0.0, 4.0), (4.0, 0.0)])
def test_a_caught_exception_is_a_branch(divisors):
    def divide(x, divisor):
        try:
            return x * (1 / divisor)
        except ZeroDivisionError:
            return x

    function, x = superopt.jit(divide), data(3)
    for divisor in divisors:
        close(function(x, divisor), divide(x, divisor))


def test_containers_and_nested_calls():
    Pair = namedtuple("Pair", "low high")
    inner = superopt.jit(lambda x, activation: activation(x))

    @superopt.jit
    def function(layers, x, mode):
        for layer in layers:
            x = inner(x @ layer["w"], np.tanh if mode == "tanh" else abs)
        return {"ends": Pair(x.min(0), x.max(0)), "mode": mode}

    a, b, x = data(4, 5), data(5, 3), data(2, 4)
    result = function([{"w": a}, {"w": b}], x, mode="tanh")
    assert result["mode"] == "tanh"
    close(result["ends"].high, np.tanh(np.tanh(x @ a) @ b).max(0))


def test_out_may_be_an_argument():
    x = data(40, 40)
    expected = x @ x.T
    assert superopt.jit(lambda x: x @ x.T)(x, out=x) is x
    close(x, expected)


SCALE, SMALL, LARGE = 2.0, data(4), data(30, 4)


def offset():
    return 1.0


def test_globals_and_helpers_are_never_stale(monkeypatch, compilations):
    def plain(x):
        return (x * SCALE + SMALL) @ (2 * LARGE.T) + offset()

    monkeypatch.setitem(globals(), "SMALL", SMALL.copy())
    monkeypatch.setitem(globals(), "LARGE", LARGE.copy())
    function, x = superopt.jit(plain), data(3, 4)
    close(function(x), plain(x))
    LARGE[7, 1] = 50
    close(function(x), plain(x))
    monkeypatch.setitem(globals(), "LARGE", data(30, 4, seed=1))
    close(function(x), plain(x))
    assert len(compilations) == 1
    SMALL[0] = 9
    close(function(x), plain(x))
    monkeypatch.setitem(globals(), "SCALE", 3.0)
    close(function(x), plain(x))
    monkeypatch.setattr(offset, "__code__", (lambda: 5.0).__code__)
    close(function(x), plain(x))


def test_what_numpy_computes_from_captured_arrays_is_never_stale(compilations):
    class Model:
        @superopt.jit
        def forward(self, x):
            return x @ (self.weights + 1)

    model, x, matrix = Model(), data(2, 10), data(10, 10)
    model.weights = matrix
    solve = superopt.jit(lambda x: x @ np.linalg.inv(matrix))
    for _ in range(2):
        close(model.forward(x), x @ (matrix + 1))
        close(solve(x), x @ np.linalg.inv(matrix))
        matrix[3] *= 2
    assert len(compilations) == 2


def test_a_recursive_function_is_never_stale():
    matrix, x = data(10, 10), data(10)

    def power(x, n):
        return power(x @ matrix, n - 1) if n else x

    function = superopt.jit(power)
    for _ in range(2):
        close(function(x, 2), power(x, 2))
        matrix[0] += 1


def test_attributes_that_no_code_names_are_never_stale():
    state, polynomial, x = SimpleNamespace(w0=1.0), np.poly1d([1.0, 2.0]), data(3)
    plain = [
        lambda x: x * sum(vars(state).values()),
        lambda x: x * getattr(state, f"w{x.ndim - 1}"),
        lambda x: x * polynomial(2.0),
    ]
    for function in map(superopt.jit, plain):
        for _ in range(2):
            close(function(x), function.__wrapped__(x))
            state.w0 += 1
            polynomial.coeffs[0] += 1


def test_constants_that_keep_changing_stop_compiling(compilations):
    def step(model, x, n):
        return (x * model.weights * model.rate) ** n

    function, x = superopt.jit(step), data(4)
    for seed in range(5):
        model = SimpleNamespace(weights=data(4, seed=seed), rate=0.5**seed)
        close(function(model, x, 3), step(model, x, 3))
    assert len(compilations) == 2
    close(function(model, x, 4), step(model, x, 4))
    close(function(model, x, 5), step(model, x, 5))
    assert len(compilations) == 4


@pytest.mark.parametrize("mode", ["no_grad", "inference_mode"])
def test_captured_tensors_are_never_stale(mode):
    torch = pytest.importorskip("torch")
    with getattr(torch, mode)():
        layer, x = torch.nn.Linear(4, 3), torch.ones(4)
        views = superopt.jit(lambda x: x @ layer.weight.T + layer.bias)
        computes = superopt.jit(lambda x: x @ (2 * layer.weight).T / 2 + layer.bias)
        for change in (
            lambda: None,
            lambda: layer.weight.data.add_(1),
            lambda: setattr(layer.weight, "data", torch.ones(3, 4)),
        ):
            change()
            close(views(x).numpy(), layer(x).numpy())
            close(computes(x).numpy(), layer(x).numpy())


def test_other_libraries_are_refused_without_a_long_walk(monkeypatch):
    lazy = pytest.importorskip("dask.array").ones(3)
    with pytest.raises(TypeError, match="not a plain array"):
        superopt.jit(softmax)(lazy)
    monkeypatch.setattr(_guards, "_MOST_QUESTIONS", 10_000)
    with pytest.raises(CompileError, match="too many objects"):
        superopt.jit(lambda x: x + lazy.compute())(data(3))


def test_a_vectorized_callee_takes_out():
    split = superopt.vectorize(lambda a: (a // 1, a % 1))

    def plain(x):
        y = np.zeros((3, 4), like=x)
        whole, _ = split(x, out=(None, y[0]))
        split(np.float32(2.5), y[1], y[2])
        return y + whole

    close(superopt.jit(plain)(data(4)), plain(data(4)))
    with pytest.raises(TypeError, match="same_kind"):
        superopt.jit(lambda x: split(x, x.astype(int)))(data(4))


def test_a_vectorized_callee_is_never_stale():
    factor = 2
    scale = superopt.vectorize(lambda a: a * factor)
    function = superopt.jit(lambda x: (scale(x), scale(x > 0)))
    x = data(5)
    for factor in (2, 3):
        floats, integers = function(x)
        close(floats, x * factor)
        close(integers, (x > 0) * factor)


def test_a_tuned_function_compiles_again(tmp_path, compilations):
    function = superopt.jit(lambda x, s: softmax(x * s), db=tmp_path / "tuned.db")
    x = data(8, 64)
    function(x, 2.0)
    function.tune(x, 2.0, trials=2)
    close(function(x, 3.0), softmax(x * 3))
    assert len(compilations) == 2


def test_pickles():
    function = pickle.loads(pickle.dumps(superopt.jit(softmax, fp="relaxed")))
    assert function._specialize(data(4)).options["fp"] == "relaxed"


def test_pickles_from_a_script(monkeypatch):
    script = ModuleType("__main__")
    monkeypatch.setitem(sys.modules, "__main__", script)
    exec("import superopt\n@superopt.jit\ndef negate(x): return -x", vars(script))
    close(pickle.loads(pickle.dumps(script.negate))(data(3)), -data(3))


def writes_argument(x):
    x[0] += 1


def writes_constant(x):
    total = np.zeros(4)
    total += x[0]


def writes_element(x):
    total = np.zeros(4)
    total[0] = x.sum()


def writes_reshaped(x):
    y = x + 1
    flat = y.reshape(-1)
    flat += 1
    return y * 2


def reads_reshaped(x):
    y = x + 1
    flat = y.ravel()
    y += 1
    return flat * 2


@pytest.mark.parametrize(
    ("function", "message", "underlined"),
    [
        (lambda x: 1 + np.sort(x), "numpy.sort is not supported", "np.sort(x)"),
        (lambda x: ("é", x.cumsum()), "'cumsum' is not supported", "x.cumsum"),
        (lambda x: 1 + float(x[0, 0]), "not known", "float(x[0, 0])"),
        (lambda x: 2 * np.asarray(x), "not known", "np.asarray(x)"),
        (lambda x: 2 * max(x.sum(), 0), "a branch or loop", "max(x.sum(), 0)"),
        (lambda x: -x[x > 0], "can be indices", "x[x > 0]"),
        (lambda x: -(x * 1j), "complex", "x * 1j"),
        (lambda x: -x.mean(where=x > 0), "'where'", "x.mean(where=x > 0)"),
        (writes_argument, "cannot write to an argument", "x[0] += 1"),
        (writes_constant, "into a NumPy array", "total += x[0]"),
        (writes_element, "not known", "total[0]"),
        (writes_reshaped, "may share memory", "y * 2"),
        (reads_reshaped, "may share memory", "flat * 2"),
    ],
)
def test_refusals_point_at_the_expression(function, message, underlined):
    with pytest.raises(CompileError, match=message) as error:
        superopt.jit(function)(data(3, 4))
    *_, line, carets = str(error.value).splitlines()
    assert line[carets.index("^") : len(carets)] == underlined


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x + x.T,
        lambda x: x @ x,
        lambda x: x[3],
        lambda x: x.sum(2),
        lambda x: x[:0].max(),
        lambda x: x.reshape(5, -1),
        lambda x: np.einsum("ij,jk", x, x),
        lambda x: np.concatenate([x, x.T]),
        lambda x: np.add(x, 1, out=x.astype(int)),
        lambda x: x.astype(int) ** -1,
        lambda x: ~x,
    ],
)
def test_numpys_errors_stay(function):
    with pytest.raises((ValueError, IndexError, TypeError)) as expected:
        function(data(3, 4))
    with pytest.raises(expected.type):
        superopt.jit(function)(data(3, 4))


def test_changing_a_container_is_refused():
    function = superopt.jit(lambda state: state.update(w=state["w"] * 2))
    with pytest.raises(CompileError, match="list or dict"):
        function({"w": data(3)})


def test_a_leaked_stand_in_is_refused():
    leaked = []
    superopt.jit(lambda x: leaked.append(x))(data(3))
    with pytest.raises(CompileError, match="left over"):
        superopt.jit(lambda x: x + leaked[0])(data(3))


def test_locations_are_escaped():
    function = eval(compile("lambda x: -x", 'a") \\\n\u00e9.py', "eval"))
    function = superopt.jit(functools.partial(function))
    assert r'loc("a\22) \5C\0A\C3\A9.py":1:11)' in function._specialize(data(3)).source
    close(function(data(3)), -data(3))
