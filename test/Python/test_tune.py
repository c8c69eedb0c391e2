"""`tune`, here and on executors."""

import gc
import json
import os
import pickle
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
import superopt
from superopt import _search
from ufuncs import Wrapped

SOURCE = """func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %r = math.tanh %x : tensor<?xf32>
  return %r : tensor<?xf32>
}"""
# Too few for threads, whose times a busy machine would scatter.
X = np.linspace(-3, 3, 4000, dtype=np.float32)
SLOW = {"cpu": "map{unroll=1,width=2}", "cuda": "map{threads=1,width=1}"}


def query(db, sql, *parameters):
    with closing(sqlite3.connect(db)) as connection, connection:
        return connection.execute(sql, parameters).fetchall()


def schedules(function):
    return tuple(function._program.text("schedules").split())


def test_the_winner_is_used_at_once_and_travels(target, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    f = superopt.compile(SOURCE, target=target, sketch=SLOW[target])
    untuned = schedules(f)
    # On a GPU, less would take only the time of a launch.
    found = f.tune(X if target == "cpu" else np.tile(X, 100), trials=3)
    assert schedules(f) == found.schedules != untuned
    assert found.microseconds < found.untuned_microseconds
    assert f"{found.microseconds:.3f}" in str(found)
    assert untuned[0] in repr(found)
    np.testing.assert_allclose(f(X), np.tanh(X), rtol=1e-6)

    # One that the heuristic would not pick shows that the records come along.
    db = f._options["db"]
    odd = "map{grain=77,unroll=2,width=2}"
    odd = odd if target == "cpu" else odd.replace("grain", "threads")
    query(db, "UPDATE winners SET plan = replace(plan, ?, ?)", *found.schedules, odd)
    pickled = pickle.dumps(f)
    del f, db
    gc.collect()
    assert not list(tmp_path.iterdir())
    assert schedules(pickle.loads(pickled)) == (odd,)


def test_a_dask_cluster_shares_no_files_with_the_caller(tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    here = tmp_path / "here"
    cluster = distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=str(tmp_path),
        # As far as the database can tell, its device is another.
        env={"SUPEROPT_NUM_THREADS": "1"},
    )
    with cluster, distributed.Client(cluster) as client:
        # The worker began elsewhere, so the relative paths mean nothing to it.
        here.mkdir()
        monkeypatch.chdir(here)
        monkeypatch.setenv("SUPEROPT_NUM_THREADS", "2")
        (here / "my.rules").write_text("superopt-rules 1\n")
        f = superopt.compile(SOURCE, db="my.db", rules="my.rules", sketch=SLOW["cpu"])
        found = f.tune(X, trials=4, executor=client.get_executor(), shards=2)

    devices = query("my.db", "SELECT DISTINCT plan, device FROM trials")
    assert [device.endswith(" 1 threads") for _, device in devices] == [True] * 4
    assert "4 more ran on other devices" in str(found)
    assert schedules(f) == found.schedules
    assert "unroll=1,width=2}" not in found.schedules[0]
    ((plan,),) = query("my.db", "SELECT plan FROM winners WHERE device LIKE '% 2 t%'")
    assert tuple(json.loads(plan)["schedules"].values()) == found.schedules

    query("my.db", "UPDATE winners SET plan = replace(plan, 'grain=', 'grain=77')")
    script = f"""import superopt
print(superopt.compile({SOURCE!r}, db="my.db")._program.text("schedules"))"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.strip() == found.schedules[0].replace("grain=", "grain=77")


def test_shards_take_turns_and_a_failure_loses_no_other(tmp_path, monkeypatch):
    run, events = _search.Search.run, []

    def run_or_fail(self, db, *flags):
        events.append("begin")
        try:
            if "--shard=0/2" in flags:
                raise RuntimeError("the machine is gone")
            return run(self, db, *flags)
        finally:
            events.append("end")

    monkeypatch.setattr(_search.Search, "run", run_or_fail)
    f = Wrapped(np.add, db=tmp_path / "my.db")
    with ThreadPoolExecutor(2) as pool, pytest.raises(RuntimeError, match="is gone"):
        f.tune(X[::2], 1.5, trials=2, executor=pool, shards=2)
    assert events == ["begin", "end"] * 2
    assert query(tmp_path / "my.db", "SELECT shapes, status FROM trials") == [
        ("2000xf32, f32", "ok")
    ]
    np.testing.assert_array_equal(f(X, 1.5), X + np.float32(1.5))


@pytest.mark.filterwarnings("error")
def test_a_missing_database_is_no_secret(tmp_path):
    db = tmp_path / "mistyped.db"
    scaled = superopt.jit(lambda x, *, by=1: x * by, db=db)
    for f in superopt.compile(SOURCE, db=db), Wrapped(np.negative, db=db), scaled:
        for use in f, f.report:
            with pytest.warns(RuntimeWarning, match="mistyped.db' does not") as caught:
                use(X)
            assert [warning.filename for warning in caught] == [__file__]
        f(X)
    scaled.tune(X, by=X[::-1], trials=1)
    assert query(db, "SELECT shapes FROM trials") == [("4000xf32, 4000xf32",)]
    np.testing.assert_array_equal(scaled(X, by=X), X * X)


def test_mistakes(tmp_path):
    notes = tmp_path / "notes"
    f = Wrapped(np.negative, ranges={"a": (0, 1)}, db=notes)
    with pytest.raises(ValueError, match="trials must be from 1"):
        f.tune(X, trials=0)
    with pytest.raises(ValueError, match="shards needs an executor"):
        f.tune(X, shards=2)
    with pytest.raises(TypeError, match="get_executor"):
        f.tune(X, executor=os)
    with pytest.raises(RuntimeError, match="outside the declared range"):
        f.tune(X)
    with pytest.raises(TypeError, match="unexpected keyword argument 'trails'"):
        f.tune(X, trails=2)
    f(X[-1:] / 3)
    with pytest.raises(TypeError, match="needs the arguments of a call"):
        f.tune()
    notes.write_text("These are notes.\n" * 20)
    with ThreadPoolExecutor() as pool, pytest.raises(RuntimeError, match="not a data"):
        f.tune(X, executor=pool)
    assert notes.read_text() == "These are notes.\n" * 20
