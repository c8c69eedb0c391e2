"""Seeded random programs against the interpreter. SUPEROPT_PROGRAMS asks for more."""

import os
import random

import numpy as np
import pytest
from scalars import agree, define

INTS, FLOATS = ["a", "b", "c"], ["x", "y"]


class Writer:
    """Each variable keeps one type, so Python rounds and wraps as the kernel does."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.counters = 0

    def pick(self, *choices):
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def integer(self, depth=2):
        if depth == 0:
            return self.pick(*INTS)
        a, b = self.integer(depth - 1), self.integer(self.random.randrange(depth))
        symbol = self.pick(*"+-*&|^%", "//", "<<", ">>")
        return self.pick(
            f"({a} {symbol} {b})",
            f"({a} {symbol} {self.random.randrange(1, 9)})",
            f"{self.pick('min', 'max')}({a}, {b})",
            f"({a} {self.pick('and', 'or')} {b})",
            lambda: f"({a} if {self.condition(depth - 1)} else {b})",
        )

    def real(self, depth=2):
        if depth == 0:
            return self.pick(*FLOATS)
        x, y = self.real(depth - 1), self.real(self.random.randrange(depth))
        symbol = self.pick(*"+-*/")
        return self.pick(
            f"({x} {symbol} {y})",
            f"({x} {symbol} {self.random.uniform(-2, 2)})",
            lambda: f"({x} + int({self.integer(0)} % 9))",
            lambda: f"({x} if {self.condition(depth - 1)} else -{y})",
        )

    def condition(self, depth=2):
        if depth == 0:
            a, b = self.random.sample(self.pick(INTS, FLOATS), 2)
            return self.pick(f"{a} < {b}", f"{a} % 3", f"-2 <= {a} < {b}", f"{a} != 1")
        p, q = self.condition(depth - 1), self.condition(self.random.randrange(depth))
        return self.pick(p, f"not ({p})", f"({p} and {q})", f"({p} or {q})")

    def block(self, depth, in_loop):
        count = self.random.randint(1, 3)
        lines = [line for _ in range(count) for line in self.statement(depth, in_loop)]
        if self.random.random() < 0.3:
            leave = f"return {self.integer(1)}, b, c, {self.real(1)}, y"
            lines.append(self.pick(leave, *["break", "continue"] * 2 * in_loop))
        return [f"    {line}" for line in lines]

    def statement(self, depth, in_loop):
        kind = self.random.randrange(7 if depth else 3)
        if kind == 0:
            return [f"{self.pick(*INTS)} = {self.integer()}"]
        if kind == 1:
            return [f"{self.pick(*FLOATS)} {self.pick('', '+', '*')}= {self.real()}"]
        if kind == 2:
            return [self.pick("a, b = b, a", "x, y = y, x", "a, b, c = c, a + 1, b")]
        self.counters += 1
        i = f"i{self.counters}"
        if kind < 5:
            head = [f"if {self.condition()}:"]
        elif kind == 5:
            ends = self.pick("3", "20", "b % 4", "a % 5, -1, -2", "c % 3, 6, b % 3 + 1")
            head = [f"for {i} in range({ends}):", f"    c += {i}"]
        else:
            test = self.pick(f"{i} < 2 or {i} < 5 and", f"{i} < 4 and")
            head = [f"{i} = 0", f"while {test} {self.condition(1)}:", f"    {i} += 1"]
        lines = head + self.block(depth - 1, in_loop or kind >= 5)
        if self.random.random() < 0.4:
            lines += ["else:", *self.block(depth - 1, in_loop)]
        return lines

    def function(self):
        lines = [line for _ in range(4) for line in self.statement(3, False)]
        lines.append("return a, b, c, x, y")
        return "def f(a, b, c, x, y):\n" + "".join(f"    {line}\n" for line in lines)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SUPEROPT_PROGRAMS", 8))))
def test_random_program(seed):
    source = Writer(seed).function()
    print(source)
    rng = np.random.default_rng(seed)
    integer = np.dtype(("i4", "i8", "i1", "i2")[seed % 4])
    ints = rng.integers(-20, 20, (3, 60)).astype(integer)
    ints[:, :3] = rng.choice([np.iinfo(integer).min, np.iinfo(integer).max, -1], (3, 3))
    floats = rng.normal(0, 3, (2, 60)).astype(("f4", "f8", "f4")[seed % 3])
    floats[0, -2:] = np.nan, np.inf
    agree(define(source), *ints, *floats)
