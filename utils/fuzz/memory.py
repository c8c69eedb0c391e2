"""Accesses to buffers that may alias, and parallel loops."""

from . import arithmetic
from .builder import SIZE, Buffer, Builder, Menu, Value, declare

INTS = f"memref<{SIZE}xi32>"
SHIFTED_INTS = f"memref<{SIZE}xi32, strided<[1], offset: ?>>"
FLOATS = f"memref<{SIZE}xf32>"


def load_from(b: Builder, buffer: Buffer, position: Value) -> Value:
    text = f"memref.load {buffer.name}[{position}] : {buffer.type}"
    return b.op(buffer.element, text)


def store_to(b: Builder, buffer: Buffer, position: Value, value: Value) -> None:
    b.emit(f"memref.store {value}, {buffer.name}[{position}] : {buffer.type}")


def load(b: Builder) -> None:
    if b.buffers:
        load_from(b, b.rng.choice(b.buffers), b.position())


def store(b: Builder) -> None:
    if b.buffers and b.may_store:
        buffer = b.rng.choice(b.buffers)
        store_to(b, buffer, b.position(), b.summary(buffer.element, most=1))


def reload(b: Builder) -> None:
    """Two accesses to one element, and between them perhaps a write to it."""
    if not b.buffers:
        return
    buffer, position = b.rng.choice(b.buffers), b.position()
    if b.may_store and b.chance(0.5):
        store_to(b, buffer, position, b.pick(buffer.element))
    else:
        load_from(b, buffer, position)
    if b.chance(0.5):
        store(b)
    b.statements(b.rng.randint(0, 1))
    load_from(b, buffer, position)


def view(b: Builder) -> None:
    """Another name for a buffer of integers, or for one of two."""
    buffers = [buffer for buffer in b.buffers if buffer.element == "i32"]
    if not buffers:
        return

    def relax(buffer: Buffer) -> Value:
        text = f"memref.cast {buffer.name} : {buffer.type} to {SHIFTED_INTS}"
        return b.begin([SHIFTED_INTS], text)[0]

    alias = relax(b.rng.choice(buffers))
    if b.chance(0.5):
        other, test = relax(b.rng.choice(buffers)), arithmetic.condition(b)
        text = f"arith.select {test}, {alias}, {other} : {SHIFTED_INTS}"
        [alias] = b.begin([SHIFTED_INTS], text)
    b.buffers.append(Buffer(alias.name, SHIFTED_INTS, "i32"))


def allocate(b: Builder) -> None:
    """A filled buffer of twice the size, and two windows on it that may overlap."""
    if not b.may_store or b.depth:
        return
    type = f"memref<{2 * SIZE}xi32>"
    [whole] = b.begin([type], f"memref.{b.rng.choice(('alloc', 'alloca'))}() : {type}")
    b.emit(f"linalg.fill ins({b.operand('i32')} : i32) outs({whole} : {type})")
    for _ in range(2):
        text = f"memref.subview {whole}[{b.position()}] [{SIZE}] [1] : {type}"
        [window] = b.begin([SHIFTED_INTS], f"{text} to {SHIFTED_INTS}")
        b.buffers.append(Buffer(window.name, SHIFTED_INTS, "i32"))
    reload(b)


def vector_access(b: Builder) -> None:
    if not b.buffers:
        return
    buffer = b.rng.choice(b.buffers)
    type = f"vector<4x{buffer.element}>"
    start = b.constant("index", b.rng.randint(0, SIZE - 4))
    place = f"{buffer.name}[{start}] : {buffer.type}, {type}"
    if b.may_store and b.chance(0.5):
        b.emit(f"vector.store {b.pick(type)}, {place}")
    else:
        b.op(type, f"vector.load {place}")


def choose_output(b: Builder) -> Buffer | None:
    return b.rng.choice(b.buffers) if b.buffers and b.may_store else None


def parallel_trip(b: Builder, counter: Value, output: Buffer | None) -> None:
    """Updates its own element of `output`, and reads nothing that may alias it."""
    b.may_store = False
    if output:
        b.buffers = [other for other in b.buffers if other.element != output.element]
        load_from(b, output, counter)
    b.statements(b.rng.randint(1, 2))
    if output:
        store_to(b, output, counter, b.summary(output.element))


def parallel_loop(b: Builder) -> None:
    output, upper = choose_output(b), b.position()
    counter = Value(b.new_name(), "index", in_bounds=True)
    if b.chance(0.4):
        b.emit(f"scf.forall ({counter.name}) in ({upper}) {{")
        with b.scope([counter]):
            parallel_trip(b, counter, output)
        b.end([])
        return
    zero, one, init = b.constant("index", 0), b.constant("index", 1), b.operand("i32")
    results = b.begin(
        ["i32"],
        f"scf.parallel ({counter.name}) = ({zero}) to ({upper}) step ({one}) "
        f"init ({init}) -> i32 {{",
    )
    with b.scope([counter]):
        parallel_trip(b, counter, output)
        total, pair = b.summary("i32"), b.new_values(["i32", "i32"])
        b.emit(f"scf.reduce({total} : i32) {{ ^bb0({declare(pair)}):")
        with b.scope():
            name = b.rng.choice(("addi", "xori", "maxsi"))
            b.emit(f"scf.reduce.return {b.arith(name, *pair)} : i32")
        b.end([])
    b.end(results)


STATEMENTS: Menu = {
    load: 4,
    store: 4,
    reload: 4,
    view: 1,
    allocate: 1,
    parallel_loop: 2,
}
