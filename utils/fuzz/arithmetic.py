"""Statements without regions or effects. None gives poison or can trap."""

from .builder import (
    ELEMENTS,
    FLOAT_VECTOR,
    FLOATS,
    INT_VECTOR,
    INTEGERS,
    SCALARS,
    WIDTHS,
    Builder,
    Menu,
    Value,
    element_of,
    is_float,
    random_integer,
)

INTEGER_OPS = ["addi", "subi", "muli", "andi", "ori", "xori"]
EXTREMA = ["minsi", "maxsi", "minui", "maxui"]
DIVISIONS = ["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"]
INTEGER_TESTS = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
FLOAT_OPS = ["addf", "subf", "mulf", "divf", "addf", "mulf", "minimumf", "maximumf"]
FLOAT_FUNCTIONS = ["negf", "math.absf", "math.sqrt", "math.floor", "math.ceil"]
FLOAT_TESTS = ["oeq", "one", "olt", "ole", "ogt", "oge", "ueq", "une", "ult", "uge"]


def binary(b: Builder, type: str) -> Value:
    name = b.rng.choice(FLOAT_OPS if is_float(type) else INTEGER_OPS * 2 + EXTREMA)
    return b.arith(name, b.pick(type), b.operand(type))


def condition(b: Builder, type: str | None = None) -> Value:
    if type is None and b.chance(0.3):
        return b.pick("i1")
    type = type or b.pick_type()
    predicate = b.rng.choice(FLOAT_TESTS if is_float(type) else INTEGER_TESTS)
    return b.compare(predicate, b.pick(type), b.operand(type))


def integer_op(b: Builder) -> None:
    binary(b, b.pick_type((*INTEGERS, "i1")))


def float_op(b: Builder) -> None:
    type = b.pick_type(FLOATS)
    if b.chance(0.7):
        binary(b, type)
    elif b.chance(0.8):
        b.arith(b.rng.choice(FLOAT_FUNCTIONS), b.pick(type))
    else:
        b.arith("math.fma", b.pick(type), b.operand(type), b.operand(type))


def shift(b: Builder) -> None:
    type = b.pick_type(INTEGERS)
    width = WIDTHS[type]
    if b.chance(0.8):
        amount = b.constant(type, b.rng.randrange(width))
    else:
        amount = b.masked(type, width - 1)
    b.arith(b.rng.choice(("shli", "shrsi", "shrui")), b.pick(type), amount)


def count_bits(b: Builder) -> None:
    name = b.rng.choice(("math.ctpop", "math.ctlz", "math.cttz", "math.absi"))
    b.arith(name, b.pick(b.pick_type(("i8", "i32", "i64"))))


def select(b: Builder) -> None:
    type = b.pick_type()
    b.select(condition(b), b.pick(type), b.operand(type))


def cast(b: Builder) -> None:
    value = b.pick(b.pick_type())
    if is_float(value.type) and b.chance(0.5):
        magnitude = b.arith("math.absf", value)
        fits = b.compare("olt", magnitude, b.constant(value.type, 30000))
        b.cast("fptosi", b.select(fits, value, b.constant(value.type, -2.5)), "i16")
        return
    for _ in range(b.rng.randint(1, 3)):
        value = b.convert(value, b.rng.choice(SCALARS))


def divide_by_constant(b: Builder) -> None:
    type = INT_VECTOR if b.exotic_chance(0.2) else b.pick_type(INTEGERS)
    width = WIDTHS[element_of(type)]
    divisor = random_integer(b.rng, width) % (1 << width)
    if divisor in (0, (1 << width) - 1):
        divisor = b.rng.choice((3, 5, 7, 10, -3))
    b.arith(b.rng.choice(DIVISIONS), b.pick(type), b.constant(type, divisor))


def flagged_op(b: Builder) -> None:
    """An op whose operands keep its flags true, sometimes beside a plain twin."""
    type = b.pick_type(INTEGERS)
    left = b.masked(type, 7)
    name = b.rng.choice(("addi", "muli", "shli", "subi", "shrsi", "divui", "trunci"))
    flags = b.rng.choice((" overflow<nsw>", " overflow<nuw>", " overflow<nsw, nuw>"))
    if name == "trunci":
        b.cast(name, b.convert(left, "i32"), "i8", flags)
        return
    if name in ("shrsi", "divui"):
        left, right, flags = b.masked(type, -4), b.constant(type, 2), " exact"
    elif name == "subi":
        right, flags = b.masked(type, 15), " overflow<nsw>"
    else:
        right = b.masked(type, 3)
    b.arith(name, left, right, flags=flags)
    if b.chance(0.3):
        b.arith(name, left, right)


def extended_op(b: Builder) -> None:
    type = b.pick_type(("i8", "i16", "i32", "i64"))
    name = b.rng.choice(("addui", "mului", "mulsi"))
    types = [type, "i1" if name == "addui" else type]
    written = ", ".join(types) if name == "addui" else type
    operands = f"{b.pick(type)}, {b.operand(type)}"
    results = b.begin(types, f"arith.{name}_extended {operands} : {written}")
    b.values += results


def vector_op(b: Builder) -> None:
    type = b.pick_type((INT_VECTOR, FLOAT_VECTOR))
    element = ELEMENTS[type]
    lanes = b.rng.choices(range(8), k=4)
    scalar, vector = b.pick(element), b.pick(type)
    text = f"vector.insert {scalar}, {vector}[{lanes[0] % 4}] : {element} into {type}"
    vector = b.op(type, text)
    if b.chance(0.3):
        b.op(type, f"vector.shuffle {vector}, {b.pick(type)} {lanes} : {type}, {type}")
    elif b.chance(0.3):
        b.select(condition(b, type), vector, b.operand(type))
    binary(b, type)


STATEMENTS: Menu = {
    integer_op: 8,
    float_op: 5,
    shift: 2,
    count_bits: 1,
    select: 3,
    cast: 3,
    divide_by_constant: 2,
    flagged_op: 1,
    extended_op: 1,
}
