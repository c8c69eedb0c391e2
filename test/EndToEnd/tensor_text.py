"""Writes a linalg program and computes it in float64 at the same time."""

import numpy as np

DTYPES = {"f16": np.float16, "f32": np.float32, "f64": np.float64}
OPS = {
    "arith.addf": np.add,
    "arith.subf": np.subtract,
    "arith.mulf": np.multiply,
    "arith.divf": np.divide,
    "arith.maximumf": np.maximum,
    "arith.negf": np.negative,
    "math.exp": np.exp,
    "math.tanh": np.tanh,
    "math.sqrt": np.sqrt,
}
NAMED = {
    "mk,kn->mn": "matmul",
    "bmk,bkn->bmn": "batch_matmul",
    "mk,k->m": "matvec",
    "k,kn->n": "vecmat",
}


class Tensor:
    def __init__(self, program, name, value, element):
        self.program, self.name, self.element = program, name, element
        self.value = np.asarray(value, np.float64)
        self.shape = self.value.shape
        self.type = program.spell(self.shape, element)

    def __add__(self, other):
        return self.program.map("arith.addf", self, other)

    def __sub__(self, other):
        return self.program.map("arith.subf", self, other)

    def __mul__(self, other):
        return self.program.map("arith.mulf", self, other)

    def __truediv__(self, other):
        return self.program.map("arith.divf", self, other)

    def __matmul__(self, other):
        rank = len(self.shape), len(other.shape)
        subscripts = dict(zip([(2, 2), (3, 3), (2, 1), (1, 2)], NAMED, strict=True))
        return self.program.einsum(subscripts[rank], self, other)


