"""Runs clang-tidy on every compiled source, and remembers the clean ones.

A source is checked again when it, a header of the project that it includes, its
command, the configuration or the tool changes. Most of the tool's time goes to
MLIR's headers, so sources with one command are checked together, as one unit.
Those whose names collide there are checked again in a later round.
"""

import argparse
import functools
import hashlib
import json
import os
import re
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
BATCH_SIZE = 48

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


def run_tidy(tool: str, command: Command, sources: list[Path]) -> str:
    """What clang-tidy has to say about `sources`; nothing if they are clean."""
    with one_unit(sources) as unit:
        config = f"--config-file={ROOT / '.clang-tidy'}"
        flags = *command[1:], "-ferror-limit=0", "-Wno-error"
        result = run(tool, "--quiet", config, unit, "--", *flags)
    if result.returncode < 0:
        return f"clang-tidy died of signal {-result.returncode}\n{result.stderr}"
    return result.stdout or result.stderr if result.returncode else ""


def find_suspects(output: str, sources: list[Path]) -> list[Path]:
    """The sources that the errors in `output` may stem from."""
    suspects = set()
    for error in re.split(r"^(?=\S+: error: )", output, flags=re.M):
        # An error in a template has its user among the notes.
        places = map(Path, re.findall(r"^(\S+):\d+:\d+: ", error, flags=re.M))
        source = next((place for place in places if place in sources), None)
        if source:
            suspects.add(source)
        elif error:
            return sources
    return sorted(suspects)


def make_batches(
    sources: list[Path], commands: dict[Path, Command], size: int
) -> list[list[Path]]:
    groups = defaultdict(list)
    for source in sorted(sources):
        groups[commands[source]].append(source)
    batches = [
        group[start : start + size]
        for group in groups.values()
        for start in range(0, len(group), size)
    ]
    return sorted(batches, key=len, reverse=True)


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

    def check(batch: list[Path]) -> list[Path]:
        """Returns the sources that are not known to be clean."""
        output = run_tidy(tool, commands[batch[0]], batch)
        suspects = find_suspects(output, batch)
        for source in batch:
            if source not in suspects and source in dependencies:
                marker_of(source).touch()
        if suspects and (len(batch) == 1 or "[clang-diagnostic-" not in output):
            print(output, end="", flush=True)
            failed.extend(suspects)
            return []
        return suspects

    failed: list[Path] = []
    pending = [source for source in commands if not marker_of(source).exists()]
    size = BATCH_SIZE
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        while pending:
            batches = make_batches(pending, commands, size)
            print(f"Checking {len(pending)} sources as {len(batches)}", flush=True)
            pending = [source for left in pool.map(check, batches) for source in left]
            size = max(size // 2, 1)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
