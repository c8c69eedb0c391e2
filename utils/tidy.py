"""Runs clang-tidy on every compiled source, and remembers the clean ones.

A source is checked again when it, a header of the project that it includes, its
command, the configuration or the tool changes. Most of the tool's time goes to
MLIR's headers, so sources with one command are checked together, as one unit,
as far as their names do not collide.
"""

import argparse
import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CACHE_HOME = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
CACHE = CACHE_HOME / "superopt" / "tidy"
BATCH_SIZE = 8

Command = tuple[str, ...]


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True)


def read_commands(build: Path) -> dict[Path, Command]:
    """The compiler and its flags, without the input and the output."""
    commands = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        if not Path(entry["file"]).is_relative_to(build):
            commands[Path(entry["file"])] = tuple(words[: words.index("-o")])
    return commands


def read_dependencies(build: Path) -> dict[Path, list[Path]]:
    """The project's files that each source reads, from Ninja's log."""
    dependencies = {}
    for record in run("ninja", "-C", build, "-t", "deps").stdout.split("\n\n"):
        files = [build / line.strip() for line in record.splitlines()[1:]]
        ours = [file for file in files if file.is_relative_to(ROOT)]
        for source in ours:
            if source.suffix in (".c", ".cpp"):
                dependencies[source] = ours
    return dependencies


@functools.cache
def digest_of(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


@contextmanager
def one_unit(sources: list[Path]) -> Iterator[str]:
    with tempfile.NamedTemporaryFile("w", suffix=sources[0].suffix) as unit:
        unit.writelines(f'#include "{source}"\n' for source in sources)
        unit.flush()
        yield unit.name


def find_findings(tool: str, command: Command, sources: list[Path]) -> list[str]:
    """What clang-tidy has to say about `sources`; nothing if they are clean."""
    with one_unit(sources) as unit:
        config = f"--config-file={ROOT / '.clang-tidy'}"
        result = run(tool, "--quiet", config, unit, "--", *command[1:])
    if len(sources) > 1 and "[clang-diagnostic-" in result.stdout:
        half = len(sources) // 2
        first = find_findings(tool, command, sources[:half])
        return first + find_findings(tool, command, sources[half:])
    return [result.stdout + result.stderr] if result.returncode else []


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clang_tidy")
    parser.add_argument("build", type=Path)
    arguments = parser.parse_args()
    tool, build = arguments.clang_tidy, arguments.build.resolve()

    commands, dependencies = read_commands(build), read_dependencies(build)
    setup = [run(tool, "--version").stdout, digest_of(ROOT / ".clang-tidy")]
    CACHE.mkdir(parents=True, exist_ok=True)

    def marker_of(source: Path) -> Path:
        command = repr(commands[source]).replace(str(ROOT), "")
        key = [*setup, command, *map(digest_of, dependencies.get(source, [source]))]
        return CACHE / hashlib.sha256(repr(key).encode()).hexdigest()

    groups = defaultdict(list)
    for source, command in sorted(commands.items()):
        if not marker_of(source).exists():
            groups[command, source.parent].append(source)
    batches = [
        sources[start : start + BATCH_SIZE]
        for sources in groups.values()
        for start in range(0, len(sources), BATCH_SIZE)
    ]

    def is_clean(batch: list[Path]) -> bool:
        findings = find_findings(tool, commands[batch[0]], batch)
        print(*findings, sep="", end="", flush=True)
        for source in batch:
            if not findings and source in dependencies:
                marker_of(source).touch()
        return not findings

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = sum(not clean for clean in pool.map(is_clean, batches))
    print(f"{len(commands)} sources; {failures} of {len(batches)} batches failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
