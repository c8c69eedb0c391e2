"""The program and the inputs of one seed."""

import random
import struct
from dataclasses import dataclass

from . import affine, arithmetic, functions, identities, kernels, memory, structured
from .builder import (
    SIZE,
    Buffer,
    Menu,
    Module,
    random_float_bits,
    random_integer,
    typed,
)

# The index is in bounds. The two buffers of integers may overlap.
SCALARS = ("index", "i1", "i8", "i32", "i32", "i64", "f32", "f32", "f64")
BUFFERS = (
    Buffer("%a", memory.INTS, "i32"),
    Buffer("%b", memory.SHIFTED_INTS, "i32"),
    Buffer("%f", memory.FLOATS, "f32"),
)
RESULTS = ("i64", "i32", "f32", "f64")
SIGNATURE = (
    f"({', '.join([*SCALARS, *(buffer.type for buffer in BUFFERS)])})"
    f" -> ({', '.join(RESULTS)})"
)

# One call, before or after: a word for each scalar and one for the distance from
# %a to %b, then the memory of both, then that of %f. Results replace the first
# words.
NUM_WORDS = len(SCALARS) + 1
RECORD = struct.Struct(f"<{NUM_WORDS}Q{2 * SIZE}I{SIZE}I")
NUM_CALLS = 4

# A program draws from a few families only, so that each gets dense programs too.
FAMILIES = (
    (arithmetic.STATEMENTS, 1.0),
    (identities.STATEMENTS, 0.8),
    (structured.STATEMENTS, 0.85),
    (memory.STATEMENTS, 0.6),
    (kernels.STATEMENTS, 0.2),
    (affine.STATEMENTS, 0.25),
    (functions.STATEMENTS, 0.5),
)


@dataclass(frozen=True)
class Program:
    seed: int
    name: str
    text: str
    inputs: list[bytes]


def draw_input(rng: random.Random) -> bytes:
    def draw(type: str) -> int:
        if type == "index":
            return rng.randrange(SIZE)
        if type.startswith("f"):
            return random_float_bits(rng, type)
        return random_integer(rng, int(type[1:])) % (1 << int(type[1:]))

    return RECORD.pack(
        *map(draw, SCALARS),
        rng.choice((0, 0, 1, SIZE)),
        *(rng.getrandbits(rng.choice((3, 32))) for _ in range(2 * SIZE)),
        *(draw("f32") for _ in range(SIZE)),
    )


def generate(seed: int) -> Program:
    rng = random.Random(seed)
    menu: Menu = {}
    for statements, probability in FAMILIES:
        if rng.random() < probability:
            menu.update(statements)
    module = Module(f"p{seed}", rng, menu, is_exotic=rng.random() < 0.2)
    if module.is_exotic:
        menu.update({arithmetic.vector_op: 8, memory.vector_access: 4})
    b, arguments = functions.start_function(module, rng.randint(3, 9), SCALARS, BUFFERS)
    b.values[0].in_bounds, b.values[0].affine = True, "symbol"

    def leave() -> None:
        picked = [b.pick(type) for type in RESULTS[1:]]
        for value in picked:
            value.used = True
        b.emit(f"return {typed([b.summary('i64', most=8), *picked])}")

    if rng.random() < 0.15:
        b.statements(1)
        functions.graph(b, leave)
    else:
        b.statements(b.fuel)
        leave()
    header = f"@{module.name}({arguments}) -> ({', '.join(RESULTS)})"
    functions.finish_function(b, header)
    inputs = [draw_input(rng) for _ in range(NUM_CALLS)]
    return Program(seed, module.name, "".join(module.functions), inputs)
