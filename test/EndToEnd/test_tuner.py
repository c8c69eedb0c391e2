"""The search, and candidates that go wrong."""

import itertools
import json
import os
import subprocess

import numpy as np
import pytest
from machine import BIN
from tuning import MAP, PRODUCT, UNFUSED

# A BLAS whose products go wrong in the way that FAULT names. It notes its loads and
# slow calls in the file that LOG names.
BLAS = r"""
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
static void note(const char *event) {
  if (getenv("LOG")) {
    FILE *file = fopen(getenv("LOG"), "a");
    fputs(event, file);
    fclose(file);
  }
}
__attribute__((constructor)) static void load(void) { note("load "); }
void cblas_dgemm(void) {}
void cblas_sgemm(int order, int ta, int tb, int m, int n, int k, float alpha,
                 const float *a, int lda, const float *b, int ldb, float beta,
                 float *c, int ldc) {
  char fault = getenv("FAULT")[0];
  if (fault == 'c')
    *(volatile int *)0 = 0;
  if (fault == 's') {
    note("call ");
    usleep(300000);
  }
  if (fault == 'k')
    raise(SIGKILL);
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
        ("killed", "undecided"),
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


def test_a_rerun_retries_what_a_busy_machine_may_have_spoiled(tuner):
    flags = ["--input=100xf32", "--trials=4"]
    tuner.tune(MAP, *flags)
    before = ["hung", "undecided", "crashed", "wrong"]
    for row, status in enumerate(before, 1):
        tuner.execute("UPDATE trials SET status = ? WHERE rowid = ?", status, row)
    tried = plans(tuner.export())
    assert tuner.tune(MAP, *flags)["tune"]["resumed"] == 2
    after = {json.dumps(t["plan"]): t["status"] for t in tuner.export()["trials"]}
    assert after == dict(zip(tried, ["ok", "ok", "crashed", "wrong"], strict=True))


def test_the_finalists_share_the_workers(tuner, blas, monkeypatch, tmp_path):
    monkeypatch.setenv("LD_PRELOAD", str(blas))
    monkeypatch.setenv("LOG", str(tmp_path / "log"))
    slow = "--sketch=map{width=2,unroll=1}"
    found = tuner.tune(MAP, "--input=4000xf32", "--trials=4", "--workers=1", slow)
    assert (tmp_path / "log").read_text().count("load") == 2
    # Each was timed with its own code.
    assert len(found["tune"]["best"]) >= 3
    assert found["tune"]["winner"]["kernels"] != found["tune"]["untuned"]["kernels"]


def test_a_hopeless_candidate_is_timed_by_one_call(tuner, blas, monkeypatch, tmp_path):
    monkeypatch.setenv("SUPEROPT_CBLAS", str(blas))
    monkeypatch.setenv("FAULT", "slow")
    monkeypatch.setenv("LOG", str(tmp_path / "log"))
    flags = ["--schedule-rules=library,tile,cache,vectorize", "--sketch=packed"]
    tuner.tune(PRODUCT, *flags, "--trials=5", "--workers=1", "--threads=1")
    slow = [t for t in tuner.export()["trials"] if "cblas" in json.dumps(t["plan"])]
    assert {t["microseconds"] >= 300000 for t in slow} == {True}
    # The other call is the check.
    assert (tmp_path / "log").read_text().count("call") == 2 * len(slow)


def test_pipes_reach_the_workers(tuner, tmp_path):
    x = np.linspace(-1, 1, 50, dtype=np.float32)
    np.save(tmp_path / "x.npy", x)
    (tmp_path / "my.rules").write_text("superopt-rules 1\n")
    script = """cat x.npy | "$0" <(cat "$1") --tune --trials=2 --db="$2" --rtol=1e-5 \
        --input=- --rules=<(cat my.rules) --output=out.npy"""
    command = ["bash", "-c", script, BIN / "superopt-run", tuner.write(MAP), tuner.db]
    subprocess.run(command, cwd=tmp_path, check=True)
    trials = tuner.export()["trials"]
    assert [(t["shapes"], t["status"]) for t in trials] == [("50xf32", "ok")] * 2
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), np.tanh(x), rtol=2e-5)


def test_a_large_source_that_cancels_is_no_standard(tuner, tmp_path):
    # The source gives zeros, and a fused multiply-add the exact remainders.
    program = """!v = tensor<?xf32>
    func.func @main(%x: !v, %square: !v) -> !v {
      %p = arith.mulf %x, %x : !v
      %r = arith.subf %p, %square : !v
      return %r : !v
    }"""
    x = np.random.default_rng(0).uniform(1, 2, 4_200_000).astype(np.float32)
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "square.npy", x * x)
    flags = [f"--input={tmp_path / name}.npy" for name in ("x", "square")]
    flags += ["--fp=relaxed", f"--output={tmp_path / 'out.npy'}", "--workers=1"]
    assert tuner.tune(program, *flags, "--trials=1")["tune"]["statuses"] == {"ok": 1}
    assert np.load(tmp_path / "out.npy").any()


@pytest.mark.parametrize("unused", [1, 4_200_000])
def test_a_sample_does_not_excuse_one_wrong_element(tuner, blas, monkeypatch, unused):
    monkeypatch.setenv("SUPEROPT_CBLAS", str(blas))
    monkeypatch.setenv("FAULT", "one")
    flags = ["--trials=1", "--schedule-rules=library", "--sketch=cblas", "--tune"]
    program = PRODUCT.replace("96", "384")
    program = program.replace("%b: !m)", f"%b: !m, %unused: tensor<{unused}xf64>)")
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
    flags = [f"--target={target}", f"--input={4000 if target == 'cpu' else 200000}xf32"]
    slow = "unroll=1,width=2}" if target == "cpu" else "threads=1,unroll=1,width=1}"
    found = tuner.tune(MAP, *flags, "--trials=4", "--sketch=map{" + slow)["tune"]
    assert found["untuned"]["kernels"][0].endswith(slow)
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


def test_the_fastest_of_another_device_are_finalists(tuner):
    flags = ["--input=4000xf32", "--sketch=map{width=2,unroll=1}"]
    tuner.tune(MAP, *flags, "--trials=3")
    tuner.execute("UPDATE trials SET device = 'Another'")
    tuner.execute("DELETE FROM winners")
    found = tuner.tune(MAP, *flags, "--trials=0")["tune"]
    assert (found["statuses"], found["elsewhere"], len(found["best"])) == ({}, 3, 3)
    assert found["winner"]["kernels"] != found["untuned"]["kernels"]
    assert tuner.export()["winners"][0]["device"] != "Another"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--trials=3"], "--trials needs --tune"),
        (["--tune", "--trials=-1"], "--trials must be from 0"),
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
