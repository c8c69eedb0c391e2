"""Notices when something that a compiled function has read is changed."""

import contextlib
import dis
import functools
import operator
import os
import sys
from collections.abc import (
    Callable,
    Collection,
    Iterable,
    Iterator,
    Mapping,
    MutableSequence,
)
from dataclasses import dataclass
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from superopt._errors import CompileError
from superopt._function import Function
from superopt._types import Guards

#: What a read gives where there is nothing to read.
MISSING: Any = object()

_IMMUTABLE = (int, float, complex, str, bytes, np.generic, np.dtype, type(None))
_LIBRARIES = [
    "cupy",
    "jax",
    "jaxlib",
    "ml_dtypes",
    "numba",
    "numpy",
    "scipy",
    "superopt",
    "torch",
]
#: Past so many pairs of an object and a name, a walk has strayed into a large library.
_MOST_QUESTIONS = 1_000_000
#: These read attributes whose names the code need not mention.
_REFLECTIVE = {"__dict__", "asdict", "astuple", "attrgetter", "getattr", "vars"}


def same(new: Any, old: Any) -> bool:
    """Whether a value can stand for another. 0.0 cannot for -0.0, nor 1 for 1.0."""
    if new is old:
        return True
    if type(new) is not type(old):
        return False
    if isinstance(old, float | np.generic):
        return np.array(new).tobytes() == np.array(old).tobytes()
    if isinstance(old, tuple):
        return len(new) == len(old) and all(map(same, new, old))
    if isinstance(old, range):
        return (new.start, new.stop, new.step) == (old.start, old.stop, old.step)
    return isinstance(old, int | str | MethodType) and new == old


def is_library(definition: FunctionType | type) -> bool:
    """Whether a function or a class is taken never to change."""
    if isinstance(definition, type):
        module = definition.__module__
    else:
        module = definition.__globals__.get("__name__", "")
    package = str(module).partition(".")[0]
    if package not in sys.stdlib_module_names:
        return package in _LIBRARIES
    # A user's file may have the name of a standard module.
    file = getattr(sys.modules.get(package), "__file__", None)
    return file is None or file.startswith(os.path.dirname(os.__file__))


def _same_array(new: np.ndarray[Any, Any], old: np.ndarray[Any, Any]) -> bool:
    if new.shape != old.shape or new.dtype != old.dtype:
        return False
    if new.nbytes < 4096 or new.itemsize not in (1, 2, 4, 8) or new.dtype.hasobject:
        return new.tobytes() == old.tobytes()
    bits = f"u{new.itemsize}"
    return bool((new.view(bits) == old.view(bits)).all())


def _snapshot(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_snapshot, value))
    if type(value) is dict:
        return dict(_snapshot(list(value.items())))
    return value.copy() if isinstance(value, np.ndarray) else value


def _alike(new: Any, old: Any) -> bool:
    if type(new) is not type(old):
        return False
    if isinstance(old, np.ndarray):
        return _same_array(new, old)
    if type(old) is dict:
        return _alike(list(new.items()), list(old.items()))
    if isinstance(old, list | tuple):
        return len(new) == len(old) and all(map(_alike, new, old))
    return same(new, old)


