"""Rewritten integer programs still compute what Python's integers do.

A case is a Python expression over `x` and `y` in which each call is an op. It
is both turned into MLIR and evaluated here.
"""

import ast
import itertools

import numpy as np
import pytest


def signed(value, width):
    return (value + 2 ** (width - 1)) % 2**width - 2 ** (width - 1)


def truncated(a, b):
    return np.where((a < 0) == (b < 0), abs(a) // abs(b), -(abs(a) // abs(b)))


# On the signed operands a and b, and the unsigned u and v.
BINARY = {
    "addi": lambda a, b, u, v: a + b,
    "subi": lambda a, b, u, v: a - b,
    "muli": lambda a, b, u, v: a * b,
    "andi": lambda a, b, u, v: a & b,
    "ori": lambda a, b, u, v: a | b,
    "xori": lambda a, b, u, v: a ^ b,
    "shli": lambda a, b, u, v: a << v,
    "shrsi": lambda a, b, u, v: a >> v,
    "shrui": lambda a, b, u, v: u >> v,
    "minsi": lambda a, b, u, v: np.minimum(a, b),
    "maxui": lambda a, b, u, v: np.maximum(u, v),
    "divsi": lambda a, b, u, v: truncated(a, b),
    "remsi": lambda a, b, u, v: a - b * truncated(a, b),
    "divui": lambda a, b, u, v: u // v,
    "remui": lambda a, b, u, v: u % v,
    "floordivsi": lambda a, b, u, v: a // b,
    "ceildivsi": lambda a, b, u, v: -(-a // b),
    "ceildivui": lambda a, b, u, v: -(-u // v),
}
COMPARISONS = {
    "eq": lambda a, b, u, v: a == b,
    "ne": lambda a, b, u, v: a != b,
    "slt": lambda a, b, u, v: a < b,
    "sge": lambda a, b, u, v: a >= b,
    "sgt": lambda a, b, u, v: a > b,
    "ult": lambda a, b, u, v: u < v,
}


class Program:
    """A value is its name, its width and its signed elements."""

    def __init__(self, width, x, y):
        self.lines = []
        self.width = width
        self.arguments = {"x": ("%x", width, x), "y": ("%y", width, y)}

    def emit(self, text, width, elements):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}", width, signed(elements, width)

    def build(self, node, width):
        if isinstance(node, ast.Name):
            return self.arguments[node.id]
        if not isinstance(node, ast.Call):
            number = signed(ast.literal_eval(node), width)
            elements = np.full_like(self.arguments["x"][2], number)
            return self.emit(f"arith.constant {number} : i{width}", width, elements)

        op, _, flag = node.func.id.partition("_")
        first, width, a = self.build(node.args[0], self.width)
        if op in ("extsi", "extui", "trunci"):
            to = ast.literal_eval(node.args[1])
            text = f"arith.{op} {first} : i{width} to i{to}"
            return self.emit(text, to, a % 2**width if op == "extui" else a)
        if op == "select":
            (p, width, b), (q, _, c) = (
                self.build(n, self.width) for n in node.args[1:]
            )
            text = f"arith.select {first}, {p}, {q} : i{width}"
            return self.emit(text, width, np.where(a != 0, b, c))
        second, _, b = self.build(node.args[1], width)
        operands = a, b, a % 2**width, b % 2**width
        if op in COMPARISONS:
            text = f"arith.cmpi {op}, {first}, {second} : i{width}"
            return self.emit(text, 1, COMPARISONS[op](*operands).astype(a.dtype))
        flags = f" overflow<{flag}>" if flag else ""
        text = f"arith.{op} {first}, {second}{flags} : i{width}"
        return self.emit(text, width, BINARY[op](*operands))


def check(run, target, width, cases, x, y):
    """Runs all the cases as the results of one map."""
    exact = np.int64 if width <= 16 else object
    program = Program(width, np.array(x, exact), np.array(y, exact))
    values = [program.build(ast.parse(c, mode="eval").body, width) for c in cases]
    element, tensor = f"i{width}", f"tensor<?xi{width}>"

    def each(text):
        return ", ".join(text.format(i) for i in range(len(cases)))

    source = f"""
    #id = affine_map<(i) -> (i)>
    func.func @main(%a: {tensor}, %b: {tensor}) -> ({each(tensor)}) {{
      %r:{len(cases)} = linalg.generic {{
          indexing_maps = [#id, #id, {each("#id")}], iterator_types = ["parallel"]}}
          ins(%a, %b : {tensor}, {tensor}) outs({each("%a")} : {each(tensor)}) {{
      ^bb0(%x: {element}, %y: {element}, {each("%o{}: " + element)}):
        {chr(10).join(program.lines)}
        linalg.yield {", ".join(value[0] for value in values)} : {each(element)}
      }} -> ({each(tensor)})
      return {each("%r#{}")} : {each(tensor)}
    }}"""
    inputs = [np.array(values, f"int{width}") for values in (x, y)]
    results = run(source, inputs, f"--target={target}", outputs=len(cases))
    for case, value, result in zip(cases, values, results, strict=True):
        assert result.tolist() == value[2].tolist(), case


def edges(width):
    near = {s * 2**k + d for k in range(width) for s in (1, -1) for d in (-1, 0, 1)}
    return sorted({signed(value, width) for value in near})


def pairs(width):
    values = range(-128, 128) if width == 8 else edges(width)[::3] + [0, -1]
    return zip(*itertools.product(values, repeat=2), strict=True)


@pytest.mark.parametrize("width", [8, 32, 64])
@pytest.mark.parametrize("op", ["divsi", "divui", "remsi", "remui"])
def test_division_by_constants(run, target, op, width):
    top = 2 ** (width - 1)
    divisors = [1, 2, 3, 7, 10, 19, 64, -3, -8, top - 1, top // 3, -top, 1 - top]
    x = set(edges(width)) | set(range(-128, 128))
    # A multiplier that is a little off shows at the largest multiples.
    for c, end, d in itertools.product(divisors, (top, -top, 2 * top), (-1, 0, 1)):
        x.add(signed(end // abs(c) * abs(c) + d, width))
    x = sorted(x)
    check(run, target, width, [f"{op}(x, {c})" for c in divisors], x, x)


GROUPS = {
    "products": [
        *(f"muli(x, {c})" for c in (-1, 8, -8, 9, 15, -128)),
        "addi(addi(muli(x, y), muli(x, 3)), subi(muli(y, x), shli(x, 2)))",
        "muli(muli(muli(muli(x, 3), y), muli(x, 5)), muli(x, x))",
        "subi(addi(addi(x, 100), addi(y, 100)), addi(x, 7))",
    ],
    "bits": [
        "addi(xori(x, y), shli(andi(x, y), 1))",
        "subi(ori(x, y), andi(x, y))",
        "andi(xori(x, -1), xori(y, -1))",
        "xori(xori(xori(x, 5), xori(y, 6)), x)",
        "andi(addi(shli(y, 4), x), 15)",
        "shrui(shli(x, 3), 3)",
        "shrsi(shli(x, 3), 3)",
        "shrsi(shrsi(x, 5), 6)",
        "addi(xori(x, -1), 1)",
    ],
    "ranges": [
        "divsi(andi(x, 63), 4)",
        "remsi(shrui(x, 1), 5)",
        "floordivsi(x, 8)",
        "ceildivsi(andi(x, 63), 5)",
        "ceildivui(x, 5)",
        "remui(addi(muli(andi(x, 7), 10), remui(y, 10)), 10)",
        "divui(addi(muli(x, 10), remui(y, 10)), 10)",
        "minsi(andi(x, 7), maxui(andi(y, 31), 9))",
        "extsi(trunci(x, 4), W)",
        "extui(trunci(x, 4), W)",
        "extsi(trunci(andi(x, 7), 4), W)",
    ],
    "comparisons": [
        "select(sgt(x, y), x, y)",
        "select(ult(x, y), x, y)",
        "select(xori(slt(x, y), 1), 1, 0)",
        "select(andi(sge(x, -3), slt(x, 100)), x, y)",
        "select(andi(sge(x, 0), slt(x, y)), 5, y)",
        "select(eq(remsi(x, 4), 0), -1, 0)",
        "select(ne(addi(x, 100), -100), addi(x, 1), addi(x, y))",
        "select(sgt(addi(x, 1), x), x, y)",
        "select(slt(x, 0), subi(0, x), x)",
    ],
}


@pytest.mark.parametrize("width", [8, 32, 64])
@pytest.mark.parametrize("group", GROUPS)
def test_algebra(run, target, group, width):
    cases = [case.replace("W", str(width)) for case in GROUPS[group]]
    check(run, target, width, cases, *pairs(width))


def test_a_merged_sum_may_wrap(run, target):
    """With `nsw`, -100 + -56 would be poison, and the comparison false."""
    total = "addi_nsw(addi_nsw(x, 100), 100)"
    x = list(range(-128, -72))
    check(run, target, 8, [total, f"select(sgt({total}, x), 1, 2)"], x, x)
