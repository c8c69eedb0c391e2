"""Calls that behave like a ufunc's. The extension does the work of each call, and
comes back here only for a program that it does not have."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

from superopt import _native
from superopt._function import Function, Specialization
from superopt._loops import Nest, check_range, write_module
from superopt._options import Options, Ranges, spell
from superopt._program import compile_native, with_target
from superopt._types import ScalarKernel, ScalarType


class Compiled(NamedTuple):
    """The extension reads the first three."""

    program: _native.Program
    is_current: Callable[[], bool]
    key: bytes
    nest: Nest


class Ufunc(Function, _native.Ufunc):
    def __init__(
        self,
        name: str,
        parameters: tuple[str, ...],
        options: Options,
        ranges: Ranges | None = None,
        python: str | None = None,
    ) -> None:
        super().__init__(options)
        spell(options)
        if "entry" in options:
            raise TypeError("the option 'entry' is only for superopt.compile")
        self._ranges = dict(ranges or {})
        for parameter, ends in self._ranges.items():
            if parameter not in parameters:
                raise ValueError(f"{name}() has no parameter {parameter!r}")
            check_range(parameter, ends)
        self.__name__ = name
        self.nin = len(parameters)
        self._parameters = parameters
        self._python = python
        #: By the extension's keys, and under None the latest call's.
        self._compiled: dict[bytes | None, Compiled] = {}
        self._latest: Nest | None = None

    @abstractmethod
    def _kernel(self, types: tuple[ScalarType, ...]) -> ScalarKernel:
        """The scalar function, as it is now, for arguments of these types."""

    def _bind(
        self, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> tuple[tuple[Any, ...], Any]:
        """The operands and `out` of a call that is not of the usual form."""
        for keyword in keywords.keys() - {"out"}:
            raise TypeError(f"{self.__name__}() takes no keyword {keyword!r}")
        if len(arguments) < self.nin:
            raise self._miscounted(arguments)
        if keywords.get("out") is not None:
            raise TypeError("out is given both by position and by keyword")
        return arguments[: self.nin], arguments[self.nin :]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_compiled": {}}

    def _miscounted(self, arguments: tuple[Any, ...]) -> TypeError:
        noun = "argument" if self.nin == 1 else "arguments"
        return TypeError(
            f"{self.__name__}() takes {self.nin} {noun}, not {len(arguments)}"
        )

    def _write(self, nest: Nest, kernel: ScalarKernel) -> tuple[str, Options]:
        ranges = [self._ranges.get(parameter) for parameter in self._parameters]
        source = write_module(nest, kernel, ranges)
        return source, with_target(self._options, nest.device)

    def _compile(self, key: bytes, plan: tuple[Any, ...]) -> Compiled:
        nest = Nest.from_plan(plan)
        kernel = self._kernel(nest.types)
        self._check_database()
        program = compile_native(
            *self._write(nest, kernel), nest.dtypes(kernel), kernel.results
        )
        compiled = Compiled(program, kernel.guards.hold, key, nest)
        self._compiled[key] = compiled
        return compiled

    def _specialize(self, *arguments: Any) -> Specialization:
        if not arguments:
            latest = self._compiled.get(None)
            nest = latest.nest if latest else self._latest
            if nest is None:
                raise TypeError(
                    f"{self.__name__}() has not been called, so give its arguments"
                )
        elif len(arguments) == self.nin:
            nest = Nest.from_plan(_native.plan_elementwise(arguments))
        else:
            raise self._miscounted(arguments)
        kernel = self._kernel(nest.types)
        values = nest.flatten(kernel, arguments) if arguments else []
        return Specialization(*self._write(nest, kernel), tuple(values), self._python)

    def _forget(self) -> None:
        if latest := self._compiled.get(None):
            self._latest = latest.nest
        self._compiled = {}
