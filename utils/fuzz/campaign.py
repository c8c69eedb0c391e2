"""Batches of programs through every pipeline, and what came of them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .calls import call_with_stock, call_with_superopt
from .program import NUM_CALLS, Program, generate
from .stock import ToolError, run_tool

# The remarks that a campaign must see.
TRANSFORMATIONS = (
    "FoldedBranch",
    "BranchToSelect",
    "InvariantBranchValue",
    "DeadBranchValue",
    "MergedArms",
    "Sunk",
    "Hoisted",
    "DeadLoopValue",
    "DuplicateLoopValue",
    "InvariantLoopValue",
    "Unrolled",
    "ReducedStrength",
    "Inlined",
    "RedundantLoad",
    "ForwardedStore",
    "RedundantOp",
    "DeadCode",
    "Extracted",
)
# The files of built-in rules of which a campaign must see some rule used.
TOPICS = ("bits", "casts", "compare", "division", "flags", "float", "integer", "select")
BUILTIN_RULES = Path(__file__).parents[2] / "lib" / "Rules" / "Builtin"
REMARK = re.compile(r"remark: \[Passed\] (\w+)")
RULES_USED = re.compile(r'\bRules="?([\w, -]*)')
REGION_PASSES = (
    "rvsdg-unroll,rvsdg-forward-memory,rvsdg-simplify-loops,rvsdg-prune,"
    "rvsdg-simplify-branches,rvsdg-prune"
)


@dataclass(frozen=True)
class Settings:
    # The folder of superopt-opt and superopt-run.
    tools: Path
    # One program in so many also goes through superopt's own back end.
    backend_period: int = 50
    rules: Path | None = None


@dataclass(frozen=True)
class Failure:
    seed: int
    pipeline: str
    cause: str


@dataclass
class Outcome:
    runs: Counter[str] = field(default_factory=Counter)
    remarks: Counter[str] = field(default_factory=Counter)
    rules: Counter[str] = field(default_factory=Counter)
    failures: list[Failure] = field(default_factory=list)
    # Disagreements in which the evaluator sided with the optimized program.
    stock_faults: list[Failure] = field(default_factory=list)

    def add(self, other: "Outcome") -> None:
        self.runs += other.runs
        self.remarks += other.remarks
        self.rules += other.rules
        self.failures += other.failures
        self.stock_faults += other.stock_faults

    def count_transformations(self) -> dict[str, int]:
        counts = {name: self.remarks[name] for name in TRANSFORMATIONS}
        for topic in TOPICS:
            text = (BUILTIN_RULES / f"{topic}.rules").read_text()
            names = re.findall(r"^exact ([\w-]+):", text, re.MULTILINE)
            counts[f"{topic}.rules"] = sum(self.rules[name] for name in names)
        return counts

    def missing_transformations(self) -> list[str]:
        return [name for name, n in self.count_transformations().items() if n == 0]


def get_pipelines(settings: Settings, seed: int) -> dict[str, list[str]]:
    """The arguments of superopt-opt. Bad costs pick nodes that good ones never do,
    which exposes faults of scope and of effects."""
    rules = f"rules={{{settings.rules}}}" if settings.rules else ""

    def stressed(options: str) -> list[str]:
        passes = (
            f"convert-to-rvsdg,{REGION_PASSES},convert-rvsdg-to-eqsat,"
            f"eqsat-saturate{{{rules}}},eqsat-extract{{{options}}},"
            f"{REGION_PASSES},rvsdg-reduce-strength,convert-rvsdg-to-scf"
        )
        return [f"--pass-pipeline=builtin.module(superopt-inline,func.func({passes}))"]

    return {
        "superopt": [f"--superopt={rules}", "--remarks-filter-passed=superopt"],
        "random": stressed(f"stress=random seed={seed}"),
        "worst": stressed("stress=worst"),
    }


def join(programs: Sequence[Program]) -> str:
    return "".join(program.text for program in programs)


class Batch:
    """Programs that share their processes, since starting one costs the most."""

    def __init__(self, settings: Settings, seeds: range) -> None:
        self.settings, self.outcome = settings, Outcome()
        self.programs = [generate(seed) for seed in seeds]
        self.expected: dict[int, list[bytes]] = {}

    def run(self) -> Outcome:
        pipelines = get_pipelines(self.settings, self.programs[0].seed)
        self.isolate("source", self.programs, self.run_source)
        programs = [p for p in self.programs if p.seed in self.expected]
        for name, arguments in pipelines.items():
            self.isolate(name, programs, self.optimizer(name, arguments))
        period = self.settings.backend_period
        for program in programs:
            if period and program.seed % period == 0:
                self.isolate("backend", [program], self.run_backend)
        return self.outcome

    def isolate(
        self,
        pipeline: str,
        programs: Sequence[Program],
        run: Callable[[Sequence[Program]], None],
    ) -> None:
        """Halves a list on which a tool fails, down to the programs at fault."""
        if not programs:
            return
        try:
            run(programs)
            self.outcome.runs[pipeline] += len(programs)
        except ToolError as error:
            if len(programs) == 1:
                failure = Failure(programs[0].seed, pipeline, str(error))
                self.outcome.failures.append(failure)
                return
            self.isolate(pipeline, programs[: len(programs) // 2], run)
            self.isolate(pipeline, programs[len(programs) // 2 :], run)

    def run_source(self, programs: Sequence[Program]) -> None:
        records = call_with_stock(join(programs), programs)
        self.expected.update(zip((p.seed for p in programs), records, strict=True))

    def optimizer(
        self, name: str, arguments: Sequence[str]
    ) -> Callable[[Sequence[Program]], None]:
        tool = self.settings.tools / "superopt-opt"

        def run(programs: Sequence[Program]) -> None:
            command = [tool, *arguments, "--mlir-disable-threading"]
            command.append("--mlir-print-op-on-diagnostic=false")
            # MLIR cannot parse every cf.switch as it prints it.
            command.append("--mlir-print-op-generic")
            optimized, messages = run_tool(command, join(programs).encode())
            results = call_with_stock(optimized.decode(), programs)
            self.outcome.remarks.update(match[1] for match in REMARK.finditer(messages))
            for match in RULES_USED.finditer(messages):
                self.outcome.rules.update(re.findall(r"[\w-]+", match[1]))
            for program, records in zip(programs, results, strict=True):
                self.compare(name, program, dict(enumerate(records)))

        return run

    def run_backend(self, programs: Sequence[Program]) -> None:
        [program] = programs
        call = program.seed // self.settings.backend_period % NUM_CALLS
        options = [f"--rules={self.settings.rules}"] if self.settings.rules else []
        self.compare("backend", program, {call: self.call(program, call, options)})

    def call(self, program: Program, call: int, options: Sequence[str]) -> bytes:
        tool = self.settings.tools / "superopt-run"
        return call_with_superopt(tool, program, program.inputs[call], options)

    def compare(
        self, pipeline: str, program: Program, records: dict[int, bytes]
    ) -> None:
        """Asks the evaluator about the first call that differs from the source's."""
        for call, record in records.items():
            if record == self.expected[program.seed][call]:
                continue
            try:
                # A run that passes its check holds the evaluator's values.
                truth = self.call(program, call, ["--optimize=false", "--check"])
                verdict = "confirms it" if truth == record else "refutes it"
            except ToolError as error:
                truth, verdict = b"", f"cannot tell: {error}"
            cause = (
                f"call {call} differs from the source's, and the evaluator {verdict}"
            )
            failure = Failure(program.seed, pipeline, cause)
            if truth != record:
                self.outcome.failures.append(failure)
                return
            self.outcome.stock_faults.append(failure)


def run_batch(settings: Settings, seeds: range) -> Outcome:
    return Batch(settings, seeds).run()
