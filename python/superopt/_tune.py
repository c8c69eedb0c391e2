"""`Function.tune`: the search, here or on an executor, and its outcome."""

import operator
import os
import tempfile
import uuid
import weakref
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from superopt import _arrays
from superopt._function import Function, Specialization
from superopt._options import spell
from superopt._program import Program, with_target
from superopt._search import Search, Shard, run_shard, run_tool

#: Two rounds, so that a shard's search can learn from its first.
TRIALS_PER_SHARD = 32
#: The limits of superopt-run.
MAX_TRIALS, MAX_SHARDS = 1_000_000, 1024


@dataclass(frozen=True, repr=False)
class Tuning:
    """The outcome of `tune`. It prints as a table of the best candidates."""

    #: Of a warm call of the compiled code, on this machine.
    microseconds: float
    #: Infinite if the untuned choice failed.
    untuned_microseconds: float
    #: The winner's, for each kernel, as the option `sketch` spells them.
    schedules: tuple[str, ...]
    _table: str

    def __repr__(self) -> str:
        return self._table


def _count(name: str, value: int, most: int) -> int:
    if not 1 <= operator.index(value) <= most:
        raise ValueError(f"{name} must be from 1 to {most}, not {value}")
    return operator.index(value)


def _describe(call: Specialization) -> Search:
    is_on_gpu = "cuda" in map(_arrays.device_of, call.arguments)
    options = with_target(call.options, "cuda" if is_on_gpu else "cpu")
    options.pop("db", None)
    # A mistake is an error of the caller's, and not of each shard.
    program = Program(call.source, options)
    if len(call.arguments) != len(program.native().parameters()):
        raise TypeError("tune needs the arguments of a call")
    paths = {"rules": options.pop("rules", None), "costs": options.pop("costs", None)}
    return Search(
        call.source,
        spell(options),
        {option: Path(path).read_bytes() for option, path in paths.items() if path},
        [_arrays.to_numpy(argument) for argument in call.arguments],
        on_gpu=program.text("target").startswith("sm_"),
    )


class _OwnDatabase:
    """The database of a function that was given none. It is a temporary file, which
    goes along when the function is pickled."""

    def __init__(self, contents: bytes = b"") -> None:
        descriptor, self._path = tempfile.mkstemp(prefix="superopt-", suffix=".db")
        weakref.finalize(self, self._remove, self._path, os.getpid())
        with open(descriptor, "wb") as file:
            file.write(contents)

    @staticmethod
    def _remove(path: str, owner: int) -> None:
        # A forked child has the finalizer too.
        if os.getpid() == owner:
            Path(path).unlink(missing_ok=True)

    def __fspath__(self) -> str:
        return self._path

    def __reduce__(self) -> tuple[Any, ...]:
        return _OwnDatabase, (Path(self).read_bytes(),)


def _spread(
    search: Search, db: Path, trials: int, executor: Executor, count: int
) -> None:
    """Merges each shard into `db` as it ends, and then raises the first failure."""
    with tempfile.TemporaryDirectory(prefix="superopt-") as folder:
        copy = Path(folder, "copy.db")
        copy.touch()
        # This creates it or refuses it. Another process may be writing it, so it is
        # not copied as a file.
        run_tool("superopt-db", "merge", db, copy)
        run_tool("superopt-db", "merge", copy, db)
        token, records = uuid.uuid4().hex, copy.read_bytes()
        futures, failures = [], []
        try:
            for index in range(count):
                flags = (f"--trials={trials}", f"--shard={index}/{count}")
                shard = Shard(search, token, records, flags)
                futures.append(executor.submit(run_shard, shard))
            for future in as_completed(futures):
                if not (failure := future.exception()):
                    records, failure = future.result()
                    copy.write_bytes(records)
                    run_tool("superopt-db", "merge", db, copy)
                if failure:
                    failures.append(failure)
        finally:
            for future in futures:
                future.cancel()
    if failures:
        failures[0].add_note(
            f"{len(failures)} of {count} shards failed. Tuning again resumes from "
            "the trials that were finished."
        )
        raise failures[0]


def tune(
    function: Function,
    call: Specialization,
    trials: int,
    executor: Executor | None,
    shards: int | None,
) -> Tuning:
    trials = _count("trials", trials, MAX_TRIALS)
    if executor is not None and not isinstance(executor, Executor):
        raise TypeError(
            f"executor must be a concurrent.futures.Executor, not "
            f"{type(executor).__name__}; Dask's is client.get_executor()"
        )
    if shards is None:
        shards = min(max(trials // TRIALS_PER_SHARD, 1), MAX_SHARDS)
    elif executor is None:
        raise ValueError("shards needs an executor")
    shards = min(_count("shards", shards, MAX_SHARDS), trials)

    search = _describe(call)
    if function._options.get("db") is None:
        function._options = {**function._options, "db": _OwnDatabase()}
    db = Path(function._options["db"]).absolute()
    if executor is not None:
        _spread(search, db, trials, executor, shards)
    # Times from elsewhere only nominate the finalists, which run here.
    found = search.run(db, f"--trials={trials if executor is None else 0}")

    # That was the choice to beat, and would go before the winner.
    function._options = function._options.copy()
    function._options.pop("sketch", None)
    function._forget()
    return Tuning(
        found["winner"]["median_us"],
        found["untuned"]["median_us"] or float("inf"),
        tuple(found["winner"]["kernels"]),
        found["table"].rstrip("\n"),
    )
