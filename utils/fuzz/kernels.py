"""Elementwise `linalg` ops on buffers, and on tensors with broadcasts and transposes.

Every dimension of a tensor has one size, whether or not its type says so.
"""

import re
from collections.abc import Sequence

from . import arithmetic, identities
from .builder import Builder, Menu, Module, Value, declare, is_float, names, types_of
from .memory import choose_output
from .structured import if_else

EXTENT = 3
BODY_MENU: Menu = {**arithmetic.STATEMENTS, **identities.STATEMENTS}


def get_shape(shaped: Value) -> list[str]:
    return re.findall(r"([?\d])x", shaped.type)


def get_element(shaped: Value) -> str:
    return "f32" if "f32" in shaped.type else "i32"


def draw_type(b: Builder, rank: int, element: str) -> str:
    sizes = b.rng.choices((f"{EXTENT}x", "?x"), k=rank)
    return f"tensor<{''.join(sizes)}{element}>"


def generic(b: Builder, inputs: Sequence[Value], outputs: Sequence[Value]) -> None:
    """No input has a higher rank than the outputs, which have one."""
    loops = ["i", "j"][: len(get_shape(outputs[0]))]
    operands = [*inputs, *outputs]
    subscripts = [b.rng.sample(loops, len(get_shape(value))) for value in operands]
    maps = ", ".join(
        f"affine_map<({', '.join(loops)}) -> ({', '.join(subscript)})>"
        for subscript in subscripts
    )
    kinds = ", ".join(['"parallel"'] * len(loops))
    elements = b.new_values([get_element(value) for value in operands])
    ins = f"ins({names(inputs)} : {types_of(inputs)}) " if inputs else ""
    results = b.begin(
        [output.type for output in outputs if output.type.startswith("tensor")],
        f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} {ins}"
        f"outs({names(outputs)} : {types_of(outputs)}) {{ ^bb0({declare(elements)}):",
    )
    module, fuel = b.module, b.fuel
    b.module, b.fuel = Module(module.name, module.rng, BODY_MENU), 2
    with b.scope():
        # Few of the values around it, so that the body works on its elements.
        b.values, b.first_local = [*b.rng.choices(b.values, k=2), *elements], 2
        if b.chance(0.1):
            b.op("index", "linalg.index 0 : index")
        b.body("linalg.yield", [get_element(output) for output in outputs])
    b.module, b.fuel = module, fuel
    b.emit(f"}} -> ({types_of(results)})" if results else "}")
    b.tensors += results


def buffer_kernel(b: Builder) -> None:
    if output := choose_output(b):
        # An input that overlapped the output only in part would be a race.
        others = [m for m in b.buffers if m.element != output.element or m == output]
        inputs = [Value(other.name, other.type) for other in others[-2:]]
        generic(b, inputs, [Value(output.name, output.type)])


def create_tensor(b: Builder) -> None:
    element, rank = b.rng.choice(("i32", "f32")), b.rng.randint(1, 2)
    type = draw_type(b, rank, element)
    static = type.replace("?", str(EXTENT))
    if b.chance(0.25):
        sizes = names([b.constant("index", EXTENT) for _ in range(type.count("?"))])
        [empty] = b.begin([type], f"tensor.empty({sizes}) : {type}")
        ins = f"ins({b.operand(element)} : {element})"
        text = f"linalg.fill {ins} outs({empty} : {type}) -> {type}"
    else:
        scalars = names([b.pick(element) for _ in range(EXTENT**rank)])
        text = f"tensor.from_elements {scalars} : {static}"
        if type != static:
            text = f"tensor.cast {b.begin([static], text)[0]} : {static} to {type}"
    b.tensors += b.begin([type], text)


def pick_tensor(b: Builder, most_rank: int = 2) -> Value:
    return b.rng.choice([t for t in b.tensors if len(get_shape(t)) <= most_rank][-3:])


def map_tensors(b: Builder) -> None:
    output = pick_tensor(b)
    rank = len(get_shape(output))
    inputs = [pick_tensor(b, rank) for _ in range(b.rng.randint(1, 2))]
    generic(b, inputs, [output] * b.rng.choice((1, 1, 1, 2)))


def update(b: Builder, tensor: Value) -> Value:
    """A tensor of the same type that depends on `tensor`."""
    type = tensor.type
    if b.chance(0.5):
        generic(b, [pick_tensor(b, len(get_shape(tensor)))], [tensor])
        return b.tensors[-1]
    other = b.rng.choice([tensor, *(t for t in b.tensors if t.type == type)])
    ops = ("mulf", "subf") if is_float(get_element(tensor)) else ("muli", "subi")
    text = f"arith.{b.rng.choice(ops)} {tensor}, {other} : {type}"
    b.tensors += b.begin([type], text)
    return b.tensors[-1]


def branch_on_tensors(b: Builder) -> None:
    tensor, test = pick_tensor(b), arithmetic.condition(b)
    if_else(b, test, tensor.type, lambda: update(b, tensor), lambda: tensor)
    b.tensors.append(b.values.pop())


def loop_on_tensors(b: Builder) -> None:
    tensor, upper = pick_tensor(b), b.position()
    zero, one = b.constant("index", 0), b.constant("index", 1)
    counter, carried = b.new_values(["index", tensor.type])
    results = b.begin(
        [tensor.type],
        f"scf.for {counter.name} = {zero} to {upper} step {one} "
        f"iter_args({carried.name} = {tensor}) -> {tensor.type} {{",
    )
    with b.scope([counter]):
        b.emit(f"scf.yield {update(b, carried)} : {tensor.type}")
    b.end([])
    b.tensors += results


def tensor_kernels(b: Builder) -> None:
    for _ in range(b.rng.randint(0 if b.tensors else 1, 2)):
        create_tensor(b)
    steps = (map_tensors, branch_on_tensors, loop_on_tensors)
    for step in b.rng.choices(steps, (5, 1, 1), k=b.rng.randint(1, 3)):
        step(b)
    if b.chance(0.2):
        update(b, pick_tensor(b))
    for tensor in (b.tensors[-1], pick_tensor(b)):
        place = [
            b.constant("index", b.rng.randrange(EXTENT)) for _ in get_shape(tensor)
        ]
        text = f"tensor.extract {tensor}[{names(place)}] : {tensor.type}"
        b.op(get_element(tensor), text)
    if b.chance(0.2):
        b.op("index", f"tensor.dim {tensor}, {b.constant('index', 0)} : {tensor.type}")


STATEMENTS: Menu = {buffer_kernel: 3, tensor_kernels: 6}
