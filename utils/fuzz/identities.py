"""Expressions that rules simplify, and near misses that they must leave alone.

Each is written in prefix form. `x`, `y` and `z` are values and `p` and `q`
conditions; `c` and `d` are any constants, `j` and `k` shift amounts, and `n` is
a power of two. `s` lies in 0..7 and `r` in -4..3, which keeps the flags after a
colon true. `cmp` is a comparison by one predicate, and `test` by any.
"""

from collections.abc import Iterator

from .arithmetic import FLOAT_TESTS, INTEGER_TESTS
from .builder import FLOATS, INTEGERS, WIDTHS, Builder, Menu, Value, is_float

INTEGER_FORMS = """
subi addi x y y; addi subi x y y; subi x x; xori xori x y y; subi 0 subi 0 x
addi x subi 0 y; subi x addi x y; addi addi x c d; subi c addi x d; muli muli x c d
addi muli x y muli x z; addi muli x c muli x d; muli x n; muli x 0; muli x -1
muli x 1; addi xori x -1 1; andi x ori x y; ori x andi x y; ori andi x c andi x d
andi x xori x -1; xori andi x y ori x y; addi andi x y ori x y
andi xori x -1 xori y -1; andi andi x c d; shli shli x j k; shrui shrui x j k
shrsi shrsi x j k; shrui shli x j j; shli shrui x j j; shrsi shli x j k
andi shli x j c; andi shrui x j c; andi ori x c d; divui x n; remui x n; divsi x n
remsi x n; floordivsi x n; ceildivsi x n; remsi andi x 63 n; divui muli x 3 3
subi x muli divsi x 7 7; divui divui x 3 5; remui andi x 7 9; minsi x maxsi x y
maxui minui x c d; minsi maxsi x c d; select cmp x y x y; select cmp x c x c
select cmp x 0 subi 0 x x; select p x x; select p select p x y z; select xori p 1 x y
select p addi x y addi x z; select p 1 0; select p -1 0; select p x select q x y
cmp x x; cmp addi x c d; cmp addi x y addi z y; cmp subi x y 0; cmp xori x y 0
cmp andi x c d; cmp ori x c d; cmp shrui x j c; cmp remui x 5 c; cmp maxsi x c d
cmp xori x -1 xori y -1; cmp select p c d c; xori cmp x y 1; andi test x y test x y
ori test x c test x d; andi test x c test x d; select p q 0; select p 1 q; cmp p q
"""
FLAGGED_FORMS = """
divsi muli:nsw r 6 3; divui muli:nuw s 6 2; remsi muli:nsw r 6 4; remui muli:nuw s 6 3
shrsi shli:nsw r 3 3; shrui shli:nuw s 4 4; shli shrsi:exact andi x -4 2 2
muli divsi:exact muli r 3 3 3; divsi:exact shli x 2 4; cmp addi:nsw s r s
cmp s addi:nuw s s; addi:nsw addi:nsw subi r 104 100 100; subi addi:nsw r s addi r s
divui addi muli shrui x 5 8 s 8; remui addi muli shrui x 5 9 s 9; ceildivui s 3
addi muli divsi x 5 5 remsi x 5; remui remui x 12 4; divsi divsi x 3 5; floordivsi s 3
"""
# An extension is to 64 bits, and a truncation back.
CAST_FORMS = """
trunci addi extsi x extsi y; trunci muli extui x extui y; trunci subi extsi x extui y
andi extui x extui y; xori extsi x extui y; cmp extsi x extsi y; cmp extui x extui y
cmp extsi x extui y; cmp extui x 200; cmp extsi x -129; extui trunci muli extsi x 3
extsi trunci addi extsi r 100; trunci andi extsi x 255; trunci shrui extsi x 9
"""
FLOAT_FORMS = """
mulf x 1; mulf x -1; mulf x 2; mulf x 0; divf x 1; divf x 4; divf x 3; divf x x
addf x 0; addf x -0.0; subf x 0; subf 0 x; subf x x; negf negf x; addf x negf y
subf x negf y; mulf negf x negf y; negf subf x y; subf addf x y y; addf addf x c d
mulf mulf x c d; addf mulf x y z; addf mulf x y mulf y x; maximumf x x; minimumf x c
select cmp x y x y; select cmp x 0 0 x; cmp x x; xori cmp x y 1; cmp negf x negf y
addf c d; divf c d; math.absf negf x; math.absf mulf x x; math.sqrt mulf x x
"""
UNARY = ("negf", "math.absf", "math.sqrt")
CASTS = ("extsi", "extui", "trunci")


def parse(forms: str) -> list[list[str]]:
    return [form.split() for form in forms.strip().replace("\n", ";").split(";")]


def plant(b: Builder, form: list[str], type: str) -> None:
    tests = FLOAT_TESTS if is_float(type) else INTEGER_TESTS
    predicate = b.rng.choice(tests)
    leaves: dict[str, Value] = {}

    def make_leaf(word: str) -> Value:
        if word in "xyzpq":
            return b.pick("i1" if word in "pq" else type)
        if word in "rs":
            small = b.masked(type, 7)
            return small if word == "s" else b.arith("subi", small, b.constant(type, 4))
        if word in "cd":
            return b.constant(type)
        amount = b.rng.randrange(WIDTHS[type] - 1)
        return b.constant(type, 1 << amount if word == "n" else amount)

    def build(words: Iterator[str]) -> Value | float:
        word = next(words)
        if not word[0].isalpha():
            return float(word)
        if len(word) == 1:
            if word not in leaves:
                leaves[word] = make_leaf(word)
            return leaves[word]
        word, _, flag = word.partition(":")
        arity = 1 if word in (*UNARY, *CASTS) else 3 if word == "select" else 2
        parts = [build(words) for _ in range(arity)]
        # A number takes the type of its neighbour.
        like = next((p.type for p in parts[-2:] if isinstance(p, Value)), type)
        operands = [p if isinstance(p, Value) else b.constant(like, p) for p in parts]
        if word == "select":
            return b.select(*operands)
        if word in ("cmp", "test"):
            chosen = predicate if word == "cmp" else b.rng.choice(tests)
            return b.compare(chosen, *operands)
        if word in CASTS:
            return b.cast(word, operands[0], type if word == "trunci" else "i64")
        flags = {"": "", "exact": " exact"}.get(flag, f" overflow<{flag}>")
        return b.arith(word, *operands, flags=flags)

    build(iter(form))


INTEGER_WORDS = parse(INTEGER_FORMS) + parse(FLAGGED_FORMS)
CAST_WORDS, FLOAT_WORDS = parse(CAST_FORMS), parse(FLOAT_FORMS)


def integer_identity(b: Builder) -> None:
    plant(b, b.rng.choice(INTEGER_WORDS), b.pick_type(INTEGERS))


def cast_identity(b: Builder) -> None:
    plant(b, b.rng.choice(CAST_WORDS), b.pick_type(("i8", "i16", "i32")))


def float_identity(b: Builder) -> None:
    plant(b, b.rng.choice(FLOAT_WORDS), b.pick_type(FLOATS))


STATEMENTS: Menu = {integer_identity: 8, cast_identity: 1, float_identity: 3}
