"""Runs clang-tidy on every unit of the build, and remembers the clean ones.

A unit is checked again when a file of the project that it reads, its command, the
configuration or the tool changes.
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
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CACHE_HOME = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
CACHE = CACHE_HOME / "superopt" / "tidy"
CONSTANT = re.compile(r"^(?:static )?const(?:expr)? [^(;]*=[^;{]*", re.MULTILINE)


@dataclass
class Unit:
    path: Path
    flags: list[str]
    #: What it reads of the project, and how many of those are sources.
    files: list[Path]
    size: int


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True)


def read_dependencies(build: Path) -> dict[Path, list[Path]]:
    """The project's files that each object file depends on, from Ninja's log."""
    dependencies = {}
    for record in run("ninja", "-C", build, "-t", "deps").stdout.strip().split("\n\n"):
        target, *lines = record.splitlines()
        files = [Path(os.path.normpath(build / line.strip())) for line in lines]
        dependencies[build / target.split(": #deps")[0]] = [
            file for file in files if file.is_relative_to(ROOT)
        ]
    return dependencies


def read_units(build: Path) -> list[Unit]:
    """What was compiled from our own sources, the largest first."""
    units, dependencies = [], read_dependencies(build)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        end = words.index("-o")
        files = dependencies.get(build / words[end + 1], [])
        sources = [file for file in files if file.suffix in (".c", ".cpp")]
        if any(not source.is_relative_to(build) for source in sources):
            units.append(Unit(Path(entry["file"]), words[1:end], files, len(sources)))
    return sorted(units, key=lambda unit: -unit.size)


def find_clashes(unit: Unit) -> Iterator[str]:
    """Constants that two of a unit's sources define. The compiler accepts that if one
    is in an anonymous namespace, where it then hides the other."""
    homes: dict[str, Path] = {}
    for source in (file for file in unit.files if file.suffix == ".cpp"):
        for definition in CONSTANT.findall(source.read_text()):
            for name in re.findall(r"(?<![.\w])(\w+)(?:\[\w*\])? =\s", definition):
                if homes.setdefault(name, source) != source:
                    yield f"{source}: error: '{name}' is also in {homes[name].name}"


@functools.cache
def digest_of(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clang_tidy")
    parser.add_argument("build", type=Path)
    arguments = parser.parse_args()
    tool, units = arguments.clang_tidy, read_units(arguments.build.resolve())
    if not units:
        parser.error(f"nothing was built in {arguments.build}")

    config = ROOT / ".clang-tidy"
    setup = [run(tool, "--version").stdout, digest_of(config)]
    CACHE.mkdir(parents=True, exist_ok=True)

    def is_clean(unit: Unit) -> bool:
        if clashes := list(find_clashes(unit)):
            print(*clashes, sep="\n", flush=True)
            return False
        flags = repr(unit.flags).replace(str(ROOT), "")
        key = [*setup, flags, *map(digest_of, unit.files)]
        marker = CACHE / hashlib.sha256(repr(key).encode()).hexdigest()
        if marker.exists():
            return True
        options = "--quiet", f"--config-file={config}"
        result = run(tool, *options, unit.path, "--", *unit.flags)
        if result.returncode:
            print(result.stdout + result.stderr, end="", flush=True)
        else:
            marker.touch()
        return not result.returncode

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = sum(not clean for clean in pool.map(is_clean, units))
    print(f"{failures} of {len(units)} units failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
