"""Long and deep programs are optimized throughout, and overflow no stack."""

import resource
import subprocess

import pytest
from machine import BIN

from benchmarks import large_programs

# A sixteenth of the usual stack, so that a short chain shows what a long one would.
SMALL_STACK = 512 * 1024


def optimize(source, stack=None):
    def limit_stack():
        resource.setrlimit(resource.RLIMIT_STACK, (stack, stack))

    process = subprocess.run(
        [BIN / "superopt-opt", "--superopt", "--mlir-disable-threading"],
        input=source,
        capture_output=True,
        text=True,
        timeout=300,
        preexec_fn=limit_stack if stack else None,
    )
    assert process.returncode == 0, process.stderr[:2000]
    return process.stdout


def test_planted_redundancies_are_gone_throughout():
    source = large_programs.with_redundancies(10_000)
    assert len(large_programs.find_survivors(source, 10_000)) == 6
    assert large_programs.find_survivors(optimize(source), 10_000) == {}


@pytest.mark.parametrize("kind", large_programs.REGIONS)
def test_200_nested_regions(kind):
    optimized = optimize(large_programs.nest(kind, 200))
    assert optimized.count(f" {kind} ") == 200
    assert "select" not in optimized


@pytest.mark.parametrize(
    ("kind", "ops"),
    [("integer", 100_000), ("float", 20_000), ("tensor", 20_000), ("linalg", 20_000)],
)
def test_a_long_chain(kind, ops):
    optimized = optimize(large_programs.chain(kind, ops), SMALL_STACK)
    assert optimized.count("muli" if kind == "integer" else "sqrt") >= ops // 2
    assert "select" not in optimized


@pytest.mark.parametrize("count", [200, 1000])
def test_many_early_returns(count):
    optimized = optimize(large_programs.early_returns(count))
    assert optimized.count("memref.store") == count
    assert "select" not in optimized
