"""What the results of `vectorize`, `jit` and `compile` have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from superopt._options import Options


@dataclass(frozen=True)
class Specialization:
    """The MLIR that one call runs, and the arguments that its entry gets."""

    source: str
    options: Options
    arguments: tuple[Any, ...]
    #: The user's Python, if there is any.
    python: str | None = None


class Function(ABC):
    def __init__(self, options: Options) -> None:
        self._options = options

    @abstractmethod
    def _specialize(self, *arguments: Any) -> Specialization:
        """Compiles nothing. With no arguments it is the latest call's, or the only
        one that the function can have."""

    @abstractmethod
    def _forget(self) -> None:
        """Drops the compiled programs, as when the tuning database has changed."""
