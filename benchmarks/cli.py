"""The command line."""

import argparse
import ctypes
import dataclasses
import fnmatch
import json
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from . import report
from .capi import Library
from .cpu import Cpu
from .harness import measure
from .machine import Machine
from .rows import ROWS
from .tools import add_library_option, find_runner, run_row


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="benchmarks", description="Runs the workloads beside their peers."
    )
    add_library_option(parser)
    parser.add_argument(
        "--target",
        choices=["cpu", "cuda"],
        help="only this machine's rows (default: the CPU's, and a GPU's if present)",
    )
    parser.add_argument(
        "--row",
        action="append",
        metavar="PATTERN",
        help="only the rows with such a name, as in 'gelu_*'; repeatable",
    )
    parser.add_argument(
        "--option",
        action="append",
        metavar="'KEY=VALUE ...'",
        help="further compiler options; each use is one more contender",
    )
    parser.add_argument(
        "--source",
        type=Path,
        metavar="FILE",
        help="compile this spelling of the rows' program, in place of the workload",
    )
    parser.add_argument(
        "--rounds", type=int, metavar="N", help="turns that each contender is timed for"
    )
    parser.add_argument(
        "--tune",
        type=int,
        metavar="TRIALS",
        help="tune each row first, and time its winner as one more contender",
    )
    parser.add_argument(
        "--databases",
        type=Path,
        metavar="FOLDER",
        help="keep each row's tuning database there, and time the winners it has",
    )
    parser.add_argument("--no-peers", action="store_true", help="run only superopt")
    parser.add_argument(
        "--json",
        nargs="?",
        const="-",
        metavar="FILE",
        help="print JSON instead of the table, or also write it to FILE",
    )
    return parser.parse_args()


def has_gpu() -> bool:
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False


def open_machine(name: str, rounds: int | None) -> Machine:
    if name == "cpu":
        return Cpu(rounds)
    if not has_gpu():
        sys.exit("benchmarks: error: no GPU is available")
    try:
        from .cuda import Cuda
    except ImportError as error:
        sys.exit(f"benchmarks: error: the GPU's rows need PyTorch: {error}")
    return Cuda(rounds)


def main() -> int:
    options = parse_arguments()
    targets = [options.target] if options.target else ["cpu", *["cuda"] * has_gpu()]
    rows = [
        dataclasses.replace(row, path=options.source)
        for row in ROWS
        if row.machine in targets
        and any(fnmatch.fnmatch(row.name, pattern) for pattern in options.row or ["*"])
    ]
    if not rows:
        sys.exit(f"benchmarks: error: no row for {' or '.join(targets)} matches")
    try:
        library = Library(options.library)
    except (OSError, AttributeError) as error:
        sys.exit(f"benchmarks: error: {error}")

    table = sys.stderr if options.json == "-" else sys.stdout
    record: dict[str, Any] = {
        "version": report.JSON_VERSION,
        "machines": {},
        "rows": [],
    }
    problems: list[str] = []
    gains: list[float] = []
    sound = True
    for name in dict.fromkeys(row.machine for row in rows):
        machine = open_machine(name, options.rounds)
        record["machines"][name] = machine.describe()
        print(f"\n{machine.describe()}\n\n{report.HEADER}", file=table)
        for row in (row for row in rows if row.machine == name):
            variants = options.option or [""]
            with tempfile.TemporaryDirectory() as temporary:
                path = Path(options.databases or temporary, f"{name}-{row.name}.db")
                # A winner of the workload may be none of another spelling.
                is_tuned = options.tune or (path.exists() and not options.source)
                db = path if is_tuned else None
                if options.tune:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    flags = ["--tune", f"--trials={options.tune}", f"--db={db}"]
                    try:
                        run_row(find_runner(options.library), row, *flags)
                    except RuntimeError as error:
                        problems.append(f"tuning {error}")
                        db, sound = None, False
                peers = not options.no_peers
                outcome = measure(library, machine, row, variants, peers, db)
            if db and outcome.ours[0].median_us and outcome.ours[-1].median_us:
                gains.append(outcome.ours[0].median_us / outcome.ours[-1].median_us)
            print(*report.format_lines(outcome), sep="\n", file=table, flush=True)
            record["rows"].append(report.to_json(outcome))
            problems += report.format_problems(outcome)
            sound &= all(ours.passed and not ours.failure for ours in outcome.ours)
            # A run that is stopped keeps the rows that it has finished.
            if options.json and options.json != "-":
                Path(options.json).write_text(json.dumps(record, indent=1) + "\n")

    if gains:
        mean = statistics.geometric_mean(gains)
        print(
            f"\nUntuned over tuned, in geometric mean of {len(gains)} rows: {mean:.3f}",
            file=table,
        )
    if problems:
        print("", *problems, sep="\n", file=sys.stderr)
    if options.json == "-":
        print(json.dumps(record, indent=1))
    return 0 if sound else 1
