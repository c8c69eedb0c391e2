"""Finds the text of a function, for people to read. Nothing is compiled from it."""

import ast
import dis
import functools
import inspect
import linecache
import sys
import textwrap
import warnings
from collections.abc import Iterator
from types import CodeType
from typing import Any

from superopt._errors import CompileError, Span


def _outline(code: CodeType) -> tuple[Any, ...]:
    """What is the same whether or not a notebook compiled it statement by statement."""
    constants = {
        (repr(each.argval), each.positions)
        for each in dis.get_instructions(code)
        if each.opname.startswith(("LOAD_CONST", "LOAD_SMALL", "LOAD_FAST", "BINARY"))
        and not isinstance(each.argval, CodeType)
    }
    return code.co_name, code.co_firstlineno, code.co_names, constants


def _functions(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _functions(constant)


@functools.lru_cache(maxsize=4)
def _compile(text: str) -> tuple[CodeType, ...]:
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    try:
        with warnings.catch_warnings(action="ignore"):
            module = compile(text, "", "exec", flags, dont_inherit=True)
    except (SyntaxError, ValueError):
        return ()
    return tuple(_functions(module))


def _typed() -> Iterator[str]:
    """The latest statements in the REPL's history that may define a function."""
    readline = sys.modules.get("readline")
    last = readline.get_current_history_length() if readline else 0
    text = ""
    for index in range(last, max(last - 500, 0), -1):
        line = (readline and readline.get_history_item(index)) or ""
        goes_on = line.startswith("@") or text.startswith((" ", "\t", ")"))
        text = f"{line}\n{text if goes_on else ''}"
        if line[:1].strip() and ("def " in text or "lambda" in text):
            yield text


def _texts(code: CodeType) -> Iterator[str]:
    """What the code may have been compiled from."""
    file = code.co_filename
    linecache.checkcache(file)
    yield "".join(linecache.getlines(file))
    # Where Python 3.13 and later keep what was typed.
    if interactive := getattr(linecache, "_getlines_from_code", None):
        yield "".join(interactive(code))
    if file == "<string>" and "-c" in sys.orig_argv[:-1]:
        yield sys.orig_argv[sys.orig_argv.index("-c") + 1]
    if file == "<stdin>":
        yield from _typed()


def _lines(code: CodeType) -> list[str]:
    """Those of the code's file, unless it is gone or this function has been edited."""
    for text in _texts(code):
        for other in _compile(text):
            is_there = other.co_firstlineno == code.co_firstlineno
            if is_there and _outline(other) == _outline(code):
                return [f"{line}\n" for line in text.split("\n")]
    return []


def text_of(function: Any) -> str | None:
    code = getattr(function, "__code__", None)
    if code is None or not (lines := _lines(code)[code.co_firstlineno - 1 :]):
        return None
    if code.co_name == "<lambda>":
        last = max(end or 0 for _, end, _, _ in code.co_positions())
        return textwrap.dedent("".join(lines[: last - code.co_firstlineno + 1]))
    return textwrap.dedent("".join(inspect.getblock(lines)))


def error(message: str, code: CodeType, positions: dis.Positions) -> CompileError:
    line = positions.lineno or code.co_firstlineno
    lines = _lines(code)
    if not lines:
        return CompileError(f"{code.co_filename}:{line}: in {code.co_name}: {message}")
    text = lines[line - 1].rstrip()

    def column(offset: int | None) -> int:
        return len(text.encode()[:offset].decode(errors="ignore"))

    start = max(column(positions.col_offset or 0), len(text) - len(text.lstrip()))
    end = column(positions.end_col_offset if positions.end_lineno == line else None)
    return CompileError(message, Span(code.co_filename, line, text, start, end))
