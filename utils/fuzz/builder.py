"""The text of one function, and the values in scope while it is written."""

import contextlib
import random
import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

INT_VECTOR, FLOAT_VECTOR = "vector<4xi32>", "vector<4xf32>"
ELEMENTS = {INT_VECTOR: "i32", FLOAT_VECTOR: "f32"}
WIDTHS = {"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64, "index": 64}
INTEGERS = ("i8", "i16", "i32", "i32", "i32", "i64", "i64", "index")
FLOATS = ("f32", "f32", "f64")
SCALARS = (*INTEGERS, *FLOATS, "i1")
# The number of elements in every buffer.
SIZE = 8
MAX_DEPTH = 3
# Attributes that restrict the optimizer, and mean nothing to anyone else.
MARKS = (" {superopt.keep}", " {user.tag}")


@dataclass(eq=False)
class Value:
    name: str
    type: str
    # An index that is in bounds for any buffer.
    in_bounds: bool = False
    # "dim" or "symbol", if it is also valid in affine ops.
    affine: str = ""
    used: bool = False

    def __str__(self) -> str:
        """Writing a value into an op is what uses it."""
        self.used = True
        return self.name


@dataclass(frozen=True)
class Buffer:
    name: str
    type: str
    element: str


@dataclass
class Module:
    """What the functions of one program share."""

    name: str
    rng: random.Random
    # The statements that this program draws from, with their weights.
    menu: "Menu"
    # Whether it may use vectors, which the evaluator lacks, and the index dialect.
    is_exotic: bool = False
    functions: list[str] = field(default_factory=list)
    num_callees: int = 0


def element_of(type: str) -> str:
    return ELEMENTS.get(type, type)


def is_float(type: str) -> bool:
    return element_of(type).startswith("f")


def names(values: Sequence[Value]) -> str:
    return ", ".join(map(str, values))


def types_of(values: Sequence[Value]) -> str:
    return ", ".join(value.type for value in values)


def typed(values: Sequence[Value]) -> str:
    """The operands of a terminator."""
    return f"{names(values)} : {types_of(values)}" if values else ""


def declare(values: Sequence[Value | Buffer]) -> str:
    return ", ".join(f"{value.name}: {value.type}" for value in values)


def random_integer(rng: random.Random, width: int) -> int:
    """Mostly numbers at which rules and wrapping have their edges."""
    power = 1 << rng.randrange(width)
    sign = 1 << width - 1
    edges = (0, 1, -1, 2, 3, power, power - 1, -power, sign, sign - 1)
    return rng.choice((*edges, rng.randint(-9, 17), *[rng.getrandbits(width)] * 3))


def random_float_bits(rng: random.Random, type: str) -> int:
    tiny = 1e-42 if type == "f32" else 1e-320
    edges = (0.0, 0.5, 1.0, 1.0, 2.0, 3.0, tiny, 3e38, float("inf"), float("nan"))
    value = rng.choice(edges) if rng.random() < 0.35 else rng.uniform(0, 9)
    packed = struct.pack("<f" if type == "f32" else "<d", value * rng.choice((1, -1)))
    return int.from_bytes(packed, "little")


Menu = dict[Callable[["Builder"], None], int]


class Builder:
    def __init__(self, module: Module, fuel: int) -> None:
        self.module, self.rng = module, module.rng
        # How many more statements may be written.
        self.fuel = fuel
        self.lines: list[str] = []
        self.values: list[Value] = []
        self.buffers: list[Buffer] = []
        self.tensors: list[Value] = []
        # False in a parallel loop, whose trips must not race.
        self.may_store = True
        self.depth = 0
        self.first_local = 0
        self.num_names = 0

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def exotic_chance(self, probability: float) -> bool:
        return self.module.is_exotic and self.chance(probability)

    def emit(self, text: str) -> None:
        self.lines.append("  " * (self.depth + 1) + text)

    def new_name(self) -> str:
        self.num_names += 1
        return f"%v{self.num_names}"

    def new_values(self, types: Sequence[str]) -> list[Value]:
        """Values that are not in scope yet."""
        return [Value(self.new_name(), type) for type in types]

    def begin(self, types: Sequence[str], text: str) -> list[Value]:
        """Writes the first line of an op. Its results are not in scope yet."""
        results = self.new_values(types)
        assigned = ", ".join(result.name for result in results)
        self.emit(f"{assigned} = {text}" if results else text)
        return results

    def end(self, results: Sequence[Value]) -> None:
        self.emit("}")
        self.values += results

    def op(self, type: str, text: str) -> Value:
        self.values += self.begin([type], text)
        return self.values[-1]

    def arith(self, name: str, *operands: Value, flags: str = "") -> Value:
        """An `arith` op, or a named dialect's, with one type throughout."""
        name, type = name if "." in name else f"arith.{name}", operands[0].type
        marks = self.rng.choice(MARKS) if self.chance(0.02) else ""
        return self.op(type, f"{name} {names(operands)}{flags}{marks} : {type}")

    def cast(self, name: str, value: Value, type: str, flags: str = "") -> Value:
        return self.op(type, f"arith.{name} {value}{flags} : {value.type} to {type}")

    def compare(self, predicate: str, left: Value, right: Value) -> Value:
        name = "cmpf" if is_float(left.type) else "cmpi"
        type = "vector<4xi1>" if left.type in ELEMENTS else "i1"
        [result] = self.begin(
            [type], f"arith.{name} {predicate}, {left}, {right} : {left.type}"
        )
        if type == "i1":
            self.values.append(result)
        return result

    def select(self, condition: Value, left: Value, right: Value) -> Value:
        types = left.type if condition.type == "i1" else types_of([condition, left])
        return self.op(
            left.type, f"arith.select {condition}, {left}, {right} : {types}"
        )

    def constant(self, type: str, number: float | None = None) -> Value:
        """A random constant, unless `number` is given. Integers wrap."""
        element = element_of(type)
        if not is_float(type):
            width = WIDTHS[element]
            bits = random_integer(self.rng, width) if number is None else int(number)
            sign = 1 << width - 1
            text = str((bits + sign) % (2 * sign) - sign)
        elif number is None:
            text = hex(random_float_bits(self.rng, element))
        else:
            text = repr(float(number))
        if type == "index" and self.exotic_chance(0.3):
            text = f"index.constant {text}"
        else:
            text = f"dense<{text}>" if type in ELEMENTS else text
            text = f"arith.constant {text} : {type}"
        return self.begin([type], text)[0]

    def convert(self, value: Value, type: str) -> Value:
        """A value of `type` that keeps much of `value`, but no NaN's payload."""
        source, rng = value.type, self.rng
        if source == type:
            return value
        if source in ELEMENTS:
            element = ELEMENTS[source]
            text = f"vector.extract {value}[{rng.randrange(4)}] : {element} from"
            if source == INT_VECTOR and self.chance(0.7):
                text = f"vector.reduction <add>, {value} : {source} into {element}"
                return self.convert(self.op(element, text), type)
            return self.convert(self.op(element, f"{text} {source}"), type)
        if type in ELEMENTS:
            value = self.convert(value, ELEMENTS[type])
            return self.op(type, f"vector.broadcast {value} : {value.type} to {type}")
        if is_float(source) and is_float(type):
            return self.cast("extf" if type == "f64" else "truncf", value, type)
        if is_float(source):
            is_nan = self.compare("uno", value, value)
            value = self.select(is_nan, self.constant(source, 7), value)
            return self.convert(self.cast("bitcast", value, f"i{source[1:]}"), type)
        if is_float(type):
            value = self.convert(value, "i64") if source == "index" else value
            return self.cast(rng.choice(("sitofp", "uitofp")), value, type)
        if "index" in (source, type):
            return self.cast(rng.choice(("index_cast", "index_castui")), value, type)
        if WIDTHS[source] > WIDTHS[type]:
            return self.cast("trunci", value, type)
        return self.cast(rng.choice(("extsi", "extui")), value, type)

    def pick(self, type: str) -> Value:
        """A value of `type`, by preference one that nothing uses yet."""
        candidates = [value for value in self.values if value.type == type]
        if not candidates:
            return self.convert(self.rng.choice(self.values), type)
        unused = [value for value in candidates if not value.used]
        return self.rng.choice(
            unused[-3:] if unused and self.chance(0.7) else candidates
        )

    def operand(self, type: str) -> Value:
        return self.constant(type) if self.chance(0.3) else self.pick(type)

    def pick_type(self, choices: Sequence[str] = SCALARS) -> str:
        """By preference the type of a recent value, so that chains form."""
        recent = [value.type for value in self.values[-4:] if value.type in choices]
        return self.rng.choice(recent if recent and self.chance(0.7) else choices)

    def pick_types(self, least: int, most: int) -> list[str]:
        choices = (*SCALARS, *ELEMENTS) if self.exotic_chance(0.3) else SCALARS
        return [self.pick_type(choices) for _ in range(self.rng.randint(least, most))]

    def masked(self, type: str, mask: int) -> Value:
        return self.arith("andi", self.pick(type), self.constant(type, mask))

    def position(self) -> Value:
        """An index that is in bounds."""
        known = [value for value in self.values if value.in_bounds]
        if known and self.chance(0.5):
            return self.rng.choice(known[-3:])
        if self.chance(0.6):
            return self.constant("index", self.rng.randrange(3))
        value = self.masked("index", SIZE - 1)
        value.in_bounds, value.affine = True, "" if self.depth else "symbol"
        return value

    def summary(self, type: str, most: int = 2) -> Value:
        """A value of `type` that depends on the unused values of this block."""
        total = self.pick(type)
        total.used = True
        unused = [value for value in self.values[self.first_local :] if not value.used]
        for value in unused[-most:]:
            name = "addf" if is_float(type) else self.rng.choice(("addi", "xori"))
            total = self.arith(name, total, self.convert(value, type))
        total.used = True
        return total

    @contextlib.contextmanager
    def scope(
        self, arguments: Sequence[Value] = (), nested: bool = True
    ) -> Iterator[None]:
        """A block, of a nested region or of the current one."""
        saved = self.values, self.buffers, self.tensors
        state = self.may_store, self.depth, self.first_local
        self.first_local = len(self.values)
        self.values = [*self.values, *arguments]
        self.buffers, self.tensors = [*self.buffers], [*self.tensors]
        self.depth += nested
        yield
        self.values, self.buffers, self.tensors = saved
        self.may_store, self.depth, self.first_local = state

    def statements(self, count: int) -> None:
        menu = self.module.menu
        for statement in self.rng.choices(list(menu), list(menu.values()), k=count):
            if self.fuel > 0:
                self.fuel -= 1
                statement(self)

    def body(self, terminator: str, types: Sequence[str]) -> None:
        """A few statements, and then a terminator that passes on their work."""
        self.statements(self.rng.randint(1, 3) if self.depth <= MAX_DEPTH else 0)
        self.emit(f"{terminator} {typed([self.summary(type) for type in types])}")
