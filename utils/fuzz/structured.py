"""`scf` branches and loops. Every loop ends within a few trips."""

from collections.abc import Callable, Sequence

from .arithmetic import DIVISIONS, binary, condition
from .builder import INTEGERS, WIDTHS, Builder, Menu, Value, declare, typed, types_of


def arrow(types: Sequence[str]) -> str:
    return f" -> ({', '.join(types)})" if types else ""


def if_else(b: Builder, test: Value, type: str, *arms: Callable[[], Value]) -> Value:
    """An `scf.if` with one result, whose arms are written by two functions."""
    results = b.begin([type], f"scf.if {test} -> {type} {{")
    for index, arm in enumerate(arms):
        if index:
            b.emit("} else {")
        with b.scope():
            b.emit(f"scf.yield {arm()} : {type}")
    b.end(results)
    return results[0]


def branch(b: Builder) -> None:
    test = b.constant("i1") if b.chance(0.1) else condition(b)
    types = b.pick_types(0, 2)
    results = b.begin(types, f"scf.if {test}{arrow(types)} {{")
    with b.scope():
        b.body("scf.yield", types)
    if types or b.chance(0.5):
        b.emit("} else {")
        with b.scope():
            b.body("scf.yield", types)
    b.end(results)


def switch(b: Builder) -> None:
    # Stock MLIR compares only the low 32 bits, so the flag is small.
    flag, types = b.position(), b.pick_types(0, 2)
    written = f" -> {', '.join(types)}" if types else ""
    results = b.begin(types, f"scf.index_switch {flag}{written}")
    cases = b.rng.sample(range(-1, 5), b.rng.randint(0, 3))
    for label in [*(f"case {case}" for case in cases), "default"]:
        b.emit(f"{label} {{")
        with b.scope():
            b.body("scf.yield", types)
        b.emit("}")
    b.values += results


def shared_work(b: Builder) -> None:
    """Work that both arms do, and work before the branch that only one needs."""
    type = b.pick_type(INTEGERS)
    left, right, test = b.pick(type), b.pick(type), condition(b)
    early = b.arith("muli", b.arith("xori", left, b.constant(type)), right)
    early.used = True

    def arm(other: Value) -> Value:
        value = b.arith("muli", left, right)
        b.statements(1)
        # A division by a variable keeps the branch from becoming a select.
        odd = b.arith("ori", other, b.constant(type, 1))
        return b.arith("divui", value, odd)

    if_else(b, test, type, lambda: arm(early), lambda: arm(left))


def guarded_op(b: Builder) -> None:
    """An op that is only defined, or only as simple as it looks, in one arm."""
    type = b.pick_type(INTEGERS)
    left, right = b.pick(type), b.pick(type)
    kind = b.rng.random()
    name, flags = b.rng.choice(DIVISIONS), ""
    if kind < 0.6:
        test = b.compare("sgt", right, b.constant(type, 0))
    elif kind < 0.7:
        name, test = "shli", b.compare("ult", right, b.constant(type, WIDTHS[type]))
    elif kind < 0.85:
        name, flags, test = "subi", " overflow<nuw>", b.compare("uge", left, right)
    else:
        name, test = "muli", b.compare("eq", right, b.constant(type, 1))

    def guarded() -> Value:
        b.arith(name, left, right, flags=flags)
        b.statements(1)
        if b.chance(0.6):
            b.arith(name, left, right, flags=flags)
        return b.summary(type)

    def other() -> Value:
        return b.arith(name if name in ("subi", "muli") else "xori", left, right)

    if_else(b, test, type, guarded, other)


def initial_values(b: Builder, least: int) -> list[Value]:
    inits = [b.operand(type) for type in b.pick_types(least, 2)]
    return [*inits, inits[0]] if inits and b.chance(0.3) else inits


def bindings(carried: Sequence[Value], inits: Sequence[Value]) -> str:
    pairs = zip(carried, inits, strict=True)
    return ", ".join(f"{value.name} = {init}" for value, init in pairs)


