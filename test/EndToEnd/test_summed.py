"""Budgets in and after sums, and the guards that no setting removes."""

import numpy as np
import pytest
from machine import ROOT
from tensor_text import Program, Tensor

WORKLOADS = ROOT / "benchmarks" / "workloads"
SETTINGS = ["--fp=relaxed", "--rtol=8e-3"]


def resized(name, old, new):
    return (WORKLOADS / f"{name}.mlir").read_text().replace(old, new)


def softmax(x):
    with np.errstate(invalid="ignore"):
        powers = np.exp(x.astype(np.float64) - x.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)


@pytest.mark.parametrize("setting", SETTINGS)
def test_softmax_keeps_its_special_cases(run, target, setting):
    x = np.random.default_rng(0).standard_normal((5, 4096)).astype(np.float32)
    x[1, :1024] = -np.inf
    x[2] = -np.inf
    x[3] *= 1e14
    x[4] = 30 * x[4] - 1000
    source = resized("softmax_16384x4096_f32", "16384", "5")
    out = run(source, [x], f"--target={target}", setting)
    np.testing.assert_allclose(out, softmax(x), 1e-5 if "fp" in setting else 2e-2, 1e-9)
    assert not out[1, :1024].any()


@pytest.mark.parametrize("setting", SETTINGS)
def test_layer_norm_keeps_two_passes(run, target, setting):
    source = resized("layernorm_32768x4096_bf16", "32768", "1").replace("4096", "16")
    source = source.replace("arith.extf %in0 : bf16 to f32", "arith.negf %in0 : f32")
    source = source.replace("arith.truncf %in0 : f32 to bf16", "arith.negf %in0 : f32")
    x = np.float32(100 + np.arange(16) / 1000)[None]
    inputs = [-x, np.ones(16, np.float32), np.zeros(16, np.float32)]
    out = run(source.replace("bf16", "f32"), inputs, f"--target={target}", setting)
    centred = x - x.mean(dtype=np.float64)
    np.testing.assert_allclose(out, centred / np.sqrt(centred.var() + 1e-5), atol=0.02)


@pytest.mark.parametrize(
    "name, budget",
    [
        ("softmax_1024x131072_bf16", "rtol=8e-3 atol=1e-6"),
        ("linear_gelu_8192x1024x4096_f16", "rtol=2e-3"),
    ],
)
def test_a_budget_buys_estimates_beside_sums(opt, name, budget):
    path, flag = WORKLOADS / f"{name}.mlir", f"--superopt=target=sm_90a {budget}"
    assert "llvm.call_intrinsic" in opt(path, flag)
    assert "llvm.call_intrinsic" not in opt(path, f"{flag} evidence=proved")


def constant(p, values):
    type = p.spell(values.shape, "f32")
    name = p.emit(f'arith.constant dense<"0x{values.tobytes().hex()}"> : {type}')
    return Tensor(p, name, values, "f32")


def test_a_budget_holds_for_the_late_elements_of_a_constant(run, target):
    p = Program()
    x, weights = p.argument(64, 1), p.argument(4096)
    x.value = np.linspace(0, 1, 64).reshape(64, 1)
    gains = np.float32(60 * np.maximum(np.linspace(-1, 1, 4096), 0))
    result = p.map("math.tanh", x * constant(p, gains)) @ weights
    source = p.text(result).replace(",", " {superopt.range = [0.0, 1.0]},", 1)
    out = run(source, p.inputs(), f"--target={target}", "--rtol=1e-3", "--atol=1e-3")
    np.testing.assert_allclose(out, result.value, rtol=2e-3, atol=2e-3)


def test_one_element_of_a_constant_can_refuse_a_form(run, target):
    p = Program()
    x, divisors = p.argument(64, 2000), np.ones(2000, np.float32)
    x.value[:, 1500], divisors[1500] = 0, 1e-40
    result = p.reduce(x / constant(p, divisors), 1)
    out = run(p.text(result), p.inputs(), f"--target={target}", "--fp=relaxed")
    np.testing.assert_allclose(out, result.value, atol=1e-4)


def test_a_budget_holds_after_a_short_dynamic_sum(run, target):
    p = Program(dynamic={1})
    x = p.argument(4000, 1)
    x.value = np.linspace(0.125, 0.875, 4000).reshape(4000, 1)
    total = p.reduce(x, 1)
    body = "%r = math.atan %x0 : f32"
    result = p.generic("a->a", [total], body, np.arctan(total.value), "f32")
    source = p.text(result).replace(")", " {superopt.range = [0.1, 0.9]})", 1)
    out = run(source, p.inputs(), f"--target={target}", "--rtol=1e-3", "--atol=1e-3")
    assert np.sqrt(np.mean((out - result.value) ** 2)) < 1.5e-3


