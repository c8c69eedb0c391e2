"""The `linalg.generic` that maps a scalar function over a call's arrays."""

import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from superopt import _arrays, _scalar
from superopt._options import Range
from superopt._types import DType, ScalarKernel, ScalarType, element_type

WEAK: dict[str, ScalarType] = {"weak bool": bool, "weak int": int, "weak float": float}


@dataclass(frozen=True)
class Operand:
    type: ScalarType
    #: Whether the caller converts it to the type that the kernel wants.
    is_scalar: bool
    #: The loops that are its axes. A scalar has some if no array gives their trips.
    loops: tuple[int, ...]

    def passed_as(self, wanted: DType) -> DType:
        return wanted if self.is_scalar else np.dtype(self.type)


@dataclass(frozen=True)
class Nest:
    """The loops of one call, as the extension plans them."""

    device: str
    operands: tuple[Operand, ...]
    #: The broadcast shape, and its axes from the outermost in memory.
    shape: tuple[int, ...]
    order: tuple[int, ...]
    trips: tuple[int, ...]

    @classmethod
    def from_plan(cls, plan: tuple[Any, ...]) -> Self:
        device, arguments, *rest = plan
        operands = tuple(
            Operand(WEAK[name] if name in WEAK else _arrays.dtype_named(name), *layout)
            for name, *layout in arguments
        )
        return cls(device, operands, *rest)

    @property
    def types(self) -> tuple[ScalarType, ...]:
        return tuple(operand.type for operand in self.operands)

    def dtypes(self, kernel: ScalarKernel) -> list[DType]:
        """Those of the entry's arguments."""
        pairs = zip(self.operands, kernel.arguments, strict=True)
        return [operand.passed_as(wanted) for operand, wanted in pairs]

    def flatten(self, kernel: ScalarKernel, arguments: Sequence[Any]) -> list[Any]:
        """Host copies of `arguments`, as the entry gets them."""
        values = []
        for x, operand, dtype in zip(
            arguments, self.operands, self.dtypes(kernel), strict=True
        ):
            array = np.array(x, dtype) if operand.is_scalar else _arrays.to_numpy(x)
            if operand.is_scalar and not operand.loops:
                values.append(array[()])
                continue
            array = np.broadcast_to(array, self.shape).transpose(self.order)
            loops = range(len(self.trips))
            index = [slice(None) if i in operand.loops else 0 for i in loops]
            values.append(array.reshape(self.trips)[(*index, ...)].copy())
        return values


def check_range(name: str, ends: Range) -> None:
    def is_end(end: object) -> bool:
        return end is None or (isinstance(end, numbers.Real) and end == end)

    if not (isinstance(ends, Sequence) and len(ends) == 2 and all(map(is_end, ends))):
        raise TypeError(
            f"the range of {name!r} must be (low, high), each a number or None"
        )
    low = -math.inf if ends[0] is None else ends[0]
    high = math.inf if ends[1] is None else ends[1]
    if low > high or low == math.inf or high == -math.inf:
        raise ValueError(f"the range of {name!r} is empty")


def range_attribute(ends: Range | None, dtype: DType) -> str:
    """What follows the type of an argument whose elements lie in `ends`."""
    if ends is None or dtype.kind == "b":
        return ""
    low = -math.inf if ends[0] is None else float(ends[0])
    high = math.inf if ends[1] is None else float(ends[1])
    if dtype.kind == "u":
        # MLIR reads the bits as signed, which is true only of the lower half.
        if high >= 2 ** (8 * dtype.itemsize - 1):
            return ""
        low = min(max(low, 0.0), high)
    elif dtype.kind != "i":
        # To the user, float32(0.1) is within (0, 0.1).
        with np.errstate(over="ignore"):
            rounded = np.array([low, high]).astype(dtype)
        low, high = min(low, float(rounded[0])), max(high, float(rounded[1]))
    words = ["unit" if math.isinf(end) else f"{end:.17e}" for end in (low, high)]
    return f" {{superopt.range = [{', '.join(words)}]}}"


def write_module(
    nest: Nest, kernel: ScalarKernel, ranges: Sequence[Range | None]
) -> str:
    """A module whose `main` takes the operands and returns the results."""
    rank = len(nest.trips)

    def tensor(rank: int, element: str) -> str:
        return f"tensor<{'?x' * rank}{element}>"

    def indexing(loops: Sequence[int]) -> str:
        domain = ", ".join(f"d{loop}" for loop in range(rank))
        return f"affine_map<({domain}) -> ({', '.join(f'd{i}' for i in loops)})>"

    functions = [kernel.mlir]
    parameters, inputs, input_types, maps, block = [], [], [], [], []
    body, values = [], []
    sizes: dict[int, str] = {}
    for i, (operand, dtype) in enumerate(
        zip(nest.operands, nest.dtypes(kernel), strict=True)
    ):
        type_ = element = element_type(dtype)
        value = f"%arg{i}"
        if operand.loops or not operand.is_scalar:
            type_ = tensor(len(operand.loops), element)
            inputs.append(value)
            input_types.append(type_)
            maps.append(indexing(operand.loops))
            for axis, loop in enumerate(operand.loops):
                sizes.setdefault(loop, f"tensor.dim {value}, %c{axis} : {type_}")
            value = f"%in{i}"
            block.append(f"{value}: {element}")
        parameters.append(f"%arg{i}: {type_}{range_attribute(ranges[i], dtype)}")
        if dtype != (wanted := kernel.arguments[i]):
            cast = _scalar.cast_kernel(dtype, wanted, f"main.cast{i}")
            functions.append(cast.mlir)
            body.append(
                f"%cast{i} = func.call @{cast.symbol}({value}) "
                f": ({element}) -> {element_type(wanted)}"
            )
            value = f"%cast{i}"
        values.append(value)

    def each_result(text: str) -> str:
        return ", ".join(text.format(i) for i in range(len(kernel.results)))

    elements = [element_type(dtype) for dtype in kernel.results]
    results = [tensor(rank, element) for element in elements]
    block += [f"%out{i}: {element}" for i, element in enumerate(elements)]
    maps += [indexing(range(rank))] * len(results)
    trips = ", ".join(f"%n{loop}" for loop in range(rank))
    body.append(
        f"%r:{len(results)} = func.call @{kernel.symbol}({', '.join(values)}) : "
        f"({', '.join(map(element_type, kernel.arguments))}) -> ({', '.join(elements)})"
    )
    lines = [
        f"func.func @main({', '.join(parameters)}) -> ({', '.join(results)}) {{",
        *(f"  %c{axis} = arith.constant {axis} : index" for axis in range(rank)),
        *(f"  %n{loop} = {sizes[loop]}" for loop in range(rank)),
        *(f"  %empty{i} = tensor.empty({trips}) : {t}" for i, t in enumerate(results)),
        f"  %results:{len(results)} = linalg.generic {{",
        f"      indexing_maps = [{', '.join(maps)}],",
        "      iterator_types = [" + ", ".join(['"parallel"'] * rank) + "]}",
        f"      ins({', '.join(inputs)} : {', '.join(input_types)})",
        f"      outs({each_result('%empty{}')} : {', '.join(results)}) {{",
        f"  ^bb0({', '.join(block)}):",
        *(f"    {line}" for line in body),
        f"    linalg.yield {each_result('%r#{}')} : {', '.join(elements)}",
        f"  }} -> ({', '.join(results)})",
        f"  return {each_result('%results#{}')} : {', '.join(results)}",
        "}",
    ]
    return "\n\n".join([*map(str.strip, functions), "\n".join(lines)]) + "\n"
