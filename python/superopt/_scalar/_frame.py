"""What each instruction does to the stack and the variables."""

import enum
import importlib
from dataclasses import replace
from types import CellType
from typing import Any, Protocol

from superopt._guards import MISSING, Reads
from superopt._scalar import _library
from superopt._scalar._bytecode import NULL, Instruction
from superopt._scalar._casts import is_number, weaken
from superopt._scalar._loops import count
from superopt._scalar._objects import (
    Closure,
    Conflict,
    Counter,
    Items,
    Keywords,
    Range,
    Record,
    Variable,
    describe,
)
from superopt._scalar._operators import (
    binary,
    is_constant,
    negate,
    settle,
    truth,
    unary,
)
from superopt._scalar._paths import State
from superopt._scalar._sequences import contains, elements, subscript
from superopt._scalar._values import Value

#: A constant range is unrolled up to this length, and up to this many copies of a body.
#: Unrolled code can be approximated and vectorized, which a loop cannot.
MAX_UNROLLED_TRIPS, MAX_UNROLLED_COPIES = 16, 64

_CONSTRUCTS = {
    "ASSERTION": "an assert that may fail",
    "COMMON_CONSTANT": "an assert that may fail, or a generator,",
    "RAISE": "raise",
    "STORE_GLOBAL": "assigning to a global",
    "STORE_ATTR": "assigning to an attribute",
    "STORE_S": "assigning to an element",
    "DELETE": "this del",
    "FORMAT": "formatting a string",
    "CONVERT_VALUE": "formatting a string",
    "MATCH": "this pattern",
    "CLASS": "a class",
    "SET": "a set",
}


class Compiler(Protocol):
    reads: Reads
    #: How many times unrolling has multiplied the current code.
    copies: int

    def call(
        self, state: State, function: Any, arguments: list[Any], named: dict[str, Any]
    ) -> Any: ...


