from collections.abc import Callable, Sequence
from typing import Any

class Program:
    def __init__(self, source: bytes, options: Sequence[bytes], /) -> None: ...
    def text(self, name: str, /) -> bytes: ...
    def parameters(self) -> list[tuple[str, bool]]:
        """The dtype of each, and whether it is a scalar."""
    def set_dtypes(
        self, arguments: Sequence[str], results: Sequence[str], /
    ) -> None: ...

def call(
    select: Callable[[int], Program], arguments: tuple[Any, ...], out: Any
) -> Any: ...
def call_elementwise(
    ufunc: Any,
    cache: dict[bytes | None, Any],
    arguments: tuple[Any, ...],
    out: Any,
    may_omit_outputs: bool,
) -> Any: ...
def plan_elementwise(arguments: tuple[Any, ...], /) -> tuple[Any, ...]: ...
def describe(array: Any) -> tuple[str, tuple[int, ...], int]: ...
