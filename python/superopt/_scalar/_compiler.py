"""Runs a function's bytecode on symbolic values, with all its calls inlined."""

import dis
import functools
import inspect
import sys
from collections import defaultdict
from collections.abc import Sequence
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any

from superopt._errors import CompileError
from superopt._guards import Reads, is_library
from superopt._scalar import _library, _loops
from superopt._scalar._bytecode import NEWEST_PYTHON, decode, is_jump
from superopt._scalar._casts import cast, is_number, lift
from superopt._scalar._flow import Block, find_blocks
from superopt._scalar._frame import Frame, usable
from superopt._scalar._loops import Edge
from superopt._scalar._objects import (
    Closure,
    Items,
    Keywords,
    Method,
    combine,
    describe,
)
from superopt._scalar._operators import number, truth
from superopt._scalar._paths import Path, State, merge
from superopt._scalar._printer import print_kernel
from superopt._scalar._signatures import Definition, Signature, parse, resolve
from superopt._scalar._source import error
from superopt._scalar._values import Value, is_reached, location, setting, variable
from superopt._types import ScalarKernel, ScalarType

#: Inlining, unrolling and the inference of nested loops each multiply the work.
MAX_INSTRUCTIONS = 200_000
#: Of the calls in progress, this many may be of one function.
MAX_DEPTH = 32

#: What the operations raise for a program that they do not take.
_REFUSALS = (ArithmeticError, LookupError, TypeError, ValueError)
_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_RETURN = Block([])


def _bind(closure: Closure, arguments: list[Any], named: dict[str, Any]) -> Any:
    cells = tuple(CellType() for _ in closure.cells)
    model = FunctionType(closure.code, {}, None, closure.defaults, cells)
    model.__kwdefaults__ = closure.keywords.as_dict()
    # inspect has no name for a comprehension's parameter.
    if closure.code.co_varnames[:1] == (".0",):
        return {".0": arguments[0]}
    signature = inspect.signature(model)
    bound = signature.bind(*arguments, **named)
    bound.apply_defaults()
    for name, item in bound.arguments.items():
        if signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD:
            bound.arguments[name] = Keywords(tuple(item), tuple(item.values()))
    return bound.arguments


