"""Measures the e-graph engine beside egglog, and the extractors against optima.

Every figure is of a whole process. The exit status is 1 if an answer is wrong.
"""

import argparse
import importlib.metadata
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
PROGRAM = HERE / "workloads" / "math.egg"
ITERATIONS = 11


@dataclass
class Run:
    output: Any
    seconds: float
    megabytes: float


def run(*command: str | Path) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return Run(json.loads(output), seconds, usage.ru_maxrss * 1024 / 1e6)


def summarize(runs: list[Run]) -> Run:
    return Run(
        runs[0].output,
        statistics.median(each.seconds for each in runs),
        max(each.megabytes for each in runs),
    )


def report(measure: str, result: str, target: str, right: bool, met: bool) -> bool:
    verdict = "WRONG" if not right else "met" if met else "MISSED"
    print(f"| {measure} | {result} | {target} | {verdict} |", flush=True)
    return right


def measure_saturation(tool: Path, rounds: int) -> bool:
    peer = [sys.executable, "-I", str(HERE / "egglog_peer.py"), str(PROGRAM)]
    commands = [
        [str(tool), "saturate", str(PROGRAM), f"--iterations={ITERATIONS}"],
        [*peer, str(ITERATIONS), "seminaive"],
        [*peer, str(ITERATIONS), "naive"],
    ]
    turns = [[run(*command) for command in commands] for _ in range(rounds)]
    ours, *peers = (summarize(list(runs)) for runs in zip(*turns, strict=True))
    seconds = min(peer.seconds for peer in peers)
    megabytes = min(peer.megabytes for peer in peers)
    nodes = ours.output["nodes"]
    return report(
        f"`math`, {ITERATIONS} iterations, {nodes[-1]} nodes",
        f"{ours.seconds:.2f} s, {ours.megabytes:.0f} MB; "
        f"egglog {importlib.metadata.version('egglog')} {seconds:.2f} s, "
        f"{megabytes:.0f} MB: {seconds / ours.seconds:.1f}x faster in "
        f"{ours.megabytes / megabytes:.0%} of the memory",
        "3x faster in half the memory",
        right=all(each.output["nodes"] == nodes for turn in turns for each in turn),
        met=seconds >= 3 * ours.seconds and megabytes >= 2 * ours.megabytes,
    )


def price(graph: Any, choices: dict[str, str]) -> float:
    """What `choices` cost; infinite unless they compute the roots without a cycle."""
    nodes = graph["nodes"]
    done: set[str] = set()
    total = 0.0
    # The tool lists children first, so one pass checks it.
    for eclass, name in choices.items():
        node = nodes[name]
        children = {nodes[child]["eclass"] for child in node["children"]}
        if node["eclass"] != eclass or not children <= done:
            return math.inf
        done.add(eclass)
        total += node.get("cost", 1)
    return total if done.issuperset(graph["root_eclasses"]) else math.inf


def measure_extraction(
    tool: Path, optima: dict[Path, float], rounds: int, time_limit: float
) -> bool:
    def extract(count: int, *options: str) -> tuple[list[Run], list[float], bool]:
        runs, ratios, right = [], [], True
        for path, optimum in optima.items():
            result = summarize(
                [run(tool, "extract", path, *options) for _ in range(count)]
            )
            cost = price(json.loads(path.read_bytes()), result.output["choices"])
            right &= math.isclose(cost, result.output["cost"])
            # The optima are given to six decimals.
            reached = math.isclose(cost, optimum, rel_tol=0, abs_tol=1e-6)
            right &= reached or (cost > optimum and not result.output["optimal"])
            runs.append(result)
            ratios.append(1 if reached else cost / optimum)
        return runs, ratios, right

    runs, ratios, right = extract(rounds)
    mean, slowest = statistics.geometric_mean(ratios), max(r.seconds for r in runs)
    greedy = report(
        f"greedy extractor, {len(runs)} graphs",
        f"{mean - 1:.2%} over the optima (at worst {max(ratios) - 1:.1%}), "
        f"at most {slowest:.3f} s",
        "within 1%, under 0.2 s",
        right,
        met=mean <= 1.01 and slowest < 0.2,
    )

    runs, ratios, right = extract(1, "--extractor=exact", f"--time-limit={time_limit}")
    proofs = [each.seconds for each in runs if each.output["optimal"]]
    exact = report(
        f"exact extractor, {time_limit:g} s limit",
        f"{ratios.count(1)} optima reached; {len(proofs)} proved, "
        f"in at most {max(proofs, default=0):.2f} s",
        f"all {len(runs)} reached",
        right,
        met=ratios.count(1) == len(runs),
    )
    return greedy and exact


def read_optima(folder: Path, scratch: Path) -> dict[Path, float]:
    lines = (folder / "optimal.tsv").read_text().splitlines()
    if (archive := folder / "graphs.tar.xz").exists():
        subprocess.run(["tar", "-xf", archive.resolve(), "-C", scratch], check=True)
        folder = scratch
    rows = (line.split("\t") for line in lines)
    return {folder / name: float(optimum) for name, optimum in rows}


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.engine", description=__doc__)
    parser.add_argument(
        "graphs",
        nargs="?",
        type=Path,
        help="for the extractors' rows: a folder with optimal.tsv (FILE, tab, COST) "
        "and those files, loose or in graphs.tar.xz",
    )
    parser.add_argument(
        "--tool", type=Path, default=HERE.parent / "build" / "bin" / "superopt-egraph"
    )
    parser.add_argument("--rounds", type=int, default=5, help="runs in each median")
    parser.add_argument("--time-limit", type=float, default=10, metavar="SECONDS")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not options.tool.is_file():
        parser.error(f"there is no {options.tool}; utils/build.sh builds it")
    if options.graphs and not (options.graphs / "optimal.tsv").is_file():
        parser.error(f"there is no optimal.tsv in {options.graphs}")

    print("| measure | result | target | verdict |\n|---|---|---|---|", flush=True)
    # This goes first: a child's peak memory counts from that of this process.
    right = measure_saturation(options.tool, options.rounds)
    if options.graphs:
        with tempfile.TemporaryDirectory() as scratch:
            optima = read_optima(options.graphs, Path(scratch))
            right &= measure_extraction(
                options.tool, optima, options.rounds, options.time_limit
            )
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
