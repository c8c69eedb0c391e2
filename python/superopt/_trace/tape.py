"""The Python arithmetic on scalar arguments, which each call repeats on the host."""

from collections.abc import Callable, Sequence
from typing import Any

_UNCHECKED = object()


class Tape:
    """A row of slots: a call's arrays and numbers, and then one for each step."""

    def __init__(self, leaves: Sequence[Any]) -> None:
        #: What the slots hold in the call that is traced.
        self.values = list(leaves)
        self._steps: list[tuple[Callable[..., Any], Sequence[int], Any]] = []

    def compute(self, function: Callable[..., Any], *slots: int) -> int:
        try:
            self.values.append(function(*(self.values[slot] for slot in slots)))
        except Exception:
            # The function may catch this and go on, but only for these operands.
            for slot in slots:
                self.observe(repr, slot)
            raise
        self._steps.append((function, slots, _UNCHECKED))
        return len(self.values) - 1

    def constant(self, value: Any) -> int:
        return self.compute(lambda: value)

    def observe(self, function: Callable[..., Any], *slots: int) -> Any:
        """The trace then holds only for calls in which the answer is the same."""
        answer = self.values[self.compute(function, *slots)]
        self._steps[-1] = (function, slots, answer)
        return answer

    def replay(self, leaves: Sequence[Any]) -> list[Any] | None:
        """The slots of another call, or None if it would be traced differently."""
        values = list(leaves)
        for function, slots, answer in self._steps:
            try:
                value = function(*[values[slot] for slot in slots])
            except Exception:
                # A new trace raises it at the user's line.
                return None
            if answer is not _UNCHECKED and value != answer:
                return None
            values.append(value)
        return values
