"""The search, and candidates that go wrong."""

import itertools
import json
import os
import subprocess

import numpy as np
import pytest
from tuning import MAP, PRODUCT, UNFUSED

# A BLAS whose products go wrong in the way that FAULT names.
BLAS = r"""
#include <stdlib.h>
#include <unistd.h>
void cblas_dgemm(void) {}
void cblas_sgemm(int order, int ta, int tb, int m, int n, int k, float alpha,
                 const float *a, int lda, const float *b, int ldb, float beta,
                 float *c, int ldc) {
  char fault = getenv("FAULT")[0];
  if (fault == 'c')
    *(volatile int *)0 = 0;
  while (fault == 'h')
    pause();
  for (int i = 0; i < m - (fault == 'p'); ++i)
    for (int j = 0; j < n; ++j) {
      float sum = beta == 0 ? 0 : beta * c[i * ldc + j];
      for (int l = fault == 'w'; l < k; ++l)
        sum += a[i * lda + l] * b[l * ldb + j];
      c[i * ldc + j] = sum + (fault == 'o' && i == 5 && j == 7);
    }
}
"""


@pytest.fixture(scope="module")
def blas(tmp_path_factory):
    path = tmp_path_factory.mktemp("blas") / "libblas.so"
    command = ["cc", "-shared", "-fPIC", "-O1", "-xc", "-", "-o", path]
    subprocess.run(command, input=BLAS, text=True, check=True)
    return path


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        ("none", "ok"),
        ("wrong", "wrong"),
        ("partial", "wrong"),
        ("crash", "crashed"),
        ("hang", "hung"),
    ],
)
def test_a_faulty_candidate_is_recorded(tuner, blas, monkeypatch, fault, status):
    monkeypatch.setenv("SUPEROPT_CBLAS", str(blas))
    monkeypatch.setenv("FAULT", fault)
    flags = ["--trials=5", "--schedule-rules=library,tile,cache,vectorize", "--check"]
    found = tuner.tune(PRODUCT, *flags, f"--timeout={3 if fault == 'hang' else 60}")
    assert found["check"]["passed"]
    statuses = {
        (schedule.split("{")[0], trial["status"])
        for trial in tuner.export()["trials"]
        for schedule in trial["plan"]["schedules"].values()
    }
    assert {each for name, each in statuses if name == "cblas"} == {status}
    assert ("packed", "ok") in statuses
    assert status == "ok" or "cblas" not in found["schedules"][0]


def test_a_sample_does_not_excuse_one_wrong_element(tuner, blas, monkeypatch):
    monkeypatch.setenv("SUPEROPT_CBLAS", str(blas))
    monkeypatch.setenv("FAULT", "one")
    flags = ["--trials=1", "--schedule-rules=library", "--sketch=cblas", "--tune"]
    program = PRODUCT.replace("96", "384")
    tuner.tool("superopt-run", *tuner.arguments(program, *flags))
    (trial,) = tuner.export()["trials"]
    assert trial["status"] == "wrong"
    assert "[5, 7]" in trial["message"]


def test_a_slow_interpreter_is_not_a_hanging_candidate(tuner):
    program = """!m = memref<768x768xf32>
    func.func @main(%a: !m, %b: !m, %c: !m) {
      linalg.matmul ins(%a, %b : !m, !m) outs(%c : !m)
      return
    }"""
    found = tuner.tune(program, "--trials=1", "--timeout=3")
    assert found["tune"]["untuned"]["median_us"] > 0


def test_forms_are_searched_without_kernels(tuner):
    program = """func.func @main(%x: f32, %a: f32, %b: f32) -> f32 {
      %p = arith.mulf %x, %a : f32
      %q = arith.mulf %x, %b : f32
      %r = arith.mulf %p, %q : f32
      %s = arith.divf %r, %x : f32
      return %s : f32
    }"""
    tuner.tune(program, "--rtol=1e-3", "--trials=2")
    assert [trial["plan"]["form"] for trial in tuner.export()["trials"]] == [0, 1]


def test_the_winner_replays_in_a_new_process(tuner, target):
    flags = [f"--target={target}", "--input=200000xf32"]
    slow = "map{width=1,unroll=1}" if target == "cpu" else "map{threads=1,width=1}"
    found = tuner.tune(MAP, *flags, "--trials=4", f"--sketch={slow}")["tune"]
    assert "width=1" in found["untuned"]["kernels"][0]
    assert found["winner"]["kernels"] != found["untuned"]["kernels"]

    # Names do not matter, and numerics do.
    first = "grain=77" if target == "cpu" else "threads=96"
    tuner.set_winner(f"map{{{first},unroll=2,width=2}}")
    renamed = MAP.replace("%x", "%other").replace("@main", "@f")
    again = tuner.run(renamed, *flags, "--entry=f", "--check")
    assert again["schedules"][0].endswith("unroll=2,width=2}")
    assert again["check"]["passed"]
    assert tuner.run(MAP, *flags, "--fp=relaxed")["schedules"] != again["schedules"]
    assert (
        tuner.run(MAP.replace("tanh", "erf"), *flags)["schedules"] != again["schedules"]
    )


