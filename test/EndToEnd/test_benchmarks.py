"""The benchmark harness counts a row only if its output is right."""

import dataclasses
import subprocess
import sys

import numpy as np
import pytest
from machine import BIN, ROOT

from benchmarks import report, trace
from benchmarks.cpu import Cpu
from benchmarks.formulas import GELU, RSQRT
from benchmarks.harness import Measurement, Outcome, compete, measure
from benchmarks.ops import InOrder, Ops
from benchmarks.reference import Reference, draw_inputs
from benchmarks.rows import ROWS, NearFloor, Row, TimesPeer

GELU_ROW = Row("cpu", "gelu_ufunc", GELU, ("NumPy",), TimesPeer(3), 1000)
RSQRT_ROW = Row("cpu", "rsqrt_7680_f32", RSQRT, (), None, 512, replaced_length=7680)


class Untimed(Cpu):
    def time(self, calls):
        return {name: [1.0] for name in calls}


@pytest.mark.parametrize("row", [GELU_ROW, RSQRT_ROW], ids=lambda row: row.name)
def test_planted_errors_are_rejected(row):
    machine = Untimed()
    inputs = draw_inputs(machine, row, seed=1)
    right = row.formula.arrays(Ops(np), *inputs)
    output = np.empty_like(right)

    def write(values):
        output[: len(values)] = values
        return output

    builders = {
        "right": lambda: lambda: write(right),
        "partial": lambda: lambda: write(right[:-1]),
        "inaccurate": lambda: lambda: write(right * np.float32(1 + 3e-6)),
        "short": lambda: lambda: right[:1],
        "broken": lambda: 1 / 0,
    }
    reference = Reference(machine, row, inputs)
    results = compete(machine, builders, reference, lambda: output.fill(np.nan))
    assert [name for name, result in results.items() if result.passed] == ["right"]
    assert "ZeroDivisionError" in results["broken"].failure


@pytest.mark.parametrize("row", [GELU_ROW, RSQRT_ROW], ids=lambda row: row.name)
def test_a_compiled_row_is_checked_against_its_formula(library, row):
    outcome = measure(library, Untimed(), row, ["", "unknown=1"], peers=True)
    assert outcome.ours[0].passed, outcome
    assert report.verdict(outcome, outcome.ours[1]) == "FAILED"

    other = dataclasses.replace(row.formula, arrays=lambda xp, x: abs(x))
    row = dataclasses.replace(row, formula=other)
    outcome = measure(library, Untimed(), row, [""], peers=False)
    assert report.verdict(outcome, outcome.ours[0]) == "WRONG"


@pytest.mark.parametrize(
    ("target", "time", "failure", "expected"),
    [
        (TimesPeer(3), 100, None, "met"),
        (TimesPeer(3), 101, None, "MISSED"),
        (TimesPeer(3), 100, "not installed", "incomplete"),
        (NearFloor(3), 102.9, None, "met"),
        (NearFloor(3), 103.1, None, "MISSED"),
    ],
)
def test_verdicts(target, time, failure, expected):
    ours = Measurement("superopt", time, 0.5)
    slow = Measurement("slow", None if failure else 900, 0.5, failure)
    peers = [slow, Measurement("fast but inaccurate", 300, 2.0)]
    outcome = Outcome(dataclasses.replace(GELU_ROW, target=target), 100, [ours], peers)
    assert report.verdict(outcome, ours) == expected


def test_kernels_are_attributed_to_calls():
    names = ["mark", "a", "b", "a", "b", "mark", "mark", "c", "c", "c", "mark"]
    events = [
        {"cat": "kernel", "name": name, "ts": start, "dur": start}
        for start, name in enumerate(names)
    ]
    events += [{"cat": "cuda_runtime", "name": "launch", "ts": 1.5, "dur": 9}, {}]
    turns = trace.split_at_markers({"traceEvents": events[::-1]})
    assert [trace.sum_by_call(turn, calls=2) for turn in turns] == [[3, 7], [], []]


def test_rows_match_their_workloads():
    assert len({(row.machine, row.name) for row in ROWS}) == len(ROWS)
    for row in ROWS:
        assert row.numerics()
        *inputs, output = row.operands()
        small = [np.ones([min(size, 4) for size in each.shape]) for each in inputs]
        result = row.formula.arrays(Ops(np), *small)
        assert result.shape == tuple(min(size, 4) for size in output.shape), row.name


def test_the_source_sums_in_nested_blocks():
    ones = np.ones((1, 8192), np.float32)
    ones[0, 0] = 2**24
    # The first block loses its ones, and the second keeps them.
    assert InOrder(np).row_sum(ones) == 2**24 + 4096
    assert InOrder(np).dot(ones, np.ones((8192, 1), np.float32)) == 2**24 + 4096


def test_the_check_of_linear_gelu_rejects_relu_and_a_zeroed_row(tmp_path):
    (row,) = (row for row in ROWS if row.name.startswith("linear_gelu"))
    path = tmp_path / "narrow.mlir"
    path.write_text(row.source().replace("4096", "8"))
    row = dataclasses.replace(row, path=path)
    machine = Untimed()
    x, w, b = inputs = draw_inputs(machine, row)
    reference = Reference(machine, row, inputs)
    right = reference.values.astype(np.float16)
    assert reference.error_share(right) <= 1
    linear = x.astype(np.float32) @ w.astype(np.float32) + b
    assert reference.error_share(np.maximum(linear, 0)) > 1
    right[5] = 0
    assert reference.error_share(right) > 1


def test_a_kept_database_is_timed_without_tuning_again(tmp_path):
    def contenders(*flags):
        library = BIN.parent / "lib" / "libSuperopt.so"
        command = [sys.executable, "-m", "benchmarks", f"--library={library}", *flags]
        command += ["--target=cpu", "--row=matmul_4x4x512*", "--no-peers", "--rounds=1"]
        command += [f"--databases={tmp_path / 'kept'}"]
        table = subprocess.check_output(command, cwd=ROOT, text=True)
        return table.count("| matmul_4x4x512")

    assert contenders() == 1
    assert contenders("--tune=2") == 2
    assert contenders() == 2
