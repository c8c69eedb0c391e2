"""Random programs keep their results. See docs/testing.md."""

import pytest
from machine import BIN

from utils.fuzz import stock
from utils.fuzz.campaign import Settings, run_batch
from utils.fuzz.program import generate

pytestmark = pytest.mark.skipif(
    not stock.is_available(), reason="unsupported: no mlir-opt and mlir-runner"
)


def test_every_transformation_fires_and_keeps_results():
    outcome = run_batch(Settings(BIN, backend_period=20), range(400))
    assert outcome.failures == []
    assert outcome.missing_transformations() == []
    assert outcome.runs == {
        **dict.fromkeys(["source", "superopt", "random", "worst"], 400),
        "backend": 20,
    }


def test_a_false_rule_is_caught(tmp_path):
    # No loop ends by a float, so the wrong programs still end.
    rules = tmp_path / "false.rules"
    rules.write_text("superopt-rules 1\nexact wrong: arith.subf(x, y) => x\n")
    outcome = run_batch(Settings(BIN, backend_period=0, rules=rules), range(24))
    assert any(
        failure.pipeline == "superopt" and "the evaluator refutes it" in failure.cause
        for failure in outcome.failures
    )
    assert outcome.stock_faults == []


def test_a_seed_fixes_the_program_and_its_inputs():
    assert generate(7) == generate(7)
    assert generate(7).inputs != generate(8).inputs