class _Compiler:
    def __init__(self, code: CodeType) -> None:
        self.reads = Reads()
        self.copies = 1
        self._frames: list[Frame] = []
        self._blocks: dict[CodeType, list[Block]] = {}
        self._steps = 0
        #: The path to the innermost loop that is not unrolled.
        self._looping: Path | None = None
        #: The code at fault if an operation refuses.
        self.place = code, dis.Positions(code.co_firstlineno)

    def _visit(self, code: CodeType, positions: dis.Positions) -> None:
        self.place = code, positions
        column = (positions.col_offset or 0) + 1
        location.set((code.co_filename, positions.lineno or 0, column))

    def call(
        self, state: State, function: Any, arguments: list[Any], named: dict[str, Any]
    ) -> Any:
        if isinstance(function, Method):
            arguments = [function.owner, *arguments]
            return _library.call(function.function, arguments, named, self.reads)
        if isinstance(function, MethodType):
            arguments = [function.__self__, *arguments]
            return self.call(state, function.__func__, arguments, named)
        if isinstance(function, functools.partial):
            keys = self.reads.items(function.keywords)
            named = {k: self.reads.item(function.keywords, k) for k in keys} | named
            return self.call(state, function.func, [*function.args, *arguments], named)
        definition = getattr(function, "_definition", None)
        is_numbas = type(function).__module__.startswith("numba.")
        if is_numbas and hasattr(function, "py_func"):
            if not function._can_compile:
                # It was given signatures, so it casts.
                signatures = tuple(map(parse, function.nopython_signatures))
                definition = Definition(function.py_func, signatures)
            else:
                function = function.py_func
        if isinstance(function, FunctionType) and not is_library(function):
            function = self._close(function)
        if isinstance(function, Closure):
            return self._inline(state, function, _bind(function, arguments, named))
        if isinstance(definition, Definition):
            if named:
                raise TypeError("a ufunc's keywords are not supported here")
            results = self.apply(state, definition, [number(a) for a in arguments])
            return results[0] if len(results) == 1 else results
        if isinstance(function, type) and issubclass(function, BaseException):
            raise TypeError("raise is not supported")
        if callable(function) and not is_library(type(function)):
            kind = self.reads.attribute(function, "__class__")
            method = self.reads.attribute(kind, "__call__")
            if isinstance(method, FunctionType):
                return self.call(state, method, [function, *arguments], named)
        return _library.call(function, arguments, named, self.reads)

    def apply(
        self, state: State, definition: Definition, arguments: list[Value]
    ) -> tuple[Value, ...]:
        """A vectorized function, whose results are NumPy's scalars."""
        signature = Signature((), None)
        if definition.signatures:
            signature = resolve(definition.signatures, [a.type for a in arguments])
            arguments = list(map(cast, arguments, signature.arguments))
        closure = self._close(definition.function)
        result = self._inline(
            state, closure, _bind(closure, arguments, {}), is_ufunc=True
        )
        values = list(map(lift, result if isinstance(result, tuple) else (result,)))
        dtypes = signature.results or [value.dtype for value in values]
        if len(dtypes) != len(values):
            raise TypeError(
                f"the signature has {len(dtypes)} results, not {len(values)}"
            )
        return tuple(map(cast, values, dtypes))

    def _close(self, function: FunctionType) -> Closure:
        self.reads.definition(function)
        keywords = function.__kwdefaults__ or {}
        return Closure(
            function.__code__,
            function,
            function.__defaults__ or (),
            Keywords(tuple(keywords), tuple(keywords.values())),
            function.__closure__ or (),
        )

    def _find_blocks(self, code: CodeType) -> list[Block]:
        if code.co_flags & _SUSPENDS:
            raise TypeError("a generator is not supported; use a loop or a list")
        if code not in self._blocks:
            instructions = decode(code)
            for index, each in enumerate(instructions):
                if each.name == "PUSH_EXC_INFO":
                    self._visit(code, instructions[index + 1].positions)
                    raise TypeError("try and with are not supported")
            self._blocks[code] = find_blocks(instructions)
        return self._blocks[code]

    def _inline(
        self, state: State, closure: Closure, bound: Any, is_ufunc: bool = False
    ) -> Any:
        code, caller = closure.code, self.place
        if sum(frame.code is code for frame in self._frames) == MAX_DEPTH:
            raise TypeError(
                f"{code.co_name} calls itself: recursion is supported only where"
                f" constants end it, within {MAX_DEPTH} calls"
            )
        frame = Frame(self, closure)
        variables = {frame.variables[name]: item for name, item in bound.items()}
        blocks = self._find_blocks(code)
        self._frames.append(frame)
        start = State(state.path, state.variables | variables, [])
        returns = [end for _, end in self._run(blocks, start, is_body=False)]
        self._frames.pop()
        self._check_returns(code, returns, is_ufunc)
        end = merge(returns)
        usable(end.stack[0], "the result")
        for name in set(code.co_varnames) - set(code.co_cellvars):
            end.variables.pop(frame.variables[name], None)
        state.variables = end.variables
        self._visit(*caller)
        return end.stack[0]

    def _check_returns(
        self, code: CodeType, returns: list[State], is_ufunc: bool
    ) -> None:
        """Blames the first return that does not go with the first of all."""
        for state in returns:
            self._visit(code, state.stack.pop())
            result = usable(state.stack[0], "the result")
            usable(combine(returns[0].stack[0], result, lambda a, b: a), "the result")
            items = result if isinstance(result, tuple) and result else (result,)
            for item in items if is_ufunc else ():
                if not is_number(usable(item, "the result")):
                    raise TypeError(
                        f"expected a number as the result, not {describe(item)}"
                    )

    def _run(self, blocks: Sequence[Block], start: State, is_body: bool) -> list[Edge]:
        """Gives the edges that leave the blocks, or go back to a body's first."""
        waiting: dict[Block, list[State]] = defaultdict(list, {blocks[0]: [start]})
        inside = set(blocks[1:])
        exits = []
        for block in blocks:
            if block not in waiting:
                continue
            self._visit(self._frames[-1].code, block.instructions[0].positions)
            state = merge(waiting.pop(block))
            is_loop = block.loop and not (is_body and block is blocks[0])
            for edge in (self._loop if is_loop else self._block)(block, state):
                if edge[0] in inside:
                    waiting[edge[0]].append(edge[1])
                else:
                    exits.append(edge)
        return exits

    def _loop(self, header: Block, start: State) -> list[Edge]:
        def trip(state: State) -> tuple[State | None, list[Edge]]:
            edges = self._run(header.loop, state, is_body=True)
            self._visit(*place)
            ends = [end for block, end in edges if block is header]
            exits = [edge for edge in edges if edge[0] is not header]
            return merge(ends) if ends else None, exits

        place, copies, looping = self.place, self.copies, self._looping
        if header.iterates and isinstance(start.stack[-2], Items):
            self.copies *= len(start.stack[-2].rest) + 1
            exits = _loops.unroll(start, trip)
        else:
            self._looping = start.path
            exits = _loops.iterate(start, trip)
        self.copies, self._looping = copies, looping
        return exits

    def _block(self, block: Block, state: State) -> list[Edge]:
        frame = self._frames[-1]
        self._steps += len(block.instructions)
        if self._steps > MAX_INSTRUCTIONS:
            raise ValueError(
                "the function is too large once it is inlined and unrolled"
            )
        guard = None
        if self._looping and state.path is not self._looping:
            guard = state.path.is_taken(self._looping)
        for instruction in block.instructions:
            self._visit(frame.code, instruction.positions)
            is_reached.set(guard)
            name = instruction.name
            if name == "RETURN_VALUE":
                state.stack = [state.stack[-1], instruction.positions]
                return [(_RETURN, state)]
            if not is_jump(name):
                frame.execute(state, instruction)
        if len(block.successors) == 1:
            return [(block.successors[0], state)]
        yes, no = block.successors
        if name != "FOR_ITER":
            condition = truth(usable(state.stack.pop()))
            yes, no = (no, yes) if name == "JUMP_IF_TRUE" else (yes, no)
            going, leaving = state.stack, state.stack
        else:
            has_more, item, following = _loops.advance(usable(state.stack[-1]))
            condition = truth(has_more)
            going = [*state.stack[:-1], following, item]
            leaving = state.stack[:-1] if sys.version_info < (3, 12) else state.stack
        arms = [(yes, going), (no, leaving)]
        paths: Sequence[Path] = state.path.split(condition)
        if condition.constant is not None:
            arms, paths = [arms[not condition.constant]], [state.path]
        return [
            (target, State(path, dict(state.variables), list(stack)))
            for (target, stack), path in zip(arms, paths, strict=True)
        ]


def compile_kernel(
    definition: Definition, types: Sequence[ScalarType], symbol: str
) -> ScalarKernel:
    """Raises TypeError if no signature takes these types, and else CompileError."""
    if sys.version_info[:2] > NEWEST_PYTHON:
        raise CompileError("this Python's bytecode is newer than superopt")
    if definition.signatures:
        types = resolve(definition.signatures, types).arguments
    arguments = [variable(each) for each in types]
    code = definition.function.__code__
    compiler = _Compiler(code)
    top = (code.co_filename, code.co_firstlineno, 1)
    with setting(location, top), setting(is_reached, None):
        try:
            results = compiler.apply(State(Path(), {}, []), definition, arguments)
        except _REFUSALS as refusal:
            raise error(str(refusal), *compiler.place) from None
        except RecursionError:
            raise error("the function is nested too deeply", *compiler.place) from None
    return print_kernel(symbol, arguments, results, compiler.reads.guards(), top)
