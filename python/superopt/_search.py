"""A run of the tuner, made of values so that another machine can do it."""

import errno
import hashlib
import json
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from superopt import _tools


def run_tool(tool: str, *arguments: str | Path) -> str:
    """The tool's output. It raises RuntimeError with the tool's message."""
    process = subprocess.run(
        [_tools.path(tool), *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if process.returncode:
        # Progress comes before the error.
        _, found, message = process.stderr.partition(f"{tool}: error: ")
        if not found:
            message = f"{tool} ended with status {process.returncode}\n{process.stderr}"
        raise RuntimeError(message.strip())
    return process.stdout


@dataclass(frozen=True)
class Search:
    source: str
    #: As "key=value". None of them names a file.
    options: list[str]
    #: The contents of the files that the other options name.
    files: dict[str, bytes]
    inputs: list[NDArray[Any]]
    on_gpu: bool

    def run(self, db: Path, *flags: str) -> Any:
        """The `tune` object of the tool's JSON."""
        with tempfile.TemporaryDirectory(prefix="superopt-") as name:
            folder = Path(name)
            (folder / "source.mlir").write_text(self.source, encoding="utf-8")
            words = [*self.options, f"db={db}"]
            for option, contents in self.files.items():
                (folder / option).write_bytes(contents)
                words.append(f"{option}={folder / option}")
            for index, array in enumerate(self.inputs):
                np.save(folder / f"{index}.npy", array)
                words.append(f"input={folder / f'{index}.npy'}")
            command = ["--tune", "--json", *flags, *(f"--{word}" for word in words)]
            output = run_tool("superopt-run", folder / "source.mlir", *command)
        return json.loads(output)["tune"]


@dataclass(frozen=True)
class Shard:
    search: Search
    #: What the shards of one search have in common with no other's.
    token: str
    #: The contents of the database that it resumes from.
    records: bytes
    flags: tuple[str, ...]


@contextmanager
def _turn(shard: Shard) -> Iterator[None]:
    """Waits for the shards that have this one's device.

    Each uses all the processors, and would spoil the others' times. The lock is a
    name in Linux's abstract namespace, which is the machine's own even where the
    folders are shared, and which a killed process gives back.
    """
    if shard.search.on_gpu:
        # The first that is listed is the one that runs.
        device = os.environ.get("CUDA_VISIBLE_DEVICES", "0").partition(",")[0]
    else:
        device = str(sorted(os.sched_getaffinity(0)))
    digest = hashlib.sha256(f"{shard.token} {device}".encode()).hexdigest()
    with socket.socket(socket.AF_UNIX) as lock:
        while True:
            try:
                lock.bind(f"\0superopt-{digest}")
                break
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
                time.sleep(0.05)
        yield


def run_shard(shard: Shard) -> tuple[bytes, RuntimeError | None]:
    """The contents of its database, which a failure does not take away."""
    with _turn(shard), tempfile.TemporaryDirectory(prefix="superopt-") as folder:
        db = Path(folder, "shard.db")
        db.write_bytes(shard.records)
        failure = None
        try:
            shard.search.run(db, *shard.flags)
        except RuntimeError as error:
            failure = error
            # A killed tuner may have left half a write, which a reader undoes.
            run_tool("superopt-db", "list", db)
        return db.read_bytes(), failure