class Frame:
    """One call of a function. A method `_do_x` is the instruction X."""

    state: State

    def __init__(self, compiler: Compiler, closure: Closure) -> None:
        self._compiler, self._reads = compiler, compiler.reads
        self.code, self.cells, self._home = closure.code, closure.cells, closure.home
        names = (*self.code.co_varnames, *self.code.co_cellvars)
        self.variables: dict[str, Any] = {name: Variable(name) for name in names}
        self.variables.update(zip(self.code.co_freevars, closure.cells, strict=True))

    def execute(self, state: State, instruction: Instruction) -> None:
        name = instruction.name
        method = getattr(self, f"_do_{name.lower()}", None)
        if method is None:
            known = (text for key, text in _CONSTRUCTS.items() if key in name)
            raise TypeError(
                f"{next(known, f'this construct ({name})')} is not supported"
            )
        self.state = state
        method(instruction.argument)

    def _push(self, *items: Any) -> None:
        self.state.stack.extend(items)

    def _take(self, size: int) -> list[Any]:
        """Pops items, unchecked."""
        stack = self.state.stack
        items = stack[len(stack) - size :]
        del stack[len(stack) - size :]
        return items

    def _pop(self, size: int) -> list[Any]:
        return [usable(item) for item in self._take(size)]

    def _pop_elements(self) -> tuple[Any, ...]:
        return elements(self._pop(1)[0], self._reads)

    def _do_pop_top(self, _: None) -> None:
        self._take(1)

    def _do_copy(self, depth: int) -> None:
        self._push(self.state.stack[-depth])

    def _do_swap(self, depth: int) -> None:
        stack = self.state.stack
        stack[-1], stack[-depth] = stack[-depth], stack[-1]

    def _do_load_const(self, item: Any) -> None:
        self._push(item)

    def _do_load_global(self, name: str) -> None:
        item = self._reads.variable(self._home, name)
        if item is MISSING:
            raise LookupError(f"the name {name!r} is not defined")
        self._push(item)

    def _do_load_fast(self, name: str) -> None:
        if name in self.code.co_cellvars or name in self.code.co_freevars:
            self._push(self.variables[name])
        else:
            self._do_load_deref(name)

    def _do_load_deref(self, name: str) -> None:
        place = self.variables[name]
        if isinstance(place, CellType):
            item = self._reads.cell(place)
        else:
            item = self.state.variables.get(place, MISSING)
        if item is MISSING:
            raise LookupError(f"the variable {name!r} may be unassigned here")
        if isinstance(item, Items) and name != ".0":
            raise TypeError("keeping an iterator in a variable is not supported")
        self._push(usable(item, f"the variable {name!r}"))

    def _do_load_fast_and_clear(self, name: str) -> None:
        if name in self.code.co_cellvars + self.code.co_freevars:
            raise TypeError("capturing a comprehension's variable is not supported")
        self._push(self.state.variables.pop(self.variables[name], MISSING))

    def _do_store_fast(self, name: str) -> None:
        place = self.variables[name]
        if isinstance(place, CellType):
            raise TypeError("assigning to a captured variable is not supported")
        (self.state.variables[place],) = self._take(1)
        if self.state.variables[place] is MISSING:
            del self.state.variables[place]

    def _do_delete_fast(self, name: str) -> None:
        self._push(MISSING)
        self._do_store_fast(name)

    def _do_load_attr(self, name: str) -> None:
        (owner,) = self._pop(1)
        if is_number(owner) and not isinstance(owner, enum.Enum):
            self._push(_library.attribute(owner, name))
            return
        is_ours = isinstance(owner, Record)
        try:
            item = MISSING if is_ours else self._reads.attribute(owner, name)
        except Exception as error:
            raise LookupError(f"reading {name!r} raised {error!r}") from None
        if item is MISSING:
            raise LookupError(f"{describe(owner)} has no attribute {name!r}")
        self._push(item)

    def _do_import_name(self, name: str) -> None:
        level, members = self._pop(2)
        package = self._home.__globals__.get("__package__")
        try:
            module = importlib.import_module("." * level + name, package)
        except ImportError as error:
            raise LookupError(str(error)) from None
        self._push(module if members else __import__(name))

    def _do_import_from(self, name: str) -> None:
        self._do_copy(1)
        self._do_load_attr(name)

    def _do_unary_op(self, symbol: str) -> None:
        self._push(unary(symbol, *self._pop(1)))

    def _do_unary_not(self, _: None) -> None:
        self._push(negate(*self._pop(1)))

    def _do_to_bool(self, _: None) -> None:
        self._push(settle(weaken(truth(*self._pop(1)))))

    def _do_binary_op(self, symbol: str) -> None:
        left, right = self._pop(2)
        if symbol == "[]":
            self._push(subscript(left, right, self._reads))
            return
        if symbol.endswith("=") and symbol not in ("==", "!=", "<=", ">="):
            # Lists are held as tuples, which is right only while none changes.
            if not is_number(left):
                raise TypeError(f"{symbol} on {describe(left)} is not supported")
            symbol = symbol[:-1]
        self._push(binary(symbol, left, right))

    def _do_is_op(self, is_inverted: int) -> None:
        pair = self._pop(2)
        is_none = any(item is None for item in pair)
        if not is_none and any(isinstance(i, Value | Record | tuple) for i in pair):
            raise TypeError("`is` on a computed value is not supported; use ==")
        self._push((pair[0] is pair[1]) != bool(is_inverted))

    def _do_contains_op(self, is_inverted: int) -> None:
        item, container = self._pop(2)
        for each in container if isinstance(container, tuple) else ():
            usable(each)
        found = contains(container, item, self._reads)
        self._push(negate(found) if is_inverted else found)

    def _do_build_tuple(self, size: int) -> None:
        self._push(tuple(self._pop(size)))

    def _do_build_slice(self, size: int) -> None:
        parts = tuple(self._pop(size))
        if not is_constant(parts):
            raise TypeError("a slice's bounds must be constants")
        self._push(slice(*parts))

    def _do_list_append(self, depth: int) -> None:
        self._do_build_tuple(1)
        self._do_list_extend(depth)

    def _do_list_extend(self, depth: int) -> None:
        items = self._pop_elements()
        if isinstance(self.state.stack[-depth], Conflict):
            raise TypeError(
                "a list must come from a sequence, or from a constant range of at most"
                f" {MAX_UNROLLED_TRIPS}, under no condition that is computed"
            )
        self.state.stack[-depth] += items

    def _do_unpack_sequence(self, size: int) -> None:
        items = self._pop_elements()
        if len(items) != size:
            raise ValueError(f"cannot unpack {len(items)} values into {size}")
        self._push(*reversed(items))

    def _do_unpack_ex(self, sizes: int) -> None:
        items = self._pop_elements()
        start, stop = sizes & 0xFF, len(items) - (sizes >> 8)
        if stop < start:
            raise ValueError(f"{len(items)} values are too few to unpack")
        self._push(*reversed([*items[:start], items[start:stop], *items[stop:]]))

    def _do_build_map(self, size: int) -> None:
        items = self._pop(2 * size)
        if not is_constant(tuple(items[::2])):
            raise TypeError("a dict's key must be a constant")
        self._push(Keywords(tuple(items[::2]), tuple(items[1::2])))

    def _do_build_const_key_map(self, size: int) -> None:
        *values, names = self._pop(size + 1)
        self._push(Keywords(names, tuple(values)))

    def _do_dict_merge(self, _: int) -> None:
        first, second = self._pop(2)
        if not isinstance(second, Keywords):
            raise TypeError(f"** on {describe(second)} is not supported")
        if set(first.names) & set(second.names):
            raise TypeError("a keyword is given twice")
        self._push(Keywords(first.names + second.names, first.values + second.values))

    def _do_get_iter(self, _: None) -> None:
        (item,) = self._pop(1)
        if isinstance(item, range):
            trips = len(item[: MAX_UNROLLED_TRIPS + 1])
            copies = trips * self._compiler.copies
            if trips > MAX_UNROLLED_TRIPS or copies > MAX_UNROLLED_COPIES:
                item = Range(item.start, item.stop, item.step)
        if isinstance(item, Range):
            item = count(item)
        is_counter = isinstance(item, Counter)
        self._push(item if is_counter else Items(elements(item, self._reads)))

    def _do_make_function(self, _: None) -> None:
        (code,) = self._pop(1)
        self._push(Closure(code, self._home))

    def _do_set_function_attribute(self, flag: int) -> None:
        part, closure = self._pop(2)
        name = {1: "defaults", 2: "keywords", 8: "cells"}.get(flag)
        self._push(replace(closure, **{name: part}) if name else closure)

    def _call(self, items: list[Any], named: dict[str, Any]) -> None:
        function, *arguments = (item for item in items if item is not NULL)
        self._push(self._compiler.call(self.state, function, arguments, named))

    def _do_call(self, size: int) -> None:
        self._call(self._pop(size + 2), {})

    def _do_call_kw(self, size: int) -> None:
        (names,) = self._pop(1)
        named = dict(zip(names, self._pop(len(names)), strict=True))
        self._call(self._pop(size + 2 - len(names)), named)

    def _do_call_function_ex(self, _: None) -> None:
        *callee, arguments, named = self._pop(4)
        items = [*callee, *map(usable, elements(arguments, self._reads))]
        self._call(items, {} if named is NULL else named.as_dict())


def usable(item: Any, subject: str = "this value") -> Any:
    if isinstance(item, Conflict):
        raise item.explain(subject)
    return item