def _load(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return MISSING


@dataclass(frozen=True)
class _Guards:
    hold: Callable[[], bool]


class Reads:
    """Reads the program's state, and remembers what it saw."""

    def __init__(self) -> None:
        # A check is an expression over names that stand for the objects, so no text
        # of the user's is ever evaluated.
        self._objects: dict[str, Any] = {}
        self._checks: dict[str, None] = {}
        self._copies: dict[int, np.ndarray[Any, Any]] = {}

    def _check(self, template: str, *objects: Any) -> None:
        names = [f"_{id(each)}" for each in objects]
        self._objects.update(zip(names, objects, strict=True))
        self._checks[template.format(*names)] = None

    def _expect(self, value: Any, template: str, *objects: Any) -> Any:
        last = f"{{{len(objects)}}}"
        check = f"((new := {template}) is {last} or same(new, {last}))"
        self._check(check, *objects, value)
        return value

    def attribute(self, owner: Any, name: str) -> Any:
        value = getattr(owner, name, MISSING)
        if isinstance(owner, ModuleType) and name in vars(owner):
            return self.item(vars(owner), name)
        if type(value) in (list, tuple, dict, np.ndarray) and not same(
            getattr(owner, name), value
        ):
            # It is made anew at each read, as `table.T` is.
            copy = _snapshot(value)
            self._check("alike(getattr({0}, {1}), {2})", owner, name, copy)
            return copy
        return self._expect(value, "getattr({0}, {1}, MISSING)", owner, name)

    def item(self, mapping: Mapping[Any, Any], key: Any) -> Any:
        if key in mapping:
            return self._expect(mapping[key], "{0}[{1}]", mapping, key)
        self._check("{1} not in {0}", mapping, key)
        return MISSING

    def variable(self, function: FunctionType, name: str) -> Any:
        """A global or a builtin."""
        value = self.item(function.__globals__, name)
        builtins = operator.attrgetter("__builtins__")(function)
        return self.item(builtins, name) if value is MISSING else value

    def cell(self, cell: CellType) -> Any:
        value = _load(cell)
        read = "load({0})" if value is MISSING else "{0}.cell_contents"
        return self._expect(value, read, cell)

    def items(self, container: Iterable[Any]) -> tuple[Any, ...]:
        items: tuple[Any, ...] = self._expect(tuple(container), "tuple({0})", container)
        return items

    def array(self, array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
        if id(array) not in self._copies:
            self._copies[id(array)] = array.copy()
        copy = self._copies[id(array)]
        self._check("same_array({0}, {1})", array, copy)
        return copy

    def layout(self, array: Any) -> None:
        self._expect(array.shape, "{0}.shape", array)
        self._check("{0}.dtype == {1}", array, array.dtype)

    def tensor(self, tensor: Any) -> None:
        """PyTorch counts the writes to a tensor, unless it was made for inference, and
        an assignment to `data` moves it. A sparse one has no address."""
        with contextlib.suppress(RuntimeError):
            self.attribute(tensor, "_version")
        with contextlib.suppress(AttributeError, RuntimeError):
            self._check("{0}.data_ptr() == {1}", tensor, tensor.data_ptr())

    def definition(self, function: FunctionType) -> tuple[Any, ...]:
        """Watches a function's code, and returns its default values."""
        self._check("{0}.__code__ is {1}", function, function.__code__)
        defaults = self._expect(function.__defaults__, "{0}.__defaults__", function)
        named: tuple[Any, ...] = ()
        if function.__code__.co_kwonlyargcount:
            keywords = self.attribute(function, "__kwdefaults__") or {}
            named = tuple(self.item(keywords, key) for key in keywords)
        return (*(defaults or ()), *named)

    def guards(self) -> Guards:
        """One function without a loop, since it runs at each call of a kernel."""
        scope = {"same": same, "same_array": _same_array, "load": _load}
        scope |= {"alike": _alike, "MISSING": MISSING, **self._objects}
        exec(
            "def hold():\n"
            f"    try: return {' and '.join(self._checks) or True}\n"
            "    except Exception: return False",
            scope,
        )
        hold: Any = scope["hold"]
        return _Guards(hold)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


class _Walk:
    """Finds all that a function may read, without running it.

    Objects are passed around, so any attribute name in any of the code may be asked of
    any object that is reached.
    """

    def __init__(self, root: Any, live: Collection[str]) -> None:
        self.reads = Reads()
        self._root, self._live = root, live
        self._seen: dict[int, Any] = {}
        self._owners: list[Any] = []
        self._names: set[str] = set()
        self._pending: list[Any] = []

    def run(self, *objects: Any) -> None:
        self._pending += objects
        while self._pending:
            value = self._pending.pop()
            if value is self._root and id(value) in self._seen and self._live:
                # A call of itself reads the real arrays.
                self._live = ()
                self._visit(value)
            elif not isinstance(value, _IMMUTABLE) and id(value) not in self._seen:
                self._seen[id(value)] = value
                self._visit(value)
            if len(self._owners) * len(self._names) > _MOST_QUESTIONS:
                raise CompileError(
                    "the function reaches too many objects to watch for changes; "
                    "compute what it needs of other libraries beforehand"
                )

    def _visit(self, value: Any) -> None:
        found = self._pending
        if isinstance(value, np.ndarray):
            self.reads.array(value)
        elif hasattr(type(value), "__dlpack__"):
            self.reads.tensor(value)
            return
        elif isinstance(value, tuple | frozenset):
            found += value
        elif isinstance(value, MutableSequence | set):
            found += self.reads.items(value)
        elif isinstance(value, Mapping):
            found += [self.reads.item(value, key) for key in self.reads.items(value)]
        elif isinstance(value, MethodType):
            found += [value.__func__, value.__self__]
        elif isinstance(value, functools.partial):
            found += [value.func, value.args, value.keywords]
        elif isinstance(value, property | functools.cached_property):
            found.append(value.fget if isinstance(value, property) else value.func)
        elif isinstance(value, FunctionType) and not is_library(value):
            self._visit_function(value)
        if not isinstance(value, ModuleType):
            with contextlib.suppress(AttributeError):
                found.append(object.__getattribute__(value, "__wrapped__"))
        kind = value if isinstance(value, type) else type(value)
        for base in kind.__mro__:
            if not is_library(base):
                # Operators call these without naming them.
                found += [v for k, v in vars(base).items() if _is_special(k, v)]
        if hasattr(value, "__dict__") or hasattr(kind, "__slots__"):
            self._owners.append(value)
            for name in sorted(self._names):
                self._ask(value, name)
            if _is_numerical(type(value)):
                self._ask(value, "__dict__")

    def _visit_function(self, function: FunctionType) -> None:
        self._pending += self.reads.definition(function)
        cells = function.__closure__ or ()
        for name, cell in zip(function.__code__.co_freevars, cells, strict=True):
            self._bind(function, name, self.reads.cell(cell))
        for code in _codes(function.__code__):
            for instruction in dis.get_instructions(code):
                name = instruction.argval
                if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                    self._bind(function, name, self.reads.variable(function, name))
                elif instruction.opname == "IMPORT_NAME":
                    modules = (name, name.partition(".")[0])
                    self._pending += map(sys.modules.get, modules)
                elif instruction.opcode in dis.hasname and name != "__dict__":
                    self._learn(name)
            if _REFLECTIVE.intersection(code.co_names):
                self._reflect(function)
                for constant in code.co_consts:
                    if isinstance(constant, str) and constant != "__dict__":
                        self._learn(constant)

    def _bind(self, function: FunctionType, name: str, value: Any) -> None:
        if function is self._root and name in self._live:
            self.reads.layout(value)
        else:
            self._pending.append(value)

    def _reflect(self, function: FunctionType) -> None:
        """Most libraries use `getattr` somewhere, and watching all the attributes of
        all their objects would have no end."""
        if "-packages/" not in function.__code__.co_filename:
            self._learn("__dict__")

    def _learn(self, name: str) -> None:
        if name not in self._names:
            self._names.add(name)
            for owner in self._owners:
                self._ask(owner, name)

    def _ask(self, owner: Any, name: str) -> None:
        """Reads an attribute without running a property or a module's lazy import."""
        if isinstance(owner, ModuleType):
            if name in vars(owner):
                self._pending.append(self.reads.item(vars(owner), name))
            return
        kinds = (owner if isinstance(owner, type) else type(owner)).__mro__
        kinds = tuple(kind for kind in kinds if not is_library(kind))
        own = [vars(owner)] if hasattr(owner, "__dict__") else []
        if name == "__dict__":
            # A function's and a compiled one's hold caches, and no data.
            if not isinstance(owner, type | FunctionType | Function):
                self._pending += own
                for kind in kinds:
                    for slot in vars(kind).get("__slots__", ()):
                        self._pending.append(self.reads.attribute(owner, slot))
            return
        spaces = own + [vars(kind) for kind in kinds]
        if any(name in getattr(kind, "__slots__", ()) for kind in kinds):
            self._pending.append(self.reads.attribute(owner, name))
        elif any(name in space for space in spaces):
            self._pending += [self.reads.item(space, name) for space in spaces]
        elif hasattr(type(owner), "__getattr__"):
            # It may raise anything for a name that was meant for another object.
            with contextlib.suppress(Exception):
                if hasattr(owner, name):
                    self._pending.append(self.reads.attribute(owner, name))


def _is_numerical(kind: type) -> bool:
    """Whether it is like a polynomial, whose methods read data and are not walked."""
    package = str(kind.__module__).partition(".")[0]
    constructor = getattr(kind, "__init__", None)
    return package in ("numpy", "scipy") and isinstance(constructor, FunctionType)


def _is_special(name: str, value: Any) -> bool:
    is_method = name.startswith("__") and isinstance(value, FunctionType)
    return is_method and name not in ("__init__", "__repr__", "__eq__", "__hash__")


def watch(
    function: Callable[..., Any], *arguments: Any, live: Collection[str] = ()
) -> Guards:
    """Guards all that `function` and its callees may read, given these arguments.

    An array is compared with a copy, which takes time in proportion to its size. Of one
    that the function itself reads by a `live` name, only the shape and dtype count.
    """
    walk = _Walk(function, live)
    walk.run(function, *arguments)
    return walk.reads.guards()
