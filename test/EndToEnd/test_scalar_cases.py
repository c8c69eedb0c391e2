"""Known kinds of miscompilation, run with arguments that are not constants."""

import subprocess
import time

import numpy as np
import pytest
from machine import BIN
from scalar_cases import CASES, assert_same_bits

from utils.fuzz import stock
from utils.fuzz.campaign import Settings, get_pipelines

PIPELINES = get_pipelines(Settings(BIN), seed=1)
MODULE = "".join(case.function(name) for name, case in CASES.items())


@pytest.mark.parametrize("name", CASES)
def test_through_superopt_run(run, name):
    for *inputs, expected in zip(*CASES[name].columns(), strict=True):
        assert_same_bits(run(CASES[name].function("main"), inputs), expected)


def write_driver():
    """Reads each argument from the standard input, and writes each result out."""
    io = "(i32, !llvm.ptr, i64) -> i64"
    yield f"llvm.func @read{io}\nllvm.func @write{io}\nfunc.func @main() {{"
    yield "%in = arith.constant 0 : i32\n%out = arith.constant 1 : i32"
    yield "%cell = llvm.alloca %out x i64 : (i32) -> !llvm.ptr"
    yield "%size = arith.constant 8 : i64"
    for name, case in CASES.items():
        *types, result = case.types
        for _ in case.samples:
            yield "scf.execute_region {"
            for i, type in enumerate(types):
                stored = type.replace("index", "i64")
                yield f"llvm.call @read(%in, %cell, %size) : {io}"
                yield f"%w{i} = llvm.load %cell : !llvm.ptr -> {stored}"
                cast = "index_cast" if type == "index" else "bitcast"
                yield f"%a{i} = arith.{cast} %w{i} : {stored} to {type}"
            arguments = ", ".join(f"%a{i}" for i in range(len(types)))
            signature = f"({', '.join(types)}) -> {result}"
            yield f"%r = func.call @{name}({arguments}) : {signature}"
            stored = result.replace("index", "i64")
            cast = "index_cast" if result == "index" else "bitcast"
            yield f"%w = arith.{cast} %r : {result} to {stored}"
            yield f"llvm.store %w, %cell : {stored}, !llvm.ptr"
            yield f"llvm.call @write(%out, %cell, %size) : {io}\nscf.yield\n}}"
    yield "return\n}\n"


@pytest.mark.skipif(not stock.is_available(), reason="unsupported: no stock MLIR")
@pytest.mark.parametrize("pipeline", PIPELINES)
def test_through_stock_lowering(opt, pipeline):
    rows = [row for case in CASES.values() for row in zip(*case.columns(), strict=True)]
    inputs = b"".join(x.tobytes().ljust(8, b"\0") for row in rows for x in row[:-1])
    optimized = opt(MODULE, *PIPELINES[pipeline])
    output = stock.run(
        stock.add_functions(optimized, "\n".join(write_driver())), inputs
    )
    assert len(output) == 8 * len(rows)
    for i, (*_, expected) in enumerate(rows):
        assert_same_bits(np.frombuffer(output, expected.dtype, 1, 8 * i)[0], expected)


@pytest.mark.parametrize(
    ("name", "op", "flag"),
    [("merged_nsw", "addi", "nsw"), ("merged_nuw", "trunci", "nuw")],
)
def test_a_merged_op_loses_its_flag(opt, name, op, flag):
    optimized = opt(CASES[name].function("main"), "--superopt")
    assert optimized.count(op) == 1
    assert flag not in optimized


def test_a_loop_that_may_not_end_stays(opt, run, tmp_path):
    source = CASES["loop_that_may_not_end"].function("main")
    assert "scf.while" in opt(source, "--superopt")
    start = time.monotonic()
    run(source, [np.int32(0)])
    enough = 2 * (time.monotonic() - start) + 0.3
    with pytest.raises(subprocess.TimeoutExpired):
        command = [BIN / "superopt-run", tmp_path / "source.mlir", "--input=i32"]
        subprocess.run(command, timeout=enough)


@pytest.mark.parametrize(
    "name", ["chained_selects", "cancelling_sum", "integer_times_zero"]
)
def test_saturation_ends_with_associativity(opt, tmp_path, name):
    (tmp_path / "groups.rules").write_text(
        "superopt-rules 1\n"
        + "".join(
            f"exact regroup_{op}: arith.{op}(arith.{op}(x, y), z)"
            f" => arith.{op}(x, arith.{op}(y, z))\n"
            for op in ("addi", "muli")
        )
    )
    flag = f"--superopt=rules={tmp_path / 'groups.rules'}"
    assert opt(CASES[name].function("main"), flag).count("arith.") <= 1


def test_a_kahan_sum_survives_a_budget(run, target):
    program = """
    func.func @total(%m: memref<?xf32>) -> f32 {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %zero = arith.constant 0.0 : f32
      %n = memref.dim %m, %c0 : memref<?xf32>
      %r:2 = scf.for %i = %c0 to %n step %c1
          iter_args(%sum = %zero, %lost = %zero) -> (f32, f32) {
        %x = memref.load %m[%i] : memref<?xf32>
        %y = arith.subf %x, %lost : f32
        %t = arith.addf %sum, %y : f32
        %added = arith.subf %t, %sum : f32
        %error = arith.subf %added, %y : f32
        scf.yield %t, %error : f32, f32
      }
      return %r#0 : f32
    }
    func.func @main(%m: memref<?xf32>) -> tensor<f32> {
      %empty = tensor.empty() : tensor<f32>
      %r = linalg.generic {indexing_maps = [affine_map<() -> ()>], iterator_types = []}
          outs(%empty : tensor<f32>) {
      ^bb0(%out: f32):
        %total = func.call @total(%m) : (memref<?xf32>) -> f32
        linalg.yield %total : f32
      } -> tensor<f32>
      return %r : tensor<f32>
    }
    """
    numbers = np.float32([1e8, *[1] * 10000])
    flags = f"--target={target}", "--rtol=1e-6", "--atol=1e-6"
    assert run(program, [numbers], *flags) == 100010000
    if target == "cpu":
        assert run(program, [numbers], *flags, "--entry=total") == 100010000
