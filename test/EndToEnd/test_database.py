"""The tuning database under stress, and the compile cache."""

import functools
import json
import resource
import signal
import sqlite3
import subprocess
import sys
import time

import pytest
from machine import BIN, ROOT
from tuning import MAP

INPUT = "--input=100xf32"


def start(tuner, *flags, **settings):
    command = [BIN / "superopt-run", *tuner.arguments(MAP, INPUT, "--tune", *flags)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **settings
    )


def count_trials(tuner):
    try:
        return tuner.execute("SELECT count(*) FROM trials")[0][0]
    except sqlite3.OperationalError:
        return 0


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_search_keeps_its_trials(tuner, how, monkeypatch):
    (tuner.folder / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tuner.folder / "tmp"))
    # A shell's background job inherits an ignored SIGINT.
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with start(tuner, "--trials=200", "--workers=1", preexec_fn=heed) as process:
        while (saved := count_trials(tuner)) < 2 and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(how)
    assert process.returncode == -how
    assert not list((tuner.folder / "tmp").iterdir())
    assert tuner.tune(MAP, INPUT, "--trials=2")["tune"]["resumed"] >= saved


def test_a_kill_in_the_middle_of_a_write_loses_only_that_write(tuner):
    tuner.tune(MAP, INPUT, "--trials=2")
    before = tuner.export()
    # With a small cache, changed pages reach the file before the commit.
    writer = """if True:
        import os, sqlite3, sys
        db = sqlite3.connect(sys.argv[1])
        db.execute("PRAGMA cache_size = 1")
        db.execute("UPDATE trials SET plan = rowid, message = hex(zeroblob(200000))")
        os.kill(os.getpid(), 9)"""
    size = tuner.db.stat().st_size
    subprocess.run([sys.executable, "-c", writer, tuner.db], check=False)
    assert tuner.db.stat().st_size > size
    assert tuner.export() == before


def test_two_writers_share_a_new_file(tuner):
    processes = [start(tuner, "--trials=8", f"--shard={shard}/2") for shard in (0, 1)]
    for process in processes:
        errors = process.communicate()[1]
        assert process.returncode == 0, errors
    records = tuner.export()
    assert (len(records["trials"]), len(records["winners"])) == (8, 1)


def test_a_full_disk_is_an_error_that_loses_nothing(tuner):
    tuner.tune(MAP, INPUT, "--trials=2")
    before = tuner.export()

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    process = start(tuner, "--trials=4", preexec_fn=fill)
    assert "cannot write the tuning database" in process.communicate()[1]
    assert process.returncode == 1
    assert tuner.export() == before


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ("text", "file is not a database"),
        ("byte", "file is not a database"),
        ("foreign", "it is another program's database"),
        ("newer", "it has format version 2, and this release reads up to 1"),
    ],
)
def test_other_files_are_refused_untouched(tuner, tool, kind, message):
    good = tuner.folder / "good.db"
    good.touch()
    if kind == "text":
        tuner.db.write_text("These are notes.\n" * 20)
    elif kind == "byte":
        tuner.db.write_text("1")
    elif kind == "foreign":
        tuner.execute("CREATE TABLE notes (text)")
    else:
        assert tool("superopt-db", "merge", tuner.db, good).returncode == 0
        tuner.execute("PRAGMA user_version = 2")
    contents = tuner.db.read_bytes()
    for command in (
        ["superopt-run", *tuner.arguments(MAP, INPUT, "--tune")],
        ["superopt-run", *tuner.arguments(MAP, INPUT)],
        ["superopt-db", "list", tuner.db],
        ["superopt-db", "merge", tuner.db, good],
        ["superopt-db", "merge", good, tuner.db],
    ):
        process = tool(*command)
        assert process.returncode == 1
        assert message in process.stderr
    assert (tuner.db.read_bytes(), good.read_bytes()) == (contents, b"")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SUPEROPT_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def launch(tool, tuner):
    def call(*flags, program=MAP):
        arguments = [tuner.write(program), INPUT, "--json", "--check", *flags]
        process = tool("superopt-run", *arguments)
        assert process.returncode == 0, process.stderr
        report = json.loads(process.stdout)
        report = {key: report[key] for key in report if not key.endswith("_ms")}
        return report.pop("cached", False), report, process.stderr

    return call


