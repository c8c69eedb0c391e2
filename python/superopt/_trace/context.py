"""The state of the trace that is under way."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from superopt import _arrays
from superopt._trace.graph import Graph, Shape, Value
from superopt._trace.locations import refusal, user_location
from superopt._trace.tape import Tape
from superopt._types import ArrayType, DType, Guards, element_type

#: A captured array of more elements is an argument of the kernel and not part of
#: its text, so it can change without a new compilation.
LARGEST_CONSTANT = 64

#: A trace's constants, by where they are used and how often that place came before.
#: None stands for one that has varied from trace to trace.
Literals = dict[tuple[str, int], bytes | None]

F = TypeVar("F", bound=Callable[..., Any])

#: What stands for each NumPy function, or for an operation that has only a name.
HANDLERS: dict[object, Callable[..., Any]] = {}


def handles(*functions: object) -> Callable[[F], F]:
    def register(handler: F) -> F:
        HANDLERS.update(dict.fromkeys(functions, handler))
        return handler

    return register


def supported(dtype: Any) -> DType:
    result: DType = np.dtype(dtype)
    try:
        element_type(result)
    except TypeError as error:
        raise refusal(str(error)) from None
    return result if result.isnative else result.newbyteorder("=")


class Trace:
    def __init__(self, leaves: Sequence[Any], device: str, earlier: Literals) -> None:
        self.graph = Graph()
        self.tape = Tape(leaves)
        self.device = device
        self.guards: list[Guards] = []
        #: The kernel's arguments, each with its slot on the tape.
        self.parameters: list[tuple[Value, int]] = []
        #: The slot that each converted scalar argument came from.
        self.origins: dict[int, int] = {}
        self.literals: Literals = {}
        self._earlier = earlier
        self._uses: Counter[str] = Counter()
        self._known: dict[object, Value] = {}

    def _parameter(self, slot: int, kind: ArrayType, splat: bool = False) -> Value:
        name = f"%arg{len(self.parameters)}"
        value = Value(name, supported(kind.dtype), kind.shape, splat)
        self.parameters.append((value, slot))
        return value

    def array(self, slot: int) -> Value:
        kind = _arrays.type_of(self.tape.values[slot])
        assert isinstance(kind, ArrayType)
        return self._parameter(slot, kind)

    def scalar(self, slot: int, dtype: DType) -> Value:
        """The host converts it, so a Python integer that does not fit is an error."""
        if (slot, dtype) not in self._known:
            converted = self.tape.compute(dtype.type, slot)
            self.origins[converted] = slot
            kind = ArrayType(dtype, ())
            self._known[slot, dtype] = self._parameter(converted, kind, splat=True)
        return self._known[slot, dtype]

    def _varies(self, bits: bytes) -> bool:
        """Whether an earlier trace had another constant here, as it has for a global
        that changes or for `math.sqrt(scale)`. Each value would cost a compilation."""
        location = user_location()
        place = location, self._uses[location]
        self._uses[location] += 1
        varies = self._earlier.get(place, bits) != bits
        self.literals[place] = None if varies else bits
        return varies

    def literal(self, number: np.generic, shape: Shape = ()) -> Value:
        if self._varies(number.tobytes()):
            value = self.scalar(self.tape.constant(number), number.dtype)
            return replace(value, shape=shape)
        return self.graph.constant(number, number.dtype, shape)

    def borrow(self, array: Any) -> Value:
        """An array that each call reads where it is."""
        if id(array) not in self._known:
            self._known[id(array)] = self.array(self.tape.constant(array))
        return self._known[id(array)]

    def capture(self, operand: Any) -> Value:
        """A NumPy array or a list as it is now: the function may go on to change it."""
        if is_foreign(operand):
            # Not every change to another library's array can be noticed.
            if self.device == "cpu" or _arrays.device_of(operand) != "cpu":
                return self.borrow(operand)
            operand = _arrays.to_numpy(operand)
        if isinstance(operand, np.ndarray) and type(operand) not in PLAIN_ARRAYS:
            raise refusal(f"{type(operand).__name__} is not a plain array")
        array = np.asarray(operand)
        array = array.astype(supported(array.dtype), copy=False)
        if not array.size:
            return self.graph.empty(array.dtype, array.shape)
        bits = array.view(f"u{array.itemsize}")
        if (bits == bits.flat[0]).all():
            return self.literal(array.flat[0], array.shape)
        key = (array.dtype, array.shape, array.tobytes())
        # A constant is copied to a GPU once, and a host argument at each call.
        inline = self.device != "cpu" or (
            array.size <= LARGEST_CONSTANT and not self._varies(key[2])
        )
        if key not in self._known:
            value = self.graph.dense(array) if inline else self.borrow(array.copy())
            self._known[key] = value
        return self._known[key]


#: Other subclasses, such as masked arrays, have arithmetic of their own.
PLAIN_ARRAYS = (np.ndarray, np.memmap)


def is_foreign(operand: Any) -> bool:
    return hasattr(type(operand), "__dlpack__") and not isinstance(operand, np.ndarray)


ACTIVE: ContextVar[Trace | None] = ContextVar("trace", default=None)


def current(owner: Trace | None = None) -> Trace:
    trace = ACTIVE.get()
    if trace is None or owner not in (None, trace):
        raise refusal("this value was left over from the tracing of a jit function")
    return trace
