"""CPython's bytecode, in one spelling for all of its versions.

The compiler reads bytecode since a function's source may be missing, as in the REPL, or
may have been edited since it was imported.
"""

import dis
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType
from typing import Any

#: An opcode may keep its name and change its meaning, so a later Python is refused.
NEWEST_PYTHON = (3, 14)

_IGNORED = {
    "COPY_FREE_VARS",
    "EXTENDED_ARG",
    "MAKE_CELL",
    "NOP",
    "NOT_TAKEN",
    "PRECALL",
    "RESUME",
}
_SYNONYMS = {
    "DELETE_DEREF": "DELETE_FAST",
    "INTRINSIC_LIST_TO_TUPLE": "NOP",
    "INTRINSIC_UNARY_POSITIVE": "UNARY_POSITIVE",
    "LIST_TO_TUPLE": "NOP",
    "LOAD_CLOSURE": "LOAD_FAST",
    "LOAD_FAST_BORROW": "LOAD_FAST",
    "LOAD_FAST_CHECK": "LOAD_FAST",
    "LOAD_SMALL_INT": "LOAD_CONST",
    "BUILD_LIST": "BUILD_TUPLE",
    "COMPARE_OP": "BINARY_OP",
    "POP_ITER": "POP_TOP",
    "STORE_DEREF": "STORE_FAST",
    "END_FOR": "POP_TOP" if sys.version_info < (3, 13) else "NOP",
}
_UNARY = {"UNARY_POSITIVE": "+", "UNARY_NEGATIVE": "-", "UNARY_INVERT": "~"}
_FUNCTION_PARTS = (8, 4, 2, 1)

#: Fills the slot of `self` in a call that has none, on either side of the callee.
NULL: Any = object()


@dataclass(frozen=True)
class Instruction:
    #: A jump is JUMP, JUMP_IF_TRUE, JUMP_IF_FALSE or FOR_ITER, with an index as
    #: its argument. The conditional ones pop; FOR_ITER leaves its iterator.
    name: str
    argument: Any
    positions: dis.Positions


def _jump(name: str, target: int) -> Iterator[tuple[str, Any]]:
    if name == "FOR_ITER":
        yield name, target
    elif name.endswith("NONE"):
        yield from [("LOAD_CONST", None), ("IS_OP", "NOT" in name)]
        yield "JUMP_IF_TRUE", target
    elif name.endswith("OR_POP"):
        yield from [("COPY", 1), (name.removesuffix("_OR_POP"), target)]
        yield "POP_TOP", None
    elif "_IF_" in name:
        yield f"JUMP_IF_{name.rpartition('_')[2]}", target
    else:
        yield "JUMP" if name.startswith("JUMP") else name, target


def _respell(code: CodeType, old: dis.Instruction) -> Iterator[tuple[str, Any]]:
    name = old.argrepr if old.opname == "CALL_INTRINSIC_1" else old.opname
    name, value, flags = _SYNONYMS.get(name, name), old.argval, old.arg or 0
    if old.opcode in dis.hasjrel:
        yield from _jump(name, value)
    elif name.count("_FAST") == 2:
        for half, variable in zip(name.split("_FAST")[:2], value, strict=True):
            yield "LOAD_FAST" if half.endswith("LOAD") else "STORE_FAST", variable
    elif name == "BINARY_OP":
        yield name, value if old.opname == "COMPARE_OP" else old.argrepr
    elif name == "BINARY_SUBSCR":
        yield "BINARY_OP", "[]"
    elif name == "BINARY_SLICE":
        yield from [("BUILD_SLICE", 2), ("BINARY_OP", "[]")]
    elif name in _UNARY:
        yield "UNARY_OP", _UNARY[name]
    elif name == "RETURN_CONST":
        yield from [("LOAD_CONST", value), ("RETURN_VALUE", None)]
    elif name == "KW_NAMES":
        yield "LOAD_CONST", code.co_consts[flags]
    elif name == "LOAD_GLOBAL":
        if flags & 1:
            yield "LOAD_CONST", NULL
        yield name, value
    elif name in ("LOAD_ATTR", "LOAD_METHOD"):
        yield "LOAD_ATTR", value
        if name == "LOAD_METHOD" or (sys.version_info >= (3, 12) and flags & 1):
            yield "LOAD_CONST", NULL
    elif name == "PUSH_NULL":
        yield "LOAD_CONST", NULL
    elif name == "CALL_FUNCTION_EX":
        if sys.version_info < (3, 14) and not flags & 1:
            yield "LOAD_CONST", NULL
        yield name, None
    elif name == "MAKE_FUNCTION":
        yield name, None
        yield from (("SET_FUNCTION_ATTRIBUTE", p) for p in _FUNCTION_PARTS if flags & p)
    elif name == "SET_FUNCTION_ATTRIBUTE":
        yield name, flags
    elif name not in _IGNORED and name != "NOP":
        yield name, value


def is_jump(name: str) -> bool:
    return name.startswith("JUMP") or name == "FOR_ITER"


def decode(code: CodeType) -> list[Instruction]:
    found: list[tuple[str, Any, dis.Positions]] = []
    indices = {}
    line = code.co_firstlineno
    positions = dis.Positions(line, line, None, None)
    has_keywords = False
    for old in dis.get_instructions(code):
        indices[old.offset] = len(found)
        if old.positions and old.positions.lineno:
            positions = old.positions
        has_keywords |= old.opname == "KW_NAMES"
        for name, argument in _respell(code, old):
            if name == "CALL" and has_keywords:
                name, has_keywords = "CALL_KW", False
            found.append((name, argument, positions))
    return [
        Instruction(name, indices[argument] if is_jump(name) else argument, positions)
        for name, argument, positions in found
    ]