class Program:
    """Every dimension whose size is in `dynamic` is written as `?`."""

    def __init__(self, seed=0, dynamic=()):
        self.random = np.random.default_rng(seed)
        self.dynamic = set(dynamic)
        self.arguments, self.lines = [], []

    def spell(self, shape, element):
        sizes = ["?" if size in self.dynamic else str(size) for size in shape]
        return f"tensor<{'x'.join([*sizes, element])}>"

    def emit(self, text):
        self.lines.append(f"  %v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def draw(self, shape, element):
        scale = np.sqrt(shape[0]) if shape else 1
        return np.asarray(self.random.normal(size=shape) / scale, DTYPES[element])

    def argument(self, *shape, element="f32"):
        name = f"%a{len(self.arguments)}"
        self.arguments.append(Tensor(self, name, self.draw(shape, element), element))
        return self.arguments[-1]

    def constant(self, *shape):
        data = self.draw(shape, "f32")
        text = f'dense<"0x{data.tobytes().hex()}"> : {self.spell(shape, "f32")}'
        return Tensor(self, self.emit(f"arith.constant {text}"), data, "f32")

    def size(self, size, operands):
        tensor = next(t for t in [*operands, *self.arguments] if size in t.shape)
        dim = self.emit(f"arith.constant {tensor.shape.index(size)} : index")
        return self.emit(f"tensor.dim {tensor.name}, {dim} : {tensor.type}")

    def output(self, shape, element, operands, fill=None):
        sizes = [self.size(n, operands) for n in shape if n in self.dynamic]
        type = self.spell(shape, element)
        name = self.emit(f"tensor.empty({', '.join(sizes)}) : {type}")
        if fill is not None:
            scalar = self.emit(f"arith.constant {fill:.1e} : {element}")
            ins = f"ins({scalar} : {element})"
            name = self.emit(f"linalg.fill {ins} outs({name} : {type}) -> {type}")
        return name

    def structured(self, op, operands, output, value, element, body=""):
        type = self.spell(value.shape, element)
        names = ", ".join(operand.name for operand in operands)
        types = ", ".join(operand.type for operand in operands)
        if body:
            elements = [*(operand.element for operand in operands), element]
            block = ", ".join(f"%x{i}: {e}" for i, e in enumerate(elements))
            body = f"{{\n  ^bb0({block}):\n    {body}\n  }}"
        text = f"{op} ins({names} : {types}) outs({output} : {type}) {body} -> {type}"
        return Tensor(self, self.emit(text), value, element)

    @staticmethod
    def maps(subscripts):
        """The attributes for subscripts such as `ij->i0`, where 0 is itself."""
        parts = subscripts.replace("->", ",").split(",")
        loops = [loop for loop in dict.fromkeys(parts[-1] + "".join(parts))]
        loops = [loop for loop in loops if loop != "0"]
        maps = [f"affine_map<({', '.join(loops)}) -> ({', '.join(p)})>" for p in parts]
        kinds = ['"parallel"' if n in parts[-1] else '"reduction"' for n in loops]
        return f"indexing_maps = [{', '.join(maps)}]", f"[{', '.join(kinds)}]"

    def generic(self, subscripts, operands, body, value, element, output=None):
        maps, kinds = self.maps(subscripts)
        output = output or self.output(value.shape, element, operands)
        op = f"linalg.generic {{{maps}, iterator_types = {kinds}}}"
        body += f"\n    linalg.yield %r : {element}"
        return self.structured(op, operands, output, value, element, body)

    def map(self, op, *operands):
        """Broadcasts as NumPy does. A number is a constant."""
        tensors = [operand for operand in operands if isinstance(operand, Tensor)]
        element = tensors[0].element
        value = np.asarray(OPS[op](*(getattr(o, "value", o) for o in operands)))
        loops = "abcdefgh"[: value.ndim]
        parts, names = [], []
        for operand in operands:
            if not isinstance(operand, Tensor):
                names.append(self.emit(f"arith.constant {operand:.9e} : {element}"))
                continue
            names.append(f"%x{len(parts)}")
            dims = range(value.ndim - len(operand.shape), value.ndim)
            own = zip(dims, operand.shape, strict=True)
            parts.append(
                "".join(loops[d] if n == value.shape[d] else "0" for d, n in own)
            )
        body = f"%r = {op} {', '.join(names)} : {element}"
        return self.generic(
            f"{','.join(parts)}->{loops}", tensors, body, value, element
        )

    def cast(self, x, element):
        op = "extf" if element > x.element else "truncf"
        loops = "abcdefgh"[: len(x.shape)]
        body = f"%r = arith.{op} %x0 : {x.element} to {element}"
        return self.generic(f"{loops}->{loops}", [x], body, x.value, element)

    def einsum(self, subscripts, a, b, *, generic=False, into=0.0):
        """`into` is a number or a tensor to add to."""
        value = np.einsum(subscripts, a.value, b.value) + getattr(into, "value", into)
        value, element = np.asarray(value), max(a.element, b.element, "f32")
        if isinstance(into, Tensor):
            output = into.name
        else:
            output = self.output(value.shape, element, [a, b], into)
        if generic:
            body = f"%p = arith.mulf %x0, %x1 : {element}\n"
            body += f"    %r = arith.addf %p, %x2 : {element}"
            return self.generic(subscripts, [a, b], body, value, element, output)
        op = NAMED.get(subscripts) or f"contract {self.maps(subscripts)[0]}"
        return self.structured(f"linalg.{op}", [a, b], output, value, element)

    def reduce(self, x, axis, *, op="arith.addf", keep=False, start=0.0):
        value = OPS[op].reduce(x.value, axis, keepdims=keep, initial=start)
        value, loops = np.asarray(value), "abcdefgh"[: len(x.shape)]
        subscripts = f"{loops}->{loops.replace(loops[axis], '0' if keep else '')}"
        body = f"%r = {op} %x0, %x1 : {x.element}"
        output = self.output(value.shape, x.element, [x], start)
        return self.generic(subscripts, [x], body, value, x.element, output)

    def named(self, op, x, value, suffix):
        output = self.output(value.shape, x.element, [x])
        outs = f"outs({output} : {self.spell(value.shape, x.element)})"
        text = f"linalg.{op} ins({x.name} : {x.type}) {outs} {suffix}"
        return Tensor(self, self.emit(text), value, x.element)

    def transpose(self, x, *order):
        order = list(order or reversed(range(len(x.shape))))
        value = x.value.transpose(order)
        return self.named("transpose", x, value, f"permutation = {order}")

    def broadcast(self, x, axis, size):
        value = np.repeat(np.expand_dims(x.value, axis), size, axis)
        return self.named("broadcast", x, value, f"dimensions = [{axis}]")

    def rearrange(self, text, x, value):
        text += f" {self.spell(value.shape, x.element)}"
        return Tensor(self, self.emit(text), value, x.element)

    def hide_sizes(self, x):
        """Casts `x` to a type with no static size."""
        type = f"tensor<{'?x' * len(x.shape)}{x.element}>"
        name = self.emit(f"tensor.cast {x.name} : {x.type} to {type}")
        hidden = Tensor(self, name, x.value, x.element)
        hidden.type = type
        return hidden

    def collapse(self, x):
        """Joins the first two dimensions."""
        groups = [[0, 1], *([dim] for dim in range(2, len(x.shape)))]
        text = f"tensor.collapse_shape {x.name} {groups} : {x.type} into"
        return self.rearrange(text, x, x.value.reshape(-1, *x.shape[2:]))

    def expand(self, x, outer):
        """Splits the first dimension."""
        value = x.value.reshape(outer, -1, *x.shape[1:])
        groups = [[0, 1], *([dim] for dim in range(2, value.ndim))]
        sizes = [self.size(n, [x]) if n in self.dynamic else n for n in value.shape]
        shape = f"output_shape [{', '.join(map(str, sizes))}]"
        text = f"tensor.expand_shape {x.name} {groups} {shape} : {x.type} into"
        return self.rearrange(text, x, value)

    def slice(self, x, axis, start, size, step=1):
        rank = len(x.shape)
        offsets, steps, sizes = [0] * rank, [1] * rank, list(x.shape)
        offsets[axis], steps[axis], sizes[axis] = start, step, size
        value = x.value.take(range(start, start + size * step, step), axis)
        sizes = [self.size(n, [x]) if n in self.dynamic else n for n in sizes]
        bounds = f"{offsets} [{', '.join(map(str, sizes))}] {steps}"
        text = f"tensor.extract_slice {x.name}{bounds} : {x.type} to"
        return self.rearrange(text, x, value)

    def concat(self, a, b, axis):
        text = f"tensor.concat dim({axis}) {a.name}, {b.name} : ({a.type}, {b.type}) ->"
        return self.rearrange(text, a, np.concatenate([a.value, b.value], axis))

    def inputs(self):
        return [a.value.astype(DTYPES[a.element]) for a in self.arguments]

    def text(self, *results):
        arguments = ", ".join(f"{a.name}: {a.type}" for a in self.arguments)
        names = ", ".join(result.name for result in results)
        types = ", ".join(result.type for result in results)
        lines = [f"func.func @main({arguments}) -> ({types}) {{", *self.lines]
        return "\n".join([*lines, f"  return {names} : {types}", "}", ""])
