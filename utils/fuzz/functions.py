"""Graphs of blocks, functions, calls and recursion."""

from collections.abc import Callable, Sequence

from .arithmetic import condition
from .builder import Buffer, Builder, Menu, Module, Value, declare, names, typed
from .structured import arrow, if_else

MAX_CALLEES = 2


def draw_graph(b: Builder) -> tuple[list[list[int]], dict[int, int]]:
    """The later successors of each block, and the earlier one of some.

    A backward edge may lead into the middle of another loop, which makes the
    graph irreducible. A block without a successor leaves the region.
    """
    count = b.rng.randint(3, 6)
    forward: list[list[int]] = [[] for _ in range(count)]
    for block in range(1, count):
        forward[b.rng.randrange(max(block - 3, 0), block)].append(block)
    for block in range(count - 1):
        if b.chance(0.35 if forward[block] else 0.75):
            forward[block].append(b.rng.randrange(block + 1, count))
    backward = {
        block: b.rng.randint(1, block)
        for block in range(1, count)
        if len(forward[block]) == 1 and b.chance(0.6)
    }
    return forward, backward


def find_dominators(successors: Sequence[Sequence[int]]) -> list[set[int]]:
    blocks = range(len(successors))
    dominators = [{0}, *(set(blocks) for _ in blocks[1:])]
    for _ in blocks:
        for block in blocks:
            for successor in successors[block]:
                dominators[successor] &= dominators[block] | {successor}
    return dominators


def graph(b: Builder, leave: Callable[[], None]) -> None:
    """Ends the current block, and adds more. `leave` writes an exit."""
    forward, backward = draw_graph(b)
    dominators = find_dominators(
        [
            [*later, backward[block]] if block in backward else later
            for block, later in enumerate(forward)
        ]
    )
    labels = [f"^{b.new_name()[1:]}" for _ in forward]
    # The first argument counts the backward edges that may still be taken.
    signatures = [["i32", *b.pick_types(0, 2)] for _ in forward]
    defined: list[list[Value]] = []

    def edge(block: int, allowance: Value) -> str:
        values = [allowance, *(b.summary(type) for type in signatures[block][1:])]
        return f"{labels[block]}({typed(values)})"

    for block, later in enumerate(forward):
        arguments = b.new_values(signatures[block]) if block else []
        if block:
            b.emit(f"{labels[block]}({declare(arguments)}):")
        seen = [v for d in sorted(dominators[block]) if d < block for v in defined[d]]
        with b.scope([*seen, *arguments], nested=False):
            allowance = arguments[0] if block else b.masked("i32", 7)
            b.statements(b.rng.randint(0, 2))
            edges = [edge(successor, allowance) for successor in later]
            if block in backward:
                test = b.compare("sgt", allowance, b.constant("i32", 0))
                if b.chance(0.5):
                    test = b.arith("andi", test, condition(b))
                less = b.arith("subi", allowance, b.constant("i32", 1))
                b.emit(f"cf.cond_br {test}, {edge(backward[block], less)}, {edges[0]}")
            elif not edges:
                leave()
            elif len(edges) == 1:
                b.emit(f"cf.br {edges[0]}")
            elif len(edges) == 2 and b.chance(0.7):
                b.emit(f"cf.cond_br {condition(b)}, {edges[0]}, {edges[1]}")
            else:
                type = b.rng.choice(("i8", "i32", "i32", "i64"))
                first = b.rng.choice((-2, 2**30 - 1, 2**32)) if type == "i64" else -2
                flag = b.arith("addi", b.masked(type, 3), b.constant(type, first))
                if b.chance(0.3):
                    flag = b.select(condition(b), flag, b.masked(type, 3))
                cases = [f"{case}: {to}" for case, to in enumerate(edges[1:], first)]
                cases.insert(0, f"default: {edges[0]}")
                b.emit(f"cf.switch {flag} : {type}, [{', '.join(cases)}]")
            defined.append(b.values[b.first_local + len(seen) :])


def execute_region(b: Builder) -> None:
    types = b.pick_types(1, 2)
    results = b.begin(types, f"scf.execute_region{arrow(types)} {{")
    with b.scope():
        if b.chance(0.5):
            graph(b, lambda: b.body("scf.yield", types))
        else:
            b.body("scf.yield", types)
    b.end(results)


def start_function(
    module: Module, fuel: int, types: Sequence[str], buffers: Sequence[Buffer]
) -> tuple[Builder, str]:
    """A builder with the arguments in scope, and their declaration."""
    b = Builder(module, fuel)
    b.values, b.buffers = b.new_values(types), list(buffers)
    for value in b.values:
        value.used = True
    return b, declare([*b.values, *b.buffers])


def finish_function(b: Builder, header: str) -> None:
    b.module.functions.append("\n".join([f"func.func {header} {{", *b.lines, "}\n"]))


def call(b: Builder) -> None:
    """Defines a function, perhaps a recursive one, and calls it once or twice."""
    module = b.module
    if module.num_callees == MAX_CALLEES:
        return
    module.num_callees += 1
    name = f"@{module.name}_{module.num_callees}"
    types, result = ["i32", *b.pick_types(1, 2)], b.pick_type()
    passed = b.rng.choices(b.buffers, k=b.rng.randint(0, 2)) if b.buffers else []
    taken = [Buffer(f"%m{i}", m.type, m.element) for i, m in enumerate(passed)]

    def write_call(at: Builder, depth: Value, buffers: Sequence[Buffer]) -> Value:
        operands = [depth, *(at.operand(type) for type in types[1:])]
        operands += [Value(buffer.name, buffer.type) for buffer in buffers]
        signature = f"({', '.join(value.type for value in operands)}) -> {result}"
        return at.op(result, f"func.call {name}({names(operands)}) : {signature}")

    callee, arguments = start_function(module, b.rng.randint(1, 4), types, taken)
    callee.may_store = b.may_store
    depth = callee.values[0]

    def recurse() -> Value:
        callee.statements(1)
        less = callee.arith("subi", depth, callee.constant("i32", 1))
        write_call(callee, less, taken)
        return callee.summary(result)

    if b.chance(0.25):
        test = callee.compare("sgt", depth, callee.constant("i32", 0))
        if_else(callee, test, result, recurse, lambda: callee.operand(result))
    if b.chance(0.35):
        graph(callee, lambda: callee.body("return", [result]))
    else:
        callee.body("return", [result])
    finish_function(callee, f"private {name}({arguments}) -> {result}")
    for _ in range(b.rng.choice((1, 1, 2))):
        write_call(b, b.masked("i32", 3), passed)


STATEMENTS: Menu = {execute_region: 1, call: 3}
