"""`affine` loops, branches and accesses. Every subscript is in bounds."""

from .builder import SIZE, Builder, Menu, Value, typed
from .memory import choose_output, parallel_trip
from .structured import arrow, drop_some, initial_values, iter_args, next_values

SUBSCRIPTS = ("{d}", "{d}", "7 - {d}", "({d} + {s}) mod 8", "{d} floordiv 2 + 4", "3")


def pick_index(b: Builder, *kinds: str) -> Value:
    known = [value for value in b.values if value.affine in kinds]
    if known and b.chance(0.9):
        return b.rng.choice(known[-2:])
    return b.constant("index", b.rng.randrange(SIZE))


def pick_operands(b: Builder) -> tuple[Value, Value]:
    return pick_index(b, "dim", "symbol"), pick_index(b, "symbol")


def apply(b: Builder) -> None:
    dim, symbol = pick_operands(b)
    result = b.rng.choice(SUBSCRIPTS).format(d="d", s="s")
    text = f"affine.apply affine_map<(d)[s] -> ({result})>({dim})[{symbol}]"
    value = b.op("index", text)
    value.in_bounds, value.affine = True, "dim"


def derive_symbol(b: Builder) -> None:
    """A pure op of symbols is a symbol too, even inside a loop."""
    name = b.rng.choice(("andi", "xori", "minui"))
    value = b.arith(name, pick_index(b, "symbol"), pick_index(b, "symbol"))
    value.in_bounds, value.affine = True, "symbol"


def access(b: Builder) -> None:
    if not b.buffers:
        return
    buffer, (dim, symbol) = b.rng.choice(b.buffers), pick_operands(b)
    subscript = b.rng.choice(SUBSCRIPTS).format(d=dim, s=f"symbol({symbol})")
    place = f"{buffer.name}[{subscript}] : {buffer.type}"
    for _ in range(b.rng.randint(1, 3)):
        if b.may_store and b.chance(0.5):
            b.emit(f"affine.store {b.summary(buffer.element, most=1)}, {place}")
        else:
            b.op(buffer.element, f"affine.load {place}")
        b.statements(b.rng.randint(0, 1))


def loop(b: Builder) -> None:
    dim, symbol = pick_operands(b)
    operands = f"({dim})[{symbol}]"
    lower = b.rng.choice(
        ("0", "0", "1", f"max affine_map<(d)[s] -> (d - s, 0)>{operands}")
    )
    upper = b.rng.choice(
        ("3", "8", symbol.name, f"min affine_map<(d)[s] -> (d + s, 8)>{operands}")
    )
    inits = initial_values(b, 0)
    counter = Value(b.new_name(), "index", in_bounds=True, affine="dim")
    carried = b.new_values([init.type for init in inits])
    results = b.begin(
        [init.type for init in inits],
        f"affine.for {counter.name} = {lower} to {upper} "
        f"step {b.rng.choice((1, 1, 2))}{iter_args(carried, inits)} {{",
    )
    with b.scope([counter, *carried]):
        access(b)
        b.emit(f"affine.yield {typed(next_values(b, carried))}")
    b.end(drop_some(b, results))


def branch(b: Builder) -> None:
    (dim, symbol), types = pick_operands(b), b.pick_types(0, 2)
    test = b.rng.choice(("d - s >= 0", "d mod 2 == 0", "d - 2 >= 0, s - d >= 0"))
    results = b.begin(
        types,
        f"affine.if affine_set<(d)[s] : ({test})>({dim})[{symbol}]{arrow(types)} {{",
    )
    with b.scope():
        b.body("affine.yield", types)
    b.emit("} else {")
    with b.scope():
        b.body("affine.yield", types)
    b.end(results)


def parallel_loop(b: Builder) -> None:
    output, upper = choose_output(b), pick_index(b, "symbol")
    counter = Value(b.new_name(), "index", in_bounds=True, affine="dim")
    results = b.begin(
        ["i32"],
        f"affine.parallel ({counter.name}) = (0) to (symbol({upper})) "
        'reduce ("addi") -> i32 {',
    )
    with b.scope([counter]):
        parallel_trip(b, counter, output)
        b.emit(f"affine.yield {b.summary('i32')} : i32")
    b.end(results)


STATEMENTS: Menu = {
    apply: 1,
    derive_symbol: 1,
    access: 2,
    loop: 4,
    branch: 1,
    parallel_loop: 1,
}
