"""Writes one MLIR function of `linalg` and `tensor` ops with static shapes."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from superopt._trace.locations import user_location
from superopt._types import DType, ScalarKernel, element_type

Shape = tuple[int, ...]
#: For each dimension of an operand, its loop or an affine expression of the loops.
Subscripts = Sequence[int | str]
#: Given the scalars of the inputs and then of the outputs, the lines of a region
#: and the scalars that it yields.
Body = Callable[..., tuple[list[str], list[str]]]


def is_float(dtype: DType) -> bool:
    return dtype.kind == "f" or dtype.name == "bfloat16"


def _join(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


@dataclass(frozen=True)
class Value:
    name: str
    dtype: DType
    shape: Shape
    #: Whether `name` is a scalar, which every element equals.
    splat: bool = False

    @property
    def element(self) -> str:
        return element_type(self.dtype)

    @property
    def type(self) -> str:
        return f"tensor<{''.join(f'{size}x' for size in self.shape)}{self.element}>"


def _typed(values: Sequence[Value]) -> str:
    return f"{_join(v.name for v in values)} : {_join(v.type for v in values)}"


def _literal(scalar: NDArray[Any]) -> str:
    if scalar.dtype.kind == "b":
        return str(bool(scalar)).lower()
    if not is_float(scalar.dtype):
        text = str(scalar.view(f"i{scalar.itemsize}"))
    elif math.isfinite(float(scalar)):
        text = np.format_float_scientific(float(scalar), trim="0")
    else:
        text = f"0x{int(scalar.view(f'u{scalar.itemsize}')):X}"
    return f"{text} : {element_type(scalar.dtype)}"


class Graph:
    def __init__(self) -> None:
        self._ops: list[str] = []
        self._symbols: dict[str, str] = {}
        self._functions: list[str] = []
        self._numbers = itertools.count()

    def emit(self, op: str, dtype: DType, shape: Shape, splat: bool = False) -> Value:
        """Adds an op of one result. If `op` ends in a space, its type follows."""
        value = Value(f"%{next(self._numbers)}", dtype, shape, splat)
        op += value.type if op.endswith(" ") else ""
        self._ops.append(f"{value.name} = {op} {user_location()}")
        return value

    def constant(self, number: Any, dtype: DType, shape: Shape = ()) -> Value:
        literal = _literal(np.asarray(number, dtype))
        return self.emit(f"arith.constant {literal}", dtype, shape, splat=True)

    def dense(self, array: NDArray[Any]) -> Value:
        if array.dtype.kind == "b":
            elements = str(array.tolist()).lower()
        else:
            elements = f'"0x{array.tobytes().hex().upper()}"'
        op = f"arith.constant dense<{elements}> : "
        return self.emit(op, array.dtype, array.shape)

    def empty(self, dtype: DType, shape: Shape) -> Value:
        return self.emit("tensor.empty() : ", dtype, shape)

    def tensor(self, value: Value) -> Value:
        if not value.splat:
            return value
        empty = self.empty(value.dtype, value.shape)
        if 0 in value.shape:
            return empty
        op = f"linalg.fill ins({value.name} : {value.element}) outs({_typed([empty])})"
        return self.emit(f"{op} -> ", value.dtype, value.shape)

    def generic(
        self,
        loops: Shape,
        inputs: Sequence[tuple[Value, Subscripts]],
        outputs: Sequence[Value],
        subscripts: Subscripts,
        body: Body,
    ) -> list[Value]:
        """The loops that `subscripts`, the outputs' own, leave out are reductions."""
        if 0 in loops:
            return list(outputs)
        location = user_location()
        # A splat is captured by the body, unless it alone gives a loop's size.
        sized = {s for v, at in inputs if not v.splat for s in at} | set(subscripts)
        if not sized.issuperset(range(len(loops))):
            inputs = [(self.tensor(value), at) for value, at in inputs]
        outputs = [self.tensor(value) for value in outputs]

        ins = [(value, at) for value, at in inputs if not value.splat]
        reads = [v.name if v.splat else f"%in{i}" for i, (v, _) in enumerate(inputs)]
        writes = [f"%out{i}" for i in range(len(outputs))]
        operands = zip(reads + writes, [v for v, _ in inputs] + outputs, strict=True)
        block = _join(
            f"{n}: {v.element} {location}" for n, v in operands if not v.splat
        )
        dims = _join(f"d{loop}" for loop in range(len(loops)))
        maps = _join(
            f"affine_map<({dims}) -> "
            f"({_join(s if isinstance(s, str) else f'd{s}' for s in at)})>"
            for at in [at for _, at in ins] + [subscripts] * len(outputs)
        )
        iterators = _join(
            '"parallel"' if loop in subscripts else '"reduction"'
            for loop in range(len(loops))
        )
        lines, yielded = body(*reads, *writes)
        ending = f"linalg.yield {_join(yielded)} : {_join(v.element for v in outputs)}"
        results = [replace(v, name=f"%{next(self._numbers)}") for v in outputs]
        self._ops += [
            f"{_join(v.name for v in results)} = linalg.generic "
            f"{{indexing_maps = [{maps}], iterator_types = [{iterators}]}}",
            (f"    ins({_typed([v for v, _ in ins])})" if ins else "   ")
            + f" outs({_typed(outputs)}) {{",
            f"^bb0({block}):",
            *(f"  {line} {location}" for line in [*lines, ending]),
            f"}} -> ({_join(v.type for v in results)}) {location}",
        ]
        return results

    def map(
        self, inputs: Sequence[Value], dtypes: Sequence[DType], body: Body
    ) -> list[Value]:
        """Applies `body` to each element of the broadcast inputs."""
        shape = np.broadcast_shapes(*(value.shape for value in inputs))
        operands = [(v, broadcast_subscripts(v.shape, shape)) for v in inputs]
        outputs = [self.empty(dtype, shape) for dtype in dtypes]
        return self.generic(shape, operands, outputs, range(len(shape)), body)

    def view(self, value: Value, shape: Shape, subscripts: Subscripts) -> Value:
        """The tensor of `shape` whose elements are `value[subscripts]`."""
        if value.splat:
            return replace(value, shape=shape)
        loops = range(len(shape))
        if shape == value.shape and list(subscripts) == list(loops):
            return value
        outputs = [self.empty(value.dtype, shape)]
        inputs = [(value, subscripts)]
        return self.generic(shape, inputs, outputs, loops, lambda x, _: ([], [x]))[0]

    def call(self, kernel: ScalarKernel, inputs: Sequence[Value]) -> list[Value]:
        """Applies `kernel` to each element of the broadcast inputs."""
        if kernel.mlir not in self._symbols:
            # Kernels may share a name, as one function's do for two types.
            symbol = self._symbols[kernel.mlir] = f"k{len(self._symbols)}"
            self._functions.append(
                kernel.mlir.replace(f"@{kernel.symbol}", f"@{symbol}", 1)
            )
        results = [f"%r{i}" for i in range(len(kernel.results))]
        op = (
            f"{_join(results)} = func.call @{self._symbols[kernel.mlir]}({{}}) : "
            f"({_join(value.element for value in inputs)}) -> "
            f"({_join(map(element_type, kernel.results))})"
        )
        return self.map(
            inputs,
            kernel.results,
            lambda *scalars: ([op.format(_join(scalars[: len(inputs)]))], results),
        )

    def module(self, parameters: Sequence[str], results: Sequence[Value]) -> str:
        results = [self.tensor(value) for value in results]
        types = _join(value.type for value in results)
        lines = [
            f"func.func @main({_join(parameters)}) -> ({types}) {{",
            *(f"  {op}" for op in self._ops),
            f"  return {_typed(results)}" if results else "  return",
            "}",
        ]
        return "\n".join(lines + self._functions) + "\n"


def broadcast_subscripts(shape: Shape, target: Shape) -> Subscripts:
    return [
        loop if size == target[loop] else "0"
        for loop, size in enumerate(shape, len(target) - len(shape))
    ]
