"""Builds a program on i64 tensors together with its values, for exact checks."""

from dataclasses import dataclass

import numpy as np


@dataclass
class Tensor:
    name: str
    value: np.ndarray

    @property
    def shape(self):
        return self.value.shape


class Graph:
    """If `dynamic`, each size that is a multiple of 5 is `?` in the types."""

    def __init__(self, seed=0, dynamic=False):
        self.random = np.random.default_rng(seed)
        self.dynamic = dynamic
        self.arguments = []
        self.lines = []

    def is_dynamic(self, size):
        return self.dynamic and size % 5 == 0

    def type(self, shape):
        sizes = "".join("?x" if self.is_dynamic(n) else f"{n}x" for n in shape)
        return f"tensor<{sizes}i64>"

    def typed(self, *tensors):
        types = ", ".join(self.type(t.shape) for t in tensors)
        return f"{', '.join(t.name for t in tensors)} : {types}"

    def emit(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def size(self, size):
        if not self.is_dynamic(size):
            return str(size)
        if size == 5:
            return "%five"
        factor = self.emit(f"arith.constant {size // 5} : index")
        return self.emit(f"arith.muli %five, {factor} : index")

    def sizes(self, shape):
        return f"[{', '.join(map(self.size, shape))}]"

    def argument(self, *shape):
        """Its strides are reversed half of the time."""
        value = self.random.integers(-9, 10, shape)
        if self.random.random() < 0.5:
            value = value.T.copy().T
        self.arguments.append(Tensor(f"%a{len(self.arguments)}", np.asarray(value)))
        return self.arguments[-1]

    def constant(self, *shape):
        value = np.asarray(self.random.integers(-9, 10, shape))
        static = f"tensor<{''.join(f'{n}x' for n in shape)}i64>"
        name = self.emit(f"arith.constant dense<{value.tolist()}> : {static}")
        if static != self.type(shape):
            name = self.emit(f"tensor.cast {name} : {static} to {self.type(shape)}")
        return Tensor(name, value)

    def empty(self, shape):
        sizes = ", ".join(self.size(n) for n in shape if self.is_dynamic(n))
        name = self.emit(f"tensor.empty({sizes}) : {self.type(shape)}")
        return Tensor(name, np.zeros(shape, np.int64))

    def generic(self, maps, inputs, output, body, value):
        """`maps` is like "ik,kj->ij". The body has %x0, %x1..., %o, and sets %r."""
        subscripts = maps.replace("->", ",").split(",")
        loops = sorted(set("".join(subscripts)))
        affine = [
            f"affine_map<({','.join(loops)})->({','.join(s)})>" for s in subscripts
        ]
        kinds = ['"parallel"' if i in subscripts[-1] else '"reduction"' for i in loops]
        scalars = "".join(f"%x{i}: i64, " for i in range(len(inputs)))
        name = self.emit(f"""linalg.generic {{indexing_maps = [{", ".join(affine)}],
          iterator_types = [{", ".join(kinds)}]}}
          ins({self.typed(*inputs)}) outs({self.typed(output)}) {{
          ^bb0({scalars}%o: i64):
            {body}
            linalg.yield %r : i64
          }} -> {self.type(output.shape)}""")
        return Tensor(name, np.asarray(value))

    def map(self, maps, inputs, body, function):
        """`function` gets the inputs with the dimensions of the result."""
        reads, written = maps.split("->")
        views = []
        for read, x in zip(reads.split(","), inputs, strict=True):
            order = "".join(i for i in written if i in read)
            index = tuple(slice(None) if i in read else None for i in written)
            views.append(np.einsum(f"{read}->{order}", x.value)[index])
        with np.errstate(over="ignore"):
            value = np.asarray(function(*views))
        return self.generic(maps, inputs, self.empty(value.shape), body, value)

    def add(self, maps, x, y):
        return self.map(maps, [x, y], "%r = arith.addi %x0, %x1 : i64", np.add)

    def dear(self, maps, x):
        """A map that costs too much to repeat."""
        body = "%k = arith.constant 7 : i64\n %r = arith.remsi %x0, %k : i64"
        return self.map(maps, [x], body, lambda v: np.fmod(v, 7))

    def ramp(self, x, dim):
        """Adds each element's index along `dim`."""
        loops = "abcdef"[: x.value.ndim]
        body = f"""%i = linalg.index {dim} : index
            %n = arith.index_cast %i : index to i64
            %r = arith.addi %x0, %n : i64"""
        index = np.indices(x.shape)[dim]
        return self.map(f"{loops}->{loops}", [x], body, lambda v: v + index)

    def fill(self, shape, number):
        scalar = self.emit(f"arith.constant {number} : i64")
        outs = f"outs({self.typed(self.empty(shape))}) -> {self.type(shape)}"
        name = self.emit(f"linalg.fill ins({scalar} : i64) {outs}")
        return Tensor(name, np.full(shape, number))

    def contract(self, maps, *inputs, initial=None):
        """Sums one input, or the products of two."""
        total = np.einsum(maps, *(x.value for x in inputs))
        initial = initial or self.fill(total.shape, 3)
        body = "%r = arith.addi %x0, %o : i64"
        if len(inputs) == 2:
            body = "%p = arith.muli %x0, %x1 : i64\n %r = arith.addi %o, %p : i64"
        with np.errstate(over="ignore"):
            return self.generic(maps, inputs, initial, body, total + initial.value)

    def view(self, text, x, value):
        types = f"{self.type(x.shape)} into {self.type(value.shape)}"
        return Tensor(self.emit(f"{text} : {types}"), value)

    @staticmethod
    def groups(rank, dim):
        return [[i] for i in range(dim)] + [
            [i, i + 1] if i == dim else [i + 1] for i in range(dim, rank)
        ]

    def collapse(self, x, dim):
        """Joins `dim` and the next."""
        groups = self.groups(x.value.ndim - 1, dim)
        value = x.value.reshape(*x.shape[:dim], -1, *x.shape[dim + 2 :])
        return self.view(f"tensor.collapse_shape {x.name} {groups}", x, value)

    def expand(self, x, dim, outer):
        value = x.value.reshape(*x.shape[:dim], outer, -1, *x.shape[dim + 1 :])
        text = f"tensor.expand_shape {x.name} {self.groups(x.value.ndim, dim)}"
        return self.view(f"{text} output_shape {self.sizes(value.shape)}", x, value)

    def slice(self, x, dim, offset, size, stride=1):
        """A size of 1 drops the dimension."""
        kept = np.take(x.value, offset + stride * np.arange(size), dim)
        offsets = [offset if i == dim else 0 for i in range(kept.ndim)]
        strides = [stride if i == dim else 1 for i in range(kept.ndim)]
        value = kept.squeeze(dim) if size == 1 else kept
        name = self.emit(f"""tensor.extract_slice {x.name}{offsets}
          {self.sizes(kept.shape)} {strides}
          : {self.type(x.shape)} to {self.type(value.shape)}""")
        return Tensor(name, value)

    def concat(self, dim, *pieces):
        value = np.concatenate([x.value for x in pieces], dim)
        names, types = self.typed(*pieces).split(" : ")
        text = f"tensor.concat dim({dim}) {names} : ({types})"
        return Tensor(self.emit(f"{text} -> {self.type(value.shape)}"), value)

    def pad(self, x, dim, low, high):
        counts = [(low, high) if i == dim else (0, 0) for i in range(x.value.ndim)]
        value = np.pad(x.value, counts, constant_values=4)
        lows, highs = map(list, zip(*counts, strict=True))
        indices = ", ".join(f"%i{i}: index" for i in range(value.ndim))
        padding = self.emit("arith.constant 4 : i64")
        name = self.emit(f"""tensor.pad {x.name} low{lows} high{highs} {{
          ^bb0({indices}): tensor.yield {padding} : i64
          }} : {self.type(x.shape)} to {self.type(value.shape)}""")
        return Tensor(name, value)

    def source(self, *results):
        arguments = "".join(f", {self.typed(x)}" for x in self.arguments)
        returned = self.typed(*results)
        body = "\n".join(self.lines)
        return f"""func.func @main(%five: index{arguments})
            -> ({returned.split(" : ")[1]}) {{
          {body}
          return {returned}
        }}"""

    def check(self, entry, *results, options=("optimize=false",)):
        main = entry(self.source(*results), *options)
        arguments = [np.array(5), *(x.value for x in self.arguments)]
        main.check(arguments, *(x.value for x in results))
        return main
