"""Errors that point at the user's code."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Span:
    """A piece of one line of Python. Columns count characters, from 0."""

    file: str
    line: int
    text: str
    start: int
    end: int

    def underline(self) -> str:
        indent = len(self.text) - len(self.text.lstrip())
        carets = " " * (self.start - indent) + "^" * max(self.end - self.start, 1)
        return f"    {self.text.strip()}\n    {carets}"


class CompileError(Exception):
    """A function cannot be compiled. The message says where and why."""

    def __init__(self, message: str, span: Span | None = None) -> None:
        if span:
            message = f"{span.file}:{span.line}: {message}\n{span.underline()}"
        super().__init__(message)
