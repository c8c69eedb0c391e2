"""Writes one function on tensors, and computes what it should give."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .reference import Array, Reference, round_to

SIZES = (1, 2, 3, 4, 5, 7, 8, 12, 16, 17, 33, 64, 130)
MAX_ELEMENTS = 20_000


class Dim(NamedTuple):
    size: int
    # The SSA value of a dynamic size.
    value: str | None = None

    @property
    def operand(self) -> str:
        return self.value or str(self.size)


Shape = tuple[Dim, ...]


def tensor_type(shape: Sequence[Dim], element: str) -> str:
    sizes = "".join("?x" if dim.value else f"{dim.size}x" for dim in shape)
    return f"tensor<{sizes}{element}>"


def sizes(shape: Sequence[Dim]) -> tuple[int, ...]:
    return tuple(dim.size for dim in shape)


@dataclass(eq=False)
class Tensor:
    name: str
    shape: Shape
    element: str
    reference: Reference

    @property
    def type(self) -> str:
        return tensor_type(self.shape, self.element)

    @property
    def rank(self) -> int:
        return len(self.shape)


def typed(*tensors: Tensor) -> str:
    names = ", ".join(tensor.name for tensor in tensors)
    return f"{names} : {', '.join(tensor.type for tensor in tensors)}"


def affine_map(loops: str, subscripts: str) -> str:
    """Each is a string of one character for each loop or subscript."""
    return f"affine_map<({', '.join(loops)}) -> ({', '.join(subscripts)})>"


class Builder:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.dynamic_share = self.random.choice((0, 0, 0.4, 1))
        self.has_empty_sizes = self.chance(0.1)
        self.narrow = self.random.choice(("f32", "f32", "f16", "bf16"))
        self.lines: list[str] = []
        self.arguments: list[tuple[Tensor, Array]] = []
        self.tensors: list[Tensor] = []

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def emit(self, text: str) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"  {name} = {text}")
        return name

    def define(self, text: str, shape: Shape, element: str, ref: Reference) -> Tensor:
        self.tensors.append(Tensor(self.emit(text), shape, element, ref))
        return self.tensors[-1]

    def scalar(self, value: float, type: str) -> str:
        return self.emit(f"arith.constant {value!r} : {type}")

    def index(self, op: str, a: Dim, b: Dim, size: int) -> Dim:
        """The dimension of `size` that `op` computes from two others."""
        if not a.value and not b.value:
            return Dim(size)
        x, y = (dim.value or self.scalar(dim.size, "index") for dim in (a, b))
        return Dim(size, self.emit(f"arith.{op} {x}, {y} : index"))

    def new_dim(self, others: Sequence[Dim] = ()) -> Dim:
        """If it is dynamic, its size has no value until an argument has it."""
        room = MAX_ELEMENTS // max(1, int(np.prod(sizes(others))))
        size = self.random.choice([size for size in SIZES if size <= max(room, 1)])
        if self.has_empty_sizes and self.chance(0.2):
            size = 0
        return Dim(size, "?" if self.chance(self.dynamic_share) else None)

    def argument(self, shape: Shape, element: str, scale: float = 1) -> Tensor:
        data = round_to(self.numbers.standard_normal(sizes(shape)) * scale, element)
        name, type = f"%arg{len(self.arguments)}", tensor_type(shape, element)
        known = []
        for position, dim in enumerate(shape):
            if dim.value == "?" or (dim.value and self.chance(0.5)):
                index = self.scalar(position, "index")
                dim = Dim(dim.size, self.emit(f"tensor.dim {name}, {index} : {type}"))
            known.append(dim)
        self.tensors.append(Tensor(name, tuple(known), element, Reference.exact(data)))
        self.arguments.append((self.tensors[-1], data))
        return self.tensors[-1]

    def constant(self, shape: Shape, element: str) -> Tensor:
        data = self.numbers.integers(-16, 17, sizes(shape)) / 16
        text = f"arith.constant dense<{data.tolist()}> : {tensor_type(shape, element)}"
        return self.define(text, shape, element, Reference.exact(data))

    def partner(self, shape: Shape, element: str, scale: float = 1) -> Tensor:
        """An old tensor that fits, a constant or a new argument."""
        fitting = [
            tensor
            for tensor in self.tensors
            if tensor.type == tensor_type(shape, element)
            and sizes(tensor.shape) == sizes(shape)
        ]
        if fitting and self.chance(0.5):
            return self.random.choice(fitting)
        is_static = not any(dim.value for dim in shape)
        if is_static and 0 < np.prod(sizes(shape)) <= 64 and self.chance(0.25):
            return self.constant(shape, element)
        return self.argument(shape, element, scale)

    def empty(self, shape: Shape, element: str) -> Tensor:
        dynamic = ", ".join(dim.value for dim in shape if dim.value)
        name = self.emit(f"tensor.empty({dynamic}) : {tensor_type(shape, element)}")
        return Tensor(name, shape, element, Reference.exact(np.zeros(sizes(shape))))

    def fill(self, shape: Shape, element: str, value: float) -> Tensor:
        scalar, out = self.scalar(value, element), self.empty(shape, element)
        name = self.emit(
            f"linalg.fill ins({scalar} : {element}) outs({typed(out)}) -> {out.type}"
        )
        filled = Reference.exact(np.full(sizes(shape), value))
        return Tensor(name, shape, element, filled)

    def named(
        self, op: str, inputs: Sequence[Tensor], out: Tensor, ref: Reference
    ) -> Tensor:
        text = f"linalg.{op} ins({typed(*inputs)}) outs({typed(out)}) -> {out.type}"
        return self.define(text, out.shape, out.element, ref)

    def generic(
        self,
        loops: str,
        operands: Sequence[tuple[Tensor, str]],
        body: Sequence[str],
        ref: Reference,
    ) -> Tensor:
        """The last operand is the output. `body` computes %r from %a, %b and %c."""
        *inputs, out = (tensor for tensor, _ in operands)
        maps = ", ".join(affine_map(loops, subscripts) for _, subscripts in operands)
        kinds = ", ".join(
            '"parallel"' if loop in operands[-1][1] else '"reduction"' for loop in loops
        )
        arguments = ", ".join(
            f"%{name}: {tensor.element}"
            for name, tensor in zip("abc", (*inputs, out), strict=False)
        )
        lines = "".join(f"    {line}\n" for line in body)
        text = (
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}\n"
            f"      ins({typed(*inputs)}) outs({typed(out)}) {{\n"
            f"  ^bb0({arguments}):\n{lines}    linalg.yield %r : {out.element}\n"
            f"  }} -> {out.type}"
        )
        return self.define(text, out.shape, out.element, ref)

    def finish(self, results: Sequence[Tensor]) -> str:
        arguments = ", ".join(f"{x.name}: {x.type}" for x, _ in self.arguments)
        types = ", ".join(result.type for result in results)
        header = f"func.func @main({arguments}) -> ({types}) {{"
        return "\n".join([header, *self.lines, f"  return {typed(*results)}", "}\n"])
