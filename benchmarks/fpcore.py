"""Reads loop-free FPCore programs, and writes them as MLIR and as C."""

import itertools
import math
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

Tree = str | list["Tree"]

ARITHMETIC = {"+": "addf", "-": "subf", "*": "mulf", "/": "divf", "neg": "negf"}
COMPARISONS = {
    "<": "olt",
    "<=": "ole",
    ">": "ogt",
    ">=": "oge",
    "==": "oeq",
    "!=": "une",
}
FUNCTIONS = {"pow": "powf", "fabs": "absf"} | {
    name: name for name in ("sqrt", "exp", "log", "sin", "cos", "tan", "atan", "tanh")
}


class Unsupported(Exception):
    pass


class Step(NamedTuple):
    """An op on earlier steps, an "input" or a "number"."""

    op: str
    operands: tuple[int, ...] = ()
    number: float = 0.0


@dataclass
class Core:
    """Code on f64. The inputs are the first steps, and the result is the last."""

    name: str
    ranges: list[tuple[float, float]]
    steps: list[Step] = field(default_factory=list)

    def is_bounded(self) -> bool:
        return all(math.isfinite(high - low) for low, high in self.ranges)

    def has_functions(self) -> bool:
        return any(step.op in FUNCTIONS for step in self.steps)

    def append(self, op: str, *operands: int, number: float = 0.0) -> int:
        self.steps.append(Step(op, operands, number))
        return len(self.steps) - 1

    def add(self, tree: Tree, names: dict[str, int]) -> int:
        if isinstance(tree, str):
            if tree in names:
                return names[tree]
            if (number := read_number(tree)) is None:
                raise Unsupported(tree)
            return self.append("number", number=number)
        op, *rest = tree
        if op in ("let", "let*"):
            inner = dict(names)
            for name, value in map(list, rest[0]):
                inner[str(name)] = self.add(value, names if op == "let" else inner)
            return self.add(rest[1], inner)
        if op not in ("if", *ARITHMETIC, *COMPARISONS, *FUNCTIONS) or (
            op != "if" and len(rest) > 2
        ):
            raise Unsupported(op)
        operands = [self.add(operand, names) for operand in rest]
        return self.append("neg" if [op, len(rest)] == ["-", 1] else str(op), *operands)

    def to_mlir(self) -> str:
        """A function that maps the program over arrays."""
        count, tensor = len(self.ranges), "tensor<?xf64>"
        arguments = []
        for index, ends in enumerate(self.ranges):
            text = ", ".join("unit" if math.isinf(x) else to_literal(x) for x in ends)
            declared = "" if text == "unit, unit" else f" {{superopt.range = [{text}]}}"
            arguments.append(f"%a{index}: {tensor}{declared}")
        body = [
            f"    %v{index} = {to_op(step)}"
            for index, step in enumerate(self.steps[count:], count)
        ]
        maps = ", ".join(["affine_map<(i) -> (i)>"] * (count + 1))
        inputs = ", ".join(f"%a{index}" for index in range(count))
        elements = "".join(f"%v{index}: f64, " for index in range(count))
        return "\n".join(
            [
                f"func.func @main({', '.join(arguments)}) -> {tensor} {{",
                "  %zero = arith.constant 0 : index",
                f"  %size = tensor.dim %a0, %zero : {tensor}",
                f"  %empty = tensor.empty(%size) : {tensor}",
                f"  %result = linalg.generic {{indexing_maps = [{maps}],",
                '      iterator_types = ["parallel"]}',
                f"      ins({inputs} : {', '.join([tensor] * count)})",
                f"      outs(%empty : {tensor}) {{",
                f"  ^bb0({elements}%out: f64):",
                *body,
                f"    linalg.yield %v{len(self.steps) - 1} : f64",
                f"  }} -> {tensor}",
                f"  return %result : {tensor}",
                "}",
            ]
        )

    def to_c(self) -> str:
        lines = [
            "#include <math.h>",
            "int run(const long *n, double *const *in, double *restrict out) {",
            "  for (long i = 0; i < *n; ++i) {",
        ]
        for index, (op, operands, number) in enumerate(self.steps):
            names = [f"v{operand}" for operand in operands]
            if op in ("input", "number"):
                value = f"in[{index}][i]" if op == "input" else number.hex()
            elif op in ("if", "neg"):
                value = ("{} ? {} : {}" if op == "if" else "-{}").format(*names)
            elif op in FUNCTIONS:
                value = f"{op}({', '.join(names)})"
            else:
                value = f" {op} ".join(names)
            kind = "int" if op in COMPARISONS else "double"
            lines.append(f"    {kind} v{index} = {value};")
        lines += [f"    out[i] = v{len(self.steps) - 1};", "  }", "  return 0;", "}"]
        return "\n".join(lines)


