"""The `jit` decorator."""

import functools
import inspect
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from types import MethodType
from typing import Any, Unpack, overload

import numpy as np

from superopt._function import Function, Specialization
from superopt._guards import watch
from superopt._loops import check_range
from superopt._options import Options, Ranges, spell
from superopt._program import Program, with_target
from superopt._trace.context import ACTIVE, Literals
from superopt._trace.entry import Traced, trace_call
from superopt._trace.operands import deliver, lift
from superopt._trace.trees import describe, flatten, outline, rebuild

#: The most kinds of call that are remembered, and the most traces for each. Programs
#: are all kept, since a CUDA graph may hold their kernels.
_MOST_KEYS, _MOST_TRACES = 1024, 16


@dataclass
class _Variant:
    traced: Traced
    program: Program | None = None


class Jitted(Function):
    def __init__(
        self, function: Callable[..., Any], options: Options, ranges: Ranges
    ) -> None:
        functools.update_wrapper(self, function, updated=())
        super().__init__(options)
        parameters = inspect.signature(function).parameters
        for name, ends in ranges.items():
            if name not in parameters:
                raise ValueError(f"ranges names {name!r}, which is not a parameter")
            check_range(name, ends)
        self._function = function
        self._ranges = dict(ranges)
        self._has_own_out = "out" in parameters
        self._lock = threading.RLock()
        self._latest: Traced | None = None
        self._variants: dict[object, tuple[_Variant, ...]] = {}
        self._literals: dict[object, Literals] = {}
        self._programs: dict[object, Program] = {}
        self._retired: list[Program] = []

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __reduce__(self) -> str | tuple[Any, ...]:
        name = getattr(self, "__qualname__", "")
        if self.__module__ != "__main__" and self._has_its_name():
            return name
        if getattr(sys.modules["__main__"], name, None) is self:
            # The function goes by value with cloudpickle, and else by this name.
            self._function.__qualname__ = f"{name}.__wrapped__"
        return Jitted, (self._function, self._options, self._ranges)

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        out = None if self._has_own_out else keywords.pop("out", None)
        if ACTIVE.get():
            return self._inline(arguments, keywords, out)
        variant, slots = self._find(arguments, keywords)
        traced = variant.traced
        results: Any = ()
        if traced.results:
            program = variant.program or self._compile(variant)
            results = program(*[slots[slot] for slot in traced.arguments], out=out)
        elif out is not None:
            raise TypeError("out= is given, but the function returns no array")
        self._latest = traced
        if traced.structure is None and not traced.scalars:
            return results
        results = [results] if len(traced.results) == 1 else list(results)
        for index in traced.scalars if out is None else ():
            if type(results[index]) is np.ndarray:
                results[index] = results[index][()]
        arrays = iter(results)
        leaves = [next(arrays) if i is None else slots[i] for i in traced.returned]
        return rebuild(traced.structure, iter(leaves))

    def _inline(self, arguments: Any, keywords: Any, out: Any) -> Any:
        trace = ACTIVE.get()
        assert trace
        trace.guards.append(watch(self._function))
        result = self._function(*arguments, **keywords)
        if out is None:
            return result
        # Every result is read before any is written, as in a kernel's call.
        values = [lift(item).copy() for item in flatten(result)]
        pairs = zip(values, flatten(out), strict=True)
        return rebuild(result, (deliver(value, target) for value, target in pairs))

    def _find(
        self, arguments: Any, keywords: dict[str, Any]
    ) -> tuple[_Variant, list[Any]]:
        leaves: list[Any] = []
        key = tuple([describe(argument, leaves) for argument in arguments])
        if keywords:
            key += (..., *keywords, *[describe(v, leaves) for v in keywords.values()])
        for variant in self._variants.get(key, ()):
            for guards in variant.traced.guards:
                if not guards.hold():
                    break
            else:
                slots = variant.traced.tape.replay(leaves)
                if slots is not None:
                    return variant, slots

        valid = [v for v in self._variants.get(key, ()) if v.traced.holds()]
        similar, call = outline(key), (arguments, keywords)
        earlier = self._literals.get(similar, {})
        variant = _Variant(trace_call(self._function, call, self._ranges, earlier))
        with self._lock:
            self._variants[key] = (variant, *valid)[:_MOST_TRACES]
            self._literals[similar] = earlier | variant.traced.literals
            for table in (self._variants, self._literals):
                if len(table) > _MOST_KEYS:
                    del table[next(iter(table))]
        slots = variant.traced.tape.replay(leaves)
        assert slots is not None
        return variant, slots

    def _compile(self, variant: _Variant) -> Program:
        source, results = key = variant.traced.source, variant.traced.results
        with self._lock:
            if key not in self._programs:
                self._check_database()
                self._programs[key] = Program(source, self._options, results=results)
            variant.program = self._programs[key]
        return variant.program

    def _specialize(self, *arguments: Any) -> Specialization:
        return self._specialize_call(arguments, {})

    def _specialize_call(
        self, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Specialization:
        if arguments or keywords or not inspect.signature(self._function).parameters:
            variant, slots = self._find(arguments, keywords)
            traced = variant.traced
            operands = tuple(slots[slot] for slot in traced.arguments)
        elif self._latest:
            traced, operands = self._latest, ()
        else:
            raise TypeError("the function has not been called, so give its arguments")
        try:
            python = inspect.getsource(self._function)
        except (OSError, TypeError):
            python = None
        options = with_target(self._options, traced.device)
        return Specialization(traced.source, options, operands, python)

    def _forget(self) -> None:
        with self._lock:
            self._retired += self._programs.values()
            self._variants, self._programs = {}, {}


@overload
def jit(
    function: Callable[..., Any],
    /,
    *,
    ranges: Ranges | None = None,
    **options: Unpack[Options],
) -> Jitted: ...
@overload
def jit(
    *, ranges: Ranges | None = None, **options: Unpack[Options]
) -> Callable[[Callable[..., Any]], Jitted]: ...
def jit(
    function: Callable[..., Any] | None = None,
    /,
    *,
    ranges: Ranges | None = None,
    **options: Unpack[Options],
) -> Any:
    """Compiles a NumPy function of arrays, once for each set of dtypes and shapes.

    The function is run on stand-ins that record its operations, so its control flow
    may depend on shapes and scalar arguments but not on an array's elements. `ranges`
    gives, by parameter, the interval that all its elements lie in.
    """
    spell(options)
    if "entry" in options:
        raise TypeError("the option 'entry' is only for superopt.compile")
    decorate = functools.partial(Jitted, options=options, ranges=ranges or {})
    return decorate if function is None else decorate(function)
