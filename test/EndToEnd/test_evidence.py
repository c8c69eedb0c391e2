"""Proved evidence, the exhaustive check and the ladder of budgets."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest


def elementwise(body, element="f32", bounds=None, shape="?", names="x"):
    kind = f"tensor<{shape}x{element}>" if shape else element
    promise = f" {{superopt.range = [{bounds}]}}" if bounds else ""
    arguments = ", ".join(f"%{name}: {kind}{promise}" for name in names)
    lines = "\n".join(f"{line} : {kind}" for line in body.split(";"))
    return f"func.func @main({arguments}) -> {kind} {{\n{lines}\nreturn %r : {kind}}}"


SWISH = "%t = math.tanh %x; %r = arith.mulf %x, %t"


@pytest.fixture
def report(tool, tmp_path):
    def call(program, *flags, status=0):
        (tmp_path / "f.mlir").write_text(program)
        process = tool("superopt-run", tmp_path / "f.mlir", "--json", *flags)
        assert process.returncode == status, process.stdout + process.stderr
        return json.loads(process.stdout) if process.stdout else process.stderr

    return call


@pytest.mark.parametrize(
    ("body", "names", "bounds", "formula"),
    [
        (SWISH, "x", None, lambda x: x * np.tanh(x)),
        ("%r = math.exp %x", "x", "-3.0, 9.0", np.exp),
        ("%r = math.sin %x", "x", "-100.0, 100.0", np.sin),
        (
            "%p = arith.mulf %x, %y; %e = math.exp %p; %r = arith.divf %e, %y",
            "xy",
            "0.5, 2.0",
            lambda x, y: np.exp(x * y) / y,
        ),
    ],
)
def test_a_bound_holds_on_the_target(report, run, target, body, names, bounds, formula):
    program = elementwise(body, bounds=bounds, names=names)
    flags = [f"--target={target}", "--rtol=1e-3", "--atol=1e-3", "--evidence=proved"]
    found = report(program, *flags, *["--input=4xf32"] * len(names))
    assert found["evidence"] == "bounded"
    low, high = map(float, (bounds or "-12, 12").split(","))
    random = np.random.default_rng(0)
    inputs = [random.uniform(low, high, 100_000).astype(np.float32) for _ in names]
    true = formula(*(each.astype(np.float64) for each in inputs))
    share = abs(run(program, inputs, *flags) - true) / (1e-3 + 1e-3 * abs(true))
    assert share.max() <= found["spent"]


def test_what_has_no_proof_stays_exact(report):
    program = elementwise("%p = arith.mulf %x, %y; %r = math.exp %p", names="xy")
    flags = ["--rtol=1e-3", "--atol=1e-3", "--input=4xf32", "--input=4xf32"]
    assert report(program, *flags)["evidence"] == "sampled"
    assert report(program, *flags, "--evidence=proved")["evidence"] == "exact"


@pytest.mark.parametrize("element", ["f16", "bf16"])
def test_one_narrow_input_is_always_enumerated(report, target, element):
    flags = [f"--target={target}", "--rtol=2e-2", "--atol=1e-3", "--check=exhaustive"]
    found = report(elementwise(SWISH, element), *flags)
    assert found["evidence"] == "exhaustive"
    assert found["check"]["passed"]
    assert found["check"]["checked"] == 65536


@pytest.mark.parametrize("shape", ["?", "3x5", ""])
@pytest.mark.parametrize("numerics", ["--fp=strict", "--rtol=1e-4"])
def test_the_exhaustive_check_covers_the_range(report, target, shape, numerics):
    program = elementwise(SWISH, bounds="-1.015625, -1.0", shape=shape)
    found = report(program, f"--target={target}", numerics, "--check=exhaustive")
    assert found["check"]["passed"]
    assert found["check"]["checked"] == 2**17 + 1


def test_the_exhaustive_check_finds_one_wrong_input(report, target, tmp_path):
    (tmp_path / "false.rules").write_text(
        "superopt-rules 1\n"
        "exact false: arith.select(arith.cmpf<oeq>(x, c), y, z) => z\n"
    )
    program = """func.func @main(%x: f32 {superopt.range = [1.0, 2.0]}) -> f32 {
      %c = arith.constant 1.7 : f32
      %is = arith.cmpf oeq, %x, %c : f32
      %n = arith.negf %x : f32
      %r = arith.select %is, %n, %x : f32
      return %r : f32
    }"""
    flags = [f"--target={target}", f"--rules={tmp_path / 'false.rules'}"]
    assert report(program, *flags, "--check")["check"]["passed"]
    worst = report(program, *flags, "--check=exhaustive", status=1)["check"]["worst"]
    assert np.float32(worst["inputs"][0]["value"]) == np.float32(1.7)


def test_the_strict_exhaustive_check_knows_the_sign_of_zero(report, target, tmp_path):
    (tmp_path / "false.rules").write_text(
        "superopt-rules 1\n"
        "exact false: arith.negf(arith.subf(x, y)) => arith.subf(y, x)\n"
    )
    body = "%c = arith.constant 1.7; %d = arith.subf %x, %c; %r = arith.negf %d"
    program = elementwise(body, bounds="1.69, 1.71", shape="")
    flags = [f"--target={target}", f"--rules={tmp_path / 'false.rules'}"]
    worst = report(program, *flags, "--check=exhaustive", status=1)["check"]["worst"]
    assert np.float32(worst["inputs"][0]["value"]) == np.float32(1.7)


def test_the_exhaustive_check_counts_undetermined_outputs(report):
    program = """func.func @main(%x: f16 {superopt.range = [1.0, 255.0]}) -> f16 {
      %i = arith.fptosi %x : f16 to i8
      %r = arith.sitofp %i : i8 to f16
      return %r : f16
    }"""
    check = report(program, "--check=exhaustive")["check"]
    assert (check["checked"], check["undetermined"]) == (7 * 1024, 127 * 8 + 1)


def test_the_exhaustive_check_takes_an_output_that_is_read_for_an_input(report):
    kind = "memref<?xf16>"
    head = f"func.func @main(%x: {kind}, %y: {kind}) {{"
    store = f"linalg.exp ins(%x : {kind}) outs(%y : {kind})"
    add = f"linalg.add ins(%x, %y : {kind}, {kind}) outs(%y : {kind})"
    found = report(f"{head} {store} {add} return }}", "--check=exhaustive")
    assert found["check"]["checked"] == 65536
    error = report(f"{head} {add} return }}", "--check=exhaustive", status=1)
    assert "also reads its output" in error


def test_the_exhaustive_check_needs_an_output_for_each_input(report):
    program = """func.func @main(%x: tensor<4xf16>) -> tensor<?xf16> {
      %n = arith.constant 4 : index
      %c = arith.constant 1.0 : f16
      %r = tensor.splat %c[%n] : tensor<?xf16>
      return %r : tensor<?xf16>
    }"""
    assert "does not follow" in report(program, "--check=exhaustive", status=1)


@pytest.mark.parametrize(
    "program",
    [
        elementwise("%r = arith.addf %x, %y", names="xy"),
        elementwise("%r = math.exp %x", "f64"),
        """func.func @main(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
          %r = linalg.transpose ins(%x : tensor<4x4xf32>) outs(%x : tensor<4x4xf32>)
              permutation = [1, 0]
          return %r : tensor<4x4xf32>
        }""",
    ],
)
def test_the_exhaustive_check_refuses_other_functions(report, program):
    error = report(program, "--check=exhaustive", status=1)
    assert "needs an elementwise function with one input" in error


def test_the_ladder_measures_each_budget(report, target, tmp_path):
    plot = tmp_path / "ladder.svg"
    flags = [f"--target={target}", "--input=2000xf32", f"--pareto={plot}"]
    rungs = report(elementwise(SWISH), *flags)["pareto"]
    assert [rung["setting"] for rung in rungs[:2]] == ["fp=strict", "fp=relaxed"]
    assert all(rung["passed"] and rung["median_us"] > 0 for rung in rungs)
    for rung in rungs[2:]:
        assert 0 < rung["error"] <= float(rung["setting"].split("=")[-1])
    assert rungs[-1]["error"] > 100 * rungs[0]["error"]
    circles = ElementTree.parse(plot).findall("{*}circle")
    assert len(circles) == len(rungs)