def to_literal(number: float) -> str:
    return f"0x{struct.pack('>d', number).hex()} : f64"


def to_op(step: Step) -> str:
    operands = ", ".join(f"%v{operand}" for operand in step.operands)
    if step.op == "number":
        return f"arith.constant {to_literal(step.number)}"
    if step.op in COMPARISONS:
        return f"arith.cmpf {COMPARISONS[step.op]}, {operands} : f64"
    if step.op in FUNCTIONS:
        return f"math.{FUNCTIONS[step.op]} {operands} : f64"
    return f"arith.{ARITHMETIC.get(step.op, 'select')} {operands} : f64"


def read_number(tree: Tree) -> float | None:
    try:
        return float(Fraction(tree)) if isinstance(tree, str) else None
    except ValueError:
        return {"PI": math.pi, "E": math.e}.get(str(tree))


def read_trees(text: str) -> list[Tree]:
    stack: list[list[Tree]] = [[]]
    for token in re.findall(r';.*|"(?:\\.|[^"\\])*"|[][()]|[^][()\s;]+', text):
        if token in ("(", "["):
            stack.append([])
        elif token in (")", "]"):
            if len(stack) == 1:
                raise ValueError("a bracket closes nothing")
            stack[-2].append(stack.pop())
        elif not token.startswith(";"):
            stack[-1].append(token)
    if len(stack) != 1:
        raise ValueError("a bracket is not closed")
    return stack[0]


def narrow(ranges: dict[str, tuple[float, float]], condition: Tree) -> None:
    """Takes the bounds on single inputs from a precondition, and drops the rest."""
    op, *rest = list(condition)
    if op == "and":
        for part in rest:
            narrow(ranges, part)
    elif op == "let":
        narrow(ranges, rest[1])
    elif op in ("<", "<=", ">", ">="):
        for low, high in itertools.pairwise(rest if "<" in op else rest[::-1]):
            for name, end, sign in ((high, low, 1), (low, high, -1)):
                if str(name) not in ranges or (bound := read_number(end)) is None:
                    continue
                if "=" not in op:
                    bound = math.nextafter(bound, sign * math.inf)
                a, b = ranges[str(name)]
                ranges[str(name)] = (
                    (max(a, bound), b) if sign > 0 else (a, min(b, bound))
                )


def read_cores(text: str) -> Iterator[Core | str]:
    """Each program of a file or, for one that is left out, the reason."""
    for tree in read_trees(text):
        _, inputs, *pairs, body = list(tree)
        properties = dict(zip(map(str, pairs[::2]), pairs[1::2], strict=True))
        name = str(properties.get(":name", "unnamed")).strip('"')
        ranges = {str(variable): (-math.inf, math.inf) for variable in inputs}
        narrow(ranges, properties.get(":pre", ["and"]))
        core = Core(name, list(ranges.values()))
        try:
            if (precision := properties.get(":precision", "binary64")) != "binary64":
                raise Unsupported(precision)
            result = core.add(body, {each: core.append("input") for each in ranges})
            del core.steps[max(result + 1, len(ranges)) :]
            if result + 1 != len(core.steps) or not ranges:
                raise Unsupported("no computation on inputs")
            yield core
        except Unsupported as part:
            yield f"{name}: it has {part}"
