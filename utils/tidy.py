"""Runs clang-tidy on every compiled source, and remembers the clean ones.

A source is checked again when it, a header of the project that it includes, its
command, the configuration or the tool changes.
"""

import argparse
import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CACHE_HOME = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
CACHE = CACHE_HOME / "superopt" / "tidy"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def read_dependencies(build: Path) -> dict[Path, list[Path]]:
    """The project's files that each source reads, from Ninja's log."""
    dependencies = {}
    for record in output_of("ninja", "-C", build, "-t", "deps").split("\n\n"):
        files = [build / line.strip() for line in record.splitlines()[1:]]
        ours = [file for file in files if file.is_relative_to(ROOT)]
        for source in ours:
            if source.suffix in (".c", ".cpp"):
                dependencies[source] = ours
    return dependencies


@functools.cache
def digest_of(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clang_tidy")
    parser.add_argument("build", type=Path)
    arguments = parser.parse_args()
    build = arguments.build.resolve()

    commands = {
        Path(entry["file"]): entry["command"].replace(str(ROOT), "")
        for entry in json.loads((build / "compile_commands.json").read_text())
        if not Path(entry["file"]).is_relative_to(build)
    }
    dependencies = read_dependencies(build)
    setup = [
        output_of(arguments.clang_tidy, "--version"),
        digest_of(ROOT / ".clang-tidy"),
    ]
    CACHE.mkdir(parents=True, exist_ok=True)

    def is_clean(source: Path) -> bool:
        marker = None
        if source in dependencies:
            key = [*setup, commands[source], *map(digest_of, dependencies[source])]
            marker = CACHE / hashlib.sha256(repr(key).encode()).hexdigest()
            if marker.exists():
                return True
        command = [arguments.clang_tidy, "-p", build, "--quiet", source]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode != 0:
            print(result.stdout, result.stderr, sep="", flush=True)
        elif marker:
            marker.touch()
        return result.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = sum(pool.map(is_clean, commands))
    print(f"{clean} of {len(commands)} sources are clean")
    return 0 if clean == len(commands) else 1


if __name__ == "__main__":
    sys.exit(main())
