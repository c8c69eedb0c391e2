"""Machine values: a graph of pure MLIR ops, none of which can trap."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from superopt._types import DType, ScalarType, element_type

BOOL: DType = np.dtype(np.bool_)
I32: DType = np.dtype(np.int32)
I64: DType = np.dtype(np.int64)
U64: DType = np.dtype(np.uint64)
F32: DType = np.dtype(np.float32)
F64: DType = np.dtype(np.float64)
_STORAGE: dict[Any, DType] = {bool: BOOL, int: I64, float: F64}

UNBOUNDED = (-math.inf, math.inf)
UNSIGNED = (0, 2**64 - 1)

#: A file, a line and a column.
Location = tuple[str, int, int]
location: ContextVar[Location | None] = ContextVar("location", default=None)
scope: ContextVar[Loop | None] = ContextVar("scope", default=None)
#: In a loop, whether this trip comes to the current op. None if every trip does.
is_reached: ContextVar[Value | None] = ContextVar("is_reached", default=None)
_serials = itertools.count()

_COSTLY = re.compile(r"arith\.remf|math\.(a?(sin|cos|tan)|exp|log|erf|cbrt|powf)")

T = TypeVar("T")


@contextmanager
def setting(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def storage(type: ScalarType) -> DType:
    """The dtype that holds a value. Python's int has 64 bits here."""
    return type if isinstance(type, np.dtype) else _STORAGE[type]


def needs_unsigned(least: float, most: float) -> bool:
    """Whether a Python int within these bounds fits uint64, and may not fit int64."""
    return least >= 0 and 2**63 <= most < 2**64


def kind(dtype: DType) -> str:
    """NumPy's letter for a dtype, with bfloat16 among the floats."""
    return "f" if dtype.kind == "V" else dtype.kind


@dataclass(eq=False, repr=False)
class Node:
    """An op's result. Without `text` it is an argument, or the result of a loop."""

    dtype: DType
    #: With `{0}`, `{1}` and so on for the operands.
    text: str = ""
    operands: tuple[Node, ...] = ()
    #: The loop whose last trip gives this value, as its one operand.
    source: Loop | None = None
    scope: Loop | None = field(default_factory=scope.get)
    location: Location | None = field(default_factory=location.get)
    serial: int = field(default_factory=_serials.__next__)


@dataclass(eq=False, repr=False)
class Loop:
    """Runs once, and again while `condition` holds."""

    #: The first and the next value of each variable.
    carried: dict[Node, tuple[Node, Node]] = field(default_factory=dict)
    condition: Node | None = None
    scope: Loop | None = field(default_factory=scope.get)
    location: Location | None = field(default_factory=location.get)
    serial: int = 0

    def close(
        self, condition: Value, carried: Iterable[tuple[Value, Value, Value]]
    ) -> None:
        """Takes each variable with its first and its next value."""
        self.condition = condition.node
        self.carried = {v.node: (first.node, then.node) for v, first, then in carried}
        self.serial = next(_serials)

    def export(self, value: Value) -> Value:
        """What a value of the body is after the loop."""
        if value.node.scope is not self:
            return value
        node = Node(value.dtype, "", (value.node,), source=self, scope=self.scope)
        return Value(value.type, node, bounds=value.bounds)


def _binary(floats: str, integers: str) -> Callable[[Value, Operand], Value]:
    def method(self: Value, other: Operand) -> Value:
        return op(f"arith.{floats if self.kind == 'f' else integers}", self, other)

    return method


def _comparison(floats: str, integers: str) -> Callable[[Value, Operand], Value]:
    def method(self: Value, other: Operand) -> Value:
        sign = "" if integers in ("eq", "ne") else "s" if self.kind == "i" else "u"
        name = f"cmpf {floats}" if self.kind == "f" else f"cmpi {sign}{integers}"
        return op(f"arith.{name},", self, other, result=BOOL)

    return method


@dataclass(frozen=True, eq=False, repr=False)
class Value:
    """A number. The operators are the machine's, so they neither promote nor check."""

    type: ScalarType
    node: Node
    constant: Any = None
    #: What is known of a Python int, as long as it does not overflow.
    bounds: tuple[float, float] = UNBOUNDED
    #: The operands of a select of Python numbers, which have yet to get their dtype.
    choice: tuple[Value, Value, Value] | None = None
    #: Of an 8- or 16-bit integer that on some paths stands for a Python int, that
    #: int's bounds. A wider one that outgrows its type is a hash, and meant to wrap.
    int_bounds: tuple[float, float] | None = None

    @property
    def dtype(self) -> DType:
        if self.type is int and needs_unsigned(*self.bounds):
            return U64
        return storage(self.type)

    @property
    def kind(self) -> str:
        return kind(self.dtype)

    @property
    def is_weak(self) -> bool:
        return not isinstance(self.type, np.dtype)

    def like(self, other: Operand) -> Value:
        return other if isinstance(other, Value) else constant(other, self.dtype)

    __add__ = _binary("addf", "addi")
    __sub__ = _binary("subf", "subi")
    __mul__ = _binary("mulf", "muli")
    __truediv__ = _binary("divf", "")
    __and__ = _binary("", "andi")
    __or__ = _binary("", "ori")
    __xor__ = _binary("", "xori")
    __lshift__ = _binary("", "shli")
    __lt__ = _comparison("olt", "lt")
    __le__ = _comparison("ole", "le")
    __gt__ = _comparison("ogt", "gt")
    __ge__ = _comparison("oge", "ge")
    eq = _comparison("oeq", "eq")
    ne = _comparison("une", "ne")

    def __rshift__(self, other: Operand) -> Value:
        return op("arith.shrsi" if self.kind == "i" else "arith.shrui", self, other)

    def __neg__(self) -> Value:
        return op("arith.negf", self) if self.kind == "f" else self.like(0) - self

    def __invert__(self) -> Value:
        return self ^ constant(~np.zeros((), self.dtype), self.dtype)

    def __abs__(self) -> Value:
        if self.kind == "f":
            return op("math.absf", self)
        return select(self < 0, -self, self) if self.kind == "i" else self