def iter_args(carried: Sequence[Value], inits: Sequence[Value]) -> str:
    if not inits:
        return ""
    return f" iter_args({bindings(carried, inits)}) -> ({types_of(inits)})"


def next_values(b: Builder, carried: Sequence[Value]) -> list[Value]:
    """Values for the next trip: some unchanged, some swapped, some stepped alike."""
    b.statements(b.rng.randint(1, 3))
    steps: dict[str, Value] = {}
    values = []
    for value in carried:
        kind, type = b.rng.random(), value.type
        if kind < 0.2:
            values.append(b.rng.choice([v for v in carried if v.type == type]))
        elif kind < 0.5 and type in WIDTHS:
            step = steps.setdefault(type, b.operand(type))
            values.append(b.arith("addi", value, step))
        else:
            name = "subf" if "f" in type else "subi"
            values.append(b.arith(name, b.summary(type), value))
        values[-1].used = True
    return values


def drop_some(b: Builder, results: Sequence[Value]) -> list[Value]:
    return [result for result in results if b.chance(0.85)]


def counted_loop(b: Builder) -> None:
    type = b.rng.choice(("index", "index", "index", "i8", "i32", "i64"))
    unsigned = type != "index" and b.chance(0.4)
    # An unsigned counter crosses the sign bit, and a signed one zero.
    start = (1 << WIDTHS[type] - 1) - 3 if unsigned else b.rng.choice((0, 0, -3, 2))
    lower = b.constant(type, start)
    if b.chance(0.35):
        span = b.rng.choice((-1, 0, 1, 2, 3, 5, 8, 11))
        upper = b.constant(type, start + span)
    else:
        span, upper = 7, b.arith("addi", lower, b.masked(type, 7))
    step = b.constant(type, b.rng.choice((1, 1, 1, 2, 3)))
    if b.chance(0.1):
        step = b.arith("addi", step, b.masked(type, 1))
    inits, factor = initial_values(b, 0), b.operand(type)
    counter, *carried = b.new_values([type, *(init.type for init in inits)])
    counter.in_bounds = type == "index" and start == 0 and span <= 8
    results = b.begin(
        [init.type for init in inits],
        f"scf.for {'unsigned ' * unsigned}{counter.name} = {lower} to {upper} "
        f"step {step}{iter_args(carried, inits)} : {type} {{",
    )
    with b.scope([counter, *carried]):
        if b.chance(0.6):
            b.arith("muli", counter, factor)
        if b.chance(0.2):
            # Not zero if there is a trip.
            b.arith("remui", factor, b.arith("subi", upper, lower))
        b.emit(f"scf.yield {typed(next_values(b, carried))}")
    b.end(drop_some(b, results))


def while_loop(b: Builder) -> None:
    inits = [b.masked("i32", 7), *initial_values(b, 1)]
    types = [init.type for init in inits]
    extra = b.pick_types(0, 1)
    carried = b.new_values(types)
    results = b.begin(
        types + extra,
        f"scf.while ({bindings(carried, inits)}) : ({types_of(inits)})"
        f"{arrow(types + extra)} {{",
    )
    with b.scope(carried):
        b.statements(b.rng.randint(0, 1))
        test = b.compare("sgt", carried[0], b.constant("i32", 0))
        if b.chance(0.3):
            test = b.arith("andi", test, condition(b))
        passed = [*carried, *(b.summary(type) for type in extra)]
        b.emit(f"scf.condition({test}) {typed(passed)}")
    arguments = b.new_values(types + extra)
    b.emit(f"}} do {{ ^bb0({declare(arguments)}):")
    with b.scope(arguments):
        binary(b, b.pick_type())
        values = next_values(b, arguments[1 : len(types)])
        left = b.arith("subi", arguments[0], b.constant("i32", 1))
        b.emit(f"scf.yield {typed([left, *values])}")
    b.end(drop_some(b, results))


STATEMENTS: Menu = {
    branch: 5,
    switch: 1,
    shared_work: 1,
    guarded_op: 2,
    counted_loop: 5,
    while_loop: 2,
}