@pytest.mark.parametrize("name, function", [("atan", np.arctan), ("log1p", np.log1p)])
def test_a_budget_holds_after_a_long_sum_of_small_terms(run, target, name, function):
    p = Program()
    x = p.argument(1024, 60)
    x.value = np.arange(1024 * 60).reshape(1024, 60) // 60 * 3 / 2**16
    total = p.reduce(x, 1)
    body = f"%r = math.{name} %x0 : f32"
    result = p.generic("a->a", [total], body, function(total.value), "f32")
    source = p.text(result).replace(")", " {superopt.range = [0.0, 1.0]})", 1)
    out = run(source, p.inputs(), f"--target={target}", "--rtol=1e-4", "--atol=1e-4")
    error, size = (np.sqrt(np.mean(v**2)) for v in (out - result.value, result.value))
    assert error < 1e-4 + 1e-4 * size


def test_a_budget_holds_for_a_small_cross_entropy(run, target):
    source = """
    !m = tensor<64x200xf32>
    !v = tensor<64xf32>
    func.func @main(%x: !m, %right: !v) -> !v {
      %zeros = arith.constant dense<0.0> : !v
      %e = math.exp %x : !m
      %s = linalg.reduce { arith.addf } ins(%e : !m) outs(%zeros : !v) dimensions = [1]
      %log = math.log %s : !v
      %loss = arith.subf %log, %right : !v
      return %loss : !v
    }
    """
    x = np.random.default_rng(0).standard_normal((64, 200), np.float32) - 9
    x[:, 0] = 0
    out = run(source, [x, x[:, 0].copy()], f"--target={target}", "--rtol=1e-3")
    loss = np.log(np.exp(x.astype(np.float64)).sum(1))
    assert np.linalg.norm(out - loss) <= 1e-3 * np.linalg.norm(loss)


def layers(count, limit=0.3):
    """tanh(x @ w) again and again, with one w."""
    lines = "".join(
        f"%p{i} = linalg.matmul ins(%x{i}, %w : !m, !m) outs(%zeros : !m) -> !m\n"
        f"%x{i + 1} = linalg.tanh ins(%p{i} : !m) outs(%zeros : !m) -> !m\n"
        for i in range(count)
    )
    return f"""
    !m = tensor<24x24xf32>
    func.func @main(%x0: !m, %w: !m {{superopt.range = [-{limit}, {limit}]}}) -> !m {{
      %zeros = arith.constant dense<0.0> : !m
      {lines}
      return %x{count} : !m
    }}
    """


def remarks(tool, tmp_path, source, options):
    (tmp_path / "layers.mlir").write_text(source)
    flags = [f"--superopt={options}", "--remarks-filter=superopt"]
    return tool("superopt-opt", tmp_path / "layers.mlir", *flags).stderr


@pytest.mark.parametrize("count, parts", [(4, 0), (20, 2)])
def test_only_a_long_program_is_cut(tool, tmp_path, count, parts):
    text = remarks(tool, tmp_path, layers(count), "target=sm_90a rtol=3e-2")
    assert "evidence sampled" in text
    assert text.count("for a part") == parts


def test_parts_stay_strict_where_errors_grow_with_every_layer(tool, tmp_path):
    text = remarks(tool, tmp_path, layers(20, limit=4.0), "target=sm_90a rtol=1e-2")
    assert "it is a part of a result that fails with its form" in text


def test_a_budget_is_missed_once_however_many_parts(tool, tmp_path):
    text = remarks(tool, tmp_path, layers(20), "rtol=1e-9")
    assert text.count("the accuracy budget cannot be met") == 1


def test_the_parts_keep_the_budget_together(run, target):
    x, w = np.random.default_rng(0).standard_normal((2, 24, 24)).astype(np.float32)
    w = np.clip(w / 5, -0.29, 0.29)
    out = run(layers(20), [x, w], f"--target={target}", "--rtol=1e-2")
    expected = x.astype(np.float64)
    for _ in range(20):
        expected = np.tanh(expected @ w)
    assert np.linalg.norm(out - expected) <= 1e-2 * np.linalg.norm(expected)
