"""What the results of `vectorize`, `jit` and `compile` have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from superopt._options import Options

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from superopt._report import Report
    from superopt._tune import Tuning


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

    def report(self, *arguments: Any, target: str | None = None) -> "Report":
        """Compiles for `arguments`, or as for the latest call, and tells how it went.

        Nothing runs, so a named `target` such as "sm_90a" needs no hardware.
        """
        from superopt._report import report

        name = getattr(self, "__name__", "")
        return report(self._specialize(*arguments), target, name)

    def tune(
        self,
        *arguments: Any,
        trials: int = 128,
        executor: "Executor | None" = None,
        shards: int | None = None,
    ) -> "Tuning":
        """Measures `trials` candidates on copies of `arguments`, and keeps the fastest.

        Later calls use it, and so do later processes if the function has a `db`. With
        an `executor` the search is cut into `shards` tasks, by default one for each 32
        trials, and their best are compared with the untuned choice on this machine.
        """
        from superopt._tune import tune

        return tune(self, arguments, trials, executor, shards)

    @abstractmethod
    def _specialize(self, *arguments: Any) -> Specialization:
        """Compiles nothing. With no arguments it is the latest call's, or the only
        one that the function can have."""

    @abstractmethod
    def _forget(self) -> None:
        """Drops the compiled programs, as when the tuning database has changed."""