def test_a_schedule_that_no_longer_fits_gives_way_to_the_heuristic(tuner):
    flags = ["--input=100xf32"]
    tuner.tune(MAP, *flags, "--trials=1")
    tuner.set_winner("gone{size=3}")
    assert tuner.run(MAP, *flags)["schedules"][0].startswith("map{")


def test_a_machine_without_the_gpu_builds_its_tuned_kernels(tuner, tool):
    tuner.tune(MAP, "--input=100xf32", "--trials=1")
    tuner.set_winner("map{threads=96,unroll=1,width=1}", target="sm_90a")
    flag = f"--superopt-to-nvvm=target=sm_90a db={tuner.db}"
    assert ".maxntid 96" in tool("superopt-opt", tuner.write(MAP), flag).stdout


def test_forms_and_fusions_are_searched(tuner, target, tmp_path):
    random = np.random.default_rng(0)
    a, b, v = (random.normal(size=(16, n)).astype(np.float32) for n in (16, 16, 4))
    flags = [f"--target={target}", "--fp=relaxed", f"--output={tmp_path / 'out.npy'}"]
    for name, array in zip("abv", (a, b, v), strict=True):
        np.save(tmp_path / f"{name}.npy", array)
        flags.append(f"--input={tmp_path / name}.npy")
    tuner.tune(UNFUSED, *flags, "--trials=6")
    trials = tuner.export()["trials"]
    assert {trial["status"] for trial in trials} == {"ok"}
    assert len({trial["plan"]["form"] for trial in trials}) > 1
    assert len({trial["plan"]["fusion"] for trial in trials}) > 1
    expected = np.maximum(a.astype(np.float64) @ b @ v, 0)
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), expected, atol=1e-4)


def test_a_buffer_that_is_updated_is_restored_for_each_candidate(tuner, target):
    program = """func.func @main(%x: memref<5000xf32>) {
      linalg.add ins(%x, %x : memref<5000xf32>, memref<5000xf32>)
          outs(%x : memref<5000xf32>)
      return
    }"""
    found = tuner.tune(program, f"--target={target}", "--trials=4", "--workers=1")
    assert found["tune"]["statuses"] == {"ok": 4}


def plans(records):
    return [json.dumps(trial["plan"]) for trial in records["trials"]]


def test_a_seed_fixes_the_replays_and_a_rerun_resumes(tuner):
    flags = ["--input=100xf32", "--strategy=replay", "--trials-per-round=2"]
    tuner.tune(MAP, *flags, "--trials=4")
    whole = plans(tuner.export())
    os.remove(tuner.db)
    tuner.tune(MAP, *flags, "--trials=2")
    assert tuner.tune(MAP, *flags, "--trials=4")["tune"]["resumed"] == 2
    assert plans(tuner.export()) == whole


def test_a_small_space_is_exhausted(tuner):
    flags = ["--input=100xf32", "--schedule-rules=unroll", "--trials=50"]
    assert tuner.tune(MAP, *flags)["tune"]["statuses"] == {"ok": 4}


def test_shards_are_disjoint_and_merge(tuner, tool, tmp_path):
    paths, parts = [tmp_path / f"{shard}.db" for shard in range(2)], []
    for shard, path in enumerate(paths):
        tuner.db = path
        tuner.tune(MAP, "--input=100xf32", "--trials=5", f"--shard={shard}/2")
        parts.append(tuner.export())
    tuner.db = tmp_path / "merged.db"
    for _ in range(2):
        assert tool("superopt-db", "merge", tuner.db, *paths).returncode == 0
    merged = tuner.export()
    assert plans(merged) == list(itertools.chain(*map(plans, parts)))
    assert len(set(plans(merged))) == 5
    fastest = min(part["winners"][0]["microseconds"] for part in parts)
    assert [winner["microseconds"] for winner in merged["winners"]] == [fastest]
    assert "main(100xf32) fp=strict on " in tool("superopt-db", "list", tuner.db).stdout


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--trials=3"], "--trials needs --tune"),
        (["--tune", "--trials=0"], "--trials must be from 1"),
        (["--tune", "--shard=2/2"], "--shard must be I/N"),
        (["--tune", "--strategy=best"], "'evolve' or 'replay'"),
        (["--tune", "--input=4xf64"], "f64"),
        (["--db=missing.db"], "cannot open the tuning database 'missing.db'"),
    ],
)
def test_bad_options(tuner, tool, flags, message):
    process = tool("superopt-run", tuner.write(MAP), *flags)
    assert process.returncode == 1
    assert message in process.stderr