Operand = Value | float


def variable(type: ScalarType, bounds: tuple[float, float] = UNBOUNDED) -> Value:
    """An argument of the function, or of the current loop."""
    element_type(storage(type))
    return Value(type, Node(storage(type)), bounds=bounds)


def constant(number: Any, dtype: DType) -> Value:
    with np.errstate(all="ignore"):
        number = dtype.type(number)
    if dtype.kind == "b":
        text = "true" if number else "false"
    elif dtype.kind in "iu":
        text = f"{number.view(f'i{dtype.itemsize}')} : {element_type(dtype)}"
    elif math.isfinite(number):
        digits, _, exponent = repr(float(number)).partition("e")
        text = f"{digits}{'' if '.' in digits else '.0'}{exponent and 'e'}{exponent}"
        text += f" : {element_type(dtype)}"
    else:
        bits = np.array(number).view(f"u{dtype.itemsize}")
        text = f"0x{int(bits):X} : {element_type(dtype)}"
    return Value(dtype, Node(dtype, f"arith.constant {text}", scope=None), number)


def op(name: str, first: Value, *rest: Operand, result: DType | None = None) -> Value:
    """An op whose operands all have one type."""
    nodes = (first.node, *(first.like(each).node for each in rest))
    operands = ", ".join(f"{{{index}}}" for index in range(len(nodes)))
    dtype = first.dtype if result is None else result
    element = element_type(first.dtype)
    text = f"{name} {operands} : {element}"
    guard = is_reached.get()
    if guard and _COSTLY.match(name) and any(node.scope for node in nodes):
        # A loop is not vectorized, so there a branch saves the work.
        text = (
            f"scf.if {{{len(nodes)}}} -> {element} {{{{ %then = {text}"
            f" scf.yield %then : {element} }}}}"
            f" else {{{{ scf.yield {{0}} : {element} }}}} {{{{superopt.keep}}}}"
        )
        nodes = (*nodes, guard.node)
    return Value(dtype, Node(dtype, text, nodes))


def convert(name: str, value: Value, dtype: DType) -> Value:
    text = f"arith.{name} {{0}} : {element_type(value.dtype)} to {element_type(dtype)}"
    return Value(dtype, Node(dtype, text, (value.node,)))


def select(condition: Value, then: Operand, otherwise: Operand) -> Value:
    model = then if isinstance(then, Value) else otherwise
    assert isinstance(model, Value)
    then, otherwise = model.like(then), model.like(otherwise)
    if condition.constant is not None:
        return then if condition.constant else otherwise
    text = f"arith.select {{0}}, {{1}}, {{2}} : {element_type(model.dtype)}"
    nodes = (condition.node, then.node, otherwise.node)
    return Value(model.dtype, Node(model.dtype, text, nodes))


def look_up(table: np.ndarray[Any, Any], position: Value) -> Value:
    """An element of a flat array of constants. The position must lie within it."""
    if table.dtype == BOOL:
        return look_up(table.view(np.uint8), position).ne(0)
    tensor = f"tensor<{table.size}x{element_type(table.dtype)}>"
    text = f'arith.constant dense<"0x{table.tobytes().hex()}"> : {tensor}'
    whole = Node(table.dtype, text, scope=None)
    at = Node(I64, "arith.index_cast {0} : i64 to index", (position.node,))
    text = f"tensor.extract {{0}}[{{1}}] : {tensor}"
    return Value(table.dtype, Node(table.dtype, text, (whole, at)))


def repeat(
    first: Sequence[Value], step: Callable[..., tuple[Value, Sequence[Value]]]
) -> list[Value]:
    """Runs `step`, which gives whether to go on, and the next values."""
    loop = Loop()
    with setting(scope, loop):
        variables = [variable(value.dtype) for value in first]
        condition, following = step(*variables)
    loop.close(condition, zip(variables, first, following, strict=True))
    return [loop.export(value) for value in following]
