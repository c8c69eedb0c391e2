"""--check passes every workload, shrunk, and judges large results by a sample."""

import json
import re

import pytest
from machine import ROOT

WORKLOADS = sorted((ROOT / "benchmarks" / "workloads").glob("*.mlir"))


def shrink(source):
    """Gives each size above 16 in a type a small stand-in of its own."""
    stand_ins = {}

    def replace(match):
        if int(match[0]) <= 16:
            return match[0]
        return str(stand_ins.setdefault(match[0], 20 + len(stand_ins)))

    return re.sub(r"(?<=[<x])\d+(?=x)", replace, source).replace("<?x", "<20x")


@pytest.mark.parametrize("path", WORKLOADS, ids=lambda path: path.stem)
def test_workload(tool, target, tmp_path, path):
    source = path.read_text()
    header = re.search(r"// Numerics: ([^,\n]+)", source)[1]
    (tmp_path / path.name).write_text(shrink(source))
    process = tool(
        "superopt-run",
        tmp_path / path.name,
        f"--target={target}",
        *(f"--{option}" for option in header.split()),
        "--check",
        "--json",
    )
    assert process.returncode == 0, process.stdout + process.stderr
    verdict = json.loads(process.stdout)["check"]
    assert verdict["checked"] > 0
    assert verdict["undetermined"] == 0


# Only its product is large.
LARGE = """
!m = tensor<264x264xf32>
func.func @main(%a: !m, %b: !m) -> !m {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !m
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !m) -> !m
  %p = linalg.matmul ins(%a, %b : !m, !m) outs(%zeros : !m) -> !m
  %t = linalg.transpose ins(%p : !m) outs(%empty : !m) permutation = [1, 0]
  %d = linalg.sub ins(%t, %a : !m, !m) outs(%empty : !m) -> !m
  %s = linalg.softmax dimension(1) ins(%d : !m) outs(%empty : !m) -> !m
  return %s : !m
}
"""


def check(tool, tmp_path, source, *flags):
    (tmp_path / "program.mlir").write_text(source)
    return tool("superopt-run", tmp_path / "program.mlir", "--check", "--json", *flags)


def test_a_sample_of_a_large_result_passes(tool, target, tmp_path):
    process = check(tool, tmp_path, LARGE, f"--target={target}")
    verdict = json.loads(process.stdout)["check"]
    assert verdict["passed"]
    assert verdict["checked"] > 1000
    assert verdict["skipped"] > 0
    assert verdict["checked"] + verdict["skipped"] == 264 * 264


def test_a_transposed_input_is_reshaped_and_updated(tool, tmp_path):
    source = """
    !a = tensor<2x3x4xf32>
    !t = tensor<3x4x2xf32>
    func.func @main(%a: !a, %b: !t) -> (!t, tensor<24xf32>, !t, !a) {
      %t = linalg.transpose ins(%a : !a) outs(%b : !t) permutation = [1, 2, 0]
      %flat = tensor.collapse_shape %t [[0, 1, 2]] : !t into tensor<24xf32>
      %sum = linalg.add ins(%t, %b : !t, !t) outs(%t : !t) -> !t
      return %t, %flat, %sum, %a : !t, tensor<24xf32>, !t, !a
    }
    """
    verdict = json.loads(check(tool, tmp_path, source).stdout)["check"]
    assert verdict["passed"]
    assert verdict["checked"] == 4 * 24


def test_a_sample_shows_a_false_rule(tool, tmp_path):
    rules = tmp_path / "false.rules"
    rules.write_text("superopt-rules 1\nexact wrong: arith.subf(x, y) => x\n")
    process = check(tool, tmp_path, LARGE, f"--rules={rules}")
    assert process.returncode == 1
    assert not json.loads(process.stdout)["check"]["passed"]


def test_a_sum_of_too_much_is_refused(tool, tmp_path):
    source = """
    !m = tensor<1024x1024xf32>
    func.func @main(%a: !m) -> tensor<f32> {
      %zero = arith.constant dense<0.0> : tensor<f32>
      %n = linalg.negf ins(%a : !m) outs(%a : !m) -> !m
      %p = linalg.matmul ins(%n, %a : !m, !m) outs(%a : !m) -> !m
      %r = linalg.reduce { arith.maximumf } ins(%p : !m) outs(%zero : tensor<f32>)
          dimensions = [0, 1]
      return %r : tensor<f32>
    }
    """
    process = check(tool, tmp_path, source)
    assert process.returncode == 1
    assert "program.mlir:7:" in process.stderr
    assert "'linalg.reduce' is too large" in process.stderr


def test_a_gather_by_index_ops_from_a_resource(tool, target, tmp_path):
    source = """
    func.func @main(%out: tensor<9xf32>) -> tensor<9xf32> {
      %table = arith.constant dense_resource<table> : tensor<3xf32>
      %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>],
                           iterator_types = ["parallel"]} outs(%out : tensor<9xf32>) {
      ^bb0(%old: f32):
        %i = linalg.index 0 : index
        %three = index.constant 3
        %square = index.mul %i, %i
        %j = index.remu %square, %three
        %early = index.cmp ult(%i, %three)
        %k = arith.select %early, %i, %j : index
        %x = tensor.extract %table[%k] : tensor<3xf32>
        linalg.yield %x : f32
      } -> tensor<9xf32>
      return %r : tensor<9xf32>
    }
    {-# dialect_resources: {builtin: {table: "0x040000000000803F0000004000004040"}} #-}
    """
    process = check(tool, tmp_path, source, f"--target={target}")
    assert process.returncode == 0, process.stdout + process.stderr
    assert json.loads(process.stdout)["check"]["checked"] == 9


def test_a_deep_program_is_still_judged(tool, tmp_path):
    layers = "".join(
        f"%p{i} = linalg.matmul ins(%x{i}, %w : !m, !m) outs(%zeros : !m) -> !m\n"
        f"%c{i} = arith.cmpf ogt, %p{i}, %zeros : !m\n"
        f"%x{i + 1} = arith.select %c{i}, %p{i}, %zeros : tensor<16x16xi1>, !m\n"
        for i in range(24)
    )
    source = f"""
    !m = tensor<16x16xf32>
    func.func @main(%x0: !m, %w: !m) -> !m {{
      %zeros = arith.constant dense<0.0> : !m
      %scale = arith.constant dense<1.01> : !m
      {layers}
      %r = arith.divf %x24, %scale : !m
      return %r : !m
    }}
    """
    rules = tmp_path / "false.rules"
    rules.write_text("superopt-rules 1\nexact wrong: arith.divf(x, y) => x\n")
    for flags, passes in (((), True), ((f"--rules={rules}",), False)):
        verdict = json.loads(check(tool, tmp_path, source, *flags).stdout)["check"]
        assert (verdict["passed"], verdict["checked"]) == (passes, 256)
