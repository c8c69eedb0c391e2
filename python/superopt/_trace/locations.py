"""Finds the expression of the user's that is being traced."""

import itertools
import linecache
import sys
from types import FrameType

from superopt._errors import CompileError, Span


def _user_frame() -> FrameType:
    frame = sys._getframe(1)
    while frame.f_back:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package not in ("superopt", "numpy"):
            break
        frame = frame.f_back
    return frame


def user_span() -> Span:
    frame = _user_frame()
    file = frame.f_code.co_filename
    positions = itertools.islice(frame.f_code.co_positions(), frame.f_lasti // 2, None)
    first, last, start, end = next(positions)
    line = first or frame.f_lineno
    text = linecache.getline(file, line, frame.f_globals).rstrip()
    if start is None:
        return Span(file, line, text, len(text) - len(text.lstrip()), len(text))

    if not text:
        return Span(file, line, text, start, start)

    def column(offset: int | None) -> int:
        return len(text.encode()[:offset].decode(errors="ignore"))

    return Span(file, line, text, column(start), column(end if first == last else None))


def user_location() -> str:
    span = user_span()
    file = "".join(
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}"
        for byte in span.file.encode(errors="replace")
    )
    return f'loc("{file}":{span.line}:{span.start + 1})'


def refusal(message: str) -> CompileError:
    span = user_span()
    if not span.text:
        return CompileError(f"{span.file}:{span.line}: {message}")
    return CompileError(message, span)