def test_a_cached_program_is_the_same(cache, launch, target):
    flags = [f"--target={target}", "--rtol=1e-9"]
    is_cached, *first = launch(*flags)
    assert not is_cached
    assert "warning" in first[1]
    assert launch(*flags) == (True, *first)
    assert not launch(*flags, "--cache=false")[0]


def test_whatever_changes_the_code_is_a_miss(cache, launch, tuner):
    rules = tuner.folder / "my.rules"
    rules.write_text("superopt-rules 1\n")
    tuner.tune(MAP, INPUT, "--trials=1")
    flags = [f"--rules={rules}", f"--db={tuner.db}"]
    assert [launch(*flags)[0] for _ in range(2)] == [False, True]
    assert not launch(*flags, program=MAP.replace("tanh", "erf"))[0]
    assert not launch(*flags, "--rtol=1e-3")[0]
    assert not launch(*flags, "--target=x86-64")[0]
    tuner.set_winner("map{grain=77,unroll=2,width=2}")
    assert launch(*flags)[1]["schedules"] == ["map{grain=77,unroll=2,width=2}"]
    rules.write_text("superopt-rules 1\n# Changed.\n")
    assert not launch(*flags)[0]


def test_another_libdevice_is_a_miss(cache, tool, tuner, monkeypatch):
    mock = BIN.parent / "lib" / "mock"
    if not mock.exists():
        pytest.skip("unsupported: no mock driver")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(mock))
    monkeypatch.setenv("CUDA_HOME", str(tuner.folder))
    libdevice = tuner.folder / "nvvm" / "libdevice" / "libdevice.10.bc"
    libdevice.parent.mkdir(parents=True)

    def is_cached(contents):
        libdevice.write_text(contents)
        arguments = [tuner.write(MAP), INPUT, "--json", "--target=cuda"]
        return "cached" in json.loads(tool("superopt-run", *arguments).stdout)

    assert list(map(is_cached, ["old", "old", "new"])) == [False, True, False]


def test_a_replaced_compiler_writes_no_entry(cache, tmp_path):
    # As when a package is upgraded under a running process.
    built, path = BIN.parent / "lib" / "libSuperopt.so", tmp_path / "libCopy.so"
    for needed in (*built.parent.glob("libgmp*"), *built.parent.glob("libmpfr*")):
        (tmp_path / needed.name).symlink_to(needed.resolve())
    script = f"""if True:
        import os, pathlib, shutil
        from benchmarks import capi
        built, path = {str(built)!r}, {str(path)!r}
        library = capi.Library(pathlib.Path(shutil.copy(built, path)))
        capi.Program(library, {MAP!r}, []).functions
        os.replace(shutil.copy(built, path + ".new"), path)
        capi.Program(library, {MAP!r}, []).functions"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
    assert len(list(cache.glob("llvmcache-*"))) == 1


def test_a_damaged_entry_is_a_miss(cache, launch):
    launch()
    (entry,) = cache.glob("llvmcache-*")
    whole = entry.read_bytes()
    for damaged in (
        b"",
        whole[:-1],
        whole[:-90] + bytes([whole[-90] ^ 1]) + whole[-89:],
    ):
        entry.write_bytes(damaged)
        assert not launch()[0]
    assert launch()[0]


def test_the_cache_keeps_to_its_size(cache, launch, monkeypatch):
    cache.mkdir()
    (cache / "llvmcache-old").write_bytes(bytes(2 << 20))
    (cache / "notes").write_bytes(bytes(2 << 20))
    monkeypatch.setenv("SUPEROPT_CACHE_MB", "1")
    assert [launch()[0] for _ in range(2)] == [False, True]
    assert not (cache / "llvmcache-old").exists()
    assert (cache / "notes").exists()


def test_a_cache_that_cannot_be_written_is_no_error(cache, launch):
    cache.touch()
    assert [launch()[0] for _ in range(2)] == [False, False]
